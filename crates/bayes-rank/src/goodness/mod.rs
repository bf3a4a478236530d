//! The probability that a component behaves, as a function of its state.

mod model;
mod models;

use etiology_spectra::States;

pub use model::{GoodnessError, GoodnessModel};
pub use models::GoodnessModels;

/// The probability that one activation of a component behaves (NFGE, definition 1).
pub trait Goodness: Sync {
    /// The natural logarithm of the goodness in each row of `states`: at most zero, and never NaN.
    fn ln_goodness(&self, states: &States) -> Vec<f64>;
}
