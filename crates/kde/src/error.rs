/// Why there is no estimate.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The sample is empty.
    #[error("there are no observations; give at least one")]
    Empty,
    /// An observation is NaN or infinite.
    #[error("observation {index} is {value}; give finite numbers")]
    NotFinite {
        /// Its position in the sample, from 0.
        index: usize,
        /// Its value.
        value: f64,
    },
    /// A rule was asked for the bandwidth of equal observations.
    #[error("all {count} observations equal {value}, so they give no bandwidth; set one")]
    NoSpread {
        /// How many there are.
        count: usize,
        /// Their value.
        value: f64,
    },
    /// A bandwidth is not finite and above zero.
    #[error("a bandwidth must be finite and above zero, not {0}")]
    Bandwidth(f64),
    /// The weights do not fit the sample.
    #[error("give each observation one weight, none below zero, with a finite sum above zero")]
    Weights,
    /// A grid is empty, endless or too fine.
    #[error(
        "a grid needs finite ends in rising order, and 2 to {} points",
        crate::Grid::MAX_POINTS
    )]
    Grid,
}

pub(crate) fn check_sample(sample: &[f64]) -> Result<(), Error> {
    // Folding without an early exit lets the common case run on vector registers.
    let is_valid = etiology_numeric::vectorised(
        #[inline(always)]
        || sample.iter().fold(!sample.is_empty(), |valid, x| valid & x.is_finite()),
    );
    if is_valid {
        return Ok(());
    }
    let index = sample.iter().position(|x| !x.is_finite()).ok_or(Error::Empty)?;
    Err(Error::NotFinite { index, value: sample[index] })
}
