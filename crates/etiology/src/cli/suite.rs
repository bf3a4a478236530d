//! The part of `locate` that runs a project's tests.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use etiology_collect::suite::{self, Progress, Settings, Suite};
use etiology_formats::coverage;
use indicatif::ProgressBar;

use super::progress;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Running the tests")]
pub(crate) struct SuiteArgs {
    /// Run `cargo test` in this folder, and diagnose its failures
    #[arg(long, group = "runner")]
    cargo: bool,

    /// Run pytest in this folder, and diagnose its failures
    #[arg(long, group = "runner")]
    pytest: bool,

    /// How many tests to run at once [default: as the runner would]
    #[arg(long, value_name = "N", requires = "runner")]
    jobs: Option<NonZeroUsize>,

    /// Stop a test after this long, and count it as failing [default: 60]
    #[arg(long, value_name = "SECONDS", requires = "runner", value_parser = seconds)]
    timeout: Option<Duration>,

    /// The interpreter for --pytest [default: the virtual environment's, or python3]
    #[arg(long, value_name = "PATH", requires = "runner", conflicts_with = "cargo")]
    python: Option<PathBuf>,

    /// Save the run, to diagnose it again with `etiology locate FILE` (.json or .json.gz)
    #[arg(long, value_name = "FILE", requires = "runner")]
    save_spectrum: Option<PathBuf>,

    /// Arguments for `cargo test` or pytest
    #[arg(last = true, value_name = "RUNNER ARGUMENTS", requires = "runner")]
    runner_arguments: Vec<OsString>,
}

impl SuiteArgs {
    pub(crate) fn is_wanted(&self) -> bool {
        self.cargo || self.pytest
    }

    /// Runs the tests, if a runner was chosen.
    pub(crate) fn run(&self) -> anyhow::Result<Option<Suite>> {
        let runner = match (self.cargo, self.pytest) {
            (true, _) => suite::cargo,
            (_, true) => suite::pytest,
            _ => return Ok(None),
        };
        let mut settings = Settings::new(".");
        settings.arguments.clone_from(&self.runner_arguments);
        settings.jobs = self.jobs;
        settings.timeout = self.timeout.unwrap_or(settings.timeout);
        settings.python.clone_from(&self.python);
        settings.interrupt = progress::interrupt()?;

        let bar = progress::bar(0);
        let suite = runner(&settings, &|progress| show(progress, &bar))?;
        if let Some(path) = &self.save_spectrum {
            coverage::save(&suite.run, path)?;
        }
        Ok(Some(suite))
    }
}

fn show(progress: Progress, bar: &ProgressBar) {
    match progress {
        Progress::Preparing => bar.set_message("preparing the tests"),
        Progress::Doctests { started } => bar.set_message(format!("{started} doctests")),
        Progress::Testing { done, failed, total } => {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
            bar.set_message(format!("{failed} failed"));
        }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    const YEAR: f64 = 365.0 * 86_400.0;
    let seconds = text.parse().ok().filter(|seconds: &f64| *seconds > 0.0);
    seconds.map(|s| Duration::from_secs_f64(s.min(YEAR))).ok_or("give a number of seconds above 0")
}
