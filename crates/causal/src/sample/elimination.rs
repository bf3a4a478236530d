//! What is left of some variables after regressing them on others.

use std::cell::Cell;
use std::ops::Range;

use super::Correlations;

/// A residual variance below this share of the whole is rounding error.
pub(crate) const EXACT_FIT: f64 = 1e-11;

thread_local! {
    /// Searches make millions of small regressions, which would otherwise mostly allocate.
    static SPARE: Cell<(Vec<usize>, Vec<f64>)> = const { Cell::new((Vec::new(), Vec::new())) };
}

/// A Cholesky factorisation that stops after the regressors.
pub(crate) struct Residuals<'a> {
    correlations: &'a Correlations,
    /// The regressors' features, and then those of the other variables.
    features: Vec<usize>,
    /// For each independent regressor, every feature's loading on it.
    rows: Vec<f64>,
    regressors: usize,
}

impl<'a> Residuals<'a> {
    /// Regresses `others` on `given`. Their features are numbered from 0, in order.
    pub(crate) fn new(
        correlations: &'a Correlations,
        given: &[usize],
        others: impl IntoIterator<Item = usize>,
    ) -> Self {
        let (mut features, mut rows) = SPARE.take();
        features.clear();
        rows.clear();
        given.iter().for_each(|&variable| features.extend(correlations.block(variable)));
        let regressors = features.len();
        others.into_iter().for_each(|variable| features.extend(correlations.block(variable)));
        let width = features.len();
        for (pivot, &feature) in features[..regressors].iter().enumerate() {
            let (start, source) = (rows.len(), correlations.row(feature));
            rows.extend(features.iter().map(|&other| source[other]));
            let (done, row) = rows.split_at_mut(start);
            for earlier in done.chunks_exact(width) {
                let loading = earlier[pivot];
                row.iter_mut().zip(earlier).for_each(|(cell, e)| *cell -= loading * e);
            }
            if row[pivot] > EXACT_FIT {
                let scale = row[pivot].sqrt().recip();
                row.iter_mut().for_each(|cell| *cell *= scale);
            } else {
                rows.truncate(start);
            }
        }
        Self { correlations, features, rows, regressors }
    }

    /// The residual covariance of two features.
    pub(crate) fn covariance(&self, a: usize, b: usize) -> f64 {
        let (a, b) = (self.regressors + a, self.regressors + b);
        let explained: f64 = self.loadings().map(|row| row[a] * row[b]).sum();
        self.correlations.row(self.features[a])[self.features[b]] - explained
    }

    /// The residual variance of every feature, and its covariance with feature 0.
    pub(crate) fn against_first(&self) -> (Vec<f64>, Vec<f64>) {
        let others = &self.features[self.regressors..];
        let source = self.correlations.row(others[0]);
        let mut variances = vec![1.0; others.len()];
        let mut covariances: Vec<f64> = others.iter().map(|&other| source[other]).collect();
        for row in self.loadings().map(|row| &row[self.regressors..]) {
            for ((variance, covariance), loading) in
                variances.iter_mut().zip(&mut covariances).zip(row)
            {
                *variance -= loading * loading;
                *covariance -= loading * row[0];
            }
        }
        (variances, covariances)
    }

    /// The log determinant of the residual covariance of `target`, once `also` (which may be empty)
    /// is regressed out too. An exact fit counts as a residual variance of [`EXACT_FIT`].
    pub(crate) fn ln_determinant(&self, target: Range<usize>, also: Range<usize>) -> f64 {
        let (skipped, size) = (also.len(), also.len() + target.len());
        let feature =
            |i: usize| if i < skipped { also.start + i } else { target.start + i - skipped };
        let mut lower = vec![0.0; size * size];
        let mut total = 0.0;
        for i in 0..size {
            for j in 0..=i {
                let explained: f64 =
                    (0..j).map(|k| lower[i * size + k] * lower[j * size + k]).sum();
                let left = self.covariance(feature(i), feature(j)) - explained;
                // The diagonal holds reciprocals, and zero for a feature that adds nothing.
                lower[i * size + j] = if j < i {
                    left * lower[j * size + j]
                } else {
                    total += if i < skipped { 0.0 } else { left.max(EXACT_FIT).ln() };
                    if left > EXACT_FIT { left.sqrt().recip() } else { 0.0 }
                };
            }
        }
        total
    }

    fn loadings(&self) -> impl Iterator<Item = &[f64]> {
        self.rows.chunks_exact(self.features.len().max(1))
    }
}

impl Drop for Residuals<'_> {
    fn drop(&mut self) {
        SPARE.set((std::mem::take(&mut self.features), std::mem::take(&mut self.rows)));
    }
}
