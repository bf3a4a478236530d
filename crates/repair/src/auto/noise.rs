//! Allows for noise: takes the luck out of measurements, and says which to repeat.

use std::f64::consts::SQRT_2;

use etiology_causal::structural::process::Belief;
use itertools::Itertools;

use super::surrogate::Surrogate;
use crate::Estimate;
use crate::space::Point;
use crate::standings::{Entry, Standings, TOLERANCE, around};

/// A noisy repair is confirmed once it has this many measurements.
const CONFIRMED: usize = 3;
/// Noise below this part of the tolerance cannot change which repair is chosen.
const NEGLIGIBLE: f64 = 0.2;
/// A gain of this many standard errors is beyond doubt.
const CLEAR: f64 = 4.0;
/// A 90% interval reaches this many standard deviations each way.
pub(super) const NINETY: f64 = 1.645;
/// Only so many of the leading configurations are weighed against the model.
const CONTENDERS: usize = 128;

/// Once repeats have shown noise, judges each contender by the model, which weighs its own runs
/// against those of similar configurations. The luckiest run is otherwise taken for the best.
pub(super) fn discount_luck(standings: &mut Standings, surrogate: &Surrogate) {
    if !standings.is_noisy() {
        return;
    }
    let merit = |entry: usize| standings.merit(&standings.entries[entry]);
    let order = (0..standings.entries.len()).sorted_by(|&a, &b| merit(b).total_cmp(&merit(a)));
    for (place, index) in order.enumerate() {
        let entry = &standings.entries[index];
        if place >= CONTENDERS && entry.changes > 2 || entry.changes == 0 || place >= 4 * CONTENDERS
        {
            continue;
        }
        let blend = |(k, mean): (usize, &f64)| {
            if standings.deviation(k, *mean) == 0.0 {
                return *mean;
            }
            let medians =
                surrogate.beliefs(k, &entry.point).iter().map(|b| b.at(0.0)).collect_vec();
            Estimate::from_draws(&medians).map_or(*mean, |model| model.value)
        };
        standings.entries[index].expected = entry.expected.iter().enumerate().map(blend).collect();
    }
}

/// Whether noise, as far as it is known, could have decided that `repair` is the one.
pub(super) fn matters(standings: &Standings, surrogate: &Surrogate, repair: &Entry) -> bool {
    (0..standings.scales.len()).any(|k| {
        let (cost, gain) = (repair.expected[k], (standings.baseline[k] - repair.expected[k]).abs());
        let tolerance = TOLERANCE * cost.abs().max(gain / 20.0).min(gain);
        // Without repeats, whatever any member cannot explain may be noise.
        let deviation = match standings.noise {
            // The interval, unlike the deviation, allows for how few the repeats are.
            Some(_) => {
                let Estimate { value, high, .. } = repair.costs[k];
                (high - value) * (repair.measurements as f64).sqrt() / NINETY
            }
            None => surrogate.residual(k, &repair.point, cost + tolerance).high,
        };
        deviation > NEGLIGIBLE * tolerance
    })
}

/// The configuration to measure again: the repair until it is confirmed, a smaller one that may
/// only have been unlucky, and the fault if the gain could be chance.
pub(super) fn to_repeat(
    standings: &Standings,
    surrogate: &Surrogate,
    repair: &Entry,
) -> Option<Point> {
    if repair.changes == 0 || !matters(standings, surrogate, repair) {
        return None;
    }
    let near = |(k, bar): (usize, f64)| bar + 2.0 * standings.deviation(k, bar);
    let rivals = standings.within(standings.bars().into_iter().enumerate().map(near).collect());
    let rivals = rivals
        .filter(|rival| (1..repair.changes).contains(&rival.changes) && rival.measurements < 2);
    let better = |a: &&Entry, b: &&Entry| standings.merit(a).total_cmp(&standings.merit(b));
    if let Some(rival) = rivals.max_by(better).filter(|_| repair.measurements > 1) {
        return Some(rival.point.clone());
    }
    let doubtful = |fault: &&Entry| {
        let error = |entry: &Entry, k| {
            standings.deviation(k, entry.expected[k]) / (entry.measurements as f64).sqrt()
        };
        let clear = |k: usize| {
            fault.expected[k] - repair.expected[k] > CLEAR * error(fault, k).hypot(error(repair, k))
        };
        !(0..standings.scales.len()).any(clear)
    };
    match standings.entry(&standings.fault).filter(doubtful) {
        Some(fault) if fault.measurements < repair.measurements => Some(fault.point.clone()),
        Some(_) => Some(repair.point.clone()),
        None => (repair.measurements < CONFIRMED).then(|| repair.point.clone()),
    }
}

/// The measured gain from the fault to `repair`, if it is beyond doubt. That takes repeats of the
/// fault, or a model that knows the noise.
pub(super) fn clear_gain(
    standings: &Standings,
    surrogate: &Surrogate,
    objective: usize,
    repair: &Entry,
) -> Option<Estimate> {
    let fault = standings.entry(&standings.fault).filter(|_| repair.measurements > 0)?;
    let (before, after) = (fault.costs[objective], repair.costs[objective]);
    let gain = Some(before.value - after.value).filter(|gain| gain.is_finite())?;
    if fault.measurements > 1 {
        let margin = (before.high - before.value).hypot(after.high - after.value);
        return (gain > CLEAR * margin / NINETY).then(|| around(gain, margin));
    }
    // Noise is even only on the model's own scale.
    let beliefs = surrogate.beliefs(objective, &repair.point);
    let shifted = |errors: f64| {
        let gain =
            |b: &Belief| b.unwarp(b.warp(before.value) + errors * SQRT_2 * b.noise) - after.value;
        Estimate::from_draws(&beliefs.iter().map(gain).collect_vec()).map_or(0.0, |gain| gain.value)
    };
    (surrogate.beats_noise(objective) && shifted(-CLEAR) > 0.0).then(|| Estimate {
        value: gain,
        low: shifted(-NINETY).min(gain),
        high: shifted(NINETY).max(gain),
    })
}

/// Without repeats, a measurement's interval is what the model cannot explain.
pub(super) fn widen(entry: &mut Entry, surrogate: &Surrogate) {
    for (k, cost) in entry.costs.iter_mut().enumerate() {
        let margin = NINETY * surrogate.residual(k, &entry.point, cost.value).value;
        *cost = around(cost.value, margin);
    }
}
