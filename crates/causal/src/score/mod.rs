//! Scores of a variable given its parents. A DAG's score is the sum over its variables.

mod bdeu;
mod bic;
mod stepwise;

pub use bdeu::Bdeu;
pub use bic::Bic;
pub(crate) use stepwise::{MAX_PARENTS, TOLERANCE, improving};

/// A variable's parents, and their score.
#[derive(Clone, Debug, PartialEq)]
pub struct Family {
    /// The parents.
    pub parents: Vec<usize>,
    /// Their score.
    pub score: f64,
}

impl Family {
    /// Worse than any family that has been scored.
    pub(crate) const UNKNOWN: Self = Self { parents: Vec::new(), score: f64::NEG_INFINITY };
}

/// Says how well some parents explain a variable. Implement it to search with a score of your own.
///
/// The scores of this crate panic if a variable is out of range.
pub trait LocalScore: Sync {
    /// The number of variables.
    fn variables(&self) -> usize;

    /// The log of a posterior probability, up to a constant: higher is better. It is minus
    /// infinity if the data cannot support so many parents.
    fn score(&self, target: usize, parents: &[usize]) -> f64;

    /// Each candidate that raises the score as one more parent, and by how much.
    fn gains(&self, target: usize, parents: &[usize], candidates: &[usize]) -> Vec<(usize, f64)> {
        let before = self.score(target, parents);
        let gain = |&candidate: &usize| {
            (candidate, self.score(target, &[parents, &[candidate]].concat()) - before)
        };
        candidates.iter().map(gain).filter(|&(_, gain)| gain > 0.0).collect()
    }

    /// A good subset of `pool` that keeps its first `required` members.
    fn select(&self, target: usize, pool: &[usize], required: usize) -> Family {
        stepwise::grow_and_shrink(self, target, pool, required)
    }
}

/// The log prior odds against any one edge, if about one of all pairs has an edge (Chen and Chen
/// 2008). Without it, wide tables of few rows are full of chance edges.
fn edge_surprise(variables: usize) -> f64 {
    ((variables * variables.saturating_sub(1) / 2).max(1) as f64).ln()
}
