//! Weighted points in rising order, and sums of a kernel over them.

use std::f64::consts::PI;
use std::ops::Range;

use etiology_numeric::dot;

use crate::Kernel;

/// How many points stand for a run of close ones.
const NODES: usize = 16;

/// Points are summed in pieces that stay in the fastest cache.
const PIECE: usize = 512;

#[derive(Clone, Debug, Default)]
pub(crate) struct Points {
    pub(crate) places: Vec<f64>,
    pub(crate) weights: Vec<f64>,
}

impl Points {
    /// Sorts a sample, adding up ties and leaving out what weighs nothing.
    pub(crate) fn new(sample: &[f64], weights: Option<&[f64]>) -> Self {
        let weight = |index| weights.map_or(1.0, |weights: &[f64]| weights[index]);
        let mut pairs: Vec<_> = sample.iter().enumerate().map(|(i, &x)| (x, weight(i))).collect();
        pairs.retain(|&(_, weight)| weight > 0.0);
        pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.total_cmp(&b.1)));
        let ties = pairs.chunk_by(|a, b| a.0 == b.0);
        let (places, weights) =
            ties.map(|tie| (tie[0].0, tie.iter().map(|p| p.1).sum::<f64>())).unzip();
        Self { places, weights }
    }

    /// Replaces each crowded run of points no longer than `width` with Chebyshev nodes, weighted so
    /// that every polynomial of degree below [`NODES`] keeps its sum. A smooth kernel is such a
    /// polynomial over a short run, to within rounding.
    pub(crate) fn condensed(&self, width: f64) -> Self {
        let angles: [f64; NODES] =
            std::array::from_fn(|k| PI * (1.0 - (k as f64 + 0.5) / NODES as f64));
        let mut condensed = Self::default();
        let mut start = 0;
        while let Some(&first) = self.places.get(start) {
            let end = start
                + self.places[start..]
                    .iter()
                    .take_while(|&&x| x == first || x - first <= width)
                    .count();
            let (places, weights) = (&self.places[start..end], &self.weights[start..end]);
            start = end;
            let radius = (places[places.len() - 1] - first) / 2.0;
            // Nodes are rounded to the precision of their places, which must not distort the run.
            if places.len() <= 2 * NODES || radius < 1e-5 * first.abs() || !radius.is_normal() {
                condensed.places.extend(places);
                condensed.weights.extend(weights);
                continue;
            }
            let moments =
                chebyshev_moments(places.iter().map(|x| (x - first) / radius - 1.0), weights);
            for angle in angles {
                let basis = chebyshev_moments([angle.cos()].into_iter(), &[2.0]);
                condensed.places.push(first + radius * (1.0 + angle.cos()));
                condensed.weights.push((dot(&basis, &moments) - moments[0]) / NODES as f64);
            }
        }
        condensed
    }

    /// The distance from `at` to the nearest point.
    pub(crate) fn nearest(&self, at: f64) -> f64 {
        let above = self.places.partition_point(|&x| x < at);
        let around = &self.places[above.saturating_sub(1)..self.places.len().min(above + 1)];
        around.iter().fold(f64::INFINITY, |least, x| (x - at).abs().min(least))
    }

    /// The points no further than `radius` from `at`.
    pub(crate) fn within(&self, at: f64, radius: f64) -> Range<usize> {
        let start = self.places.partition_point(|&x| at - x > radius);
        start..start + self.places[start..].partition_point(|&x| x - at <= radius)
    }

    /// ln Σ weight · K(|at − place| / width).
    pub(crate) fn ln_sum(&self, kernel: &impl Kernel, width: f64, at: f64) -> f64 {
        let scale = width.recip();
        let distance = self.nearest(at);
        let nearest = distance * scale;
        let ln_largest = kernel.ln_density(nearest);
        if at.is_nan() || !ln_largest.is_finite() {
            return if at.is_nan() { at } else { ln_largest };
        }
        let window = self.within(at, distance.max(kernel.reach(nearest) * width));
        let pieces =
            self.places[window.clone()].chunks(PIECE).zip(self.weights[window].chunks(PIECE));
        let sum = etiology_numeric::vectorised(
            #[inline(always)]
            || {
                let mut buffer = [0.0; PIECE];
                let mut sum = 0.0;
                for (places, weights) in pieces {
                    let terms = &mut buffer[..places.len()];
                    terms.iter_mut().zip(places).for_each(|(z, x)| *z = (x - at).abs() * scale);
                    kernel.relative_densities(terms, nearest);
                    sum += dot(terms, weights);
                }
                sum
            },
        );
        ln_largest + sum.max(0.0).ln()
    }
}

/// Σ weight · Tₖ(u) for each degree k.
fn chebyshev_moments(places: impl Iterator<Item = f64>, weights: &[f64]) -> [f64; NODES] {
    let mut moments = [0.0; NODES];
    for (u, &weight) in places.zip(weights) {
        let (mut term, mut next) = (weight, weight * u);
        for moment in &mut moments {
            *moment += term;
            (term, next) = (next, 2.0 * u * next - term);
        }
    }
    moments
}
