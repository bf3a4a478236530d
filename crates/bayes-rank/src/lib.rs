//! Bayesian fault diagnosis from spectra, with goodness learned from state.
//!
//! A [`Diagnoser`] turns [`Observations`] into a [`Ranking`]. There are three:
//!
//! - [`NoisyOr`], the one to use: calibrated probabilities under several faults and flaky runs;
//! - [`Barinel`], the rule of the NFGE paper, over the minimal hitting sets of a [`CandidateGenerator`];
//! - [`Similarity`] coefficients such as Ochiai's, as baselines.
//!
//! ```
//! use etiology_bayes_rank::{Diagnoser, NoisyOr, Observations};
//! use etiology_spectra::{HitSpectrum, Outcome::{Fail, Pass}};
//!
//! let mut spectrum = HitSpectrum::new();
//! spectrum.record("upload", Fail, ["router", "store"])?;
//! spectrum.record("download", Fail, ["router", "store", "cache"])?;
//! spectrum.record("home", Pass, ["router", "cache"])?;
//!
//! let ranking = NoisyOr::default().diagnose(&Observations::from_hits(&spectrum))?;
//! assert_eq!(spectrum.component_name(ranking.suspects[0].components[0]), "store");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! With [`GoodnessModels`] fitted to past feedback, [`Observations::from_states`] makes each component's
//! chance of failing depend on the state that it was in.

mod barinel;
mod columns;
mod epsilon;
mod error;
mod goodness;
mod hitting_sets;
mod noisy_or;
mod observations;
mod ranking;
mod similarity;

pub use barinel::Barinel;
pub use epsilon::{EpsilonPolicy, Leaky, PerActivation, PerHit};
pub use error::RankError;
pub use etiology_spectra::Feedback;
pub use goodness::{
    Bandwidth, ClassDensities, Confirmation, ConstantGoodness, Estimate, Goodness, GoodnessError,
    GoodnessModel, GoodnessModels, GoodnessParams, Relevance, Smoothing,
};
pub use hitting_sets::{CandidateGenerator, Conflicts, Mmcs, Staccato, Stop};
pub use noisy_or::NoisyOr;
pub use observations::Observations;
pub use ranking::{Diagnoser, Diagnosis, Ranking, Suspect};
pub use similarity::Similarity;
