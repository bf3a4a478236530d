//! How one variable follows from its parents.

use std::array::from_fn;

use etiology_table::{Column, Kind, Table, fold};
use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::process::{Axis, LANES, MOST_POINTS, Process, Sampler};

/// A category with more levels than this is taken as given, and never predicted.
const MOST_LEVELS: usize = 8;
/// An input is shown as a parent if this share of the members gives it an effect.
const SURE: f64 = 0.9;
/// An input matters to a member above this relevance.
const NOTICEABLE: f64 = 8.0;
/// Rows are drawn from a larger table.
const MOST_ROWS: usize = 8 * MOST_POINTS;

/// warp(variable) = f(parents) + noise. A category has one such equation for each of its levels.
#[derive(Clone, Debug)]
pub(super) struct Mechanism {
    pub(super) parents: Vec<usize>,
    kind: Kind,
    levels: usize,
    processes: Vec<Process>,
    /// How many rows it rests on.
    rows: usize,
    /// A number that has never crossed zero is not predicted to.
    bounds: (f64, f64),
}

/// Fits mechanisms to one table.
pub(super) struct Fitter<'a> {
    table: &'a Table,
    rows: Vec<usize>,
    points: usize,
    sparse: bool,
    seed: u64,
}

impl<'a> Fitter<'a> {
    /// The more `mechanisms` there are, the fewer rows each is fitted to.
    pub(super) fn new(table: &'a Table, mechanisms: usize, seed: u64) -> Self {
        let mut rows = (0..table.rows()).collect_vec();
        rows.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        rows.truncate(MOST_ROWS);
        let points = (4 * MOST_POINTS / mechanisms.max(1)).clamp(96, MOST_POINTS);
        Self { table, rows, points, sparse: true, seed }
    }

    /// A fitter that takes few rows, for comparing many sets of parents.
    pub(super) fn hasty(table: &'a Table, seed: u64) -> Self {
        Self { points: 56, ..Self::new(table, 1, seed) }
    }

    /// A fitter that switches no parent off, for sharing an effect between rivals.
    pub(super) fn dense(table: &'a Table, seed: u64) -> Self {
        Self { sparse: false, ..Self::new(table, 1, seed) }
    }

    /// None without parents, or without a row in which they and the variable are all present.
    pub(super) fn fit(&self, variable: usize, parents: &[usize]) -> Option<Mechanism> {
        let columns = self.table.columns();
        let (own, inputs) =
            (&columns[variable], parents.iter().map(|&p| &columns[p]).collect_vec());
        let (kind, levels) = (own.kind(), own.levels().len());
        if parents.is_empty() || kind == Kind::Categorical && levels > MOST_LEVELS {
            return None;
        }
        let cells =
            |column: &Column| self.rows.iter().map(|&row| column.values()[row]).collect_vec();
        let axes =
            inputs.iter().map(|column| Axis::new(column.kind(), &cells(column))).collect_vec();
        let point = |&row: &usize| inputs.iter().map(|column| column.values()[row]).collect_vec();
        let points = self.rows.iter().map(point).collect_vec();
        let fit = |values: Vec<f64>| {
            let sampler =
                Sampler::new(axes.clone(), seed_for(self.seed, &self.table.columns()[variable]));
            let rows = points.iter().map(Vec::as_slice).zip(values);
            let sampler = if self.sparse { sampler.sparse() } else { sampler };
            sampler.most_points(self.points).fit(rows)
        };
        let indicator = |level: usize| {
            let is = |code: f64| if code.is_nan() { code } else { f64::from(code == level as f64) };
            fit(cells(own).into_iter().map(is).collect())
        };
        let processes = match kind {
            Kind::Categorical => (0..levels).map(indicator).collect::<Option<_>>()?,
            _ => vec![fit(cells(own))?],
        };
        let floor = if own.values().iter().any(|&value| value < 0.0) { f64::MIN } else { 0.0 };
        let ceiling = if own.values().iter().any(|&value| value > 0.0) { f64::MAX } else { 0.0 };
        let (rows, bounds) = (self.rows.len(), (floor, ceiling));
        Some(Mechanism { parents: parents.to_vec(), kind, levels, processes, rows, bounds })
    }
}

impl Mechanism {
    pub(super) fn beats_noise(&self) -> bool {
        self.processes.iter().any(Process::beats_noise)
    }

    /// The log likelihood gained over leaving the variable unexplained.
    pub(super) fn evidence(&self) -> f64 {
        self.processes.iter().map(Process::evidence).fold(0.0, f64::max)
    }

    /// The share of the members to which a parent matters.
    pub(super) fn inclusion(&self, parent: usize) -> f64 {
        let Some(input) = self.parents.iter().position(|&own| own == parent) else { return 0.0 };
        let share = |process: &Process| {
            let matters = process.relevance(input).filter(|&relevance| relevance > NOTICEABLE);
            matters.count() as f64 / (LANES * process.sets()) as f64
        };
        self.processes.iter().filter(|p| p.beats_noise()).map(share).fold(0.0, f64::max)
    }

    /// Which of these parents matters most.
    pub(super) fn strongest(&self, among: &[usize]) -> Option<usize> {
        let inputs = self.parents.iter().positions(|parent| among.contains(parent));
        let relevance = |input| {
            self.processes.iter().flat_map(|p| p.relevance(input)).map(f64::ln_1p).sum::<f64>()
        };
        let strongest = inputs.max_by(|&a, &b| relevance(a).total_cmp(&relevance(b)));
        strongest.filter(|_| self.beats_noise()).map(|input| self.parents[input])
    }

    /// The parents that surely have an effect. Where several could stand in for each other, none
    /// is sure, and the strongest speaks for them.
    pub(super) fn sure_parents(&self) -> impl Iterator<Item = usize> {
        let strongest = self.strongest(&self.parents);
        let sure =
            move |&parent: &usize| self.inclusion(parent) >= SURE || Some(parent) == strongest;
        self.parents.iter().copied().filter(sure)
    }

    /// The variable's value under the counterfactual values of its parents, keeping the noise that
    /// it had in the `factual` row. There is one value for each lane, at its own `deviations`.
    pub(super) fn respond(
        &self,
        set: usize,
        factual: &[f64],
        observed: f64,
        value_of: impl Fn(usize) -> [f64; LANES],
        deviations: &[f64; LANES],
    ) -> [f64; LANES] {
        let from = self.parents.iter().map(|&parent| factual[parent]).collect_vec();
        let to = self.parents.iter().map(|&parent| value_of(parent)).collect_vec();
        let draw = |process: &Process, observed: f64, sign: f64| -> [f64; LANES] {
            let beliefs = process.counterfactual(set, &from, observed, |input| to[input]);
            from_fn(|lane| {
                // A member that has switched an input off cannot rule out an effect this small.
                let mut belief = beliefs[lane];
                belief.deviation = belief.deviation.max(belief.noise / (self.rows as f64).sqrt());
                belief.at(sign * deviations[lane])
            })
        };
        let values = match self.kind {
            Kind::Numeric => draw(&self.processes[0], observed, 1.0)
                .map(|value| value.clamp(self.bounds.0, self.bounds.1)),
            Kind::Ordered => draw(&self.processes[0], observed, 1.0)
                .map(|level| level.round().clamp(0.0, self.levels as f64 - 1.0)),
            Kind::Categorical => {
                // What the observed level loses, the others gain.
                let score = |(level, process): (usize, &Process)| match level as f64 == observed {
                    true => draw(process, 1.0, 1.0),
                    false => draw(process, 0.0, -1.0),
                };
                let scores = self.processes.iter().enumerate().map(score).collect_vec();
                let top =
                    |lane: usize| scores.iter().position_max_by(|a, b| a[lane].total_cmp(&b[lane]));
                from_fn(|lane| top(lane).map_or(observed, |level| level as f64))
            }
        };
        let unmoved = |lane: usize| to.iter().zip(&from).all(|(to, from)| to[lane] == *from);
        from_fn(|lane| if unmoved(lane) { observed } else { values[lane] })
    }

    /// A stand-in for a missing number.
    pub(super) fn expect(&self, factual: &[f64]) -> Option<f64> {
        let point = self.parents.iter().map(|&parent| factual[parent]).collect_vec();
        let mean = || self.processes[0].medians(0, &point).iter().sum::<f64>() / LANES as f64;
        (self.kind == Kind::Numeric).then(mean)
    }
}

/// A column's own seed. It goes by the name, so that other columns may come, go and move.
pub(super) fn seed_for(seed: u64, column: &Column) -> u64 {
    let name = fold(column.name());
    name.bytes().fold(seed, |seed, byte| (seed ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
