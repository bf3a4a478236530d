//! One run of one configuration.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::process::Command;
use std::time::Duration;

use etiology_repair::{Configuration, Evidence, Outcome, System};
use etiology_table::{Value, position_of};

use super::{Error, launcher, protocol};
use crate::Interrupt;
use crate::process::{self, End, Finished, Usage};

/// The most objectives and events that one run may print.
const MAX_VALUES: usize = 2000;

const PEAK_MEMORY: &str = "max_rss_bytes";

/// What is measured of every run, and how it is read.
type Gauge = (&'static str, fn(&Usage) -> f64);
const GAUGES: [Gauge; 7] = [
    ("wall_seconds", |usage| usage.wall.as_micros() as f64 / 1e6),
    ("cpu_seconds", |usage| usage.cpu.as_micros() as f64 / 1e6),
    (PEAK_MEMORY, |usage| usage.max_rss_bytes as f64),
    ("minor_page_faults", |usage| usage.minor_faults as f64),
    ("major_page_faults", |usage| usage.major_faults as f64),
    ("voluntary_context_switches", |usage| usage.voluntary_switches as f64),
    ("involuntary_context_switches", |usage| usage.involuntary_switches as f64),
];

/// A shell command that measures one configuration.
///
/// It runs under `sh -c` exactly as given, and gets the configuration as a JSON object on standard
/// input and as environment variables: `vm.swappiness` is `ETIOLOGY_VM_SWAPPINESS`. Its last line
/// of output may be a JSON object of objectives and events.
///
/// `wall_seconds`, `cpu_seconds`, `max_rss_bytes`, `minor_page_faults`, `major_page_faults`,
/// `voluntary_context_switches` and `involuntary_context_switches` are measured for it. Those that
/// are objectives or events of the evidence are reported, unless it prints a value of that name.
/// Without a [`launcher`](Self::launcher), a peak memory below our own is unknown.
#[derive(Clone, Debug)]
pub struct Program {
    pub(super) command: String,
    pub(super) objectives: Vec<String>,
    pub(super) interrupt: Interrupt,
    gauges: Vec<Gauge>,
    timeout: Option<Duration>,
    launcher: Vec<OsString>,
}

impl Program {
    /// A command for the options and objectives of `evidence`.
    pub fn new(command: impl Into<String>, evidence: &Evidence) -> Result<Self, Error> {
        let mut variables = HashMap::new();
        for option in evidence.space().options() {
            if let Some(first) = variables.insert(variable(option), option) {
                let (first, second) = (first.clone(), option.clone());
                return Err(Error::Clash { first, second, variable: variable(option) });
            }
        }
        let program = Self {
            command: command.into(),
            objectives: evidence.objectives().iter().map(|o| o.name.clone()).collect(),
            interrupt: Interrupt::default(),
            gauges: Vec::new(),
            timeout: None,
            launcher: Vec::new(),
        };
        Ok(program.reporting(evidence.table()?.0.names()))
    }

    /// Also reports those of `names` that are measured for every run.
    pub fn reporting<'a>(mut self, names: impl Iterator<Item = &'a str> + Clone) -> Self {
        let wanted = |(name, _): &Gauge| {
            position_of(name, names.clone()).is_ok() || self.gauges.iter().any(|g| g.0 == *name)
        };
        self.gauges = GAUGES.into_iter().filter(wanted).collect();
        self
    }

    /// Reports all that is measured. Beside the objective `cpu_seconds`, the wall time is left out:
    /// it follows from CPU time, and would pass for its cause.
    pub fn reporting_all(self) -> Self {
        let of_cpu = self.has_objective("cpu_seconds");
        let names = GAUGES.iter().map(|(name, _)| *name);
        self.reporting(names.filter(|name| !(of_cpu && *name == "wall_seconds")))
    }

    /// Ends a run's whole process group after this long, and counts the run as failed.
    pub fn timeout(self, timeout: Option<Duration>) -> Self {
        Self { timeout, ..self }
    }

    /// Ends the running processes when `interrupt` is triggered.
    pub fn interrupt(self, interrupt: Interrupt) -> Self {
        Self { interrupt, ..self }
    }

    /// A program, with its first arguments, that hands two more to [`launch`](super::launch). If peak
    /// memory is an objective, each run is started through it.
    pub fn launcher(self, words: impl IntoIterator<Item: Into<OsString>>) -> Self {
        let needed = self.has_objective(PEAK_MEMORY);
        Self { launcher: words.into_iter().filter(|_| needed).map(Into::into).collect(), ..self }
    }

    fn has_objective(&self, name: &str) -> bool {
        position_of(name, self.objectives.iter().map(String::as_str)).is_ok()
    }

    /// Whether an objective is a time, which is known to be noisy and to depend on caches.
    pub(super) fn is_timed(&self) -> bool {
        self.has_objective("wall_seconds") || self.has_objective("cpu_seconds")
    }

    /// `None` if it was interrupted, which says nothing about the configuration.
    pub(super) fn run(&self, configuration: &Configuration) -> Option<Outcome> {
        let reason = match self.start(configuration) {
            Ok(Finished { end: End::Interrupted, .. }) => return None,
            Ok(finished) if finished.succeeded() => return Some(self.read(&finished)),
            // The signal that interrupts us may have reached the program first.
            _ if self.interrupt.is_triggered() => return None,
            Ok(Finished { end: End::Exited(status), stderr, .. }) => {
                match protocol::quote(&stderr) {
                    Some(said) => format!("it ended with {status}, saying {said:?}"),
                    None => format!("it ended with {status}"),
                }
            }
            Ok(_) => format!("it timed out after {:?}", self.timeout.unwrap_or_default()),
            Err(error) => format!("it could not be started: {error}"),
        };
        Some(Outcome::Failed(reason))
    }

    fn start(&self, configuration: &Configuration) -> io::Result<Finished> {
        let run = |command: &mut Command| {
            command.arg(&self.command);
            command.envs(configuration.iter().map(|(name, v)| (variable(name), v.to_string())));
            let input = format!("{}\n", protocol::to_json(configuration.iter()));
            process::run(command, input.as_bytes(), self.timeout, &self.interrupt)
        };
        let Some((program, arguments)) = self.launcher.split_first() else {
            return run(Command::new("sh").arg("-c"));
        };
        let report = tempfile::NamedTempFile::new()?;
        let finished = run(Command::new(program).args(arguments).arg(report.path()))?;
        launcher::reported(finished, report.path())
    }

    fn read(&self, finished: &Finished) -> Outcome {
        let mut values = protocol::parse(&finished.stdout).unwrap_or_default();
        if values.len() > MAX_VALUES {
            return Outcome::Failed(format!("it printed more than {MAX_VALUES} values"));
        }
        let find = |values: &[(String, Option<Value>)], name: &str| {
            position_of(name, values.iter().map(|(name, _)| name.as_str())).ok()
        };
        let own_peak = !self.launcher.is_empty()
            || finished.usage.max_rss_bytes > process::inherited_rss_bytes();
        for (name, read) in &self.gauges {
            if find(&values, name).is_none() && (own_peak || *name != PEAK_MEMORY) {
                values.push(((*name).into(), Some(read(&finished.usage).into())));
            }
        }
        let number = |name| values[find(&values, name)?].1.as_ref()?.as_number();
        if let Some(name) = self.objectives.iter().find(|name| number(name).is_none()) {
            let line = protocol::quote(&finished.stdout).unwrap_or_default();
            return Outcome::Failed(format!(
                "its last line, {line:?}, is not a JSON object with a finite number for {name:?}"
            ));
        }
        Outcome::Measured(values.into_iter().filter_map(|(name, v)| Some((name, v?))).collect())
    }
}

impl System for Program {
    fn measure(&mut self, configuration: &Configuration) -> Outcome {
        self.run(configuration).unwrap_or_else(|| Outcome::Failed("it was interrupted".into()))
    }
}

fn variable(option: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' };
    "ETIOLOGY_".chars().chain(option.chars().map(plain)).collect()
}
