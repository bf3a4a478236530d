//! The changes of earlier rounds, read from the history so that a session can resume.

use super::FIXED_GAIN;
use crate::Evidence;
use crate::problem::worst;
use crate::space::Point;
use crate::standings::{Entry, Standings, distance};

pub(super) struct Rounds {
    /// Where the rounds began, then the configuration after each.
    steps: Vec<Point>,
    /// The row of the last of them, to which the next change is made.
    pub(super) row: usize,
}

impl Rounds {
    /// `None` until something has been measured. A fault that crashes has no row to reason from, so
    /// the worst measurement stands in for it.
    pub(super) fn new(evidence: &Evidence) -> Option<Self> {
        let costs: Vec<_> = evidence.rows.iter().map(|row| &row.costs[..]).collect();
        let mut row = evidence.fault_row().or_else(|| worst(&costs))?;
        let mut steps = vec![evidence.trials[evidence.rows[row].trial].point.clone()];
        let successes = evidence.history.iter().filter(|run| run.objectives.is_ok()).count();
        for run in evidence.rows.len() - successes..evidence.rows.len() {
            let trial = &evidence.trials[evidence.rows[run].trial];
            if trial.rows[0] == run && distance(&trial.point, &steps[steps.len() - 1]) == 1 {
                steps.push(trial.point.clone());
                row = run;
            }
        }
        Some(Self { steps, row })
    }

    /// The fault with the changes so far.
    pub(super) fn current(&self) -> &Point {
        &self.steps[self.steps.len() - 1]
    }

    /// The measurements that reach `bars` and are at most `changes` from a round.
    fn reaching<'s>(&self, of: &'s Standings, bars: Vec<f64>, changes: usize) -> Vec<&'s Entry> {
        let near = |point: &Point| self.steps.iter().any(|step| distance(step, point) <= changes);
        of.within(bars).filter(|entry| near(&entry.point)).collect()
    }

    /// Whether a round has met the targets or, without any, improved every objective enough.
    pub(super) fn have_fixed(&self, standings: &Standings) -> bool {
        let improved = |cost: &f64| (cost - FIXED_GAIN * cost.abs()).next_down();
        let bars = standings
            .targets()
            .unwrap_or_else(|| standings.baseline.iter().map(improved).collect());
        !self.reaching(standings, bars, 0).is_empty()
    }

    /// The first round that met the targets, or else the one with the greatest gain, if any. A known
    /// configuration is never run again, so one that is a single change from a round counts too.
    pub(super) fn best<'s>(&self, standings: &'s Standings) -> Option<&'s Entry> {
        let met =
            standings.targets().map_or_else(Vec::new, |bars| self.reaching(standings, bars, 1));
        met.into_iter().min_by_key(|entry| entry.changes).or_else(|| {
            let gains = self.reaching(standings, standings.limits(), 1).into_iter();
            let gains = gains.filter(|entry| standings.merit(entry) > 0.0);
            gains.min_by(|a, b| standings.merit(b).total_cmp(&standings.merit(a)))
        })
    }
}
