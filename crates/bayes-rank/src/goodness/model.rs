//! One component's goodness, learned from its feedback.

use etiology_spectra::{Feedback, States};

use super::Goodness;

/// Why no model was fitted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GoodnessError {
    /// There are no observations.
    #[error("there is no feedback to learn from; add at least one observation")]
    NoFeedback,
}

/// One component's goodness: so far its pass rate (NFGE, eq. 17), whatever the state.
#[derive(Clone, Debug)]
pub struct GoodnessModel {
    rate: f64,
}

impl GoodnessModel {
    /// Learns from `feedback`.
    pub fn fit(feedback: &Feedback) -> Result<Self, GoodnessError> {
        if feedback.is_empty() {
            return Err(GoodnessError::NoFeedback);
        }
        Ok(Self { rate: (feedback.passes() + 0.5) / (feedback.len() as f64 + 1.0) })
    }
}

impl Goodness for GoodnessModel {
    fn ln_goodness(&self, states: &States) -> Vec<f64> {
        vec![self.rate.ln(); states.len()]
    }
}
