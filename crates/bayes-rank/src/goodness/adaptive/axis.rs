//! Puts a state variable on a scale that has no unit.

use std::collections::BTreeMap;

use etiology_spectra::{Categories, Column, Value};
use itertools::Itertools;

/// Into how many equal parts quantiles cut a numeric variable. Its tails get more.
const KNOTS: usize = 128;

/// The least part of a position that comes from the value's rank. The rest is in proportion to the value
/// itself, which says more, but which one outlier would squeeze into a point.
const RANK_SHARE: f64 = 0.2;

/// The most labels that a variable keeps apart. Rarer ones count as missing.
const MAX_LABELS: usize = 4096;

#[derive(Clone, Debug)]
pub(super) enum Axis {
    /// Halved values, so that their differences cannot overflow, with positions from 0 to 1.
    Numeric(Vec<(f64, f64)>),
    /// Each label's index.
    Categorical(BTreeMap<String, u32>),
}

/// Where a value is on its axis.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    /// From 0 to 1 for a number, and the index for a label.
    pub(super) position: f64,
    /// How far the value is beyond those seen, as a multiple of their range.
    pub(super) beyond: f64,
}

/// A value as a number. A file can make a label of one.
pub(crate) fn number(value: Value<'_>) -> Option<f64> {
    let number = match value {
        Value::Missing => None,
        Value::Number(number) => Some(number),
        Value::Category(label) => label.parse().ok(),
    };
    number.filter(|number| !number.is_nan())
}

impl Axis {
    /// The axis of a column, and each row's position, which is NaN where its value is missing.
    pub(super) fn fit(column: &Column) -> (Self, Vec<f32>) {
        match column {
            Column::Numeric(numbers) => {
                let knots = knots(numbers);
                let position =
                    |&x: &f64| if x.is_nan() { x } else { place_among(&knots, x).position };
                let positions = numbers.iter().map(|x| position(x) as f32).collect();
                (Self::Numeric(knots), positions)
            }
            Column::Categorical(categories) => {
                let indices = recurring_labels(categories);
                let index = |label| indices.get(label).map_or(f32::NAN, |&index| index as f32);
                let by_code: Vec<f32> = categories.labels().map(index).collect();
                let positions =
                    categories.codes().map(|code| code.map_or(f32::NAN, |code| by_code[code]));
                (Self::Categorical(indices), positions.collect())
            }
        }
    }

    /// Whether the feedback has more than one position on this axis.
    pub(super) fn varies(&self) -> bool {
        match self {
            Self::Numeric(knots) => knots.len() > 1,
            Self::Categorical(labels) => labels.len() > 1,
        }
    }

    /// The number of labels, for a categorical variable.
    pub(super) fn labels(&self) -> Option<usize> {
        match self {
            Self::Numeric(_) => None,
            Self::Categorical(labels) => Some(labels.len()),
        }
    }

    /// Whether `value` is a label that the feedback lacks.
    pub(super) fn is_unknown_label(&self, value: Value<'_>) -> bool {
        self.labels().is_some() && value != Value::Missing && self.place(value).is_none()
    }

    /// Where `value` is, unless it is missing or an unknown label.
    pub(super) fn place(&self, value: Value<'_>) -> Option<Place> {
        let index = match (self, value) {
            (Self::Numeric(knots), _) => return Some(place_among(knots, number(value)?)),
            (Self::Categorical(labels), Value::Category(label)) => labels.get(label),
            (Self::Categorical(labels), _) => labels.get(&number(value)?.to_string()),
        };
        index.map(|&index| Place { position: index.into(), beyond: 0.0 })
    }
}

/// The distinct quantiles of a column that has at least one number, each with its position.
fn knots(numbers: &[f64]) -> Vec<(f64, f64)> {
    let mut values: Vec<f64> = numbers.iter().filter(|x| !x.is_nan()).map(|x| x / 2.0).collect();
    let last = values.len() - 1;
    let even = (0..=KNOTS).map(|knot| knot * last / KNOTS);
    let tail = (0..).map(|power| 1 << power).take_while(|&rank| rank < last / KNOTS);
    let ranks: Vec<usize> =
        even.chain(tail.flat_map(|rank| [rank, last - rank])).sorted().dedup().collect();
    select_ranks(&mut values, &ranks, 0);

    let ties = ranks.chunk_by(|&a, &b| values[a] == values[b]);
    let mut knots: Vec<_> =
        ties.map(|tie| (values[tie[0]], (tie[0] + tie[tie.len() - 1]) as f64)).collect();
    if let [(low, first), .., (high, last)] = knots[..] {
        // Where most values huddle in under a fifth of the range, proportion gives way to a scale of
        // ranks that leaves room for the tails.
        let trimmed = ranks.len() / 8;
        let bulk =
            (values[ranks[ranks.len() - 1 - trimmed]] - values[ranks[trimmed]]) / (high - low);
        let huddled = 0.7 * (1.0 - 5.0 * bulk).max(0.0);
        for (value, position) in &mut knots {
            let rank = (*position - first) / (last - first);
            let proportion = (*value - low) / (high - low);
            let stretched = rank.sqrt().asin() / std::f64::consts::FRAC_PI_2;
            *position =
                RANK_SHARE * rank + huddled * stretched + (1.0 - RANK_SHARE - huddled) * proportion;
        }
    }
    knots
}

/// Puts the values of the given rising ranks in their places, in time linear in the values.
fn select_ranks(values: &mut [f64], ranks: &[usize], offset: usize) {
    let middle = ranks.len() / 2;
    if let Some(&rank) = ranks.get(middle) {
        let (below, _, above) = values.select_nth_unstable_by(rank - offset, f64::total_cmp);
        select_ranks(below, &ranks[..middle], offset);
        select_ranks(above, &ranks[middle + 1..], rank + 1);
    }
}

fn place_among(knots: &[(f64, f64)], number: f64) -> Place {
    let value = number / 2.0;
    let (first, last) = (knots[0], knots[knots.len() - 1]);
    let above = knots.partition_point(|knot| knot.0 <= value);
    if above == 0 || above == knots.len() {
        let (edge, position) = if above == 0 { first } else { last };
        let beyond = if value == edge { 0.0 } else { (value - edge).abs() / (last.0 - first.0) };
        return Place { position, beyond };
    }
    let (low, high) = (knots[above - 1], knots[above]);
    Place { position: low.1 + (value - low.0) / (high.0 - low.0) * (high.1 - low.1), beyond: 0.0 }
}

/// Numbers the commonest labels. One that is seen once, like an identifier, predicts nothing.
fn recurring_labels(categories: &Categories) -> BTreeMap<String, u32> {
    let mut counts: Vec<(&str, usize)> = categories.labels().map(|label| (label, 0)).collect();
    categories.codes().flatten().for_each(|code| counts[code].1 += 1);
    counts.retain(|&(_, count)| count > 1);
    counts.sort_unstable_by_key(|&(label, count)| (std::cmp::Reverse(count), label));
    counts.into_iter().take(MAX_LABELS).map(|(label, _)| label.to_owned()).zip(0..).collect()
}
