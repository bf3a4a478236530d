//! The sampler's view of the observations.
//!
//! A passing run multiplies the likelihood by each fault's goodness separately, so only failing runs tie
//! faults together. Columns with the same failing runs, number of passing runs and prior are therefore
//! interchangeable, and are sampled as one *kind*.

use etiology_numeric::{ln_add_exp, softmax_in_place};
use foldhash::HashMap;

use super::grid::Grid;
use crate::columns::{Column, Columns};
use crate::observations::Activity;

/// Beforehand, one component in twenty is expected to be faulty, up to this many in all.
const EXPECTED_FAULTS: f64 = 1.5;
const FAULTY_SHARE: f64 = 0.05;
/// The prior probability that a fault in a component with a model is not the one modelled.
const UNFORESEEN: f64 = 0.05;
/// No model is believed if it says that a run must fail.
const LOWEST_LN_GOODNESS: f64 = -30.0;

pub(super) struct Kind<'a> {
    pub(super) columns: Vec<usize>,
    /// The components in all those columns.
    pub(super) members: usize,
    pub(super) rows: &'a [u32],
    /// Equal for kinds with equal rows, which are adjacent.
    pub(super) pattern: usize,
    pub(super) passed: usize,
    /// Its entry in [`Problem::after_passes`].
    pub(super) after_passes: usize,
    /// The prior probability that a given fault is in a given member, with a constant goodness.
    pub(super) ln_share: f64,
    pub(super) model: Option<Modelled>,
    /// What the posterior odds of a fault in a given member would be if no failing run needed it.
    pub(super) ln_idle: f64,
}

/// A fault that breaks as its component's model says.
pub(super) struct Modelled {
    /// For each of the kind's rows.
    pub(super) ln_goodness: Vec<f64>,
    /// One less each goodness.
    pub(super) breaks: Vec<f64>,
    /// Its prior probability times the likelihood of the passing runs.
    pub(super) ln_weight: f64,
}

/// Positive numbers of any size, as shares of their sum.
#[derive(Default)]
pub(super) struct Scaled {
    pub(super) shares: Vec<f64>,
    pub(super) ln_sum: f64,
}

impl Scaled {
    pub(super) fn set(&mut self, logarithms: impl Iterator<Item = f64>) {
        self.shares.clear();
        self.shares.extend(logarithms);
        self.ln_sum = softmax_in_place(&mut self.shares);
    }
}

pub(super) struct Problem<'a> {
    pub(super) kinds: Vec<Kind<'a>>,
    /// The prior probability of one more fault, however many there are.
    pub(super) another_fault: f64,
    pub(super) goodness: Grid,
    /// The levels of goodness weighed by each number of passing runs that a kind has.
    pub(super) after_passes: Vec<Scaled>,
    pub(super) leak: Grid,
    pub(super) rows: usize,
    pub(super) passed: usize,
}

impl<'a> Problem<'a> {
    pub(super) fn new(table: &'a Columns) -> Self {
        let (rows, passed, columns) = (table.runs.len(), table.passed, &table.columns);
        let most_failed = columns.iter().map(|column| column.rows.len()).max().unwrap_or(0);
        let goodness = Grid::goodness(most_failed, rows + passed);
        let executed =
            columns.iter().filter(|column| column.tally.failed + column.tally.passed > 0);
        let size: usize = executed.clone().map(|column| column.members.len()).sum();
        let expected = (FAULTY_SHARE * size as f64).min(EXPECTED_FAULTS);
        let all_priors: f64 =
            executed.map(|column| column.prior * column.members.len() as f64).sum();

        let key = |&index: &usize| {
            let column = &columns[index];
            let own_model =
                column.profile.as_ref().is_some_and(|profile| profile.is_modelled).then_some(index);
            (&column.rows, column.tally.passed, column.prior.to_bits(), own_model)
        };
        let mut suspects: Vec<usize> =
            (0..columns.len()).filter(|&index| !columns[index].rows.is_empty()).collect();
        suspects.sort_by_key(key);
        let (mut kinds, mut tables, mut entries) =
            (Vec::<Kind>::new(), Vec::new(), HashMap::default());
        // The entry for a number of passing runs, and the prior probability that a fault passes them.
        let mut passing = |runs: usize| {
            *entries.entry(runs).or_insert_with(|| {
                let mut levels = Scaled::default();
                levels.set(goodness.after(runs));
                let found = (tables.len(), levels.ln_sum);
                tables.push(levels);
                found
            })
        };
        for same in suspects.chunk_by(|a, b| key(a) == key(b)) {
            let column = &columns[same[0]];
            let mut ln_share = (column.prior / all_priors).ln();
            let model = Modelled::new(column, ln_share + (1.0 - UNFORESEEN).ln());
            ln_share += if model.is_some() { UNFORESEEN.ln() } else { 0.0 };
            let (after_passes, ln_passes) = passing(column.tally.passed);
            let ln_idle = ln_add_exp(
                ln_share + ln_passes,
                model.as_ref().map_or(f64::NEG_INFINITY, |model| model.ln_weight),
            );
            kinds.push(Kind {
                columns: same.to_vec(),
                members: same.iter().map(|&index| columns[index].members.len()).sum(),
                rows: &column.rows,
                pattern: kinds
                    .last()
                    .map_or(0, |last| last.pattern + usize::from(last.rows != column.rows)),
                passed: column.tally.passed,
                after_passes,
                ln_share,
                model,
                ln_idle,
            });
        }
        Self {
            kinds,
            another_fault: expected / (1.0 + expected),
            goodness,
            after_passes: tables,
            leak: Grid::leak(rows, rows + passed),
            rows,
            passed,
        }
    }
}

impl Modelled {
    fn new(column: &Column, ln_share: f64) -> Option<Self> {
        let profile = column.profile.as_ref().filter(|profile| profile.is_modelled)?;
        let bounded = |run: &Activity| run.ln_goodness.max(LOWEST_LN_GOODNESS);
        Some(Self {
            ln_goodness: profile.failing.iter().map(bounded).collect(),
            breaks: profile.failing.iter().map(|run| -bounded(run).exp_m1()).collect(),
            ln_weight: ln_share + profile.passing.iter().map(bounded).sum::<f64>(),
        })
    }
}
