//! The result of `discover`: a causal graph, how sure each edge is, and the effects along it.

mod answer;
mod dot;
mod effects;
mod pictures;
mod sections;
mod view;

pub use view::DiscoverView;
