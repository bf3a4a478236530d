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
    /// A case was confirmed for other culprits, and its observations cannot be found to take back.
    #[error(
        "this case was confirmed for {0:?} before, and these models cannot take that back; confirm it into new models"
    )]
    Irrevocable(String),
    /// A state has a label where the feedback has numbers.
    #[error("`{variable}` of {component:?} is {label:?}, but its feedback has numbers there")]
    NotANumber {
        /// Whose state it is.
        component: String,
        /// The state variable.
        variable: String,
        /// Its first label.
        label: String,
    },
    /// New feedback does not fit the old.
    #[error(transparent)]
    State(#[from] StateError),
}
