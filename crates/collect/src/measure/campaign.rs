//! The loop on a real program: ask, run, record, tell.

use std::iter::repeat_n;
use std::sync::mpsc;

use etiology_repair::{Configuration, Method, Outcome, Session};
use itertools::Itertools;

use super::journal::{Entry, Purpose};
use super::{Drift, Error, Journal, Program, drift};

/// After this many failures and no success, it is the command that is broken.
const HOPELESS: usize = 12;
/// The first configuration is run again after this many others, and at the end.
const VISITS_PER_CHECK: usize = 15;
/// With a budget for fewer configurations, none is spared for that.
const LEAST_VISITS_TO_CHECK: usize = 6;

/// Runs a [`Program`] as a session asks, within a budget that counts every run.
#[derive(Debug)]
pub struct Campaign {
    program: Program,
    budget: usize,
    repeats: usize,
    warmup: Option<usize>,
    jobs: usize,
    check_drift: bool,
    journal: Option<Journal>,
    entries: Vec<Entry>,
}

/// The run that has just ended.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The runs so far, those of the journal included.
    pub runs: usize,
    /// What it gave.
    pub outcome: &'a Outcome,
}

/// How a campaign went.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The runs made, with warm-ups and those of the journal.
    pub runs: usize,
    /// The objectives that moved with time.
    pub drifts: Vec<Drift>,
    /// Whether it was cut short by the program's interrupt.
    pub interrupted: bool,
}

/// Runs of one configuration, back to back.
struct Visit {
    configuration: Configuration,
    warmup: usize,
    purpose: Purpose,
    runs: usize,
}

impl Campaign {
    /// One run of each configuration, one at a time, and no journal.
    pub fn new(program: Program, budget: usize) -> Self {
        let (warmup, journal, entries) = (None, None, Vec::new());
        Self { program, budget, repeats: 1, warmup, jobs: 1, check_drift: false, journal, entries }
    }

    /// Measures each configuration this often. A failure ends its repeats.
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats: repeats.max(1), ..self }
    }

    /// Runs each configuration this often before it is measured. By default only the very first is
    /// warmed up, once, and only if an objective is a time.
    pub fn warmup(self, warmup: Option<usize>) -> Self {
        Self { warmup, ..self }
    }

    /// Measures this many configurations at once.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs: jobs.max(1), ..self }
    }

    /// Spends runs on checking for drift even before the objectives have shown any noise.
    pub fn check_drift(self, check_drift: bool) -> Self {
        Self { check_drift, ..self }
    }

    /// Resumes from the journal's runs, which count against the budget, and appends to it.
    pub fn journal(self, journal: Option<Journal>) -> Self {
        Self { journal, ..self }
    }

    /// Measures until the budget is spent, the method stops or the program is interrupted, and
    /// gives the session back, ready to diagnose. `progress` is called after each run.
    pub fn run<M: Method>(
        mut self,
        session: Session<M>,
        mut progress: impl FnMut(Progress),
    ) -> Result<(Session<M>, Summary), Error> {
        let each = self.repeats.saturating_add(self.warmup.unwrap_or(0));
        if (1..each).contains(&self.budget) {
            return Err(Error::Budget { needed: each });
        }
        let mut session = session.repeats(each);
        if let Some(journal) = &mut self.journal {
            self.entries = std::mem::take(&mut journal.earlier);
        }
        self.tell(&mut session, 0)?;
        let resumed = self.entries.len();
        let mut visits = self.unfinished(each);
        loop {
            self.make(&visits, &mut session, &mut progress)?;
            if self.program.interrupt.is_triggered()
                || self.failures().is_some_and(|f| f.0 >= HOPELESS)
            {
                break;
            }
            let cold =
                self.warmup.is_none() && self.program.is_timed() && self.entries.len() == resumed;
            let first_warmup = usize::from(cold && self.left() > each + 1);
            let checks = self.checks_left(each);
            let affordable = (self.left() - first_warmup) / each;
            let spent = session.spent();
            session = session.budget(spent + affordable.saturating_sub(checks) * each);
            visits = if checks > 1 && self.visits_since_check() >= VISITS_PER_CHECK {
                self.drift_check(each)
            } else {
                session.ask(self.jobs)?.into_iter().map(|asked| self.visit(asked)).collect()
            };
            match visits.first_mut() {
                Some(first) => first.warmup += first_warmup,
                None if checks > 0 && self.visits_since_check() > 0 => {
                    break self.make(&self.drift_check(each), &mut session, &mut progress)?;
                }
                None => break,
            }
        }
        let interrupted = self.program.interrupt.is_triggered();
        if let Some((runs, reason)) = self.failures()
            && !interrupted
            && (runs > 2 || session.evidence().fault_row().is_none())
        {
            return Err(Error::NeverSucceeded { runs, reason: reason.into() });
        }
        let drifts = self.program.objectives.iter().filter_map(|o| drift::find(&self.entries, o));
        Ok((session, Summary { runs: self.entries.len(), drifts: drifts.collect(), interrupted }))
    }

    fn left(&self) -> usize {
        self.budget.saturating_sub(self.entries.len())
    }

    fn visit(&self, configuration: Configuration) -> Visit {
        let warmup = self.warmup.unwrap_or(0);
        Visit { configuration, warmup, purpose: Purpose::Measure, runs: self.repeats }
    }

    /// The repeats still owed to the journal's last configuration.
    fn unfinished(&self, each: usize) -> Vec<Visit> {
        let Some(last) = self.entries.last() else { return Vec::new() };
        let own = |entry: &&Entry| entry.configuration == last.configuration;
        let done = self.measurements().filter(own).count() % self.repeats;
        let owed = done > 0 && matches!(last.outcome, Outcome::Measured(_));
        let visit = Visit { runs: self.repeats - done, ..self.visit(last.configuration.clone()) };
        Vec::from_iter((owed && each - done <= self.left()).then_some(visit))
    }

    fn measurements(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.purpose != Purpose::WarmUp)
    }

    /// If every run has failed: how many, and why the last did.
    fn failures(&self) -> Option<(usize, &str)> {
        let reasons = self.entries.iter().map(|entry| match &entry.outcome {
            Outcome::Failed(reason) => Some(reason.as_str()),
            Outcome::Measured(_) => None,
        });
        Some((self.entries.len(), reasons.collect::<Option<Vec<_>>>()?.pop()?))
    }

    /// How many visits to keep for drift checks. A command that has shown no noise gets none.
    fn checks_left(&self, each: usize) -> usize {
        let noisy = |objective: &String| drift::is_noisy(&self.entries, objective);
        let wanted = self.check_drift
            || self.program.is_timed()
            || self.program.objectives.iter().any(noisy);
        if !wanted || self.budget / each < LEAST_VISITS_TO_CHECK {
            return 0;
        }
        let affordable = self.left() / each;
        ((affordable + self.visits_since_check()) / (VISITS_PER_CHECK + 1)).max(1).min(affordable)
    }

    fn visits_since_check(&self) -> usize {
        let recent = self.measurements().rev().take_while(|e| e.purpose != Purpose::DriftCheck);
        recent.unique_by(|entry| entry.visit).count()
    }

    /// The first configuration that succeeded, again; until one has, the first that was tried.
    fn drift_check(&self, each: usize) -> Vec<Visit> {
        let good = self.measurements().find(|entry| matches!(entry.outcome, Outcome::Measured(_)));
        let first = good.or(self.entries.first()).filter(|_| each <= self.left());
        let again = first.map(|entry| self.visit(entry.configuration.clone()));
        Vec::from_iter(again.map(|visit| Visit { purpose: Purpose::DriftCheck, ..visit }))
    }

    /// Makes the visits at once, records each run as it ends, and tells the session.
    fn make<M: Method>(
        &mut self,
        visits: &[Visit],
        session: &mut Session<M>,
        progress: &mut impl FnMut(Progress),
    ) -> Result<(), Error> {
        let start = self.entries.len();
        let first = self.entries.iter().map(|entry| entry.visit + 1).max().unwrap_or(0);
        let (sender, runs) = mpsc::sync_channel(0);
        std::thread::scope(|scope| {
            for (visit, number) in visits.iter().zip(first..) {
                let (sender, program) = (sender.clone(), &self.program);
                scope
                    .spawn(move || visit.make(program, number, |entry| sender.send(entry).is_ok()));
            }
            drop(sender);
            for entry in runs {
                self.journal.iter_mut().try_for_each(|journal| journal.append(&entry))?;
                progress(Progress { runs: self.entries.len() + 1, outcome: &entry.outcome });
                self.entries.push(entry);
            }
            Ok::<_, Error>(())
        })?;
        self.tell(session, start)
    }

    /// Tells the runs from `start` on in the order asked, whichever job ended first.
    fn tell<M: Method>(&mut self, session: &mut Session<M>, start: usize) -> Result<(), Error> {
        self.entries[start..].sort_by_key(|entry| entry.visit);
        for entry in &self.entries[start..] {
            match entry.purpose {
                Purpose::WarmUp => session.spend(1),
                _ => session.tell(&entry.configuration, entry.outcome.clone())?,
            }
        }
        Ok(())
    }
}

impl Visit {
    /// Runs until a run fails, the program is interrupted or `record` refuses.
    fn make(&self, program: &Program, visit: usize, record: impl Fn(Entry) -> bool) {
        for purpose in
            repeat_n(Purpose::WarmUp, self.warmup).chain(repeat_n(self.purpose, self.runs))
        {
            let Some(outcome) = program.run(&self.configuration) else { return };
            // A warm-up that fails is a finding about the configuration.
            let failed = matches!(outcome, Outcome::Failed(_));
            let purpose = if failed { self.purpose } else { purpose };
            let configuration = self.configuration.clone();
            if !record(Entry { purpose, visit, configuration, outcome }) || failed {
                return;
            }
        }
    }
}
