//! Coverage under test names, joined with the outcomes that a report gives for those names.

use std::path::Path;

use etiology_spectra::SuiteRun;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use indexmap::map::Entry;
use itertools::Itertools;

use super::matching;
use super::recording::{LineId, Recording, TestResult, Verdict};
use crate::Error;

#[derive(Default)]
pub(super) struct Contexts {
    pub(super) recording: Recording,
    lines: IndexMap<Box<str>, Vec<LineId>, RandomState>,
}

impl Contexts {
    /// The context with this name, added if it is new.
    pub(super) fn named(&mut self, name: &str) -> usize {
        let known = self.lines.get_index_of(name);
        known.unwrap_or_else(|| self.lines.insert_full(name.into(), Vec::new()).0)
    }

    pub(super) fn hit(&mut self, context: usize, line: LineId) {
        self.lines[context].push(line);
    }

    /// Errors are laid at the door of `coverage`.
    pub(super) fn join(self, results: Vec<TestResult>, coverage: &Path) -> Result<SuiteRun, Error> {
        let Self { mut recording, mut lines } = self;
        lines.retain(|_, lines| !lines.is_empty());
        let results = one_per_name(results, &mut recording);

        let contexts = lines.keys().map(|name| &**name).collect_vec();
        let tests = results.iter().map(|test| test.name.as_str()).collect_vec();
        let matches = matching::tests_of(&contexts, &tests);
        if matches.iter().all(Vec::is_empty) {
            return Err(Error::malformed(coverage, nothing_matches(&contexts, &tests)));
        }
        let unmatched = contexts.iter().zip(&matches).filter(|(_, tests)| tests.is_empty());
        let what = "names in the coverage that match no single test in the JUnit XML, left out";
        recording.warn(what, unmatched.map(|(name, _)| *name));

        let mut unclaimed = results.into_iter().map(Some).collect_vec();
        for ((name, lines), tests) in lines.into_iter().zip(matches) {
            let cases = tests.into_iter().filter_map(|test| unclaimed[test].take());
            if let Some(result) = cases.reduce(combine) {
                recording.add_test(TestResult { name: name.into(), ..result }, lines);
            }
        }
        for result in unclaimed.into_iter().flatten() {
            recording.add_test(result, Vec::new());
        }
        recording.finish().map_err(|error| Error::too_large(coverage, error))
    }
}

/// Coverage under one name cannot be divided again, and it holds a failing execution if any of the
/// tests or attempts of that name failed.
fn one_per_name(results: Vec<TestResult>, recording: &mut Recording) -> Vec<TestResult> {
    let mut by_name = IndexMap::<String, Vec<TestResult>, RandomState>::default();
    for result in results {
        match by_name.entry(result.name.clone()) {
            Entry::Occupied(same) => same.into_mut().push(result),
            Entry::Vacant(first) => drop(first.insert(vec![result])),
        }
    }
    let has = |same: &[TestResult], verdict| same.iter().any(|test| test.verdict == verdict);
    let mixed =
        by_name.iter().filter(|(_, same)| has(same, Verdict::Passed) && has(same, Verdict::Failed));
    let what = "names reported as both passing and failing, counted as failing";
    recording.warn(what, mixed.map(|(name, _)| name.as_str()));
    by_name.into_values().filter_map(|same| same.into_iter().reduce(combine)).collect()
}

fn combine(mut first: TestResult, second: TestResult) -> TestResult {
    first.verdict = first.verdict.max(second.verdict);
    if !first.text.is_empty() && !second.text.is_empty() {
        first.text.push('\n');
    }
    first.text.push_str(&second.text);
    first
}

fn nothing_matches(contexts: &[&str], tests: &[&str]) -> String {
    match (contexts.first(), tests.first()) {
        (None, _) => "records no line as run by a test".to_owned(),
        (_, None) => "has no outcomes to go with it: the JUnit XML lists no tests".to_owned(),
        (Some(context), Some(test)) => format!(
            "none of its test names (such as {context:?}) matches one in the JUnit XML (such as \
             {test:?}); record coverage test by test, and take both files from one run"
        ),
    }
}
