//! The Bayesian information criterion of a linear model.

use super::stepwise::grow_and_shrink;
use super::{Family, LocalScore, edge_surprise};
use crate::Correlations;
use crate::sample::{EXACT_FIT, Regression, Residuals};

/// A regression needs this many rows for each coefficient, so that it cannot fit by chance.
const ROWS_PER_COEFFICIENT: usize = 4;

/// Backward elimination inverts a matrix of this many features at most.
const MAX_INVERTED: usize = 256;

/// The extended BIC of a linear Gaussian model, for numeric and mixed tables. Categories enter as
/// indicators (Andrews, Ramsey and Cooper 2019). Equivalent DAGs get equal scores.
#[derive(Clone, Copy, Debug)]
pub struct Bic<'a> {
    data: &'a Correlations,
    half_rows: f64,
    per_coefficient: f64,
    per_edge: f64,
}

impl<'a> Bic<'a> {
    /// The score on these correlations.
    pub fn new(data: &'a Correlations) -> Self {
        let half_rows = data.rows() as f64 / 2.0;
        let per_coefficient = (data.rows() as f64).ln() / 2.0;
        Self { data, half_rows, per_coefficient, per_edge: edge_surprise(data.variables()) }
    }

    fn penalty(&self, target: usize, parent: usize) -> f64 {
        let coefficients = (self.data.block(target).len() * self.data.block(parent).len()) as f64;
        match self.data.repeats.inflation(target, parent) {
            1.0 => coefficients * self.per_coefficient + self.per_edge,
            inflation => {
                inflation
                    * (coefficients * (self.per_coefficient - inflation.ln() / 2.0).max(1.0)
                        + self.per_edge)
            }
        }
    }

    fn penalised(&self, target: usize, parents: &[usize], ln_variance: f64) -> f64 {
        -self.half_rows * ln_variance
            - parents.iter().map(|&parent| self.penalty(target, parent)).sum::<f64>()
    }

    /// The most features that a variable's parents may have.
    fn room(&self, target: usize) -> usize {
        (self.data.rows() / ROWS_PER_COEFFICIENT).saturating_sub(self.data.block(target).len() - 1)
    }
}

impl LocalScore for Bic<'_> {
    fn variables(&self) -> usize {
        self.data.variables()
    }

    fn score(&self, target: usize, parents: &[usize]) -> f64 {
        if self.data.width(parents) > self.room(target) {
            return f64::NEG_INFINITY;
        }
        let residuals = Residuals::new(self.data, parents, [target]);
        let ln_variance = match self.data.block(target).len() {
            1 => residuals.covariance(0, 0).max(EXACT_FIT).ln(),
            width => residuals.ln_determinant(0..width, 0..0),
        };
        self.penalised(target, parents, ln_variance)
    }

    fn gains(&self, target: usize, parents: &[usize], candidates: &[usize]) -> Vec<(usize, f64)> {
        let data = self.data;
        let residuals =
            Residuals::new(data, parents, [target].into_iter().chain(candidates.iter().copied()));
        let (own, room) =
            (0..data.block(target).len(), self.room(target).saturating_sub(data.width(parents)));
        let (variances, covariances) = residuals.against_first();
        let mut before = None;
        let mut features = own.clone();
        let mut gains = Vec::new();
        for &candidate in candidates {
            features = features.end..features.end + data.block(candidate).len();
            let penalty = self.penalty(target, candidate);
            let ln_ratio = if features.len() > room {
                continue;
            } else if own.len() + features.len() == 2 {
                let (variance, covariance) =
                    (variances[features.start], covariances[features.start]);
                // Since ln(1 + t) ≤ t, most candidates are refused without a logarithm.
                let (explained, whole) = (covariance * covariance, variance * variances[0]);
                if variance.min(variances[0]) <= EXACT_FIT
                    || self.half_rows * explained <= penalty * (whole - explained)
                {
                    continue;
                }
                (variances[0] / (variances[0] - explained / variance).max(EXACT_FIT)).ln()
            } else {
                *before.get_or_insert_with(|| residuals.ln_determinant(own.clone(), 0..0))
                    - residuals.ln_determinant(own.clone(), features.clone())
            };
            if self.half_rows * ln_ratio > penalty {
                gains.push((candidate, self.half_rows * ln_ratio - penalty));
            }
        }
        gains
    }

    /// Backward elimination, which unlike growth finds parents whose effects cancel.
    fn select(&self, target: usize, pool: &[usize], required: usize) -> Family {
        let width = self.data.width(pool);
        let fits =
            width <= self.room(target) && width + self.data.block(target).len() <= MAX_INVERTED;
        let Some(mut fit) = fits.then(|| Regression::new(self.data, target, pool)).flatten() else {
            return grow_and_shrink(self, target, pool, required);
        };
        let mut parents = pool.to_vec();
        loop {
            let precision = fit.precision();
            let mut weakest = (0.0, None);
            for (index, &parent) in parents.iter().enumerate().skip(required) {
                let (share, penalty) =
                    (fit.precision_without(index) / precision, self.penalty(target, parent));
                // Since ln t ≤ t − 1, most parents are kept without a logarithm.
                if penalty + self.half_rows * (share - 1.0) > weakest.0 {
                    let gain = penalty + self.half_rows * share.ln();
                    weakest = if gain > weakest.0 { (gain, Some(index)) } else { weakest };
                }
            }
            let Some(index) = weakest.1 else {
                return Family {
                    score: self.penalised(target, &parents, -precision.ln()),
                    parents,
                };
            };
            fit.swap_remove(index);
            parents.swap_remove(index);
        }
    }
}
