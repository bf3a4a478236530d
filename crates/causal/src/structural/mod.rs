//! Structural causal models with uncertainty, and their counterfactuals.

mod error;
mod estimate;
pub mod process;

pub use error::Error;
pub use estimate::Estimate;
