//! What a debugger may know and do: the list of configurations, and the rows it has observed.

use itertools::Itertools;
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;

use crate::score::Goal;
use crate::subject::{Levels, Subject};

const SAMPLES: usize = 24;
pub(crate) const BUDGET: usize = 25;

/// A debugger's answer.
pub(crate) struct Verdict {
    pub(crate) causes: Vec<usize>,
    /// A row of the subject.
    pub(crate) repair: usize,
}

#[derive(Clone)]
pub(crate) struct Lab<'s> {
    pub(crate) subject: &'s Subject,
    pub(crate) goal: Goal,
    pub(crate) seed: u64,
    /// The fault, the samples, then the measurements.
    pub(crate) observed: Vec<usize>,
    rng: Xoshiro256PlusPlus,
}

impl<'s> Lab<'s> {
    pub(crate) fn new(subject: &'s Subject, goal: Goal, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let fault = subject.faults[rng.random_range(0..subject.faults.len())];
        let draws = std::iter::repeat_with(|| rng.random_range(0..subject.rows.len()));
        let observed = [fault].into_iter().chain(draws).unique().take(1 + SAMPLES).collect();
        Self { subject, goal, seed, observed, rng }
    }

    pub(crate) fn fault(&self) -> usize {
        self.observed[0]
    }

    pub(crate) fn faulty(&self) -> &'s Levels {
        &self.subject.rows[self.fault()]
    }

    pub(crate) fn spent(&self) -> usize {
        self.observed.len() - 1 - SAMPLES
    }

    /// A row's gain over the fault, unless it is unknown and the budget is spent.
    pub(crate) fn measure(&mut self, row: usize) -> Option<f64> {
        if !self.observed.contains(&row) {
            (self.spent() < BUDGET).then(|| self.observed.push(row))?;
        }
        Some(self.subject.gain(self.fault(), row))
    }

    /// Measures an unknown row that `fits`, at random. One measurement is kept for the repair.
    pub(crate) fn measure_any(&mut self, fits: impl Fn(&Levels) -> bool) -> Option<usize> {
        let rows =
            self.subject.rows.iter().positions(fits).filter(|row| !self.observed.contains(row));
        let row =
            *rows.collect_vec().choose(&mut self.rng).filter(|_| self.spent() + 1 < BUDGET)?;
        self.measure(row).map(|_| row)
    }

    /// The observed rows, best first. The better half passes and the rest fails.
    pub(crate) fn ranked(&self) -> Vec<usize> {
        let gain = |row: &usize| self.subject.gain(self.fault(), *row);
        self.observed.iter().copied().sorted_by(|a, b| gain(b).total_cmp(&gain(a))).collect()
    }

    /// The observed configurations that pass, best first, and those that fail.
    pub(crate) fn split(&self) -> (Vec<&'s Levels>, Vec<&'s Levels>) {
        let mut passing =
            self.ranked().into_iter().map(|row| &self.subject.rows[row]).collect_vec();
        let failing = passing.split_off(passing.len() / 2);
        (passing, failing)
    }

    /// Names the options of `changes` as causes, and measures the valid configuration that makes
    /// most of those changes to the fault and fewest others.
    pub(crate) fn conclude(&mut self, changes: &[(usize, usize)]) -> Verdict {
        let misses = |row: &usize| {
            let unmade = changes.iter().filter(|&&(o, level)| self.subject.rows[*row][o] != level);
            (unmade.count(), self.subject.changes(self.fault(), *row).len())
        };
        let nearest = (0..self.subject.rows.len()).min_by_key(misses).unwrap_or(self.fault());
        let helps = self.measure(nearest).is_some_and(|gain| gain > 0.0);
        let causes = changes.iter().map(|&(option, _)| option).collect();
        Verdict { causes, repair: if helps { nearest } else { self.fault() } }
    }
}
