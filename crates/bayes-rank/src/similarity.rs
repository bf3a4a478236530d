//! Similarity coefficients: how much a component's column resembles the error vector.

use etiology_spectra::Tally;

use crate::columns::Columns;
use crate::{Diagnoser, Observations, RankError, Ranking};

/// The usual baselines. They score each component alone, and use neither priors nor state.
///
/// ```
/// use etiology_bayes_rank::Similarity;
/// use etiology_spectra::Tally;
///
/// let (through, total) = (Tally { failed: 1, passed: 3 }, Tally { failed: 1, passed: 9 });
/// assert_eq!(Similarity::Ochiai.score(through, total), 0.5);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Similarity {
    /// The cosine of the two vectors.
    Ochiai,
    /// D* with the exponent 2. A component in every failing run and no passing one, for which it is
    /// infinite, gets one more than the largest finite value possible.
    DStar,
    /// The failing share, over the sum of the failing and the passing share.
    Tarantula,
    /// The failing runs, with ties broken by the passing ones.
    Op2,
}

impl Similarity {
    /// The coefficient of a component with `through` of the `total` runs.
    pub fn score(self, through: Tally, total: Tally) -> f64 {
        let (failed, passed) = (through.failed as f64, through.passed as f64);
        let (all_failed, all_passed) = (total.failed as f64, total.passed as f64);
        match self {
            Self::Op2 => failed - passed / (all_passed + 1.0),
            _ if through.failed == 0 => 0.0,
            Self::Ochiai => failed / (all_failed * (failed + passed)).sqrt(),
            Self::DStar => match passed + all_failed - failed {
                0.0 => failed * failed + 1.0,
                misses => failed * failed / misses,
            },
            Self::Tarantula => 1.0 / (1.0 + passed / all_passed.max(1.0) * all_failed / failed),
        }
    }
}

impl Diagnoser for Similarity {
    fn diagnose(&self, observations: &Observations) -> Result<Ranking, RankError> {
        let total = observations.spectrum().total();
        let columns = Columns::new(&Observations::from_hits(observations.spectrum())).columns;
        let scores = columns.iter().map(|column| self.score(column.tally, total)).collect();
        Ok(Ranking::of_columns(columns, scores, Vec::new()))
    }
}
