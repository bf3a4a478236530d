//! Samples in which each run changes one option of a baseline, and none is repeated.
//!
//! With as many effects as runs, a model cannot tell effects from noise. But most options are idle,
//! and their runs are as good as repeats of the baseline (Lenth 1989).

use std::f64::consts::SQRT_2;

use itertools::Itertools;

use super::noise::NINETY;
use crate::space::Point;
use crate::standings::{Entry, Standings, around, distance};
use crate::{Estimate, Evidence, Space};

/// With fewer idle options than this, the noise is not known well enough.
const FEWEST_IDLE: usize = 4;
/// An option with this many runs can show a trend of its own.
const SWEEP: usize = 3;
/// A run stands out at this many median absolute deviations, which is about five standard ones.
const OUTSTANDING: f64 = 7.5;
/// A standard deviation, in median absolute deviations.
const DEVIATION: f64 = 1.483;

/// What such samples show.
#[derive(Default)]
pub(super) struct Screening {
    pub(super) idle: Vec<usize>,
    /// The objectives that the other options move.
    pub(super) moved: Vec<usize>,
    baseline: Point,
    /// By objective: the median cost, and the median absolute deviation from it.
    usual: Vec<(f64, f64)>,
}

/// An option's best value, with the costs of the baseline before and after taking it.
struct Step {
    option: usize,
    code: u32,
    before: f64,
    after: f64,
}

/// None for any other samples, or if no run stands out.
pub(super) fn screen(evidence: &Evidence) -> Option<Screening> {
    let (trials, options) = (&evidence.trials, 0..evidence.space.options().len());
    if !evidence.history.is_empty() || trials.iter().any(|trial| trial.rows.len() != 1) {
        return None;
    }
    let commonest = |option: usize| {
        let codes = trials.iter().map(|trial| trial.point[option]).sorted_unstable();
        codes.dedup_with_count().max().map_or(0, |(_, code)| code)
    };
    let baseline: Point = options.clone().map(commonest).collect();
    let near = trials.iter().filter(|trial| distance(&trial.point, &baseline) <= 1).count();
    if 5 * near < 4 * trials.len() || trials.len() <= FEWEST_IDLE {
        return None;
    }
    let (mut stands_out, mut moved) = (vec![false; trials.len()], Vec::new());
    let mut usual = Vec::new();
    for objective in 0..evidence.objectives.len() {
        let costs = trials.iter().map(|trial| evidence.rows[trial.rows[0]].costs[objective]);
        let centre = median(costs.clone());
        let gaps = costs.map(|cost| (cost - centre).abs());
        usual.push((centre, median(gaps.clone())));
        let bound = OUTSTANDING * usual[objective].1;
        moved.extend(gaps.clone().any(|gap| gap > bound).then_some(objective));
        stands_out.iter_mut().zip(gaps).for_each(|(does, gap)| *does |= gap > bound);
    }
    let is_idle = |&option: &usize| {
        let changed = trials.iter().positions(|trial| trial.point[option] != baseline[option]);
        let changed = changed.collect_vec();
        (1..SWEEP).contains(&changed.len()) && !changed.iter().any(|&trial| stands_out[trial])
    };
    let idle = options.filter(is_idle).collect_vec();
    (idle.len() >= FEWEST_IDLE && !moved.is_empty()).then_some(Screening {
        idle,
        moved,
        baseline,
        usual,
    })
}

impl Screening {
    /// The fault with its best sure change, its best two, and so on. No run shows how they combine:
    /// they are taken to multiply, and at best to add up. None with several objectives, or if a
    /// run has done clearly better.
    pub(super) fn repairs(&self, standings: &Standings, space: &Space) -> Option<Vec<Entry>> {
        let (start, margin) = (standings.baseline[0], self.margin()?);
        let is_positive = standings.entries.iter().all(|entry| entry.expected[0] > 0.0);
        let (mut point, mut repairs) = (standings.fault.clone(), Vec::new());
        let (mut product, mut sum, mut first) = (start, start, None);
        for Step { option, code, before, after } in self.steps(standings) {
            point[option] = code;
            if !space.admits(&point) {
                point[option] = standings.fault[option];
                continue;
            }
            sum -= before - after;
            product = if is_positive { product * (after / before) } else { sum };
            let first = *first.get_or_insert(sum);
            let (low, high) = ((sum - margin).min(product), (first + margin).max(product));
            let predicted = Entry {
                costs: vec![Estimate { value: product, low, high }],
                expected: vec![product],
                changes: distance(&point, &standings.fault),
                point: point.clone(),
                measurements: 0,
                eligible: true,
            };
            repairs.push(standings.entry(&point).cloned().unwrap_or(predicted));
        }
        let (last, measured) = (repairs.last()?.expected[0], standings.best()?.expected[0]);
        (last <= measured + 2.0 * margin).then_some(repairs)
    }

    /// What each change of `repair` was measured to gain by itself, the greatest first.
    pub(super) fn effects(&self, standings: &Standings, repair: &Point) -> Vec<(usize, Estimate)> {
        let made = self.steps(standings).into_iter().filter(|s| repair[s.option] == s.code);
        let margin = self.margin().unwrap_or(0.0);
        made.map(|step| (step.option, around(step.before - step.after, margin))).collect()
    }

    /// Half the interval of a difference between two runs, if there is one objective.
    fn margin(&self) -> Option<f64> {
        let [(_, spread)] = self.usual[..] else { return None };
        Some(NINETY * SQRT_2 * DEVIATION * spread)
    }

    /// The steps from the fault's values that surely gain, the greatest first.
    fn steps(&self, standings: &Standings) -> Vec<Step> {
        let (centre, spread) = self.usual[0];
        let step = |option: usize| {
            let alone = standings.entries.iter().filter(|entry| {
                entry.point[option] != self.baseline[option]
                    && distance(&entry.point, &self.baseline) == 1
            });
            let levels = alone.map(|entry| (entry.point[option], entry.expected[0]));
            let levels = levels.chain([(self.baseline[option], centre)]);
            let (_, before) = levels.clone().find(|(code, _)| *code == standings.fault[option])?;
            let (code, after) = levels.min_by(|a, b| a.1.total_cmp(&b.1))?;
            (before - after > OUTSTANDING * spread).then_some(Step { option, code, before, after })
        };
        let steps = (0..self.baseline.len()).filter(|o| !self.idle.contains(o)).filter_map(step);
        steps.sorted_by(|a, b| (b.before - b.after).total_cmp(&(a.before - a.after))).collect()
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let sorted = values.sorted_by(f64::total_cmp).collect_vec();
    sorted[sorted.len() / 2]
}
