//! Takes out of a repair the changes that owe their place to noise.

use itertools::Itertools;

use super::attribution::Gain;
use super::noise::NINETY;
use super::surrogate::Surrogate;
use crate::space::Point;
use crate::standings::{Entry, Standings, distance};

/// An unmeasured configuration with what the model expects of it.
pub(super) fn predicted(surrogate: &Surrogate, fault: &Point, point: &Point) -> Entry {
    let costs = (0..surrogate.costs.len()).map(|k| surrogate.estimate(k, point)).collect_vec();
    Entry {
        expected: costs.iter().map(|cost| cost.value).collect(),
        changes: distance(point, fault),
        point: point.clone(),
        measurements: 0,
        eligible: true,
        costs,
    }
}

/// `repair` without the changes whose joint gain is in doubt, and each too small for a run to show.
/// A large gain in doubt stays: it may belong to either of two options that always changed together.
pub(super) fn prune(surrogate: &Surrogate, standings: &Standings, repair: &Entry) -> Entry {
    let (fault, objectives) = (&standings.fault, 0..surrogate.costs.len());
    let noise = |k| surrogate.residual(k, &repair.point, repair.expected[k]).value;
    let noise = objectives.clone().map(noise).collect_vec();
    let loss = |point: &Point, k: usize| Gain::between(surrogate, k, point, &repair.point);
    let alone = |option: usize| {
        let mut point = repair.point.clone();
        point[option] = fault[option];
        (
            objectives.clone().map(|k| loss(&point, k).mean / standings.scales[k]).sum::<f64>(),
            option,
        )
    };
    let changed = (0..fault.len()).filter(|&option| repair.point[option] != fault[option]);
    let met = standings.targets().filter(|_| standings.targets_met());
    let bars = met.unwrap_or_else(|| standings.limits());

    let (mut pruned, mut point) = (repair.clone(), repair.point.clone());
    for (_, option) in changed.map(alone).sorted_by(|a, b| a.0.total_cmp(&b.0)) {
        let before = point.clone();
        point[option] = fault[option];
        let matters = |k: usize| {
            loss(&point, k).is_sure_of(distance(&point, &repair.point))
                || Gain::between(surrogate, k, &point, &before).is_sure_or_above(NINETY * noise[k])
        };
        let has_failed = surrogate.evidence.trial(&point).is_some_and(|trial| trial.failures > 0);
        let would_fail = has_failed || surrogate.success(&surrogate.inputs(&point)) < 0.5;
        if would_fail || objectives.clone().any(matters) {
            point[option] = repair.point[option];
        } else if surrogate.evidence.space.admits(&point) {
            let known = standings.entry(&point).cloned();
            let entry = known.unwrap_or_else(|| predicted(surrogate, fault, &point));
            if entry.expected.iter().zip(&bars).all(|(cost, bar)| cost <= bar) {
                pruned = entry;
            }
        }
    }
    pruned
}
