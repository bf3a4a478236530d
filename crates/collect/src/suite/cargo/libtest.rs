//! Lists an executable's tests and runs one at a time, through the command line of Rust's harness.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use etiology_formats::coverage::{TestResult, Verdict};

use super::executable::Executable;
use super::unread;
use crate::process::{self, End, Finished};
use crate::suite::error::started;
use crate::suite::{Error, Settings};

/// Listing is quick, unless a harness of the project's own ignores `--list` and runs.
const LEAST_TIME_TO_LIST: Duration = Duration::from_secs(10);

pub(super) enum Test {
    Named(String),
    /// An executable with `harness = false` that cannot list its tests is one test.
    Whole,
}

pub(super) struct Harness<'a> {
    executable: &'a Executable,
    pub(super) tests: Vec<Test>,
    /// How many tests the user has it run at once.
    pub(super) threads: Option<NonZeroUsize>,
    /// The user's options that still apply once a test has been chosen.
    options: Vec<OsString>,
}

impl<'a> Harness<'a> {
    pub(super) fn list(
        executable: &'a Executable,
        settings: &Settings,
        scratch: &Path,
    ) -> Result<Self, Error> {
        let arguments = Arguments::sort(&executable.arguments);
        let mut command = executable.command(&unread(scratch));
        command.arg("--list").args(&arguments.selection).args(&arguments.options);
        let limit = settings.timeout.max(LEAST_TIME_TO_LIST);
        let listing = run(&mut command, executable, limit, settings)?;
        if listing.stderr.starts_with("error: ") && !executable.arguments.is_empty() {
            return Err(Error::runner("the test harness refused its arguments", &listing.stderr));
        }
        let tests = listing.succeeded().then(|| listed(&listing.stdout)).flatten();

        let by_variable = executable.variable("RUST_TEST_THREADS").and_then(|n| n.to_str());
        let threads = arguments.threads.as_deref().or(by_variable).and_then(|n| n.parse().ok());
        let tests = tests.unwrap_or_else(|| vec![Test::Whole]);
        Ok(Self { executable, tests, threads, options: arguments.options })
    }

    pub(super) fn run(
        &self,
        test: &Test,
        settings: &Settings,
        profiles: &Path,
        with_backtrace: bool,
    ) -> Result<TestResult, Error> {
        let executable = self.executable;
        let mut command = executable.command(profiles);
        let name = match test {
            Test::Named(name) => {
                // Captured output would be lost with a test that aborts.
                command.args(["--exact", "--nocapture"]).args(&self.options).args(["--", name]);
                format!("{} - {name}", executable.name)
            }
            Test::Whole => {
                command.args(&executable.arguments);
                executable.name.clone()
            }
        };
        if with_backtrace {
            command.env("RUST_BACKTRACE", "1");
        }
        let finished = run(&mut command, executable, settings.timeout, settings)?;
        let was_ignored =
            finished.stdout.contains("\ntest result: ok. 0 passed; 0 failed; 1 ignored");
        let (verdict, text) = match finished.end {
            _ if finished.succeeded() && was_ignored => (Verdict::Skipped, String::new()),
            _ if finished.succeeded() => (Verdict::Passed, String::new()),
            End::TimedOut => (Verdict::TimedOut, failure_text(&finished, &executable.package)),
            _ => (Verdict::Failed, failure_text(&finished, &executable.package)),
        };
        Ok(TestResult { name, verdict, text })
    }
}

/// The file and line of the panic in a failure's text, unless a backtrace follows it.
pub(super) fn panic_site(text: &str) -> Option<(&str, usize)> {
    let (_, site) = text.split_once(" panicked at ")?;
    let mut parts = site.split(':');
    let (path, line) = (parts.next()?, parts.next()?.parse().ok()?);
    text.contains("note: run with `RUST_BACKTRACE=1`").then_some((path, line))
}

fn run(
    command: &mut Command,
    executable: &Executable,
    limit: Duration,
    settings: &Settings,
) -> Result<Finished, Error> {
    started(process::run(command, b"", Some(limit), &settings.interrupt), &executable.path, None)
}

/// The tests in the output of `--list`, if that is what it is.
pub(super) fn listed(output: &str) -> Option<Vec<Test>> {
    let name = |line: &str| {
        let (name, kind) = line.rsplit_once(": ")?;
        matches!(kind, "test" | "bench" | "benchmark").then(|| Test::Named(name.to_owned()))
    };
    let tests: Vec<_> = output.lines().filter_map(name).collect();
    (!tests.is_empty() || output.contains("0 tests, 0 benchmarks")).then_some(tests)
}

fn failure_text(finished: &Finished, package: &Path) -> String {
    // A backtrace gives paths from the package's folder, and a panic from the workspace's.
    let stderr = finished.stderr.replace(" at ./", &format!(" at {}", package.join("").display()));
    let notes = finished.stdout.lines().filter(|line| line.starts_with("note: "));
    let ending = match finished.end {
        End::Exited(status) if status.code().is_none() => Some(status.to_string()),
        End::TimedOut => Some("stopped at the time-out".to_owned()),
        _ => None,
    };
    let parts: Vec<_> = [stderr.trim()].into_iter().chain(notes).chain(ending.as_deref()).collect();
    parts.join("\n").trim().to_owned()
}

/// The user's arguments for the harness, by what they are for.
#[derive(Debug, Default, PartialEq)]
struct Arguments {
    selection: Vec<OsString>,
    options: Vec<OsString>,
    threads: Option<String>,
}

impl Arguments {
    fn sort(arguments: &[OsString]) -> Self {
        let (mut sorted, mut rest) = (Self::default(), arguments.iter().cloned());
        while let Some(argument) = rest.next() {
            let text = argument.to_string_lossy().into_owned();
            let (flag, attached) =
                text.split_once('=').map_or((&*text, None), |(f, v)| (f, Some(v)));
            let takes_value = matches!(
                flag,
                "--skip"
                    | "--test-threads"
                    | "--format"
                    | "--color"
                    | "--logfile"
                    | "--shuffle-seed"
                    | "-Z"
            );
            let value = (takes_value && attached.is_none()).then(|| rest.next()).flatten();
            let kept = match flag {
                "--test-threads" => {
                    let separate = value.and_then(|value| value.into_string().ok());
                    sorted.threads = attached.map(str::to_owned).or(separate);
                    continue;
                }
                // These change the output, which is read here and shown to nobody.
                "--format" | "--color" | "--logfile" | "--nocapture" | "--no-capture" | "-q"
                | "--quiet" | "--show-output" => continue,
                "--skip" | "--exact" => &mut sorted.selection,
                _ if flag.starts_with('-') => &mut sorted.options,
                _ => &mut sorted.selection,
            };
            kept.extend([argument].into_iter().chain(value));
        }
        sorted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_choose_tests_and_other_options_reach_each_test() {
        let words = |text: &str| text.split(' ').map(OsString::from).collect::<Vec<_>>();
        let given =
            words("parse --skip slow --test-threads 3 --nocapture --include-ignored --color=never");
        let (selection, options) = (words("parse --skip slow"), words("--include-ignored"));
        assert_eq!(
            Arguments::sort(&given),
            Arguments { selection, options, threads: Some("3".into()) }
        );
    }
}
