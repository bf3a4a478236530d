//! A column as regressors: indicators of its levels, or a line that bends at its quantiles.

use etiology_table::{Column, Kind};

/// A numeric column with more values than this gets a curve, not a mean for each.
const MOST_LEVELS: usize = 12;
const ROWS_PER_LEVEL: usize = 5;
const ROWS_PER_KNOT: usize = 100;
const MOST_KNOTS: usize = 4;

/// How closely a basis may follow the data.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Flexible,
    Straight,
}

/// One regressor, as a function of a column's value.
#[derive(Clone, Copy)]
pub(super) enum Term {
    Is(f64),
    /// The value, clamped from below at a knot.
    AtLeast(f64),
}

impl Term {
    pub(super) fn at(self, value: f64) -> f64 {
        match self {
            Self::Is(level) => f64::from(value == level),
            Self::AtLeast(knot) => value.max(knot),
        }
    }
}

/// The regressors of a column with no missing cell. A constant column has none.
pub(super) fn terms(column: &Column, shape: Shape) -> Vec<Term> {
    let (levels, rows) = (column.distinct(), column.values().len());
    let few = levels.len() <= MOST_LEVELS.min(rows / ROWS_PER_LEVEL) && shape == Shape::Flexible;
    if few || levels.len() <= 2 || column.kind() == Kind::Categorical {
        return levels.into_iter().skip(1).map(Term::Is).collect();
    }
    let knots = if shape == Shape::Flexible { MOST_KNOTS.min(rows / ROWS_PER_KNOT) } else { 0 };
    (0..=knots).map(|k| Term::AtLeast(levels[k * levels.len() / (knots + 1)])).collect()
}

/// Centres `values` and gives them length one, unless they are constant. Returns their former
/// length around the mean.
pub(super) fn normalise(values: &mut [f64]) -> f64 {
    // Dividing first keeps the squares of very large and very small units finite.
    let largest = values.iter().fold(f64::MIN_POSITIVE, |largest, v| v.abs().max(largest));
    let first = values.first().map_or(0.0, |v| v / largest);
    values.iter_mut().for_each(|v| *v = *v / largest - first);
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let length = values.iter().map(|v| (v - mean).powi(2)).sum::<f64>().sqrt();
    values.iter_mut().for_each(|v| *v = if length > 0.0 { (*v - mean) / length } else { 0.0 });
    length * largest
}
