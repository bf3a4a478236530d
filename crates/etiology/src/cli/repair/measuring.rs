//! The flags that make `repair` run a command.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};
use etiology_collect::measure::{Campaign, Error, Journal, Program, Progress, Summary};
use etiology_repair::{Evidence, Objective, Outcome, Stop};
use etiology_report::repair::RepairView;
use etiology_report::wording::{count, number, printable};
use etiology_table::{Roles, position_of};

use super::AnySession;
use super::problem::spoken_of;
use crate::cli::output::usage;
use crate::cli::progress;

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Measuring")]
pub(super) struct MeasuringArgs {
    /// A shell command that runs one configuration, given as JSON on standard input and as
    /// ETIOLOGY_* variables; its last line may be a JSON object of objectives and events
    #[arg(long, value_name = "COMMAND", requires = "budget")]
    pub(super) run: Option<String>,
    /// The most runs of COMMAND, repeats and warm-ups included
    #[arg(long, value_name = "N", requires = "run")]
    budget: Option<usize>,
    /// Configurations to run at once [default: 1]
    #[arg(long, value_name = "N", requires = "run", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Measurements of each configuration [default: 1]
    #[arg(long, value_name = "N", requires = "run")]
    repeats: Option<NonZeroUsize>,
    /// Unmeasured runs before each configuration [default: one at the start, for a time]
    #[arg(long, value_name = "N", requires = "run")]
    warmup: Option<u16>,
    /// End a run and all that it started after this long, and count it as failed
    #[arg(long, value_name = "SECONDS", requires = "run", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Keep every run in this file, and resume from it [default: a file removed at the end]
    #[arg(long, value_name = "FILE", requires = "run")]
    journal: Option<PathBuf>,
    /// Spend runs on checking for drift even if the objectives show no noise
    #[arg(long, requires = "run")]
    check_drift: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds: &f64| seconds > 0.0);
    seconds.and_then(|s| Duration::try_from_secs_f64(s).ok()).ok_or("it must be a number above 0")
}

/// A session after whatever measuring was asked for.
pub(super) struct Measured {
    pub(super) session: AnySession,
    summary: Option<Summary>,
    warnings: Vec<String>,
    /// The journal, if the user named none.
    interim: Option<PathBuf>,
}

impl MeasuringArgs {
    pub(super) fn measure(
        &self,
        session: AnySession,
        roles: &Roles,
        all_gauges: bool,
    ) -> anyhow::Result<Measured> {
        let (Some(command), Some(budget)) = (&self.run, self.budget) else {
            return Ok(Measured { session, summary: None, warnings: Vec::new(), interim: None });
        };
        let mut program = Program::new(command, session.evidence())?
            .reporting(roles.events.iter().map(String::as_str))
            .launcher([std::env::current_exe()?, "launch".into(), "--".into()])
            .timeout(self.timeout)
            .interrupt(progress::interrupt()?);
        if all_gauges {
            program = program.reporting_all();
        }
        let mut warnings = Vec::new();
        let (journal, interim) = self.open_journal(&program, session.evidence(), &mut warnings)?;
        let campaign = Campaign::new(program, budget)
            .repeats(self.repeats.map_or(1, NonZeroUsize::get))
            .warmup(self.warmup.map(usize::from))
            .jobs(self.jobs.map_or(1, usize::from))
            .check_drift(self.check_drift)
            .journal(journal);
        let show = progress_bar(budget, session.evidence().objectives()[0].clone());
        match campaign.run(session, show) {
            Ok((session, summary)) => {
                warnings.extend(summary.drifts.iter().map(ToString::to_string));
                let (table, _) = session.evidence().table()?;
                let unseen = spoken_of(roles).filter_map(|name| table.position(name).err());
                warnings
                    .extend(unseen.map(|error| format!("no run reported a name given: {error}")));
                Ok(Measured { session, summary: Some(summary), warnings, interim })
            }
            // Nothing was learned, and a mended command must not resume from these failures.
            Err(error @ Error::Budget { .. }) => remove(interim).and(Err(usage(error))),
            Err(error @ Error::NeverSucceeded { .. }) => remove(interim).and(Err(error.into())),
            Err(error) => Err(error.into()),
        }
    }

    /// The journal named, or else an interim one that only this very command line would open.
    fn open_journal(
        &self,
        program: &Program,
        evidence: &Evidence,
        warnings: &mut Vec<String>,
    ) -> anyhow::Result<(Option<Journal>, Option<PathBuf>)> {
        if let Some(path) = &self.journal {
            return Ok((Some(Journal::open(path, program, evidence.space())?), None));
        }
        let mut hasher = DefaultHasher::new();
        std::env::args_os().skip(1).for_each(|argument| argument.hash(&mut hasher));
        let path = PathBuf::from(format!("etiology-{:016x}.journal", hasher.finish()));
        match Journal::open(&path, program, evidence.space()) {
            Ok(journal) => {
                let (runs, name) = (count(journal.resumed(), "run"), path.display());
                let remark =
                    format!("resumed after the {runs} that an unfinished repair left in {name}");
                warnings.extend((journal.resumed() > 0).then_some(remark));
                Ok((Some(journal), Some(path)))
            }
            Err(error) => {
                warnings.push(format!("no journal is kept ({error}); name one with --journal"));
                Ok((None, None))
            }
        }
    }
}

fn progress_bar(budget: usize, objective: Objective) -> impl FnMut(Progress) {
    let bar = progress::bar(budget);
    bar.enable_steady_tick(Duration::from_millis(500));
    let (sign, mut best, mut failed) = (objective.direction.sign(), f64::NAN, 0);
    move |progress| {
        match progress.outcome {
            Outcome::Failed(_) => failed += 1,
            Outcome::Measured(values) => {
                let at = position_of(&objective.name, values.iter().map(|(name, _)| name.as_str()));
                let value = at.ok().and_then(|at| values[at].1.as_number());
                best = value.map_or(best, |value| best.min(sign * value));
            }
        }
        bar.set_position(progress.runs as u64);
        let (name, best) = (printable(&objective.name), number(sign * best));
        bar.set_message(format!("best {name}: {best}; failed: {failed}"));
    }
}

fn remove(interim: Option<PathBuf>) -> anyhow::Result<()> {
    let remove = |path: &PathBuf| std::fs::remove_file(path).context(path.display().to_string());
    interim.iter().filter(|path| path.exists()).try_for_each(remove)
}

impl Measured {
    fn interrupted(&self) -> bool {
        self.summary.as_ref().is_some_and(|summary| summary.interrupted)
    }

    pub(super) fn view(&mut self) -> anyhow::Result<RepairView> {
        let mut diagnosis = self.session.diagnose()?;
        if diagnosis.samples == 0 && self.summary.is_none() {
            bail!("no sample has every option and objective; give some, or use --run or --suggest");
        }
        if self.interrupted() {
            diagnosis.stop = Some(Stop::Interrupted);
        }
        let runs = self.summary.as_ref().map_or(0, |summary| summary.runs);
        Ok(RepairView::new(&diagnosis).runs(runs).warn(self.warnings.clone()))
    }

    /// Removes an interim journal, once the result has been given.
    pub(super) fn finish(self, given: anyhow::Result<()>) -> anyhow::Result<()> {
        if self.interrupted() {
            bail!("interrupted; the same command resumes from the journal");
        }
        given.and_then(|()| remove(self.interim))
    }
}
