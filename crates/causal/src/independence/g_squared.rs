//! The likelihood-ratio test for categories.

use std::sync::LazyLock;

use super::{IndependenceTest, chi_squared_tail, in_range};
use crate::Categories;

/// With fewer rows than this for each degree of freedom, G² is far from chi-squared.
const ROWS_PER_DEGREE: f64 = 5.0;

static SMALL_TERMS: LazyLock<Vec<f64>> = LazyLock::new(|| (0..1024).map(term).collect());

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
        let small = &*SMALL_TERMS;
        let term = |count: u32| small.get(count as usize).copied().unwrap_or_else(|| term(count));
        for table in data.tables(&data.strata(given), x, y).chunks_exact(height * width) {
            let total: u32 = table.iter().sum();
            if total < 2 {
                continue;
            }
            let add = |(terms, seen), count| (terms + term(count), seen + usize::from(count > 0));
            let (rows, columns) = margins(table, width);
            let (rows, columns) = (rows.fold((0.0, 0), add), columns.fold((0.0, 0), add));
            let cells: f64 = table.iter().map(|&count| term(count)).sum();
            statistic += ((cells - rows.0) - (columns.0 - term(total))).max(0.0);
            degrees += (rows.1 - 1) * (columns.1 - 1);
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

/// 2 n ln n. G² is its sum over the cells and the total, less that over the margins.
fn term(count: u32) -> f64 {
    2.0 * f64::from(count) * f64::from(count.max(1)).ln()
}

/// The sums of a table's rows and of its columns.
pub(super) fn margins(
    table: &[u32],
    width: usize,
) -> (impl Iterator<Item = u32>, impl Iterator<Item = u32>) {
    let rows = table.chunks_exact(width).map(|row| row.iter().sum());
    let column = move |column: usize| table.chunks_exact(width).map(|row| row[column]).sum();
    (rows, (0..width).map(column))
}
