//! The probability that a component behaves, as a function of its state.

mod adaptive;
mod blame;
mod densities;
mod error;
mod estimate;
mod model;
mod models;
mod params;
#[cfg(feature = "serde")]
mod stored;
mod support;

use etiology_spectra::States;

pub use adaptive::Relevance;
pub use blame::Confirmation;
pub use densities::ClassDensities;
pub use error::GoodnessError;
pub use estimate::Estimate;
pub use etiology_kde::Bandwidth;
pub use model::GoodnessModel;
pub use models::GoodnessModels;
pub use params::{GoodnessParams, Smoothing};

/// The probability that one activation of a faulty component behaves (NFGE, definition 1).
pub trait Goodness: Sync {
    /// The natural logarithm of the goodness in each row of `states`: at most zero, and never NaN.
    fn ln_goodness(&self, states: &States) -> Vec<f64>;
}

/// A goodness that is the same in every state.
///
/// ```
/// use etiology_bayes_rank::{ConstantGoodness, Goodness};
///
/// let mut states = etiology_spectra::States::new();
/// states.push([("age", 3.0.into())])?;
/// assert_eq!(ConstantGoodness::new(0.5)?.ln_goodness(&states), [0.5f64.ln()]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConstantGoodness(f64);

impl ConstantGoodness {
    /// Checks that `goodness` is a probability.
    pub fn new(goodness: f64) -> Result<Self, GoodnessError> {
        let is_valid = (0.0..=1.0).contains(&goodness);
        is_valid.then_some(Self(goodness)).ok_or(GoodnessError::NotAProbability(goodness))
    }
}

impl Goodness for ConstantGoodness {
    fn ln_goodness(&self, states: &States) -> Vec<f64> {
        vec![self.0.ln(); states.len()]
    }
}
