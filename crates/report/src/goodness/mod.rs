//! What `goodness` and `confirm` report.
//!
//! ```
//! use etiology_bayes_rank::{GoodnessModels, GoodnessParams};
//! use etiology_report::{Terminal, View, goodness::GoodnessView};
//!
//! let mut feedback = etiology_spectra::FeedbackSpectrum::new();
//! for age in (0..40).map(f64::from) {
//!     feedback.push("disk", [("age", age.into())], (age > 30.0).into())?;
//! }
//! let models = GoodnessModels::fit(feedback, GoodnessParams::new())?;
//! let document = GoodnessView::new(&models).document();
//! assert!(Terminal::default().render(&document).contains("disk depends on age"));
//! assert_eq!(document.pictures().count(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod caveats;
mod confirm;
mod profile;
mod summary;
mod view;

pub use caveats::caveats;
pub use confirm::ConfirmView;
pub use view::GoodnessView;
