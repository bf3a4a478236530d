//! Evidence for a diagnosis: spectra from traces, priors from stack traces, diffs and test code.

pub mod priors;
pub mod traces;
