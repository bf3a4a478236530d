//! What measuring a configuration is worth.

use etiology_causal::structural::process::{Belief, LANES};
use itertools::Itertools;

use super::surrogate::{SLICES, Surrogate, below, density, mills_ratio, spread};
use crate::space::Point;
use crate::standings::{Standings, distance};

/// Missing a bar counts this many times as much as an equal gain elsewhere.
const PENALTY: f64 = 10.0;

/// The purpose of a measurement.
pub(super) enum Aim {
    /// To beat this value of the only cost.
    Lower { record: f64 },
    /// To beat the best weighted sum of several costs, less a penalty for missing their bars.
    Balance { weights: Vec<f64>, bars: Vec<f64>, record: f64 },
    /// To reach the bars with fewer changes than this.
    Shrink { bars: Vec<f64>, changes: usize },
}

impl Aim {
    /// To improve on the best so far. Given `weights`, objectives may be traded for each other.
    pub(super) fn improve(standings: &Standings, weights: Option<Vec<f64>>) -> Self {
        let count = standings.scales.len();
        let eligible = standings.entries.iter().filter(|entry| entry.eligible);
        let known = eligible.map(|entry| &entry.expected[..]).chain([&standings.baseline[..]]);
        if count == 1 {
            return Self::Lower { record: known.map(|costs| costs[0]).fold(f64::MAX, f64::min) };
        }
        let bars = match weights {
            Some(_) => vec![f64::MAX; count],
            None => standings.targets().unwrap_or_else(|| standings.limits()),
        };
        let weights = weights.unwrap_or_else(|| vec![1.0; count]);
        let losses = known.map(|costs| loss(standings, &weights, &bars, costs.iter().copied()));
        let record = losses.fold(f64::MAX, f64::min);
        Self::Balance { weights, bars, record }
    }

    pub(super) fn considers(&self, standings: &Standings, point: &Point) -> bool {
        match self {
            Self::Shrink { changes, .. } => distance(point, &standings.fault) < *changes,
            _ => true,
        }
    }

    /// The expected benefit of one run.
    pub(super) fn worth(&self, surrogate: &Surrogate, standings: &Standings, point: &Point) -> f64 {
        let inputs = surrogate.inputs(point);
        let beliefs = |k: usize| surrogate.costs[k].predict(0, &inputs);
        let benefit = match self {
            Self::Lower { record } => {
                beliefs(0).iter().map(|belief| promise(belief, *record)).sum()
            }
            Self::Balance { weights, bars, record } => {
                let beliefs = (0..weights.len()).map(beliefs).collect_vec();
                let gain = |(lane, draw): (usize, usize)| {
                    // A Latin square: each cost meets every slice, in an order of its own.
                    let costs = beliefs.iter().enumerate().map(|(k, members)| {
                        let (belief, z) = (&members[lane], SLICES[(draw + k * lane) % LANES]);
                        belief.unwarp(belief.mean + 1.25 * z * spread(belief))
                    });
                    let gain = record - loss(standings, weights, bars, costs);
                    // Where no draw gains, the nearest miss leads the search.
                    gain.clamp(0.0, 1.0) + 1e-9 / (1.0 + gain.abs())
                };
                (0..LANES).cartesian_product(0..LANES).map(gain).sum()
            }
            Self::Shrink { bars, changes } => {
                let mut chances = [1.0; LANES];
                for (k, &bar) in bars.iter().enumerate() {
                    for (chance, belief) in chances.iter_mut().zip(beliefs(k)) {
                        *chance *= below((belief.warp(bar) - belief.mean) / spread(&belief));
                    }
                }
                chances.iter().sum::<f64>() * (changes - distance(point, &standings.fault)) as f64
            }
        };
        let (benefit, success) = (benefit / LANES as f64, surrogate.success(&inputs));
        match self {
            // A few failures may be accidents, however neatly the options separate them.
            Self::Shrink { .. } => benefit * success.max(surrogate.accident),
            // Failed runs leave the cost unknown, so their region would look promising for ever.
            _ if success < 0.5 && surrogate.accident < 0.2 => 0.0,
            _ if surrogate.accident < 1.0 => benefit.max(f64::EPSILON) * success,
            _ => benefit,
        }
    }
}

fn loss(
    standings: &Standings,
    weights: &[f64],
    bars: &[f64],
    costs: impl Iterator<Item = f64>,
) -> f64 {
    let part = |(k, cost): (usize, f64)| {
        let excess = if cost > bars[k] { PENALTY * (cost - bars[k]) } else { 0.0 };
        (weights[k] * (cost - standings.baseline[k]) + excess) / standings.scales[k]
    };
    costs.enumerate().map(part).sum()
}

/// The geometric mean of the expected improvement, on the belief's own scale, and its probability.
/// The first alone chases long shots, and the second alone creeps.
fn promise(belief: &Belief, record: f64) -> f64 {
    let spread = spread(belief);
    let z = (belief.warp(record) - belief.mean) / spread;
    let (density, ratio) = (density(z), mills_ratio(z.abs()));
    let expected = spread * (z.max(0.0) + density * (1.0 - z.abs() * ratio));
    let chance = if z < 0.0 { density * ratio } else { 1.0 - density * ratio };
    (expected * chance).sqrt()
}
