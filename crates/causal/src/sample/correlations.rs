//! The correlation matrix, which is all that linear tests and scores need of the rows.

use std::ops::Range;

use etiology_table::Table;
use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use super::{Features, Repeats, Variable};
use crate::{Error, linalg};

/// Cells in one piece of the table, which fits the processor's second-level cache.
const PIECE_CELLS: usize = 1 << 16;
/// The rows are summed in this many runs at most, however many threads there are.
const RUNS: usize = 4;

/// Pearson correlations between the columns of a table. A column of categories enters as a block
/// of indicators.
#[derive(Clone, Debug)]
pub struct Correlations {
    matrix: Array2<f64>,
    /// Where each variable's block of features starts, and then where the last ends.
    starts: Vec<usize>,
    rows: usize,
    pub(crate) repeats: Repeats,
}

impl Correlations {
    /// The correlations of a table that has rows and no missing cells.
    pub fn of(table: &Table) -> Result<Self, Error> {
        Ok(Self::of_features(&Features::plain(&Variable::all_of(table)?)?, None))
    }

    /// The correlations in the given rows, which may repeat, or in all.
    pub(crate) fn of_features(features: &Features, chosen: Option<&[usize]>) -> Self {
        let rows = chosen.map_or(features.rows, <[usize]>::len);
        let mut starts = vec![0];
        features
            .blocks
            .iter()
            .for_each(|block| starts.push(starts[starts.len() - 1] + block.len()));
        let width = starts[starts.len() - 1];
        let piece = (PIECE_CELLS / width.max(1)).max(512);
        let run = rows.div_ceil(RUNS).max(piece);

        let moments = |range: Range<usize>| {
            let mut cells = Vec::with_capacity(width * range.len());
            for feature in features.flat() {
                match chosen {
                    Some(chosen) => {
                        cells.extend(chosen[range.clone()].iter().map(|&r| feature.standard(r)))
                    }
                    None => cells.extend(range.clone().map(|row| feature.standard(row))),
                }
            }
            let cells =
                Array2::from_shape_vec((width, range.len()), cells).expect("one cell for each");
            (cells.sum_axis(Axis(1)), linalg::gram(cells.t()))
        };
        let add =
            |a: (Array1<f64>, Array2<f64>), b: (Array1<f64>, Array2<f64>)| (a.0 + b.0, a.1 + b.1);
        let runs: Vec<_> = (0..rows.div_ceil(run))
            .into_par_iter()
            .filter_map(|index| {
                let end = rows.min((index + 1) * run);
                (index * run..end)
                    .step_by(piece)
                    .map(|at| moments(at..end.min(at + piece)))
                    .reduce(add)
            })
            .collect();
        let (sums, mut matrix) = runs.into_iter().reduce(add).unwrap_or_else(|| moments(0..0));

        let n = rows.max(1) as f64;
        let scale = Array1::from_shape_fn(width, |i| {
            let scatter = matrix[[i, i]] - sums[i] * sums[i] / n;
            if scatter > 1e-12 * n { scatter.sqrt().recip() } else { 0.0 }
        });
        for ((i, j), cell) in matrix.indexed_iter_mut() {
            let r = (*cell - sums[i] * sums[j] / n) * (scale[i] * scale[j]);
            *cell = if i == j { 1.0 } else { r.clamp(-1.0, 1.0) };
        }
        Self { matrix, starts, rows, repeats: Repeats::default() }
    }

    /// The number of variables.
    pub fn variables(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of rows behind the correlations.
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn matrix(&self) -> &Array2<f64> {
        &self.matrix
    }

    /// One feature's correlation with every feature.
    pub(crate) fn row(&self, feature: usize) -> &[f64] {
        let width = self.matrix.ncols();
        &self.matrix.as_slice().expect("standard layout")[feature * width..][..width]
    }

    /// The features of a variable.
    pub(crate) fn block(&self, variable: usize) -> Range<usize> {
        self.starts[variable]..self.starts[variable + 1]
    }

    /// How many features the variables have together.
    pub(crate) fn width(&self, variables: &[usize]) -> usize {
        variables.iter().map(|&variable| self.block(variable).len()).sum()
    }
}
