//! A regression from which regressors can be dropped cheaply.

use std::ops::Range;

use pulp::Arch;

use super::{Correlations, EXACT_FIT};

/// The inverse correlation matrix of a target's features, which come first, and its regressors'.
pub(crate) struct Regression {
    /// Row by row, with one more row as scratch space.
    inverse: Vec<f64>,
    size: usize,
    target: usize,
    /// Where each regressor's features are.
    blocks: Vec<Range<usize>>,
    scratch: Vec<f64>,
}

impl Regression {
    /// The regression, unless the variables are collinear.
    pub(crate) fn new(data: &Correlations, target: usize, regressors: &[usize]) -> Option<Self> {
        let size = data.block(target).len() + data.width(regressors);
        let mut features = Vec::with_capacity(size);
        features.extend(data.block(target));
        let place = |&regressor: &usize| {
            let start = features.len();
            features.extend(data.block(regressor));
            start..features.len()
        };
        let blocks = regressors.iter().map(place).collect();
        let mut inverse = Vec::with_capacity(size * (size + 1));
        for row in features.iter().map(|&feature| data.row(feature)) {
            inverse.extend(features.iter().map(|&feature| row[feature]));
        }
        inverse.resize(size * (size + 1), 0.0);
        // Gauss-Jordan elimination in place, the target last.
        Arch::new().dispatch(
            #[inline(always)]
            || {
                for pivot in (0..size).rev() {
                    (inverse[pivot * size + pivot] > EXACT_FIT).then_some(())?;
                    exchange(&mut inverse, size, pivot);
                }
                Some(())
            },
        )?;
        Some(Self { inverse, size, target: data.block(target).len(), blocks, scratch: Vec::new() })
    }

    /// The determinant of the inverse of the target's residual covariance.
    pub(crate) fn precision(&mut self) -> f64 {
        self.precision_after(0..0)
    }

    /// The same without one regressor.
    pub(crate) fn precision_without(&mut self, regressor: usize) -> f64 {
        self.precision_after(self.blocks[regressor].clone())
    }

    fn precision_after(&mut self, dropped: Range<usize>) -> f64 {
        let cell = |row: usize, column: usize| self.inverse[row * self.size + column];
        if self.target == 1 && dropped.len() == 1 {
            return cell(0, 0)
                - cell(0, dropped.start).powi(2) / cell(dropped.start, dropped.start);
        }
        let (members, size) = (dropped.clone().chain(0..self.target), dropped.len() + self.target);
        let small = &mut self.scratch;
        small.clear();
        members
            .clone()
            .for_each(|row| members.clone().for_each(|column| small.push(cell(row, column))));
        for pivot in 0..size {
            for row in pivot + 1..size {
                let factor = small[row * size + pivot] / small[pivot * size + pivot];
                (pivot + 1..=row).for_each(|column| {
                    small[row * size + column] -= factor * small[column * size + pivot]
                });
            }
        }
        (dropped.len()..size).map(|pivot| small[pivot * size + pivot]).product()
    }

    /// Drops a regressor. The last takes its number.
    pub(crate) fn swap_remove(&mut self, regressor: usize) {
        self.blocks
            .swap_remove(regressor)
            .for_each(|pivot| exchange(&mut self.inverse, self.size, pivot));
    }
}

/// Exchanges one variable between the two sides of a linear system. What remains of the other rows
/// and columns is the pivot's Schur complement.
#[inline(always)]
fn exchange(matrix: &mut [f64], size: usize, pivot: usize) {
    let (rows, spare) = matrix.split_at_mut(size * size);
    let reciprocal = std::mem::replace(&mut rows[pivot * size + pivot], 1.0).recip();
    let (spare, start) = (&mut spare[..size], pivot * size);
    spare.copy_from_slice(&rows[start..start + size]);
    spare.iter_mut().for_each(|cell| *cell *= reciprocal);
    for row in rows.chunks_exact_mut(size) {
        let factor = std::mem::take(&mut row[pivot]);
        for column in 0..size {
            row[column] -= factor * spare[column];
        }
    }
    rows[start..start + size].copy_from_slice(spare);
}
