//! Turns tests' results and the lines that they ran into a spectrum.

use std::num::NonZeroU32;

use etiology_spectra::{Failure, Outcome, SpectrumError, SuiteRun};
use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use itertools::Itertools;

/// How many tests one warning names.
const NAMED: usize = 20;

/// What a test runner said of a test. Of two verdicts on one test, the greater stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Verdict {
    /// It was skipped, or failed as expected. It is left out of the spectrum.
    Skipped,
    /// It passed.
    Passed,
    /// It failed, and then passed when it was retried. It counts as passing, as for the runner.
    Flaky,
    /// It failed, crashed or could not start.
    Failed,
    /// It was stopped for taking too long, and counts as failing.
    TimedOut,
}

impl Verdict {
    pub(super) fn outcome(self) -> Option<Outcome> {
        (self != Self::Skipped).then(|| Outcome::from_failed(self >= Self::Failed))
    }
}

/// One test, as its runner reported it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestResult {
    /// The runner's name for it.
    pub name: String,
    /// How it ended.
    pub verdict: Verdict,
    /// The message and stack trace, if it failed.
    pub text: String,
}

/// A source file of one [`Recording`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileId(usize);

/// A source line of one [`Recording`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LineId(NonZeroU32);

impl LineId {
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A file's lines by number. Neighbours are looked up together, so they share a page and with it
/// a cache line, while a stray huge number costs no more than any other.
#[derive(Debug, Default)]
struct Lines(HashMap<u32, [Option<LineId>; Self::PAGE as usize]>);

impl Lines {
    const PAGE: u32 = 16;

    fn slot(&mut self, number: u32) -> &mut Option<LineId> {
        &mut self.0.entry(number / Self::PAGE).or_default()[(number % Self::PAGE) as usize]
    }

    fn iter(&self) -> impl Iterator<Item = (u32, LineId)> {
        self.0.iter().flat_map(|(&page, slots)| {
            let numbered = slots.iter().zip(0..Self::PAGE);
            numbered.filter_map(move |(&line, offset)| Some((page * Self::PAGE + offset, line?)))
        })
    }
}

/// Line coverage, test by test, on its way to becoming a [`SuiteRun`] with components `file:line`.
///
/// ```
/// use etiology_formats::coverage::{Recording, TestResult, Verdict};
///
/// let mut recording = Recording::default();
/// let file = recording.file("src/lib.rs");
/// let lines = vec![recording.line(file, 12), recording.line(file, 9)];
/// let result = TestResult { name: "adds".into(), verdict: Verdict::Passed, text: String::new() };
/// recording.add_test(result, lines);
/// assert!(recording.finish()?.spectrum.components().eq(["src/lib.rs:9", "src/lib.rs:12"]));
/// # Ok::<(), etiology_spectra::SpectrumError>(())
/// ```
#[derive(Debug, Default)]
pub struct Recording {
    files: IndexMap<Box<str>, Lines, RandomState>,
    line_count: u32,
    tests: Vec<(TestResult, Vec<LineId>)>,
    test_code: HashSet<LineId>,
    ties: HashMap<LineId, Vec<LineId>>,
    warnings: Vec<String>,
}

impl Recording {
    /// The file with this path, added if it is new.
    pub fn file(&mut self, path: &str) -> FileId {
        let known = self.files.get_index_of(path);
        FileId(known.unwrap_or_else(|| self.files.insert_full(path.into(), Lines::default()).0))
    }

    /// The line with this number, counted from 1. It is a component from now on, run or not.
    ///
    /// # Panics
    /// May panic if `file` is from another recording.
    pub fn line(&mut self, file: FileId, number: u32) -> LineId {
        *self.files[file.0].slot(number).get_or_insert_with(|| {
            self.line_count += 1;
            LineId(NonZeroU32::MIN.saturating_add(self.line_count - 1))
        })
    }

    /// Notes that a line belongs to the tests, not to what they test.
    pub fn mark_test_code(&mut self, line: LineId) {
        self.test_code.insert(line);
    }

    /// Every file, with its path.
    pub fn files(&self) -> impl Iterator<Item = (FileId, &str)> {
        self.files.keys().enumerate().map(|(index, path)| (FileId(index), &**path))
    }

    /// A file's lines so far, with their numbers, but for those marked as test code.
    ///
    /// # Panics
    /// May panic if `file` is from another recording.
    pub fn lines_under_test(&self, file: FileId) -> Vec<(u32, LineId)> {
        self.files[file.0].iter().filter(|(_, line)| !self.test_code.contains(line)).collect()
    }

    /// Has `definition` count as run by every test that ran `line` itself.
    pub fn tie(&mut self, line: LineId, definition: LineId) {
        self.ties.entry(line).or_default().push(definition);
    }

    /// Adds a test with the lines that it ran, in any order and with repeats.
    pub fn add_test(&mut self, result: TestResult, lines: Vec<LineId>) {
        self.tests.push((result, lines));
    }

    /// Adds a warning that `what` is true of `names`, unless there are none.
    pub fn warn<'a>(&mut self, what: &str, names: impl IntoIterator<Item = &'a str>) {
        self.warnings.extend(warning(what, names));
    }

    /// The spectrum, with components in order of file and line. Its warnings name the tests that
    /// timed out, were flaky or have no coverage.
    pub fn finish(mut self) -> Result<SuiteRun, SpectrumError> {
        let mut run = SuiteRun { warnings: self.remarks(), ..SuiteRun::default() };
        run.warnings.append(&mut self.warnings);

        let mut component_of = vec![0; self.line_count as usize];
        self.files.sort_unstable_keys();
        for (path, lines) in self.files {
            for (number, line) in lines.iter().sorted_unstable() {
                let name = format!("{path}:{number}");
                component_of[line.index()] = run.spectrum.add_component(&name)?;
            }
        }
        let component = |line: LineId| component_of.get(line.index()).copied();
        run.test_code = self.test_code.into_iter().filter_map(component).sorted().collect();

        for (TestResult { name, verdict, text }, lines) in self.tests {
            let Some(outcome) = verdict.outcome() else { continue };
            let tied = lines.iter().filter_map(|line| self.ties.get(line)).flatten();
            let hits = lines.iter().chain(tied).copied().filter_map(component).collect();
            run.spectrum.add_run(&name, outcome, hits)?;
            if outcome.is_fail() {
                run.failures.push(Failure { test: name, text });
            }
        }
        Ok(run)
    }

    fn remarks(&self) -> Vec<String> {
        let about = |what: &str, applies: fn(Verdict, bool) -> bool| {
            let tests = self.tests.iter().filter(|(t, lines)| applies(t.verdict, lines.is_empty()));
            warning(what, tests.map(|(test, _)| test.name.as_str()))
        };
        let remarks = [
            about("tests that timed out, counted as failing", |v, _| v == Verdict::TimedOut),
            about("failing tests with no coverage", |v, empty| empty && v >= Verdict::Failed),
            about("passing tests with no coverage", |v, empty| {
                empty && v.outcome() == Some(Outcome::Pass)
            }),
            about("tests that passed only when retried, counted as passing", |v, _| {
                v == Verdict::Flaky
            }),
        ];
        remarks.into_iter().flatten().collect()
    }
}

pub(super) fn warning<'a>(what: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let names = names.into_iter().sorted_unstable().collect_vec();
    let shown = names.iter().take(NAMED).join(", ");
    match names.len() {
        0 => None,
        count @ ..=NAMED => Some(format!("{what} ({count}): {shown}")),
        count => Some(format!("{what} ({count}): {shown} and {} more", count - NAMED)),
    }
}
