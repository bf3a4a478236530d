//! Results as terminal text, JSON, HTML pages and SVG pictures.
//!
//! Each command's result is one [`View`]. Serialized, it is the JSON; its [`Document`] becomes the
//! terminal's text and the page, so the three cannot disagree.
//!
//! ```
//! use etiology_report::{Cell, Document, Section, Table, Terminal};
//!
//! let mut suspects = Table::new().name("component").share("probability");
//! suspects.push([Cell::from("<cache>"), Cell::Share(0.62)]);
//! let document = Document::new("locate", "The cache is the likeliest culprit.")
//!     .section(Section::new("Suspects").table(suspects));
//! assert!(Terminal::default().render(&document).contains("62%"));
//! assert!(document.html().contains("&lt;cache&gt;"));
//! ```

pub mod discover;
mod document;
pub mod goodness;
mod html;
pub mod locate;
pub mod picture;
pub mod repair;
mod table;
mod terminal;
pub mod wording;

pub use document::{Change, Document, Listing, Section, SourceLine, View};
pub use table::{Cell, Table};
pub use terminal::Terminal;
