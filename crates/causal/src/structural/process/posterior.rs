//! Predictions from a fitted process.

use std::array::from_fn;
use std::sync::Arc;

use rand::{Rng, RngExt};
use rand_distr::ChiSquared;

use super::axis::{Axis, Coordinate, Metric};
use super::block::Block;
use super::factor::{dot, solve, solve_transposed};
use super::lanes::{LANES, Lanes, one_at_a_time, vectorised};
use super::prior::Variogram;
use super::warp::Warp;

/// On pure noise, fewer than one fit in twenty gains this much log likelihood.
const BEYOND_CHANCE: f64 = 4.0;

/// A function learned from data: a mixture of Gaussian processes, in sets of [`LANES`].
#[derive(Clone, Debug)]
pub struct Process {
    axes: Arc<[Axis]>,
    draws: Vec<Draws>,
    evidence: f64,
}

/// One draw of the parameters from each chain, conditioned on the data.
#[derive(Clone, Debug)]
pub(super) struct Draws {
    block: Block,
    metrics: Vec<Metric>,
    variogram: Variogram,
    warps: [Warp; LANES],
    /// The first point's warped response, from which the others are differences.
    origin: Lanes,
    /// The square of the response's scale.
    scale: Lanes,
    /// The inverse of the covariance, times the differences.
    weights: Vec<Lanes>,
}

/// What one member of the mixture expects: a normal distribution on its own warped scale.
#[derive(Clone, Copy, Debug)]
pub struct Belief {
    /// The mean.
    pub mean: f64,
    /// The standard deviation of the mean.
    pub deviation: f64,
    /// The standard deviation of a measurement about the mean.
    pub noise: f64,
    warp: Warp,
}

impl Belief {
    /// A value of the response, on this belief's scale.
    pub fn warp(&self, value: f64) -> f64 {
        self.warp.apply(value)
    }

    /// A value on this belief's scale, in the response's units.
    pub fn unwarp(&self, warped: f64) -> f64 {
        self.warp.invert(warped)
    }

    /// The response that lies so many standard deviations above the mean.
    pub fn at(&self, deviations: f64) -> f64 {
        self.unwarp(self.mean + deviations * self.deviation)
    }
}

impl Draws {
    pub(super) fn new(
        block: Block,
        metrics: Vec<Metric>,
        variogram: Variogram,
        squares: Lanes,
        warps: [usize; LANES],
        family: &[Warp],
        rng: &mut impl Rng,
    ) -> Self {
        let mut weights = block.whitened().to_vec();
        vectorised(
            #[inline(always)]
            || solve_transposed(&block.factor, &mut weights),
        );
        let freedom = ChiSquared::new((block.measurements - 1) as f64).ok();
        let scale = |lane: usize| match freedom {
            Some(freedom) if squares.0[lane] > 0.0 => squares.0[lane] / rng.sample(freedom),
            Some(_) => 0.0,
            None => 1.0,
        };
        Self {
            origin: Lanes::each(|lane| block.responses[warps[lane]].0[0]),
            scale: Lanes::each(scale),
            warps: warps.map(|warp| family[warp]),
            block: block.into_fitted(),
            metrics,
            variogram,
            weights,
        }
    }

    /// The variogram from `point` to the first point of the data, and then the covariance of
    /// their difference with each of the data's differences.
    #[inline(always)]
    fn covariances(&self, point: &[Coordinate]) -> Vec<Lanes> {
        let mut row = vec![Lanes::ZERO; self.block.size() + 1];
        self.block.add_distances(&self.metrics, point, &mut row);
        let variogram = self.variogram;
        row[0] = variogram.with_nugget(row[0]);
        let shared = row[0] + variogram.nugget + self.first_noise();
        for (i, &other) in self.block.from_first.iter().enumerate() {
            row[i + 1] = shared + other - variogram.with_nugget(row[i + 1]);
            one_at_a_time();
        }
        row
    }

    /// Half the prior variance of the difference between two points.
    #[inline(always)]
    fn between(&self, a: &[Coordinate], b: &[Coordinate]) -> Lanes {
        let mut distance = Lanes::ZERO;
        for ((metric, a), b) in self.metrics.iter().zip(a).zip(b) {
            distance += metric.distance(a, b);
        }
        self.variogram.with_nugget(distance)
    }

    #[inline(always)]
    fn first_noise(&self) -> Lanes {
        self.variogram.noise * Lanes::splat(self.block.precision[0])
    }

    /// The mean and the variance left of a quantity with these covariances and prior variance.
    #[inline(always)]
    fn condition(&self, covariances: &mut [Lanes], prior: Lanes) -> (Lanes, Lanes) {
        let mean = dot(covariances, &self.weights);
        solve(&self.block.factor, covariances);
        (mean, prior - dot(covariances, covariances))
    }

    fn beliefs(&self, mean: Lanes, variance: Lanes) -> [Belief; LANES] {
        let deviation =
            |variance: f64, lane: usize| (variance.max(0.0) * self.scale.0[lane]).sqrt();
        from_fn(|lane| Belief {
            mean: mean.0[lane],
            deviation: deviation(variance.0[lane], lane),
            noise: deviation(self.variogram.noise.0[lane], lane),
            warp: self.warps[lane],
        })
    }
}

impl Process {
    pub(super) fn new(axes: Arc<[Axis]>, draws: Vec<Draws>, evidence: f64) -> Self {
        Self { axes, draws, evidence }
    }

    /// The number of sets of members. Where a method takes a set, it counts round and round.
    pub fn sets(&self) -> usize {
        self.draws.len()
    }

    /// Whether the inputs explain the response better than chance would have them.
    pub fn beats_noise(&self) -> bool {
        self.evidence >= BEYOND_CHANCE
    }

    /// The mean log likelihood of the members, less the best that noise alone can reach.
    pub(crate) fn evidence(&self) -> f64 {
        self.evidence
    }

    /// How much an input matters to each member: the variance that it adds across its range, over
    /// what the data could fail to notice.
    pub fn relevance(&self, input: usize) -> impl Iterator<Item = f64> {
        self.draws.iter().flat_map(move |Draws { metrics, variogram, block, .. }| {
            let Metric { smooth, rough, unordered, .. } = metrics[input];
            let unnoticed =
                (variogram.noise + variogram.nugget) / Lanes::splat(block.measurements as f64);
            (variogram.at(smooth + rough + unordered) / (unnoticed + Lanes::splat(1e-5))).0
        })
    }

    fn locate(&self, set: usize, point: &[f64]) -> (&Draws, Vec<Coordinate>) {
        let draws = &self.draws[set % self.sets()];
        let value = |j: usize| point.get(j).copied().unwrap_or(f64::NAN);
        let inputs = 0..self.axes.len();
        (draws, inputs.map(|j| draws.metrics[j].locate(&self.axes[j], value(j))).collect())
    }

    /// What each member of a set expects at `point`.
    pub fn predict(&self, set: usize, point: &[f64]) -> [Belief; LANES] {
        let (draws, point) = self.locate(set, point);
        let (mean, variance) = vectorised(
            #[inline(always)]
            || {
                let mut row = draws.covariances(&point);
                let prior = row[0] + row[0] + draws.first_noise();
                draws.condition(&mut row[1..], prior)
            },
        );
        draws.beliefs(draws.origin + mean, variance)
    }

    /// Each member's median at `point`. It is quicker than [`predict`](Self::predict).
    pub fn medians(&self, set: usize, point: &[f64]) -> [f64; LANES] {
        let (draws, point) = self.locate(set, point);
        let mean = vectorised(
            #[inline(always)]
            || draws.origin + dot(&draws.covariances(&point)[1..], &draws.weights),
        );
        from_fn(|lane| draws.warps[lane].invert(mean.0[lane]))
    }

    /// What a measurement that gave `observed` at `from` would have given at `to`, with the same
    /// noise. `to` gives each input's value for each member.
    pub(crate) fn counterfactual(
        &self,
        set: usize,
        from: &[f64],
        observed: f64,
        to: impl Fn(usize) -> [f64; LANES],
    ) -> [Belief; LANES] {
        let (draws, from) = self.locate(set, from);
        let locate = |j: usize| draws.metrics[j].locate_each(&self.axes[j], to(j));
        let to: Vec<_> = (0..self.axes.len()).map(locate).collect();
        let (mean, variance) = vectorised(
            #[inline(always)]
            || {
                let (before, mut row) = (draws.covariances(&from), draws.covariances(&to));
                for (entry, &before) in row.iter_mut().zip(&before) {
                    *entry = *entry - before;
                }
                let half = draws.between(&from, &to);
                draws.condition(&mut row[1..], half + half)
            },
        );
        draws.beliefs(Lanes::each(|lane| draws.warps[lane].apply(observed)) + mean, variance)
    }

    /// Each member's mean and standard deviation of a weighted sum of the function's values, in
    /// the response's units. The weights must add up to zero.
    pub fn contrast(&self, set: usize, terms: &[(Vec<f64>, f64)]) -> [(f64, f64); LANES] {
        let draws = &self.draws[set % self.sets()];
        let mut sum = Lanes::ZERO;
        let mut linear = Vec::new();
        for (point, weight) in terms {
            let medians = Lanes(self.medians(set, point));
            sum += Lanes::splat(*weight) * medians;
            let slopes = Lanes::each(|lane| weight * draws.warps[lane].stretch(medians.0[lane]));
            linear.push((self.locate(set, point).1, slopes));
        }
        // Under a warp the linearised weights no longer cancel; the first datum takes up the rest.
        let rest = linear.iter().fold(Lanes::ZERO, |rest, (_, slopes)| rest - *slopes);
        linear.push((draws.block.first_point(), rest));
        let (_, variance) = vectorised(
            #[inline(always)]
            || {
                let (mut total, mut prior) = (vec![Lanes::ZERO; draws.block.size()], Lanes::ZERO);
                for (i, (point, slopes)) in linear.iter().enumerate() {
                    for (total, &entry) in total.iter_mut().zip(&draws.covariances(point)[1..]) {
                        *total += *slopes * entry;
                    }
                    for (other, theirs) in &linear[..i] {
                        prior = prior - *slopes * *theirs * draws.between(point, other);
                    }
                }
                draws.condition(&mut total, prior + prior)
            },
        );
        draws.beliefs(sum, variance).map(|belief| (belief.mean, belief.deviation))
    }
}
