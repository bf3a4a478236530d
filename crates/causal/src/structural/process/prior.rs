//! The prior over covariance functions, as a map from independent standard normal variables.
//!
//! Any move that leaves those variables standard normal leaves the prior unchanged, so the sampler
//! accepts or rejects on the likelihood alone (Cotter and others 2013).

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::axis::{Axis, Metric};
use super::lanes::{LANES, Lanes};
use super::warp::WARPS;

/// The odds of each of an ordered axis's layouts.
const LAYOUTS: [f64; 7] = [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.5];
/// The odds of each texture in the tables below.
const TEXTURES: [f64; 4] = [1.0, 1.0, 1.0, 0.5];
/// The smooth, rough and unordered weights of an ordered input with few values. The weights are
/// above 1 because two of its values are on average closer than the two of a flag.
const STEPPED: [[f64; 3]; 4] =
    [[1.5, 0.0, 0.0], [1.35, 0.15, 0.0], [0.0, 1.5, 0.0], [0.0, 0.75, 0.45]];
/// The same with many values, where a value of its own for each would only imitate noise.
const CONTINUOUS: [[f64; 3]; 4] =
    [[1.5, 0.0, 0.0], [1.35, 0.15, 0.0], [0.0, 1.5, 0.0], [1.485, 0.015, 0.0]];
/// The same for a category, whose smooth part sets one level apart from the rest.
const UNORDERED: [[f64; 3]; 4] =
    [[0.0, 0.0, 1.0], [0.0, 0.0, 1.0], [1.5, 0.0, 0.2], [2.0, 0.0, 0.02]];
/// The odds of the identity, the logarithm, and a warp about the least, middle and greatest value.
const CENTRES: [f64; 5] = [1.0, 1.0, 2.0, 0.5, 0.5];

/// A Crank-Nicolson step of random length, up to a fresh draw.
fn nudge(latent: &mut f64, rng: &mut impl Rng) {
    let step: f64 = [0.1, 0.3, 0.6, 1.0][rng.random_range(0..4)];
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
        let layout = if axis.is_ordered() && axis.levels() > 2 { pick(&LAYOUTS, rng) } else { 0 };
        Self { strength: 0.3, idle: false, layout, texture: 1 }
    }

    pub(super) fn moved(mut self, axis: &Axis, sparse: bool, rng: &mut impl Rng) -> Self {
        if sparse && rng.random_bool(0.3) {
            self.idle = rng.random_bool(0.5);
            return self;
        }
        match if axis.levels() > 2 { rng.random_range(0..4) } else { 0 } {
            2 if axis.is_ordered() => self.layout = pick(&LAYOUTS, rng),
            2 => self.layout = rng.random_range(0..axis.levels()),
            3 => self.texture = pick(&TEXTURES, rng),
            _ => nudge(&mut self.strength, rng),
        }
        self
    }

    /// Log-normal and wide, since a few options usually dominate, with a long tail towards none.
    pub(super) fn weight(&self) -> f64 {
        if self.idle {
            1e-14
        } else {
            libm::exp(2.3 * self.strength - 0.6 * self.strength.min(0.0).powi(2))
        }
    }

    pub(super) fn metric(axis: &Axis, chains: &[Self; LANES]) -> Metric {
        let mut metric = Metric::default();
        for (lane, chain) in chains.iter().enumerate() {
            let [smooth, rough, unordered] = match (axis.is_ordered(), axis.levels()) {
                (true, ..=2) => [1.0, 0.0, 0.0],
                (true, 3..=32) => STEPPED[chain.texture],
                (true, _) => CONTINUOUS[chain.texture],
                (false, ..=2) => [0.0, 0.0, 1.0],
                (false, _) => UNORDERED[chain.texture],
            };
            let weight = chain.weight();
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
    /// Behind the curvature, the odds of additive to interacting, the noise and the nugget.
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
        let warp = match pick(&CENTRES, rng) {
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
    /// Without `repeats`, what is peculiar to a point cannot be told from noise. The more
    /// inputs there are to a row (`crowding`), the more of their effects must pass for noise.
    pub(super) fn new(
        chains: &[Character; LANES],
        total_weight: Lanes,
        repeats: bool,
        crowding: f64,
    ) -> Self {
        let latent = |which: usize, centre: f64, spread: f64| {
            Lanes::each(|lane| libm::exp(centre + spread * chains[lane].latents[which]))
        };
        let variance = |which| {
            let variance = latent(which, 3.0 * crowding - 5.5, 2.5);
            Lanes::each(|lane| variance.0[lane].clamp(1e-9, 1e4))
        };
        let unit = Lanes::each(|lane| 1.0 / total_weight.0[lane].max(1e-3));
        let (curvature, odds) = (latent(0, -1.0, 1.5), latent(1, -1.0, 2.0));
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
