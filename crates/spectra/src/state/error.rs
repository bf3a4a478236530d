/// Why a state was not recorded. The spectrum is as it was before the call.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum StateError {
    /// A number is NaN or infinite.
    #[error("`{variable}` is {value}; give a finite number, or leave the value missing")]
    NotFinite {
        /// The state variable.
        variable: String,
        /// The number.
        value: f64,
    },
    /// One component's variable is given both numbers and categories.
    #[error("`{variable}` has both numbers and categories; give it values of one kind")]
    MixedKinds {
        /// The state variable.
        variable: String,
    },
    /// One state names a variable twice.
    #[error("`{variable}` is given twice in one state")]
    Repeated {
        /// The state variable.
        variable: String,
    },
    /// An activation names a transaction that was not added.
    #[error("there is no transaction {index}; add it before its activations")]
    NoSuchTransaction {
        /// The index that was given.
        index: usize,
    },
    /// A share of blame is not a probability.
    #[error("a share of blame must be between 0 and 1, not {blame}")]
    Blame {
        /// The share that was given.
        blame: f64,
    },
    /// A stated limit is exceeded.
    #[error("there are more than {limit} {what}")]
    TooMany {
        /// What there are too many of.
        what: &'static str,
        /// How many there may be.
        limit: usize,
    },
}
