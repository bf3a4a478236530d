use etiology_spectra::StateError;

/// Why no model was fitted or updated.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GoodnessError {
    /// There are no observations.
    #[error("there is no feedback to learn from; add at least one observation")]
    NoFeedback,
    /// A goodness is outside 0 to 1.
    #[error("a goodness must be between 0 and 1, not {0}")]
    NotAProbability(f64),
    /// A text names no smoothing.
    #[error("{0:?} is not a bandwidth; give auto, silverman or a number above zero")]
    UnknownSmoothing(String),
    /// A culprit is not in the spectrum.
    #[error("{0:?} never ran in these transactions, so it cannot be their culprit")]
    UnknownCulprit(String),
    /// No culprit was part of a failure.
    #[error("no failed transaction went through a culprit; check that the right ones are named")]
    NothingExplained,
    /// New feedback does not fit the old.
    #[error(transparent)]
    State(#[from] StateError),
}
