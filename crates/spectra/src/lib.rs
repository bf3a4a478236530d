//! Hit, state and feedback spectra: what ran in each passing and failing run.
//!
//! A *run* is a test or a transaction, and a *component* is whatever can be blamed: a line, a method, a
//! service. A [`HitSpectrum`] records which components each run went through and how the run ended.
//!
//! ```
//! use etiology_spectra::{HitSpectrum, Outcome};
//!
//! let mut spectrum = HitSpectrum::new();
//! spectrum.record("login", Outcome::Pass, ["balancer", "auth"])?;
//! spectrum.record("upload", Outcome::Fail, ["balancer", "store", "disk"])?;
//!
//! // No run tells the store from its disk.
//! let groups = spectrum.groups();
//! let store = spectrum.component_index("store").unwrap();
//! assert_eq!(groups.members(groups.group_of(store)).len(), 2);
//! # Ok::<(), etiology_spectra::SpectrumError>(())
//! ```

mod groups;
mod hit_spectrum;
mod hits;
mod outcome;
mod state;
#[cfg(feature = "serde")]
mod stored;
mod suite_run;

pub use groups::Groups;
pub use hit_spectrum::{HitSpectrum, Run, SpectrumError, Tally};
pub use hits::Hits;
pub use outcome::Outcome;
pub use state::{
    Activations, Categories, Column, Feedback, FeedbackSpectrum, StateError, StateSpectrum, States,
    Value,
};
pub use suite_run::{Failure, SuiteRun};
