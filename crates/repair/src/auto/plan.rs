//! Chooses the next measurement: explore, improve, make the repair smaller, confirm it.

use std::iter::successors;

use etiology_causal::structural::process::LANES;
use etiology_table::Kind;
use itertools::Itertools;
use rand::{Rng, RngExt};

use super::acquisition::Aim;
use super::noise;
use super::search::{Search, any};
use super::surrogate::Surrogate;
use crate::space::Point;
use crate::standings::{Entry, Standings, distance};
use crate::{Evidence, Stop};

/// The last part of the budget, in which a noisy repair is measured again.
const CONFIRMING: f64 = 0.125;
/// The part before that, in which smaller repairs are tried.
const SHRINKING: f64 = 0.28;
/// A smaller repair is tried if it is expected to save this many changes.
const HOPE: f64 = 0.03;
/// A change is measured apart if the interval of its share is wider than this.
const DOUBT: f64 = 0.15;
/// A repair with more changes than this is also tried with only its best ones.
const MANY_CHANGES: usize = 8;
/// Each search draws so many configurations at random.
const DRAWS: usize = 16;
/// So many favourites are remembered for the next step.
const HINTS: usize = 8;

/// Whether too little is known for a model to beat spreading the runs out.
pub(super) fn is_early(evidence: &Evidence, chosen: usize) -> bool {
    let options = evidence.space.options().len();
    let share = evidence.planned.map_or(usize::MAX, |planned| planned / 4);
    let measured = evidence.trials.iter().filter(|trial| !trial.rows.is_empty()).count();
    measured < 2 || measured + evidence.pending.len() + chosen < (options / 2 + 3).min(share)
}

/// Whether no more than this part of the budget is left, once `chosen` more are measured.
fn in_last(evidence: &Evidence, chosen: usize, part: f64) -> bool {
    let budget = evidence.remaining.zip(evidence.planned);
    budget.is_some_and(|(left, all)| left.saturating_sub(chosen) as f64 <= part * all as f64)
}

pub(super) fn is_confirming(evidence: &Evidence, chosen: usize) -> bool {
    in_last(evidence, chosen, CONFIRMING)
}

/// A new configuration far from those known, and farther from those that failed.
pub(super) fn explore(evidence: &Evidence, chosen: &[Point], rng: &mut impl Rng) -> Option<Point> {
    let new = |point: &Point| !evidence.knows(point) && !chosen.contains(point);
    let levels = evidence.space.levels();
    let apart = |a: &Point, b: &Point| {
        let gap = |option: usize| match levels[option].kind() {
            Kind::Categorical => f64::from(a[option] != b[option]),
            _ => (f64::from(a[option].abs_diff(b[option]))
                / levels[option].searched().len() as f64)
                .sqrt(),
        };
        (0..a.len()).map(gap).sum::<f64>()
    };
    let crowding = |point: &Point| {
        let trials =
            evidence.trials.iter().map(|t| (&t.point, if t.failures > 0 { 4.0 } else { 1.0 }));
        let asked = evidence.pending.iter().chain(chosen).map(|other| (other, 1.0));
        trials
            .chain(asked)
            .map(|(other, weight)| weight * (-apart(point, other)).exp())
            .sum::<f64>()
    };
    let candidates = any(&evidence.space, 16, new, rng).into_iter().map(|p| (crowding(&p), p));
    candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point)
}

/// One decision.
pub(super) struct Step<'a> {
    pub(super) surrogate: &'a Surrogate<'a>,
    pub(super) standings: &'a Standings,
    /// What this batch already holds.
    pub(super) chosen: &'a [Point],
    /// Configurations that looked good at the last step.
    pub(super) hints: &'a mut Vec<Point>,
}

impl Step<'_> {
    pub(super) fn choose(&mut self, rng: &mut impl Rng) -> Result<Point, Stop> {
        let (evidence, standings) = (self.surrogate.evidence, self.standings);
        let turn = evidence.history.len() + evidence.pending.len() + self.chosen.len();
        let left = evidence.remaining.map(|left| left.saturating_sub(self.chosen.len()));
        let repair = standings.smallest();
        let noisy = repair.is_some_and(|repair| noise::matters(standings, self.surrogate, repair));
        let fixed = standings.targets_met();
        let repeat = repair.and_then(|repair| noise::to_repeat(standings, self.surrogate, repair));
        let repeat = repeat
            .filter(|point| !self.chosen.contains(point) && !evidence.pending.contains(point));

        if noisy && is_confirming(evidence, self.chosen.len()) {
            // A new leader could no longer be confirmed.
            match &repeat {
                Some(point) => return Ok(point.clone()),
                None if left <= Some(1) => return Err(Stop::Converged),
                None => {}
            }
        }
        let measured_noise = noisy && standings.noise.is_some();
        let due = match left {
            Some(_) => in_last(
                evidence,
                self.chosen.len(),
                SHRINKING + if measured_noise { CONFIRMING } else { 0.0 },
            ),
            None => turn % 3 == 2,
        };
        if let Some(repair) = repair.filter(|repair| repair.changes > 1 && (due || fixed)) {
            let aim = Aim::Shrink { bars: standings.bars(), changes: repair.changes };
            let found = self.best(&aim, rng).filter(|(worth, _)| *worth >= HOPE);
            if let Some(point) = found.map(|(_, point)| point).or_else(|| self.ablation(repair)) {
                return Ok(point);
            }
        }
        if fixed {
            return repeat.ok_or(Stop::Fixed);
        }
        // With several objectives, every third step goes to the trade-offs between them.
        let weights = standings.scales.iter().map(|_| -(1.0 - rng.random::<f64>()).ln());
        let weights = (standings.scales.len() > 1 && turn % 3 == 1).then(|| weights.collect());
        let found =
            self.best(&Aim::improve(standings, weights), rng).filter(|(worth, _)| *worth > 0.0);
        let point = found.map(|(_, point)| point).or_else(|| explore(evidence, self.chosen, rng));
        point.or(repeat).ok_or(Stop::Exhausted)
    }

    /// The repair without one of its changes, where the model is too unsure of that change's share.
    fn ablation(&self, repair: &Entry) -> Option<Point> {
        let (evidence, standings) = (self.surrogate.evidence, self.standings);
        let without = |option: usize| {
            let mut point = repair.point.clone();
            point[option] = standings.fault[option];
            let new = !evidence.knows(&point) && !self.chosen.contains(&point);
            (new && evidence.space.admits(&point)).then_some(point)
        };
        let doubt = |point: Point| {
            let objectives = 0..standings.scales.len();
            let estimates = objectives.map(|k| self.surrogate.estimate(k, &point)).collect_vec();
            let at_best = standings.gain(estimates.iter().map(|cost| cost.low));
            (at_best - standings.gain(estimates.iter().map(|cost| cost.high)), point)
        };
        let widest = (0..repair.point.len())
            .filter_map(without)
            .map(doubt)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        widest.filter(|(doubt, _)| *doubt > DOUBT * standings.merit(repair)).map(|(_, point)| point)
    }

    /// The new configuration that serves the aim best, with its worth.
    fn best(&mut self, aim: &Aim, rng: &mut impl Rng) -> Option<(f64, Point)> {
        let (surrogate, standings) = (self.surrogate, self.standings);
        let evidence = surrogate.evidence;
        let by_merit = |a: &&_, b: &&_| standings.merit(b).total_cmp(&standings.merit(a));
        let leaders = standings.entries.iter().min_by(by_merit).into_iter();
        let mut starts = leaders.map(|e| e.point.clone()).collect_vec();
        if let Aim::Shrink { changes, .. } = aim {
            // A leader with many changes has no neighbour with few; walk it back towards the fault.
            for start in starts.iter_mut().filter(|s| distance(s, &standings.fault) > *changes) {
                *start = self.trimmed(start, &self.ranked_changes(start)[..*changes]);
            }
            // One change at a time would not get far from a repair of dozens.
            if let Some(repair) = standings.smallest().filter(|_| *changes > MANY_CHANGES) {
                let ranked = self.ranked_changes(&repair.point);
                let fewer = successors(Some(changes * 2 / 3), |&n| (n > 1).then_some(n * 2 / 3));
                let trimmed = fewer.map(|count| self.trimmed(&repair.point, &ranked[..count]));
                self.hints.extend(trimmed.collect_vec());
            }
            starts.extend(standings.smallest().map(|entry| entry.point.clone()));
            starts.push(standings.fault.clone());
        }
        let wanted = |point: &Point| {
            aim.considers(standings, point)
                && !evidence.knows(point)
                && !self.chosen.contains(point)
        };
        let worth = |point: &Point| aim.worth(surrogate, standings, point);
        let search = Search::new(surrogate, &standings.fault, DRAWS);
        let found = search.maximise(&starts, self.hints, wanted, worth, rng);
        *self.hints = found.iter().take(HINTS).map(|(_, point)| point.clone()).collect();
        found.into_iter().next()
    }

    /// The fault with only the `kept` changes of `point`.
    fn trimmed(&self, point: &Point, kept: &[usize]) -> Point {
        let mut trimmed = self.standings.fault.clone();
        kept.iter().for_each(|&option| trimmed[option] = point[option]);
        trimmed
    }

    /// The options that `point` changes, first those that the model would miss most.
    fn ranked_changes(&self, point: &Point) -> Vec<usize> {
        let fault = &self.standings.fault;
        let gain_without = |option: usize| {
            let mut reverted = point.clone();
            reverted[option] = fault[option];
            let inputs = self.surrogate.inputs(&reverted);
            let mean = |medians: [f64; LANES]| medians.iter().sum::<f64>() / medians.len() as f64;
            self.standings.gain(self.surrogate.costs.iter().map(|c| mean(c.medians(0, &inputs))))
        };
        let changed = (0..point.len()).filter(|&option| point[option] != fault[option]);
        let ranked = changed.map(|o| (gain_without(o), o)).sorted_by(|a, b| a.0.total_cmp(&b.0));
        ranked.map(|(_, option)| option).collect()
    }
}
