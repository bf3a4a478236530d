//! Bayesian fault diagnosis from spectra, with goodness learned from state.

pub mod goodness;

#[allow(unused_imports)]
pub use goodness::*;
