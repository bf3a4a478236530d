//! A [`tracing`] layer that records state spectra from a running program.
//!
//! A root span is a transaction, every span is an activation of the component of its name, and the
//! span's fields are its state. Each activation also gets `invocations`, the number of earlier ones
//! of its component, and `age`, the seconds since recording began.
//!
//! ```
//! use etiology_tracing::Recorder;
//! use tracing_subscriber::prelude::*;
//!
//! let recorder = Recorder::new();
//! let subscriber = tracing_subscriber::registry().with(recorder.layer());
//! tracing::subscriber::with_default(subscriber, || {
//!     let _request = tracing::info_span!("request").entered();
//!     let _cache = tracing::info_span!("cache", entries = 412).entered();
//!     tracing::error!("out of memory");
//! });
//!
//! let spectrum = recorder.snapshot().spectrum();
//! assert!(spectrum.outcomes()[0].is_fail());
//! assert_eq!(spectrum.activations("cache").unwrap().states().value(0, "entries"), 412.0.into());
//! ```

mod fields;
mod layer;
mod recorder;
mod recording;
mod transaction;

pub use layer::SpectrumLayer;
pub use recorder::{Recorder, RecorderBuilder};
pub use recording::Recording;
pub use transaction::{Activation, Transaction};
