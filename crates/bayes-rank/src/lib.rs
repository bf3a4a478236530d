//! Bayesian fault diagnosis from spectra, with goodness learned from state.

pub mod goodness;
