//! The likelihood-ratio test for categories.

use super::{IndependenceTest, chi_squared_tail, in_range};
use crate::Categories;

/// With fewer rows than this for each degree of freedom, G² is far from chi-squared.
const ROWS_PER_DEGREE: f64 = 5.0;

/// The G² test for categories. Degrees of freedom count only the levels seen in each stratum, and
/// it has no answer with fewer than five rows for each.
#[derive(Clone, Copy, Debug)]
pub struct GSquared<'a> {
    data: &'a Categories,
    textbook: bool,
}

impl<'a> GSquared<'a> {
    /// The test on these categories.
    pub fn new(data: &'a Categories) -> Self {
        Self { data, textbook: false }
    }

    /// The textbook test, which counts every combination of levels and always answers.
    pub fn with_full_degrees(data: &'a Categories) -> Self {
        Self { data, textbook: true }
    }
}

impl IndependenceTest for GSquared<'_> {
    fn variables(&self) -> usize {
        self.data.variables()
    }

    fn p_value(&self, x: usize, y: usize, given: &[usize]) -> Option<f64> {
        let data = self.data;
        if !in_range(data.variables(), x, y, given) {
            return None;
        }
        let (height, width) = (data.levels(x), data.levels(y));
        let (mut statistic, mut degrees) = (0.0, 0);
        for table in data.tables(&data.strata(given), x, y).chunks_exact(height * width) {
            if table.iter().all(|&count| count == 0) {
                continue;
            }
            let (rows, columns) = margins(table, width);
            let total = f64::from(rows.iter().sum::<u32>());
            for (cell, &count) in table.iter().enumerate().filter(|&(_, &count)| count > 0) {
                let expected =
                    f64::from(rows[cell / width]) * f64::from(columns[cell % width]) / total;
                statistic += 2.0 * f64::from(count) * (f64::from(count) / expected).ln();
            }
            let free = |margin: &[u32]| margin.iter().filter(|&&count| count > 0).count() - 1;
            degrees += free(&rows) * free(&columns);
        }
        if self.textbook {
            return chi_squared_tail(
                statistic,
                ((height - 1) * (width - 1)) as f64 * data.combinations(given),
            );
        }
        let (degrees, inflation) = (degrees as f64, data.repeats.inflation(x, y));
        let enough = data.rows() as f64 >= ROWS_PER_DEGREE * degrees;
        chi_squared_tail(statistic / inflation, degrees).filter(|_| enough || given.is_empty())
    }
}

/// The sums of a table's rows and of its columns.
pub(super) fn margins(table: &[u32], width: usize) -> (Vec<u32>, Vec<u32>) {
    let rows = table.chunks_exact(width).map(|row| row.iter().sum());
    let columns = (0..width).map(|column| table[column..].iter().step_by(width).sum());
    (rows.collect(), columns.collect())
}
