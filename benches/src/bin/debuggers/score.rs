//! The paper's metrics.

use crate::lab::Verdict;
use crate::subject::Subject;

/// Accuracy, precision, recall, gain and measurements.
pub(crate) type Figures = [f64; 5];

/// What counts as a fix. The paper's true causes were curated by its authors; here they follow from
/// the whole table, as the fewest changes that fix the fault.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    /// Within 5% of the best value, and with 95% of its gain.
    NearBest,
    /// 95% of the best value's gain, which a fault a thousand times too slow reaches easily.
    MostOfGain,
}

impl Goal {
    /// The least gain that fixes a fault whose greatest gain is `best`.
    pub(crate) fn bar(self, best: f64) -> f64 {
        match self {
            Self::NearBest => best - 0.05 * best.min(1.0 - best),
            Self::MostOfGain => 0.95 * best,
        }
    }
}

pub(crate) struct Truth<'s> {
    subject: &'s Subject,
    fault: usize,
    causes: Vec<usize>,
}

impl<'s> Truth<'s> {
    pub(crate) fn new(subject: &'s Subject, fault: usize, goal: Goal) -> Self {
        let (rows, gain) = (0..subject.rows.len(), |row| subject.gain(fault, row));
        let greatest = rows.clone().map(gain).fold(0.0, f64::max);
        let fixes = rows.filter(|&row| gain(row) >= goal.bar(greatest));
        let smallest = (fixes.map(|row| (subject.changes(fault, row), gain(row))))
            .min_by(|a, b| a.0.len().cmp(&b.0.len()).then(b.1.total_cmp(&a.1)));
        Self { subject, fault, causes: smallest.map_or_else(Vec::new, |(changes, _)| changes) }
    }

    pub(crate) fn score(&self, verdict: &Verdict, measurements: usize) -> Figures {
        let (named, real) =
            (|o: &usize| verdict.causes.contains(o), |o: &usize| self.causes.contains(o));
        let options = 0..self.subject.options;
        let both: Vec<_> = options.clone().filter(|o| named(o) && real(o)).collect();
        let either: Vec<_> = options.filter(|o| named(o) || real(o)).collect();
        let weight = |options: &[usize]| options.iter().map(|&o| self.subject.weights[o]).sum();
        let part = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 0.0 };
        [
            part(weight(&both), weight(&either)),
            part(both.len() as f64, verdict.causes.len() as f64),
            part(both.len() as f64, self.causes.len() as f64),
            self.subject.gain(self.fault, verdict.repair),
            measurements as f64,
        ]
    }
}

pub(crate) fn mean(all: impl ExactSizeIterator<Item = Figures>) -> Figures {
    let count = all.len() as f64;
    all.fold([0.0; 5], |sum, figures| std::array::from_fn(|k| sum[k] + figures[k] / count))
}
