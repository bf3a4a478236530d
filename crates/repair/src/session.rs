use std::iter::repeat_n;
use std::ops::ControlFlow;

use itertools::Itertools;

use crate::{
    Auto, Configuration, Diagnosis, Error, Evidence, Method, Outcome, Problem, Proposal, Stop,
    System,
};

const DEFAULT_BUDGET: usize = 50;

/// One repair in progress. Either [`run`](Self::run) it on a [`System`], or [`ask`](Self::ask) for
/// configurations, measure them anywhere, and [`tell`](Self::tell) the outcomes.
///
/// To resume, make a new session of the same problem and tell it the earlier outcomes.
#[derive(Debug)]
pub struct Session<M = Auto> {
    evidence: Evidence,
    method: M,
    budget: Option<usize>,
    repeats: usize,
    batch: usize,
    spent: usize,
    stop: Option<Stop>,
}

impl<M: Method> Session<M> {
    /// Checks the problem. Nothing is measured yet.
    pub fn new(problem: Problem, method: M) -> Result<Self, Error> {
        let evidence = Evidence::new(problem)?;
        Ok(Self { evidence, method, budget: None, repeats: 1, batch: 1, spent: 0, stop: None })
    }

    /// Limits the number of runs, failed and repeated ones included. The method plans for it: the
    /// last runs go to making the repair smaller and to confirming it. Without a budget,
    /// [`ask`](Self::ask) has no limit and [`run`](Self::run) has 50.
    pub fn budget(self, runs: usize) -> Self {
        Self { budget: Some(runs), ..self }
    }

    /// How often each configuration asked for is run. The default is once.
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats: repeats.max(1), ..self }
    }

    /// How many configurations [`run`](Self::run) hands to the system at a time. The default is 1.
    pub fn batch(self, batch: usize) -> Self {
        Self { batch: batch.max(1), ..self }
    }

    /// Counts runs whose outcomes are not told, such as warm-ups, against the budget.
    pub fn spend(&mut self, runs: usize) {
        self.spent = self.spent.saturating_add(runs);
    }

    /// The runs told or spent so far.
    pub fn spent(&self) -> usize {
        self.spent
    }

    /// What is known so far.
    pub fn evidence(&self) -> &Evidence {
        &self.evidence
    }

    /// Why the last [`ask`](Self::ask) gave nothing.
    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }

    /// Up to `count` configurations to measure, none of which is already asked for and not told.
    /// None at all means that measuring is over.
    pub fn ask(&mut self, count: usize) -> Result<Vec<Configuration>, Error> {
        let mut asked = Vec::new();
        let unmeasured = self.evidence.fault.clone().filter(|fault| !self.evidence.knows(fault));
        if let Some(fault) = unmeasured.filter(|_| self.affordable(count) > 0) {
            asked.push(self.evidence.space.decode(&fault));
            self.evidence.pending.push(fault);
        }
        let wanted = self.affordable(count - asked.len());
        let proposal = match wanted {
            0 => Proposal::Stop(Stop::Budget),
            _ => self.method.propose(&self.evidence, wanted)?,
        };
        let stop = match proposal {
            Proposal::Stop(stop) => stop,
            Proposal::Measure(batch) => {
                for configuration in batch.into_iter().take(wanted) {
                    let point = self.evidence.space.intern(configuration.values());
                    self.evidence.pending.push(point);
                    asked.push(configuration);
                }
                Stop::Converged
            }
        };
        self.stop = (asked.is_empty() && count > 0).then_some(stop);
        Ok(asked)
    }

    /// Records one run, asked for or not.
    pub fn tell(&mut self, configuration: &Configuration, outcome: Outcome) -> Result<(), Error> {
        self.evidence.tell(configuration, outcome)?;
        self.spend(1);
        Ok(())
    }

    /// Measures until the budget is spent or the method stops, and diagnoses.
    pub fn run(&mut self, system: &mut impl System) -> Result<Diagnosis, Error> {
        self.run_observed(system, |_| ControlFlow::Continue(()))
    }

    /// As [`run`](Self::run), and calls `observer` after each run, which is then the last of the
    /// evidence's history. If the observer breaks, measuring ends with the current batch.
    pub fn run_observed(
        &mut self,
        system: &mut impl System,
        mut observer: impl FnMut(&Evidence) -> ControlFlow<()>,
    ) -> Result<Diagnosis, Error> {
        let budget = *self.budget.get_or_insert(DEFAULT_BUDGET);
        loop {
            let batch = self.ask(self.batch)?;
            let left = budget.saturating_sub(self.spent);
            let runs = batch.into_iter().flat_map(|asked| repeat_n(asked, self.repeats));
            let runs = runs.take(left).collect_vec();
            let mut outcomes = system.measure_batch(&runs).into_iter();
            for configuration in &runs {
                let unanswered = || Outcome::Failed("the system gave no outcome".into());
                self.tell(configuration, outcomes.next().unwrap_or_else(unanswered))?;
                if observer(&self.evidence).is_break() {
                    self.stop = Some(Stop::Interrupted);
                }
            }
            if self.stop.is_some() {
                return self.diagnose();
            }
        }
    }

    /// The causes and the repair, from what is known now. It needs no run: from samples alone,
    /// the repair may be a prediction.
    pub fn diagnose(&mut self) -> Result<Diagnosis, Error> {
        self.affordable(0);
        let mut diagnosis = self.method.diagnose(&self.evidence)?;
        diagnosis.stop = self.stop;
        Ok(diagnosis)
    }

    /// How many of `count` configurations the budget allows. The evidence learns what is left.
    fn affordable(&mut self, count: usize) -> usize {
        let left = self.budget.map(|budget| budget.saturating_sub(self.spent));
        let pending = self.evidence.pending.len();
        self.evidence.remaining =
            left.map(|runs| runs.div_ceil(self.repeats).saturating_sub(pending));
        self.evidence.planned = self.budget.map(|runs| runs.div_ceil(self.repeats));
        count.min(self.evidence.remaining.unwrap_or(count))
    }
}
