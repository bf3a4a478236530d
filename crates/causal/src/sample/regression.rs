//! A regression from which regressors can be dropped cheaply.

use super::{Correlations, EXACT_FIT};

/// The inverse correlation matrix of a target, which comes first, and its regressors. Each of
/// them has one feature.
pub(crate) struct Regression {
    inverse: Vec<f64>,
    stride: usize,
    size: usize,
}

impl Regression {
    /// The regression, unless the variables are collinear.
    pub(crate) fn new(data: &Correlations, target: usize, regressors: &[usize]) -> Option<Self> {
        let size = regressors.len() + 1;
        let features =
            || [target].into_iter().chain(regressors.iter().copied()).map(|v| data.block(v).start);
        // One spare row holds the pivot's while the others are updated.
        let mut inverse = Vec::with_capacity(size * (size + 1));
        features().map(|a| data.row(a)).for_each(|row| inverse.extend(features().map(|b| row[b])));
        inverse.resize(size * (size + 1), 0.0);
        let mut this = Self { inverse, stride: size, size };
        // Gauss-Jordan elimination in place, the target last.
        for pivot in (0..size).rev() {
            if this.cell(pivot, pivot) <= EXACT_FIT {
                return None;
            }
            this.exchange(pivot);
        }
        Some(this)
    }

    fn cell(&self, row: usize, column: usize) -> f64 {
        self.inverse[row * self.stride + column]
    }

    fn exchange(&mut self, pivot: usize) {
        let (stride, size, reciprocal) = (self.stride, self.size, self.cell(pivot, pivot).recip());
        let (rows, spare) = self.inverse.split_at_mut(stride * stride);
        rows[pivot * stride + pivot] = 1.0;
        spare
            .iter_mut()
            .zip(&rows[pivot * stride..][..size])
            .for_each(|(spare, cell)| *spare = cell * reciprocal);
        for row in rows.chunks_exact_mut(stride).take(size) {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut().zip(&spare[..size]).for_each(|(cell, spare)| *cell -= factor * spare);
        }
        rows[pivot * stride..][..stride].copy_from_slice(spare);
    }

    pub(crate) fn residual_variance(&self) -> f64 {
        self.cell(0, 0).recip()
    }

    /// The share by which the residual variance would grow without one regressor.
    pub(crate) fn growth_without(&self, regressor: usize) -> f64 {
        let shared = self.cell(0, regressor + 1).powi(2);
        shared / (self.cell(0, 0) * self.cell(regressor + 1, regressor + 1) - shared).max(0.0)
    }

    /// Drops a regressor. The last takes its number.
    pub(crate) fn swap_remove(&mut self, regressor: usize) {
        let (gone, last, stride) = (regressor + 1, self.size - 1, self.stride);
        self.exchange(gone);
        self.inverse.copy_within(last * stride..(last + 1) * stride, gone * stride);
        self.inverse.chunks_exact_mut(stride).take(last).for_each(|row| row[gone] = row[last]);
        self.size = last;
    }
}
