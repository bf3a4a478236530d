//! The smooth part of the augmented Lagrangian.

use ndarray::Array2;

use crate::linalg::product;

/// `exp A` is taken as the cubic Taylor polynomial of `A / 2ˢ`, squared `s` times.
const SQUARINGS: i32 = 3;

/// `½ tr((I − W)ᵀ S (I − W)) + ½ penalty · h² + multiplier · h`, with `h = tr exp(W ∘ W) − d`.
pub(super) struct Objective<'a> {
    covariance: &'a Array2<f64>,
    /// The (from, to) of each weight.
    cells: &'a [(usize, usize)],
    pub(super) penalty: f64,
    pub(super) multiplier: f64,
}

/// The objective at one point.
pub(super) struct Evaluation {
    pub(super) value: f64,
    /// The constraint `h`.
    pub(super) violation: f64,
    pub(super) gradient: Vec<f64>,
    /// The diagonal of the Hessian, without the terms of third order in the weights.
    pub(super) curvature: Vec<f64>,
}

impl<'a> Objective<'a> {
    pub(super) fn new(covariance: &'a Array2<f64>, cells: &'a [(usize, usize)]) -> Self {
        Self { covariance, cells, penalty: 1.0, multiplier: 0.0 }
    }

    pub(super) fn at(&self, weights: &[f64]) -> Evaluation {
        let count = self.covariance.nrows();
        let covariance = self.covariance.as_slice().expect("standard layout");
        let arcs: Vec<_> = self
            .cells
            .iter()
            .zip(weights)
            .filter(|(_, w)| **w != 0.0)
            .map(|(&(f, t), &w)| (f, t, w))
            .collect();
        // Row `to` holds minus the covariance of that variable's residual with each variable.
        let mut slopes: Vec<f64> = covariance.iter().map(|cell| -cell).collect();
        for &(from, to, weight) in &arcs {
            let row = slopes[to * count..][..count].iter_mut();
            row.zip(&covariance[from * count..][..count])
                .for_each(|(slope, cell)| *slope += weight * cell);
        }
        let loss = |&(from, to, weight): &(usize, usize, f64)| {
            weight * (slopes[to * count + from] - covariance[to * count + from]) / 2.0
        };

        let (places, walks) = walks(count, &arcs);
        let violation = walks.diag().sum();
        let pull = self.penalty * violation + self.multiplier;
        let (gradient, curvature) = (self.cells.iter().zip(weights))
            .map(|(&(from, to), weight)| {
                let back = places[to].zip(places[from]).map_or(0.0, |cell| 2.0 * walks[cell]);
                let slope = slopes[to * count + from] + pull * back * weight;
                (
                    slope,
                    covariance[from * count + from]
                        + pull * back
                        + self.penalty * (back * weight).powi(2),
                )
            })
            .unzip();
        let value = arcs.iter().map(loss).sum::<f64>()
            + violation * (self.penalty * violation / 2.0 + self.multiplier);
        Evaluation { value, violation, gradient, curvature }
    }
}

/// `exp(W ∘ W) − I` among the variables that have an edge, and each one's place in it. Leaving out
/// the identity keeps the trace exact to its last digits as it nears zero.
fn walks(count: usize, arcs: &[(usize, usize, f64)]) -> (Vec<Option<usize>>, Array2<f64>) {
    let (mut places, mut size) = (vec![None; count], 0);
    let mut place = |node: usize| {
        *places[node].get_or_insert_with(|| {
            size += 1;
            size - 1
        })
    };
    let steps: Vec<_> = arcs
        .iter()
        .map(|&(from, to, w)| (place(from), place(to), w * w / 2f64.powi(SQUARINGS)))
        .collect();
    let mut walks = vec![0.0; size * size];
    // Horner's rule: A (I + A/2 (I + A/3)).
    for divisor in [3.0, 2.0, 1.0] {
        let inner = std::mem::replace(&mut walks, vec![0.0; size * size]);
        for &(from, to, step) in &steps {
            let row = &mut walks[from * size..][..size];
            row.iter_mut()
                .zip(&inner[to * size..][..size])
                .for_each(|(cell, inner)| *cell += step / divisor * inner);
            row[to] += step / divisor;
        }
    }
    let mut walks = Array2::from_shape_vec((size, size), walks).expect("a square of cells");
    for _ in 0..SQUARINGS {
        let mut squared = product(walks.view(), walks.view());
        squared.scaled_add(2.0, &walks);
        walks = squared;
    }
    (places, walks)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_of_two_has_the_trace_of_a_hyperbolic_cosine() {
        let (_, walks) = walks(3, &[(0, 2, 0.8), (2, 0, -0.5)]);
        assert!((walks.diag().sum() - 2.0 * (0.4f64.cosh() - 1.0)).abs() < 1e-5);
    }

    #[test]
    fn the_gradient_is_the_slope_of_the_value() {
        let covariance = ndarray::array![[1.0, 0.5, 0.2], [0.5, 2.0, -0.3], [0.2, -0.3, 1.5]];
        let cells = [(0, 1), (1, 2), (2, 0), (1, 0)];
        let objective =
            Objective { penalty: 3.0, multiplier: 0.7, ..Objective::new(&covariance, &cells) };
        let weights = [0.4, -0.6, 0.5, 0.3];
        for (index, slope) in objective.at(&weights).gradient.into_iter().enumerate() {
            let value = |shift: f64| {
                let mut moved = weights;
                moved[index] += shift;
                objective.at(&moved).value
            };
            assert!((slope - (value(1e-6) - value(-1e-6)) / 2e-6).abs() < 1e-4);
        }
    }
}
