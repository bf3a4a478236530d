//! Operations that take other steps than they used to. A fault that returns a wrong answer or
//! throws early may leave no slow span and no error status, only a trace that is cut short.

use std::collections::BTreeMap;

use etiology_numeric::{ln_add_exp, ln_sum_exp};
use itertools::Itertools;
use rayon::prelude::*;

use super::bayes_factor::Rate;
use super::finding::{EXAMINED, Finding, Suspect, Symptom};
use super::forest::Forest;
use super::raised::Flow;
use super::selection::{Selection, Side};
use super::sites::Target;

/// A step is part of an operation's routine if this share of its healthy spans take it.
const ROUTINE: f64 = 0.9;
/// The drift in log odds of a routine, and of a step that depends on what users ask for.
const DRIFT: [f64; 2] = [0.3, 0.8];
/// The prior odds that a step is unconditional, and how many healthy spans that is worth.
const LAW_ODDS: f64 = 3.0;
const LAW: f64 = 1000.0;

/// How one site's spans use one child site.
#[derive(Default)]
struct Step {
    /// On each side, how often each span that took the step took it.
    counts: [Vec<usize>; 2],
    /// The sum, over healthy spans, of where it first came among their steps.
    positions: f64,
    /// On each side, the spans in the subtrees of those that took it.
    sizes: [usize; 2],
    /// On each side, the failed spans that took it. Without them, a step that makes spans fail
    /// would seem to be skipped.
    failed: [usize; 2],
}

/// The spans of one site and the steps that they take.
struct Routine<'a> {
    forest: &'a Forest,
    site: usize,
    loss: f64,
    nodes: [Vec<usize>; 2],
    /// The spans in the subtrees of the suspect side.
    size: usize,
    steps: BTreeMap<usize, Step>,
}

pub(super) fn findings(forest: &Forest, selection: &Selection, flows: &[Flow]) -> Vec<Finding> {
    if !selection.roles.iter().any(|role| role.side == Some(Side::Suspect)) {
        return Vec::new();
    }
    let of_site = |site: usize| {
        let routine = Routine::new(forest, selection, flows, site);
        match forest.sites[site].callee {
            Some(callee) => routine.unanswered(callee).into_iter().collect(),
            None => routine.changes(selection.has_baseline),
        }
    };
    (0..forest.sites.len()).into_par_iter().flat_map_iter(of_site).collect()
}

/// The log Bayes factor of a rise in departures from a routine. Most steps in code are
/// unconditional, so even a few healthy spans that all keep to a routine suggest that it is a law.
fn departure([healthy, suspect]: [Rate; 2]) -> Option<f64> {
    let as_habit = suspect.ln_factor_above(healthy, DRIFT[0])?;
    if healthy.events > 0.0 {
        return Some(as_habit);
    }
    let as_law =
        suspect.ln_factor_above(Rate { trials: healthy.trials + LAW, ..healthy }, DRIFT[0])?;
    // A habit, with a uniform rate, shows no departure in m spans with probability 1 / (m + 1).
    let habit = 1.0 / (1.0 + LAW_ODDS * (healthy.trials + 1.0));
    Some(-ln_add_exp(habit.ln() - as_habit, (1.0 - habit).ln() - as_law))
}

impl<'a> Routine<'a> {
    fn new(forest: &'a Forest, selection: &Selection, flows: &[Flow], site: usize) -> Self {
        let (nodes, size, steps) = Default::default();
        let mut routine = Self { forest, site, loss: selection.loss, nodes, size, steps };
        let mut taken = Vec::new();
        for node in forest.sites[site].nodes().filter(|&node| !forest.nodes[node].incomplete) {
            let Some(side) = selection.role(forest, node).side else { continue };
            // An error explains any change of course, and is weighed on its own.
            if flows[node].carries {
                for step in forest.children(node).map(|child| forest.nodes[child].site).unique() {
                    routine.steps.entry(step as usize).or_default().failed[side as usize] += 1;
                }
                continue;
            }
            routine.nodes[side as usize].push(node);
            let size = forest.subtree(node).len();
            routine.size += if side == Side::Suspect { size } else { 0 };
            taken.clear();
            taken.extend(forest.children(node).map(|child| forest.nodes[child].site).zip(0..));
            taken.sort_unstable();
            for same in taken.chunk_by(|a, b| a.0 == b.0) {
                let step = routine.steps.entry(same[0].0 as usize).or_default();
                step.counts[side as usize].push(same.len());
                step.sizes[side as usize] += size;
                step.positions += if side == Side::Healthy { f64::from(same[0].1) } else { 0.0 };
            }
        }
        routine
    }

    fn times_taken(&self, node: usize, step: usize) -> usize {
        let children = self.forest.children(node);
        children.filter(|&child| self.forest.nodes[child].site as usize == step).count()
    }

    fn taken(&self, step: &Step) -> [Rate; 2] {
        [0, 1].map(|side| Rate::new(step.counts[side].len(), self.nodes[side].len()))
    }

    /// Raises the healthy rate of absent spans to what loss on the way explains.
    fn allowing_for_loss(&self, [healthy, suspect]: [Rate; 2]) -> [Rate; 2] {
        [Rate { events: healthy.events.max(self.loss * healthy.trials), ..healthy }, suspect]
    }

    fn skipped(&self, step: &Step) -> [Rate; 2] {
        [0, 1].map(|side| {
            let spans = self.nodes[side].len();
            Rate::new(spans - step.counts[side].len(), spans + step.failed[side])
        })
    }

    /// Whether the suspect spans that skip a step do less in all than healthy spans that take it.
    /// If they do more, they take another way and are not cut short.
    fn is_shorter_without(&self, step: &Step) -> bool {
        let skipping = self.nodes[1].len() - step.counts[1].len();
        (self.size - step.sizes[1]) * step.counts[0].len() < step.sizes[0] * skipping
    }

    /// Where a step usually comes; one that healthy spans never take comes last.
    fn position(&self, step: usize) -> f64 {
        let step = self.steps.get(&step).filter(|step| !step.counts[0].is_empty());
        step.map_or(f64::INFINITY, |step| step.positions / step.counts[0].len() as f64)
    }

    fn unanswered(&self, callee: Target) -> Option<Finding> {
        let is_silent = |&node: &usize| self.forest.children(node).next().is_none();
        let silent = self.nodes.each_ref().map(|nodes| nodes.iter().copied().filter(is_silent));
        let [healthy, affected] = silent.map(Itertools::collect_vec);
        let rates = [(healthy.len(), 0), (affected.len(), 1)];
        let rates = rates.map(|(count, side)| Rate::new(count, self.nodes[side].len()));
        let ln_factor = departure(self.allowing_for_loss(rates))?;
        let own = self.forest.sites[self.site].own();
        let suspects = vec![Suspect::new(callee, 0.4), Suspect::new(own, 0.04)];
        let symptom = Symptom::Unanswered { rates };
        Some(Finding { site: self.site, symptom, ln_factor, suspects, affected })
    }

    /// The strongest change of each kind. Fast and slow traces of one period take different steps
    /// as a matter of course, so without a baseline only repetition counts.
    fn changes(&self, has_baseline: bool) -> Vec<Finding> {
        let mut kinds: [Vec<(f64, Symptom)>; 3] = Default::default();
        for (&step, uses) in &self.steps {
            let mut weigh = |kind: usize, rates: [Rate; 2], routine: bool, symptom| {
                let ln_factor = if routine {
                    departure(rates)
                } else {
                    rates[1].ln_factor_above(rates[0], DRIFT[1])
                };
                kinds[kind].extend(ln_factor.map(|ln_factor| (ln_factor, symptom)));
            };
            let taken = self.taken(uses);
            if has_baseline {
                let rates = self.skipped(uses);
                let routine = taken[0].share() >= ROUTINE && self.is_shorter_without(uses);
                weigh(0, self.allowing_for_loss(rates), routine, Symptom::Skips { step, rates });
                weigh(1, taken, false, Symptom::Adds { step, rates: taken });
            }
            let healthy = uses.counts[0].iter().sorted_unstable();
            if let Some(&usual) = { healthy }.nth(uses.counts[0].len() * 9 / 10) {
                let rates = uses.counts.each_ref().map(|counts| {
                    Rate::new(counts.iter().filter(|&&count| count > usual).count(), counts.len())
                });
                weigh(2, rates, true, Symptom::Repeats { step, usual, rates });
            }
        }
        let strongest = kinds.into_iter().filter_map(|tests| {
            let factors = tests.iter().map(|test| test.0).collect_vec();
            let mean = ln_sum_exp(&factors) - (self.steps.len() as f64).ln();
            let (_, symptom) = tests.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
            (mean > 0.0).then(|| self.finding(symptom, mean))
        });
        strongest.collect()
    }

    fn finding(&self, mut symptom: Symptom, ln_factor: f64) -> Finding {
        let shows = |&node: &usize| match symptom {
            Symptom::Skips { step, .. } => self.times_taken(node, step) == 0,
            Symptom::Adds { step, .. } => self.times_taken(node, step) > 0,
            Symptom::Repeats { step, usual, .. } => self.times_taken(node, step) > usual,
            _ => false,
        };
        let affected = self.nodes[1].iter().copied().filter(shows).collect_vec();
        let examined = affected.iter().copied().step_by(affected.len().div_ceil(EXAMINED).max(1));
        let examined = examined.collect_vec();
        let mut suspects = vec![Suspect::new(self.forest.sites[self.site].own(), 0.3)];
        match &mut symptom {
            Symptom::Skips { step, rates } => {
                *step = self.first_skipped(*step, &examined);
                *rates = self.skipped(&self.steps[step]);
                // Its own fault could stop it at any step; another service's, only here.
                let routine =
                    self.steps.values().filter(|uses| self.taken(uses)[0].share() >= ROUTINE);
                suspects[0].weight = 0.6 / routine.count().max(2) as f64;
                // A dead service leaves no span. Where calls have spans of their own, those would
                // remain, unless a circuit breaker or service discovery refused the call.
                let weight = if self.forest.sites[*step].callee.is_some() { 0.08 } else { 0.4 };
                suspects.extend(self.remote(*step).map(|next| Suspect::new(next, weight)));
                suspects.extend(self.last_answers(&examined, *step, 0.25));
            }
            Symptom::Adds { step, .. } => suspects.extend(self.last_answers(&examined, *step, 0.1)),
            // Retries are the callee's doing, loops the caller's.
            Symptom::Repeats { step, .. } => {
                suspects.extend(self.remote(*step).map(|callee| Suspect::new(callee, 0.1)));
            }
            _ => {}
        }
        Finding { site: self.site, symptom, ln_factor, suspects, affected }
    }

    /// The other service that a step goes to, if any.
    fn remote(&self, step: usize) -> Option<Target> {
        let step = &self.forest.sites[step];
        let target = step.callee.unwrap_or(step.own());
        (target.service != self.forest.sites[self.site].service).then_some(target)
    }

    /// The earliest routine step that most of the spans which skip `step` skip as well.
    fn first_skipped(&self, step: usize, nodes: &[usize]) -> usize {
        let sites = |&node: &usize| {
            self.forest.children(node).map(|child| self.forest.nodes[child].site as usize).unique()
        };
        let takers = nodes.iter().flat_map(sites).counts();
        let skipped = self.steps.iter().filter(|(other, uses)| {
            self.taken(uses)[0].share() >= ROUTINE
                && 2 * takers.get(other).copied().unwrap_or(0) < nodes.len()
        });
        let skipped = skipped.map(|(&other, _)| other).chain([step]);
        skipped.min_by(|&a, &b| self.position(a).total_cmp(&self.position(b))).unwrap_or(step)
    }

    /// The services whose answer came last before `step` was due: the one that was asked shares
    /// `weight`, and those that it asked in turn half of that.
    fn last_answers(&self, nodes: &[usize], step: usize, weight: f64) -> Vec<Suspect> {
        let (forest, own) = (self.forest, self.forest.sites[self.site].service);
        let mut weights = BTreeMap::<Target, f64>::new();
        for &node in nodes {
            let site = |child: usize| forest.nodes[child].site as usize;
            let before = forest.children(node).take_while(|&child| {
                site(child) != step && self.position(site(child)) <= self.position(step)
            });
            let entries = |child: usize| {
                let remote = forest.subtree(child).filter(|&n| forest.service_of(n) != own);
                remote.filter(|&n| forest.is_entry(n)).map(|n| forest.target(n)).take(EXAMINED)
            };
            let Some(last) = before.filter(|&child| entries(child).next().is_some()).last() else {
                continue;
            };
            let answers = entries(last).unique().collect_vec();
            for (depth, &target) in answers.iter().enumerate() {
                let share = if depth == 0 { 1.0 } else { 0.5 / (answers.len() - 1) as f64 };
                *weights.entry(target).or_default() += weight * share / nodes.len() as f64;
            }
        }
        weights.into_iter().map(|(target, weight)| Suspect::new(target, weight)).collect()
    }
}
