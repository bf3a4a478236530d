//! The result of `locate`: [`LocateView`] for a ranking of components, [`ServicesView`] for traces.

mod answer;
mod case;
mod overview;
mod sarif;
mod sections;
mod separation;
mod services;
mod shortlist;
mod view;

pub use case::{Case, Method, RunKind, SourceFile};
pub use services::ServicesView;
pub use view::LocateView;
