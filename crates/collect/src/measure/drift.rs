//! Whether the machine changed while it was being measured.

use std::collections::BTreeMap;
use std::fmt;

use etiology_repair::Outcome;
use etiology_table::position_of;
use itertools::Itertools;

use super::journal::{Entry, Purpose};

/// A smaller change, as a part of the value, is never called drift.
const LEAST: f64 = 0.1;
/// The noise assumed of one run, as a part of its value, until repeats tell.
const ASSUMED_NOISE: f64 = 0.05;
const DEVIATIONS: f64 = 3.0;

/// One configuration that measured differently early and late, by more than noise explains.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drift {
    /// The objective that moved.
    pub objective: String,
    /// Its mean at the configuration's first visit.
    pub first: f64,
    /// Its mean at the last.
    pub last: f64,
}

impl fmt::Display for Drift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the measurements drift: one configuration gave {} = {:.3e} at first and {:.3e} later, \
             so trust no gain below {:.0}%; measure on a quieter machine, or with more repeats",
            self.objective,
            self.first,
            self.last,
            100.0 * change(self.first, self.last),
        )
    }
}

fn change(from: f64, to: f64) -> f64 {
    let size = from.abs().max(to.abs());
    if size > 0.0 { (to / size - from / size).abs() } else { 0.0 }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().map(|value| value / values.len() as f64).sum()
}

/// The values of an objective for each configuration, by visit, earliest first.
fn visits(entries: &[Entry], objective: &str) -> Vec<Vec<Vec<f64>>> {
    let mut found = BTreeMap::<String, BTreeMap<usize, Vec<f64>>>::new();
    for entry in entries.iter().filter(|entry| entry.purpose != Purpose::WarmUp) {
        if let Outcome::Measured(values) = &entry.outcome
            && let Ok(at) = position_of(objective, values.iter().map(|(name, _)| name.as_str()))
            && let Some(value) = values[at].1.as_number()
        {
            let own = found.entry(entry.configuration.to_string()).or_default();
            own.entry(entry.visit).or_default().push(value);
        }
    }
    found.into_values().map(|visits| visits.into_values().collect()).collect()
}

/// Whether any configuration has given two different values.
pub(super) fn is_noisy(entries: &[Entry], objective: &str) -> bool {
    visits(entries, objective).iter().any(|visits| !visits.iter().flatten().all_equal())
}

/// The largest drift of an objective, if there is any.
pub(super) fn find(entries: &[Entry], objective: &str) -> Option<Drift> {
    let visits = visits(entries, objective);
    let (mut squares, mut freedom) = (0.0, 0);
    for runs in visits.iter().flatten() {
        let centre = mean(runs);
        squares += runs.iter().map(|&run| change(centre, run).powi(2)).sum::<f64>();
        freedom += runs.len() - 1;
    }
    let noise = if freedom > 0 { (squares / freedom as f64).sqrt() } else { ASSUMED_NOISE };
    let drifts = visits.iter().filter_map(|visits| {
        let [first, .., last] = &visits[..] else { return None };
        let error = noise * (1.0 / first.len() as f64 + 1.0 / last.len() as f64).sqrt();
        let (first, last) = (mean(first), mean(last));
        let drift = Drift { objective: objective.into(), first, last };
        (change(first, last) > LEAST.max(DEVIATIONS * error)).then_some(drift)
    });
    drifts.max_by(|a, b| change(a.first, a.last).total_cmp(&change(b.first, b.last)))
}
