//! Results as terminal text, JSON, HTML pages and SVG pictures.
//!
//! Each command's result is one [`View`]. Serialized, it is the JSON; its [`Document`] becomes the
//! terminal's text and the page, so the three cannot disagree.
//!
//! ```
//! use etiology_bayes_rank::{GoodnessModels, GoodnessParams};
//! use etiology_report::goodness::GoodnessView;
//! use etiology_report::{Terminal, View};
//! use etiology_spectra::FeedbackSpectrum;
//!
//! let mut feedback = FeedbackSpectrum::new();
//! for age in (0..60).map(f64::from) {
//!     feedback.push("<cache>", [("age", age.into())], (age > 40.0).into())?;
//! }
//! let models = GoodnessModels::fit(feedback, GoodnessParams::new())?;
//! let document = GoodnessView::new(&models).document();
//! assert!(Terminal::default().render(&document).starts_with("The health of <cache> depends on age"));
//! assert!(document.html().contains("&lt;cache&gt;"));
//! assert!(document.pictures().next().unwrap().svg().starts_with("<svg"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod discover;
mod document;
pub mod goodness;
mod html;
pub mod locate;
mod picture;
pub mod repair;
mod table;
mod terminal;
#[doc(hidden)]
pub mod wording;

use document::{Change, Listing, Section, SourceLine};
pub use document::{Document, View};
pub use picture::Picture;
use table::{Cell, Table};
pub use terminal::Terminal;
