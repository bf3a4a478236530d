//! What the options do to each objective, and to the chance that a run succeeds.

use etiology_causal::structural::process::{Axis, Belief, LANES, MOST_POINTS, Process, Sampler};
use etiology_table::Column;
use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::one_at_a_time::{Screening, screen};
use crate::space::Point;
use crate::{Estimate, Evidence};

/// The medians of eight equally likely slices of the standard normal, scaled to variance 1.
pub(super) const SLICES: [f64; LANES] = [-1.663, -0.962, -0.53, -0.171, 0.171, 0.53, 0.962, 1.663];

/// How long to sample.
#[derive(Clone, Copy, Debug)]
pub(super) enum Effort {
    /// Not at all: the parameters stay as they are.
    None,
    /// Enough to follow the measurements made since the last time.
    Follow,
    /// Enough to draw conclusions.
    Thorough,
}

/// The chains behind a [`Surrogate`], which carry over from one measurement to the next.
#[derive(Clone, Debug)]
pub(super) struct Learner {
    seed: u64,
    /// The options that vary, and so are inputs.
    options: Vec<usize>,
    confounders: usize,
    /// One for each objective, then one for failure, each with the number of rows it last saw.
    samplers: Vec<(Sampler, usize)>,
}

pub(super) struct Surrogate<'a> {
    pub(super) evidence: &'a Evidence,
    pub(super) costs: Vec<Process>,
    failure: Option<Process>,
    /// The chance that the failures so far have nothing to do with the options.
    pub(super) accident: f64,
    options: Vec<usize>,
    /// The objectives that are known, without the model, to depend on the options.
    moved: Vec<usize>,
    /// The confounders as they were in the fault, which is where every question is asked.
    context: Vec<f64>,
}

fn varying(evidence: &Evidence) -> Vec<usize> {
    let varies = |&option: &usize| {
        evidence.space.levels()[option].searched().len() > 1
            || evidence.trials.iter().any(|trial| trial.point[option] != 0)
    };
    (0..evidence.space.options().len()).filter(varies).collect()
}

fn median(column: &Column) -> f64 {
    let distinct = column.distinct();
    distinct.get(distinct.len() / 2).copied().unwrap_or(0.0)
}

impl Learner {
    pub(super) fn new(seed: u64) -> Self {
        Self { seed, options: Vec::new(), confounders: 0, samplers: Vec::new() }
    }

    fn restart(&mut self, evidence: &Evidence, options: Vec<usize>, confounders: &[Column]) {
        let of_option = |&option: &usize| {
            let levels = &evidence.space.levels()[option];
            let met = evidence.trials.iter().map(|trial| trial.point[option]);
            let codes = (0..levels.searched().len() as u32).chain(met);
            Axis::new(levels.kind(), &codes.map(|code| levels.position(code)).collect_vec())
        };
        let of_events = confounders.iter().map(|column| Axis::new(column.kind(), column.values()));
        let axes = options.iter().map(of_option).chain(of_events).collect_vec();
        let sampler = |k| (Sampler::new(axes.clone(), self.seed.wrapping_add(k)), 0);
        self.samplers = (0..=evidence.objectives.len() as u64).map(sampler).collect();
        (self.options, self.confounders) = (options, confounders.len());
    }

    /// Fits to the evidence and to `assumed` costs. None while nothing has been measured.
    pub(super) fn fit<'a>(
        &mut self,
        evidence: &'a Evidence,
        assumed: &[(Point, Vec<f64>)],
        effort: Effort,
    ) -> Option<Surrogate<'a>> {
        let (mut options, confounders) = (varying(evidence), evidence.confounders());
        let screening = matches!(effort, Effort::Thorough).then(|| screen(evidence));
        let Screening { idle, moved, .. } = screening.flatten().unwrap_or_default();
        options.retain(|option| !idle.contains(option));
        if self.samplers.is_empty()
            || (&options, confounders.len()) != (&self.options, self.confounders)
        {
            self.restart(evidence, options.clone(), &confounders);
        }
        let context = |row: Option<usize>| {
            let at = |column: &Column| row.map(|row| column.values()[row]).filter(|v| !v.is_nan());
            confounders.iter().map(|c| at(c).unwrap_or_else(|| median(c))).collect_vec()
        };
        let failures = evidence.trials.iter().filter(|trial| trial.failures > 0).count();
        let context_of_fault = context(evidence.fault_row());
        let mut surrogate = Surrogate {
            evidence,
            costs: vec![],
            failure: None,
            accident: 0.5f64.powf(failures as f64),
            options,
            moved,
            context: context_of_fault,
        };

        let trials = by_importance(evidence, self.seed);
        let mut rows = Vec::new();
        for (point, costs) in assumed {
            rows.push((surrogate.inputs(point), costs));
        }
        for trial in trials.iter().map(|&trial| &evidence.trials[trial]) {
            for &row in &trial.rows {
                let mut inputs = surrogate.inputs(&trial.point);
                inputs.truncate(surrogate.options.len());
                inputs.extend(confounders.iter().map(|column| column.values()[row]));
                rows.push((inputs, &evidence.rows[row].costs));
            }
        }
        let mut run = |k: usize, rows: &mut dyn Iterator<Item = (&[f64], f64)>| {
            let (sampler, seen) = &mut self.samplers[k];
            let count = evidence.rows.len() + usize::from(k == evidence.objectives.len());
            let steps = match effort {
                Effort::Thorough => return sampler.fit(rows),
                Effort::None => 0,
                Effort::Follow => steps(*seen, count, self.options.len()),
            };
            *seen = count;
            sampler.update(rows, steps)
        };
        for k in 0..evidence.objectives.len() {
            let mut rows = rows.iter().map(|(inputs, costs)| (&inputs[..], costs[k]));
            surrogate.costs.push(run(k, &mut rows)?);
        }
        if failures > 0 {
            let trials = trials.iter().map(|&trial| &evidence.trials[trial]);
            let rows = trials.map(|t| (surrogate.inputs(&t.point), t.failures > 0)).collect_vec();
            let mut rows = rows.iter().map(|(inputs, failed)| (&inputs[..], f64::from(*failed)));
            surrogate.failure = run(evidence.objectives.len(), &mut rows);
        }
        Some(surrogate)
    }
}

/// How many steps the chains need once the rows have grown from `seen` to `count`: twenty sweeps
/// at first, two when one row in 25 is new, and fewer as each row matters less and costs more.
fn steps(seen: usize, count: usize, inputs: usize) -> usize {
    const FIRST_SWEEPS: f64 = 20.0;
    // Among dozens of inputs a short sweep will do. Among hundreds, most would wait too long.
    let sweep = (inputs.min(8) + 4 + inputs.saturating_sub(48)) as f64;
    let new = count.saturating_sub(seen).max(1) as f64 / count.max(1) as f64;
    (sweep * (2.0 * (25.0 * new).powi(2)).clamp(0.5, FIRST_SWEEPS)).ceil() as usize
}

/// The trials, so ordered that a process which takes only the first has those that matter: the
/// fault, this session's runs, the nearest to the fault and the best, and then any at random.
fn by_importance(evidence: &Evidence, seed: u64) -> Vec<usize> {
    let mut order = (0..evidence.trials.len()).collect_vec();
    if order.len() <= MOST_POINTS {
        return order;
    }
    order.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    let point = |trial: usize| &evidence.trials[trial].point;
    let away = |&trial: &usize| {
        evidence.fault.as_ref().map(|fault| crate::standings::distance(point(trial), fault))
    };
    let mut first = order.iter().copied().k_smallest_by_key(32, away).collect_vec();
    let runs = evidence.history.iter().rev().take(MOST_POINTS / 2);
    first.extend(
        runs.filter_map(|run| evidence.trial_index(&evidence.space.point(&run.configuration)?)),
    );
    for k in 0..evidence.objectives.len() {
        let best = evidence.rows.iter().k_smallest_by(32, |a, b| a.costs[k].total_cmp(&b.costs[k]));
        first.extend(best.map(|row| row.trial));
    }
    first.into_iter().chain(order).unique().take(MOST_POINTS).collect()
}

/// The standard normal distribution function.
pub(super) fn below(z: f64) -> f64 {
    let tail = density(z) * mills_ratio(z.abs());
    if z < 0.0 { tail } else { 1.0 - tail }
}

pub(super) fn density(z: f64) -> f64 {
    (-0.5 * z * z).exp() / std::f64::consts::TAU.sqrt()
}

/// The normal tail beyond `x` ≥ 0 over the density there, to within 0.3% however far out
/// (Börjesson and Sundberg 1979).
pub(super) fn mills_ratio(x: f64) -> f64 {
    1.0 / (0.661 * x + 0.339 * (x * x + 5.51).sqrt())
}

/// The standard deviation of one run about a belief's mean.
pub(super) fn spread(belief: &Belief) -> f64 {
    (belief.deviation * belief.deviation + belief.noise * belief.noise).sqrt().max(1e-12)
}

impl Surrogate<'_> {
    pub(super) fn inputs(&self, point: &Point) -> Vec<f64> {
        let levels = self.evidence.space.levels();
        let options = self.options.iter().map(|&option| levels[option].position(point[option]));
        options.chain(self.context.iter().copied()).collect()
    }

    pub(super) fn options(&self) -> &[usize] {
        &self.options
    }

    /// Whether the options explain an objective better than chance would have them.
    pub(super) fn beats_noise(&self, objective: usize) -> bool {
        self.costs[objective].beats_noise() || self.moved.contains(&objective)
    }

    /// All the space's options if they are no more than `count`, and otherwise those that matter most.
    pub(super) fn most_relevant(&self, count: usize) -> Vec<usize> {
        let all = self.evidence.space.options().len();
        if all <= count {
            return (0..all).collect();
        }
        let relevance = |input: usize| {
            let processes = self.costs.iter().chain(&self.failure);
            processes.flat_map(|process| process.relevance(input)).map(f64::ln_1p).sum::<f64>()
        };
        let inputs = self.options.iter().enumerate().map(|(j, &option)| (relevance(j), option));
        inputs.k_largest_by(count, |a, b| a.0.total_cmp(&b.0)).map(|(_, option)| option).collect()
    }

    /// The chance that a run of these inputs succeeds.
    pub(super) fn success(&self, inputs: &[f64]) -> f64 {
        let chance = |belief: &Belief| below((belief.warp(0.5) - belief.mean) / spread(belief));
        let Some(failure) = &self.failure else { return 1.0 };
        failure.predict(0, inputs).iter().map(chance).sum::<f64>() / LANES as f64
    }

    /// Every member's belief about one cost.
    pub(super) fn beliefs(&self, objective: usize, point: &Point) -> Vec<Belief> {
        let (process, inputs) = (&self.costs[objective], self.inputs(point));
        (0..process.sets()).flat_map(|set| process.predict(set, &inputs)).collect()
    }

    /// What one run would cost.
    pub(super) fn estimate(&self, objective: usize, point: &Point) -> Estimate {
        let run = |b: Belief| SLICES.map(|z| b.unwarp(b.mean + z * spread(&b)));
        let draws = self.beliefs(objective, point).into_iter().flat_map(run).collect_vec();
        let worst = Estimate::exact(f64::MAX);
        let Estimate { value, low, high } = Estimate::from_draws(&draws).unwrap_or(worst);
        // A time or a rate that has never crossed zero is not predicted to.
        let costs = self.evidence.rows.iter().map(|row| row.costs[objective]);
        let floor = if costs.clone().all(|cost| cost >= 0.0) { 0.0 } else { f64::MIN };
        let ceiling = if costs.clone().all(|cost| cost <= 0.0) { 0.0 } else { f64::MAX };
        let [value, low, high] = [value, low, high].map(|cost| cost.clamp(floor, ceiling));
        Estimate { value, low, high }
    }

    /// The standard deviation, in the cost's units, that the model leaves unexplained near `cost`.
    pub(super) fn residual(&self, objective: usize, point: &Point, cost: f64) -> Estimate {
        let width = |belief: Belief| {
            let centre = belief.warp(cost);
            (belief.unwarp(centre + belief.noise) - belief.unwarp(centre - belief.noise)) / 2.0
        };
        let widths = self.beliefs(objective, point).into_iter().map(width).collect_vec();
        Estimate::from_draws(&widths).unwrap_or(Estimate::exact(0.0))
    }
}
