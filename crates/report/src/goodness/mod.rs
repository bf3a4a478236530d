//! What `goodness` and `confirm` report.

mod caveats;
mod confirm;
mod profile;
mod summary;
mod view;

pub use caveats::caveats;
pub use confirm::ConfirmView;
pub use view::GoodnessView;
