//! The prior over covariance functions, as a map from independent standard normal variables.
//!
//! Any move that leaves those variables standard normal leaves the prior unchanged, so the sampler
//! accepts or rejects on the likelihood alone (Cotter and others 2013).

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::axis::{Axis, Metric};
use super::knobs;
use super::lanes::{LANES, Lanes};
use super::warp::WARPS;

/// A Crank-Nicolson step of random length, up to a fresh draw.
fn nudge(latent: &mut f64, rng: &mut impl Rng) {
    let step: f64 = knobs().steps[rng.random_range(0..4)];
    *latent = *latent * (1.0 - step * step).sqrt() + step * rng.sample::<f64, _>(StandardNormal);
}

fn pick(weights: &[f64], rng: &mut impl Rng) -> usize {
    let mut left = rng.random::<f64>() * weights.iter().sum::<f64>();
    let reached = |weight: &f64| {
        left -= weight;
        left < 0.0
    };
    weights.iter().position(reached).unwrap_or(0)
}

/// What one chain believes about one input.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Relevance {
    strength: f64,
    idle: bool,
    layout: usize,
    texture: usize,
}

impl Relevance {
    pub(super) fn start(axis: &Axis, rng: &mut impl Rng) -> Self {
        let layout = if axis.is_ordered() && axis.levels() > 2 { pick(&knobs().layouts, rng) } else { 0 };
        Self { strength: 0.3, idle: false, layout, texture: 1 }
    }

    pub(super) fn moved(mut self, axis: &Axis, sparse: bool, rng: &mut impl Rng) -> Self {
        let k = knobs();
        if sparse && rng.random_bool(0.3) {
            self.idle = rng.random_bool(0.5);
            return self;
        }
        let choice = if axis.levels() > 2 { pick(&k.moves, rng) } else { 0 };
        if choice == 1 || choice == 3 {
            self.layout = match axis.is_ordered() {
                true => pick(&k.layouts, rng),
                false => rng.random_range(0..axis.levels()),
            };
        }
        if choice == 2 || choice == 3 {
            self.texture = pick(&k.textures, rng);
        }
        if choice == 0 {
            nudge(&mut self.strength, rng);
        }
        self
    }

    pub(super) fn weight(&self) -> f64 {
        let k = knobs();
        let z = self.strength; if self.idle { 1e-14 } else { (k.spread * z + if z < 0.0 { -k.tail * z * z } else { 0.0 }).exp() }
    }

    pub(super) fn metric(axis: &Axis, chains: &[Self; LANES]) -> Metric {
        let k = knobs();
        let mut metric = Metric::default();
        for (lane, chain) in chains.iter().enumerate() {
            let [smooth, rough, unordered] = match (axis.is_ordered(), axis.levels()) {
                (true, ..=2) => [1.0, 0.0, 0.0],
                (true, 3..=32) => [[1.0, 0.0, 0.0], [0.9, 0.1, 0.0], [0.0, 1.0, 0.0], [0.0, 0.5, 0.3]][chain.texture],
                (true, _) => [[1.0, 0.0, 0.0], [0.9, 0.1, 0.0], [0.0, 1.0, 0.0], [0.99, 0.01, 0.0]][chain.texture],
                (false, ..=2) => [0.0, 0.0, 1.0],
                (false, _) => [[0.0, 0.0, 1.0], [0.0, 0.0, 1.0], [1.5, 0.0, 0.2], [2.0, 0.0, 0.02]][chain.texture],
            };
            let weight = chain.weight() * if axis.is_ordered() && axis.levels() > 2 { k.ordered } else { 1.0 };
            metric.layouts[lane] = chain.layout;
            metric.smooth.0[lane] = weight * smooth;
            metric.rough.0[lane] = weight * rough;
            metric.unordered.0[lane] = weight * unordered;
        }
        metric
    }
}

/// What one chain believes about the response as a whole.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Character {
    latents: [f64; 4],
    pub(super) warp: usize,
}

impl Character {
    pub(super) const MOVES: usize = 4;

    /// Each chain starts from another warp. What suits one warp seldom suits the next, so a chain
    /// cannot be relied on to cross between them.
    pub(super) fn start(lane: usize) -> Self {
        Self { warp: [0, 0, 1, 1, 3, 5, 7, 13][lane], ..Self::default() }
    }

    pub(super) fn moved(mut self, which: usize, rng: &mut impl Rng) -> Self {
        nudge(&mut self.latents[which], rng);
        self
    }

    pub(super) fn rewarped(self, rng: &mut impl Rng) -> Self {
        let k = knobs();
        let warp = match pick(&k.warps, rng) {
            plain @ (0 | 1) => plain,
            centre => 2 + (centre - 2) * ((WARPS - 2) / 3) + rng.random_range(0..(WARPS - 2) / 3),
        };
        Self { warp, ..self }
    }
}

/// Half the variance of the difference between two points, as a function of their distance.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Variogram {
    /// The part that grows with distance, in which the inputs' effects add up.
    pub(super) additive: Lanes,
    /// The part that levels off, in which they interact.
    pub(super) interacting: Lanes,
    /// How soon it levels off.
    pub(super) curvature: Lanes,
    /// The variance of what is peculiar to one point, and the same each time it is measured.
    pub(super) nugget: Lanes,
    /// The variance of one measurement.
    pub(super) noise: Lanes,
}

impl Variogram {
    /// Without `repeats`, what is peculiar to a point cannot be told from noise.
    pub(super) fn new(chains: &[Character; LANES], total_weight: Lanes, repeats: bool, crowding: f64) -> Self {
        let k = knobs();
        let latent = |which: usize, centre: f64, spread: f64| {
            Lanes::each(|lane| (centre + spread * chains[lane].latents[which]).exp())
        };
        let variance = |which| {
            let variance = latent(which, k.noise[0] + k.noise[2] * crowding, k.noise[1]);
            Lanes::each(|lane| variance.0[lane].clamp(1e-9, 1e4))
        };
        let unit = Lanes::each(|lane| 1.0 / total_weight.0[lane].max(1e-3));
        let (curvature, odds) = (latent(0, k.curve[0], k.curve[1]), latent(1, k.odds[0], k.odds[1]));
        let interacting = Lanes::ONE / (Lanes::ONE + odds);
        Self {
            additive: unit * odds * interacting,
            interacting: unit * interacting * (Lanes::ONE + curvature),
            curvature: unit * curvature,
            noise: variance(2),
            nugget: if repeats { variance(3) } else { Lanes::ZERO },
        }
    }

    #[inline(always)]
    pub(super) fn with_nugget(&self, distance: Lanes) -> Lanes {
        self.at(distance) + self.nugget.masked(distance)
    }

    #[inline(always)]
    pub(super) fn at(&self, distance: Lanes) -> Lanes {
        let saturation = Lanes::ONE.plus(self.curvature, distance);
        distance * (self.additive + self.interacting / saturation)
    }
}
