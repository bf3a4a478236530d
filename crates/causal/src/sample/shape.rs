//! Chooses the scale on which the columns' relations are closest to linear.

use std::borrow::Cow;

use etiology_table::Kind;
use ndarray::Array2;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use super::features::Feature;
use super::{Correlations, Features, Variable};
use crate::linalg::{self, Cholesky};

/// The scales are compared on this many rows at most.
const COMPARED_ROWS: usize = 2000;
/// A number with this many levels at most, each with enough rows, may have a curved effect.
const CURVED_LEVELS: usize = 16;
const ROWS_PER_LEVEL: usize = 20;
const DEGREE: usize = 3;

/// Reshapes plain `features`, and returns the variables that changed.
///
/// A number with few levels becomes a cubic in the level's rank. The other columns that are not
/// Gaussian become normal scores (Liu, Lafferty and Wasserman 2009), which undoes heavy tails and
/// monotone distortions, unless the columns predict each other better as they are: ranks would
/// bend a relation that is linear with skewed noise. `order` lists the rows canonically.
pub(crate) fn fit_shapes<'a>(
    features: &mut Features,
    variables: &[Variable],
    order: impl FnOnce() -> &'a [usize],
) -> Vec<usize> {
    let mut changed = Vec::new();
    let mut abnormal = Vec::new();
    let threshold = 14.0 + 2.0 * (variables.len() as f64).ln();
    for (index, variable) in variables.iter().enumerate() {
        if variable.kind == Kind::Categorical
            || variable.levels.as_ref().is_some_and(|l| l.len() <= 2)
        {
            continue;
        } else if let Some(powers) = powers(variable) {
            features.blocks[index] = powers;
            changed.push(index);
        } else if features.blocks[index][0].abnormality > threshold {
            abnormal.push(index);
        }
    }
    if abnormal.is_empty() {
        return changed;
    }
    let order = order();
    let rows: Vec<usize> =
        order.iter().copied().step_by(order.len().div_ceil(COMPARED_ROWS)).collect();
    let sample = |block: &Vec<Feature>| {
        block.iter().map(|f| rows.iter().map(|&r| f.standard(r)).collect()).collect()
    };
    let mut blocks: Vec<Vec<Vec<f64>>> = features.blocks.iter().map(sample).collect();
    let as_they_are = misfit(&blocks);
    let quantiles = normal_quantiles(rows.len());
    abnormal.iter().for_each(|&index| blocks[index][0] = by_rank(&blocks[index][0], &quantiles));
    if misfit(&blocks) < as_they_are + abnormal.len() as f64 / rows.len() as f64 {
        let quantiles = normal_quantiles(features.rows);
        let scores = |&index: &usize| {
            Feature::new(Cow::Owned(by_rank(&variables[index].values, &quantiles)))
        };
        let scored: Vec<_> = abnormal.par_iter().map(scores).collect();
        abnormal
            .iter()
            .zip(scored)
            .for_each(|(&index, scores)| features.blocks[index] = vec![scores]);
        changed.extend(abnormal);
    }
    changed
}

/// The first powers of the level's rank, if the levels are few and well filled.
fn powers(variable: &Variable) -> Option<Vec<Feature<'static>>> {
    let levels = variable.levels.as_ref()?.len();
    let codes = variable.codes().ok().filter(|_| levels <= CURVED_LEVELS)?;
    let mut counts = vec![0; levels];
    codes.iter().for_each(|&code| counts[usize::from(code)] += 1);
    let filled = counts.iter().filter(|&&count| count >= ROWS_PER_LEVEL).count();
    let middle = (levels - 1) as f64 / 2.0;
    let power =
        |degree| codes.iter().map(|&code| (f64::from(code) - middle).powi(degree as i32)).collect();
    let degrees = 1..=DEGREE.min(filled.saturating_sub(1));
    (filled > 2 && 2 * filled > levels)
        .then(|| degrees.map(|degree| Feature::new(power(degree))).collect())
}

fn normal_quantiles(count: usize) -> Vec<f64> {
    let quantile = |rank| Normal::standard().inverse_cdf((rank as f64 + 0.5) / count as f64);
    (0..count).into_par_iter().map(quantile).collect()
}

/// Replaces the k-th smallest value by `scores[k]`; equal values share the mean of theirs.
fn by_rank(values: &[f64], scores: &[f64]) -> Vec<f64> {
    // These integers are in the order of the numbers, and sort faster.
    let key = |value: f64| {
        (value.to_bits() as i64) ^ (((value.to_bits() as i64 >> 63) as u64) >> 1) as i64
    };
    let mut sorted: Vec<(i64, usize)> = values.iter().map(|&value| key(value)).zip(0..).collect();
    sorted.sort_unstable_by_key(|&(key, _)| key);
    let mut result = vec![0.0; values.len()];
    let mut rank = 0;
    for ties in sorted.chunk_by(|a, b| a.0 == b.0) {
        let score = scores[rank..rank + ties.len()].iter().sum::<f64>() / ties.len() as f64;
        ties.iter().for_each(|&(_, row)| result[row] = score);
        rank += ties.len();
    }
    result
}

/// How badly each column is predicted by a linear function of the others: the sum of the logs of
/// the mean errors in rank, a yardstick that favours neither scale.
fn misfit(blocks: &[Vec<Vec<f64>>]) -> f64 {
    let rows = blocks[0][0].len();
    let borrowed =
        blocks.iter().map(|block| block.iter().map(|v| Feature::new(Cow::Borrowed(v))).collect());
    let features = Features { blocks: borrowed.collect(), rows };
    let flat: Vec<&Feature> = features.flat().collect();
    let ridge = 1e-6 + (flat.len() as f64 / rows as f64).powi(4);
    let matrix = Correlations::of_features(&features, None).matrix()
        + Array2::<f64>::eye(flat.len()) * ridge;
    let Some(factor) = Cholesky::new(matrix.view()) else { return f64::INFINITY };
    let precision = factor.inverse();
    let cells =
        Array2::from_shape_fn((flat.len(), rows), |(feature, row)| flat[feature].standard(row));
    let errors = linalg::product(precision.view(), cells.view());
    let ranks: Vec<f64> = (0..rows).map(|rank| rank as f64).collect();
    let ln_error = |feature: usize| {
        let actual = cells.row(feature);
        let predicted = &actual - &errors.row(feature) / precision[[feature, feature]];
        let (actual, predicted) =
            (by_rank(&actual.to_vec(), &ranks), by_rank(&predicted.to_vec(), &ranks));
        actual.iter().zip(predicted).map(|(a, p)| (a - p).abs()).sum::<f64>().ln_1p()
    };
    (0..flat.len()).into_par_iter().map(ln_error).collect::<Vec<_>>().iter().sum()
}
