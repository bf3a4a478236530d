//! Structural causal models with uncertainty, and their counterfactuals.

mod error;
mod estimate;

pub use error::Error;
pub use estimate::Estimate;
