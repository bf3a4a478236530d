//! The results of `repair` and `what-if`.

mod answer;
mod interval;
mod pictures;
mod sections;
mod suggestions;
mod view;
mod what_if;

pub use suggestions::SuggestionsView;
pub use view::RepairView;
pub use what_if::WhatIfView;
