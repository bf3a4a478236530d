//! From the spans of distributed traces to the services and operations at fault.
//!
//! Collect spans in [`Spans`], in any order, and call [`Spans::analyse`]. A trace is a
//! transaction. Each operation's self time, errors and calls are compared with healthy traces,
//! and the [`Analysis`] gives each service's probability of being what explains the differences.
//!
//! ```
//! use etiology_evidence::traces::{Options, Span, Spans, Window};
//!
//! // The shop waits for the stock service, which goes from 5 ms to 80 ms.
//! let mut spans = Spans::new();
//! let (shop, stock) = (spans.process("shop", &[])?, spans.process("stock", &[])?);
//! for (window, wait) in [(Window::Baseline, 5_000_000), (Window::Incident, 80_000_000)] {
//!     for trace in (0..20).map(|number| number.to_string()) {
//!         let root = Span::new(&trace, "1", shop, "GET /cart", 0, wait + 2_000_000);
//!         let child = Span::new(&trace, "2", stock, "count", 1_000_000, wait);
//!         spans.push(window, &Span { parent: Some("1"), ..child })?;
//!         spans.push(window, &root)?;
//!     }
//! }
//! let analysis = spans.analyse(&Options::new())?;
//! assert_eq!(analysis.services[0].name, "stock");
//! assert_eq!(analysis.services[0].operations[0].name, "count");
//! assert!(analysis.services[0].probability > 0.95);
//! # Ok::<(), etiology_evidence::traces::TraceError>(())
//! ```

mod analysis;
mod attributes;
mod bayes_factor;
mod contrast;
mod direct;
mod error;
mod finding;
mod forest;
mod group;
mod names;
mod options;
mod posterior;
mod raised;
mod selection;
mod shape;
mod sites;
mod spans;
mod spectra;
mod tallies;
mod timing;
mod tree;
mod warnings;
mod wording;

pub use analysis::{Analysis, Call, Diagnosis, Operation, Service};
pub use error::TraceError;
pub use etiology_spectra::Value;
pub use options::{Options, Split};
pub use spans::{Kind, Process, Span, Spans, Window};
