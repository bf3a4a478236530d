//! Why a diagnosis could not be made.

use etiology_spectra::SpectrumError;

/// Why a diagnosis could not be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RankError {
    /// A number is outside its range.
    #[error("{name} is {value}, but it must be {range}")]
    OutOfRange {
        /// What the number is.
        name: &'static str,
        /// The number.
        value: f64,
        /// The values that it may take.
        range: &'static str,
    },
    /// A list that should have one entry for each of some things has another length.
    #[error("there are {given} {what}, where {expected} are needed")]
    Length {
        /// What is listed.
        what: &'static str,
        /// How many there are.
        given: usize,
        /// How many there should be.
        expected: usize,
    },
    /// The hitting set search would need too much memory.
    #[error(
        "{conflicts} failing runs by {components} distinguishable components is past the limit of the \
         hitting set search (2^32 pairs); use fewer runs, or the noisy-OR method"
    )]
    TooLarge {
        /// The number of distinct conflicts.
        conflicts: usize,
        /// The number of components in them, those with identical columns counted once.
        components: usize,
    },
    /// The spectrum is past its limits.
    #[error(transparent)]
    Spectrum(#[from] SpectrumError),
}

impl RankError {
    /// `value`, if `is_valid`.
    pub(crate) fn check(
        name: &'static str,
        value: f64,
        is_valid: bool,
        range: &'static str,
    ) -> Result<f64, Self> {
        if is_valid { Ok(value) } else { Err(Self::OutOfRange { name, value, range }) }
    }
}
