//! Compares configurations with the fault and with each other: which is best, and which is the
//! smallest that is as good.

use itertools::Itertools;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::space::Point;
use crate::{Estimate, Evidence, Repair};

/// A repair may be this much worse than the best, and give up this much of the best's gain.
pub(crate) const TOLERANCE: f64 = 0.05;

/// One configuration's results, signed so that lower is better.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) point: Point,
    pub(crate) costs: Vec<Estimate>,
    /// What it is judged by: its mean costs, unless a model has taken the luck out of them.
    pub(crate) expected: Vec<f64>,
    pub(crate) measurements: usize,
    pub(crate) changes: usize,
    /// Whether it may be recommended: it is allowed, and no run of it failed.
    pub(crate) eligible: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Standings {
    pub(crate) entries: Vec<Entry>,
    pub(crate) fault: Point,
    /// The fault's costs or, if it has none, the worst seen.
    pub(crate) baseline: Vec<f64>,
    /// The variance between runs of one configuration, if any was repeated.
    pub(crate) noise: Option<Noise>,
    /// The range of each cost, which makes objectives comparable.
    pub(crate) scales: Vec<f64>,
    targets: Vec<Option<f64>>,
}

/// The spread of repeated runs, pooled over configurations.
#[derive(Clone, Debug)]
pub(crate) struct Noise {
    /// By objective: the standard deviation, and whether it is a fraction of the value. Times vary
    /// in proportion to their size, but a cost that reaches zero cannot.
    spread: Vec<(f64, bool)>,
    freedom: usize,
}

impl Noise {
    fn new(evidence: &Evidence) -> Option<Self> {
        let repeated = evidence.trials.iter().filter(|trial| trial.rows.len() > 1);
        let freedom: usize = repeated.clone().map(|trial| trial.rows.len() - 1).sum();
        let spread = |k: usize| {
            let costs = evidence.rows.iter().map(|row| row.costs[k]);
            let relative = costs.clone().all(|c| c > 0.0) || costs.clone().all(|c| c < 0.0);
            let squares = repeated.clone().flat_map(|trial| {
                let centre = mean_cost(evidence, &trial.rows, k);
                let unit = if relative { centre } else { 1.0 };
                trial
                    .rows
                    .iter()
                    .map(move |&r| ((evidence.rows[r].costs[k] - centre) / unit).powi(2))
            });
            ((squares.sum::<f64>() / freedom as f64).sqrt(), relative)
        };
        let objectives = 0..evidence.objectives.len();
        (freedom > 0).then(|| Self { spread: objectives.map(spread).collect(), freedom })
    }

    /// The standard deviation of one run of a configuration with this cost.
    fn deviation(&self, objective: usize, cost: f64) -> f64 {
        let (spread, relative) = self.spread[objective];
        if relative { spread * cost.abs() } else { spread }
    }

    /// How many standard errors either side of a mean hold the truth nine times in ten.
    fn width(&self) -> f64 {
        StudentsT::new(0.0, 1.0, self.freedom as f64).map_or(0.0, |t| t.inverse_cdf(0.95))
    }
}

/// Exactly the common value where all are equal.
fn mean_cost(evidence: &Evidence, rows: &[usize], objective: usize) -> f64 {
    let cost = |row: &usize| evidence.rows[*row].costs[objective];
    let (first, count) = (cost(&rows[0]), rows.len() as f64);
    let mean = rows.iter().map(|row| cost(row) / count).sum::<f64>().clamp(f64::MIN, f64::MAX);
    if rows.iter().all(|row| cost(row) == first) { first } else { mean }
}

/// An interval whose ends are finite, whatever the margin.
pub(crate) fn around(value: f64, margin: f64) -> Estimate {
    Estimate { value, low: (value - margin).max(f64::MIN), high: (value + margin).min(f64::MAX) }
}

pub(crate) fn distance(a: &Point, b: &Point) -> usize {
    a.iter().zip(b).filter(|(a, b)| a != b).count()
}

impl Standings {
    /// None until there is a fault.
    pub(crate) fn new(evidence: &Evidence) -> Option<Self> {
        let fault = evidence.fault.clone()?;
        let objectives = 0..evidence.objectives.len();
        let noise = Noise::new(evidence);
        let width = noise.as_ref().map_or(0.0, Noise::width);
        let measured = evidence.trials.iter().filter(|trial| !trial.rows.is_empty());
        let entries = measured.map(|trial| {
            let cost = |k| {
                let value = mean_cost(evidence, &trial.rows, k);
                let deviation = noise.as_ref().map_or(0.0, |noise| noise.deviation(k, value));
                let margin = width * deviation / (trial.rows.len() as f64).sqrt();
                around(value, margin)
            };
            Entry {
                point: trial.point.clone(),
                costs: objectives.clone().map(cost).collect(),
                expected: objectives.clone().map(|k| cost(k).value).collect(),
                measurements: trial.rows.len(),
                changes: distance(&trial.point, &fault),
                eligible: trial.allowed && trial.failures == 0,
            }
        });
        let entries = entries.collect_vec();
        let bounds = |k: usize| {
            let values = entries.iter().map(|entry| entry.costs[k].value);
            values.minmax().into_option().unwrap_or_default()
        };
        let own = entries.iter().find(|entry| entry.changes == 0);
        let baseline = |k: usize| own.map_or_else(|| bounds(k).1, |entry| entry.costs[k].value);
        let scale = |k| (bounds(k).1 - bounds(k).0).clamp(f64::MIN_POSITIVE, f64::MAX);
        let targets = evidence.objectives.iter().map(|o| Some(o.direction.sign() * o.target?));
        Some(Self {
            baseline: objectives.clone().map(baseline).collect(),
            scales: objectives.clone().map(scale).collect(),
            targets: targets.collect(),
            entries,
            fault,
            noise,
        })
    }

    pub(crate) fn entry(&self, point: &Point) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.point == *point)
    }

    /// Whether two runs of one configuration have differed.
    pub(crate) fn is_noisy(&self) -> bool {
        self.noise.iter().flat_map(|noise| &noise.spread).any(|(spread, _)| *spread > 0.0)
    }

    /// The standard deviation of one run with this cost, or zero if no run was repeated.
    pub(crate) fn deviation(&self, objective: usize, cost: f64) -> f64 {
        self.noise.as_ref().map_or(0.0, |noise| noise.deviation(objective, cost))
    }

    /// The gain over the fault, summed over the objectives as parts of their ranges.
    pub(crate) fn gain(&self, costs: impl Iterator<Item = f64>) -> f64 {
        let each = costs.zip(&self.baseline).zip(&self.scales);
        each.map(|((cost, baseline), scale)| (baseline - cost) / scale).sum()
    }

    pub(crate) fn merit(&self, entry: &Entry) -> f64 {
        self.gain(entry.expected.iter().copied())
    }

    /// The cost that an objective must not exceed: the fault's, unless a target allows more.
    pub(crate) fn limits(&self) -> Vec<f64> {
        let each = self.baseline.iter().zip(&self.targets);
        each.map(|(&baseline, target)| target.map_or(baseline, |t| t.max(baseline))).collect()
    }

    /// The costs that meet the targets, if there are any. An objective without one may not worsen.
    pub(crate) fn targets(&self) -> Option<Vec<f64>> {
        let each = self.baseline.iter().zip(&self.targets);
        let bars = each.map(|(&baseline, target)| target.unwrap_or(baseline));
        self.targets.iter().any(Option::is_some).then(|| bars.collect())
    }

    pub(crate) fn within(&self, bars: Vec<f64>) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| {
            entry.eligible && entry.expected.iter().zip(&bars).all(|(cost, bar)| cost <= bar)
        })
    }

    /// The greatest gain that makes no objective worse; among equals, the fewest changes.
    pub(crate) fn best(&self) -> Option<&Entry> {
        self.within(self.limits())
            .min_by(|a, b| self.merit(b).total_cmp(&self.merit(a)).then(a.changes.cmp(&b.changes)))
    }

    /// Whether there are targets and a configuration that meets them.
    pub(crate) fn targets_met(&self) -> bool {
        self.targets().is_some_and(|targets| self.within(targets).next().is_some())
    }

    /// The costs that a repair must reach: the targets if they can be met, or else nearly the best.
    pub(crate) fn bars(&self) -> Vec<f64> {
        let near = |best: &Entry, k: usize| {
            let (cost, gain) = (best.expected[k], self.baseline[k] - best.expected[k]);
            // A difference within the best's own standard error is no reason for another change.
            let error = self.deviation(k, cost) / (best.measurements.max(1) as f64).sqrt();
            cost + (TOLERANCE * cost.abs().min(gain) + error.min(gain / 4.0)).max(0.0)
        };
        match (self.targets().filter(|_| self.targets_met()), self.best()) {
            (Some(targets), _) => targets,
            (None, Some(best)) => (0..self.scales.len()).map(|k| near(best, k)).collect(),
            (None, None) => self.limits(),
        }
    }

    /// The fewest changes that reach the bars. Among equals, one that has been confirmed against
    /// noise, and then the greatest gain.
    pub(crate) fn smallest(&self) -> Option<&Entry> {
        let noisy = self.is_noisy();
        let key = |entry: &Entry| (entry.changes, noisy && entry.measurements < 2);
        self.within(self.bars())
            .min_by(|a, b| key(a).cmp(&key(b)).then(self.merit(b).total_cmp(&self.merit(a))))
    }

    pub(crate) fn by_changes(&self) -> Vec<&Entry> {
        let mut record = 0.0;
        let sorted = self.within(self.limits()).sorted_by(|a, b| {
            a.changes.cmp(&b.changes).then(self.merit(b).total_cmp(&self.merit(a)))
        });
        let beats_fewer = |entry: &&Entry| {
            let earlier = record;
            record = self.merit(entry).max(record);
            record > earlier
        };
        sorted.filter(beats_fewer).collect()
    }

    /// The entries that no other equals or beats in every objective.
    pub(crate) fn front(&self) -> Vec<&Entry> {
        let values = |entry: &Entry| entry.costs.iter().map(|cost| cost.value).collect_vec();
        let eligible = self.entries.iter().filter(|entry| entry.eligible);
        let sorted = eligible.map(|entry| ((values(entry), entry.changes), entry));
        let mut front = Vec::<&Entry>::new();
        for (_, entry) in
            sorted.sorted_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal))
        {
            let beats = |other: &&Entry| {
                other.costs.iter().zip(&entry.costs).all(|(a, b)| a.value <= b.value)
            };
            if !front.iter().rev().any(beats) {
                front.push(entry);
            }
        }
        front
    }

    pub(crate) fn repair(&self, evidence: &Evidence, entry: &Entry) -> Repair {
        let values = entry.costs.iter().enumerate().map(|(k, &Estimate { value, low, high })| {
            // What has never crossed zero gets no bound beyond it.
            let costs = || evidence.rows.iter().map(|row| row.costs[k]);
            let low = if low < 0.0 && costs().all(|cost| cost >= 0.0) { 0.0 } else { low };
            let high = if high > 0.0 && costs().all(|cost| cost <= 0.0) { 0.0 } else { high };
            Estimate { value, low, high }.scaled(evidence.objectives[k].direction.sign())
        });
        let configuration = evidence.space.decode(&entry.point);
        let repair = Repair::predicted(evidence, configuration, values.collect());
        Repair { measurements: entry.measurements, ..repair }
    }

    /// The repair that changes nothing.
    pub(crate) fn fault_repair(&self, evidence: &Evidence) -> Repair {
        match self.entry(&self.fault) {
            Some(entry) => self.repair(evidence, entry),
            None => Repair::predicted(evidence, evidence.space.decode(&self.fault), Vec::new()),
        }
    }
}
