//! Which options matter: to this fault, and anywhere in the space.

use etiology_causal::structural::process::LANES;
use itertools::Itertools;
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::noise::NINETY;
use super::surrogate::{SLICES, Surrogate};
use crate::space::Point;
use crate::standings::TOLERANCE;
use crate::{Estimate, Influence};

/// Up to this many changes, Shapley values are summed over all subsets.
const EXACT_CHANGES: usize = 5;
/// With more, they are averaged over this many orders and their reverses.
const ORDERS: usize = 6;
/// Total effects are averaged over this many random configurations.
const BASES: usize = 384;
/// After this many, only the leading options are followed, if they have a thousandth of the effects.
const FIRST_BASES: usize = 32;
const MOST_FOLLOWED: usize = 64;
/// An option with a smaller share is not called influential.
const LEAST_SHARE: f64 = 0.04;

/// Fewer configurations than this may not show whether effects add up or multiply.
const FEW_CONFIGURATIONS: usize = 20;
/// A gain that was picked as the best of many is sure at this many standard deviations.
const SURE: f64 = 2.0;

/// What the model expects a step between two configurations to take off a cost.
pub(super) struct Gain {
    pub(super) mean: f64,
    deviation: f64,
}

impl Gain {
    pub(super) fn between(
        surrogate: &Surrogate,
        objective: usize,
        from: &Point,
        to: &Point,
    ) -> Self {
        let terms = [(surrogate.inputs(from), 1.0), (surrogate.inputs(to), -1.0)];
        let gain = contrast(surrogate, objective, &terms);
        Self { mean: gain.value, deviation: (gain.value - gain.low) / NINETY }
    }

    pub(super) fn is_sure(&self) -> bool {
        self.is_sure_of(1)
    }

    pub(super) fn is_sure_or_above(&self, size: f64) -> bool {
        self.is_sure() || self.mean > size
    }

    /// Whether it is sure as the joint gain of so many changes. Each was picked for looking good,
    /// so chance alone gives them about √changes deviations (Scheffé's bound).
    pub(super) fn is_sure_of(&self, changes: usize) -> bool {
        self.mean > (SURE - 1.0 + (changes as f64).sqrt()) * self.deviation
    }
}

/// A weighted sum of a cost at several inputs, over all the members of its model.
fn contrast(surrogate: &Surrogate, objective: usize, terms: &[(Vec<f64>, f64)]) -> Estimate {
    let process = &surrogate.costs[objective];
    let members = (0..process.sets()).flat_map(|set| process.contrast(set, terms));
    let draws = members.flat_map(|(mean, deviation)| SLICES.map(|z| mean + z * deviation));
    Estimate::from_draws(&draws.collect_vec()).unwrap_or(Estimate::exact(0.0))
}

/// `repair` with each frozen option at the value seen that would surely do best, if there is one.
pub(super) fn thawed(surrogate: &Surrogate, objective: usize, repair: &Point) -> Point {
    let mut point = repair.clone();
    for &option in &surrogate.evidence.frozen {
        let with = |code: u32| {
            let mut other = point.clone();
            other[option] = code;
            (
                surrogate.costs[objective]
                    .medians(0, &surrogate.inputs(&other))
                    .iter()
                    .sum::<f64>(),
                other,
            )
        };
        let seen = surrogate.evidence.trials.iter().map(|trial| trial.point[option]).unique();
        let best =
            seen.map(with).filter(|(cost, _)| cost.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0));
        let helps =
            |(_, best): &(f64, Point)| Gain::between(surrogate, objective, &point, best).is_sure();
        if let Some((_, best)) = best.filter(helps) {
            point = best;
        }
    }
    point
}

/// What each change from `fault` to `repair` takes off a cost, as its Shapley value: its mean
/// effect over the orders in which the changes could be made. Ordered by option.
pub(super) fn effects(
    surrogate: &Surrogate,
    objective: usize,
    fault: &Point,
    repair: &Point,
    rng: &mut impl Rng,
) -> Vec<(usize, Estimate)> {
    let changed = (0..fault.len()).filter(|&option| fault[option] != repair[option]).collect_vec();
    let mut orders = Vec::new();
    if changed.len() <= EXACT_CHANGES {
        orders.extend(changed.iter().copied().permutations(changed.len()));
    }
    while orders.len() < 2 * ORDERS && changed.len() > EXACT_CHANGES {
        let mut order = changed.clone();
        order.shuffle(rng);
        orders.extend([order.iter().rev().copied().collect(), order]);
    }
    let effect = |&option: &usize| {
        let before = |order: &Vec<usize>| {
            let mut point = fault.clone();
            order.iter().take_while(|&&o| o != option).for_each(|&o| point[o] = repair[o]);
            point
        };
        let mut terms = Vec::new();
        for (count, mut point) in orders.iter().map(before).sorted().dedup_with_count() {
            let weight = count as f64 / orders.len() as f64;
            terms.push((surrogate.inputs(&point), weight));
            point[option] = repair[option];
            terms.push((surrogate.inputs(&point), -weight));
        }
        (option, contrast(surrogate, objective, &terms))
    };
    // Each effect costs time in proportion to the options, so of hundreds only the likeliest get one.
    let relevant = (changed.len() > MOST_FOLLOWED).then(|| surrogate.most_relevant(MOST_FOLLOWED));
    let wanted = |option: &&usize| relevant.as_ref().is_none_or(|few| few.contains(option));
    changed.iter().filter(wanted).map(effect).collect()
}

/// An effect's interval, allowing for a model that may have settled on the wrong scale. Among few
/// configurations, it reaches to what the change does when made first and when made last.
pub(super) fn on_any_scale(
    surrogate: &Surrogate,
    objective: usize,
    (fault, repair): (&Point, &Point),
    option: usize,
    effect: Estimate,
) -> Estimate {
    let (mut first, mut last) = (fault.clone(), repair.clone());
    (first[option], last[option]) = (repair[option], fault[option]);
    let evidence = surrogate.evidence;
    let measured = |point: &Point| evidence.trial(point).is_some_and(|t| !t.rows.is_empty());
    if evidence.trials.len() >= FEW_CONFIGURATIONS || measured(&first) && measured(&last) {
        return effect;
    }
    let ends = [(fault, &first), (&last, repair)];
    let [a, b] = ends.map(|(from, to)| Gain::between(surrogate, objective, from, to).mean);
    Estimate { low: effect.low.min(a).min(b), high: effect.high.max(a).max(b), ..effect }
}

/// The repair without the changes that only polish: those that can all be undone at the price of
/// a twentieth of the gain, without doubling the cost. They improve on the fault but did not make it.
pub(super) fn core(
    surrogate: &Surrogate,
    objective: usize,
    fault: &Point,
    repair: &Point,
    effects: &[(usize, Estimate)],
) -> Point {
    let cost = |point: &Point| surrogate.estimate(objective, point).value;
    let (before, after) = (cost(fault), cost(repair));
    let slack = (TOLERANCE * (before - after)).min(if after > 0.0 { after } else { f64::MAX });
    let mut core = repair.clone();
    for &(option, _) in effects.iter().sorted_by(|a, b| a.1.value.total_cmp(&b.1.value)) {
        core[option] = fault[option];
        if cost(&core) > after + slack {
            core[option] = repair[option];
        }
    }
    core
}

/// Each option's share of the total effects (Sobol's total index), averaged over `objectives`.
pub(super) fn influences(
    surrogate: &Surrogate,
    objectives: &[usize],
    rng: &mut impl Rng,
) -> Vec<Influence> {
    let space = &surrogate.evidence.space;
    let mut shares = vec![0.0; space.options().len()];
    for &objective in objectives {
        let totals = total_effects(surrogate, objective, rng);
        let sum = totals.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        for (share, total) in shares.iter_mut().zip(totals) {
            *share += total / sum / objectives.len() as f64;
        }
    }
    let named = space.options().iter().zip(shares).filter(|(_, share)| *share >= LEAST_SHARE);
    let named = named.map(|(option, share)| Influence { option: option.clone(), share });
    named.sorted_by(|a, b| b.share.total_cmp(&a.share)).collect()
}

fn total_effects(surrogate: &Surrogate, objective: usize, rng: &mut impl Rng) -> Vec<f64> {
    let (space, process) = (&surrogate.evidence.space, &surrogate.costs[objective]);
    let costs = surrogate.evidence.rows.iter().map(|row| row.costs[objective]);
    let (low, high) = costs.minmax().into_option().unwrap_or_default();
    // Undoing a warp can inflate a guess far beyond anything seen, and squares would reward that.
    let cost = |set: usize, point: &Point| {
        let medians = process.medians(set, &surrogate.inputs(point));
        medians.map(|cost| (cost.clamp(low, high) / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0))
    };
    let mut totals = vec![0.0_f64; space.options().len()];
    // A frozen option takes the values seen, or the idle ones would share the whole between them.
    let mut draw = || {
        let mut point = space.draw(rng);
        for &option in &surrogate.evidence.frozen {
            point[option] = surrogate.evidence.trials.choose(rng).map_or(0, |t| t.point[option]);
        }
        point
    };
    let mut followed = surrogate.options().to_vec();
    for set in 0..BASES {
        if set == FIRST_BASES {
            let last = totals.iter().k_largest_by(MOST_FOLLOWED, |a, b| a.total_cmp(b)).last();
            let least = (totals.iter().sum::<f64>() / 1e3).max(last.copied().unwrap_or(0.0));
            let minor = followed.extract_if(.., |option| totals[*option] < least).collect_vec();
            minor.into_iter().for_each(|option| totals[option] *= (BASES / FIRST_BASES) as f64);
        }
        let (mut point, donor) = (draw(), draw());
        let base = cost(set, &point);
        for &option in followed.iter().filter(|&&o| point[o] != donor[o]).collect_vec() {
            let own = std::mem::replace(&mut point[option], donor[option]);
            let shifts = cost(set, &point).into_iter().zip(base).map(|(moved, base)| moved - base);
            let shift = shifts.sum::<f64>() / LANES as f64;
            totals[option] += if shift.is_finite() { shift * shift } else { 0.0 };
            point[option] = own;
        }
    }
    totals
}
