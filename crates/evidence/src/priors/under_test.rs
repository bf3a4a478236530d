//! A unit test checks what one class or module does, and only passes through the rest.

use std::collections::BTreeMap;

use etiology_spectra::HitSpectrum;

use super::source_map::{SourceMap, module};
use super::{Priors, Reason};

/// For a file that every failing test is named after.
const FACTOR: f64 = 20.0;

/// Each failing test has an equal say, so that a fault that fails tests all over points nowhere.
pub(super) fn weigh(priors: &mut Priors, spectrum: &HitSpectrum, map: &SourceMap) {
    let mut votes = BTreeMap::<String, usize>::new();
    for subject in spectrum.failing_runs().filter_map(|test| subject(test.name())) {
        *votes.entry(subject).or_default() += 1;
    }
    let failed = spectrum.total().failed;
    for (subject, votes) in votes {
        let factor = FACTOR.powf(votes as f64 / failed as f64);
        for entry in map.in_module(&subject).flat_map(|(_, entries)| entries) {
            if !priors.has(entry.component, Reason::TestCode) {
                priors.scale(entry.component, factor, Reason::UnderTest);
            }
        }
    }
}

/// What a test is named after, in lower case. It is `parser` for each of `demo.ParserTest#empty`,
/// `tests/test_parser.py::test_empty`, `src/lib.rs - parser::tests::empty` and `tests/parser.rs - empty`.
fn subject(test: &str) -> Option<String> {
    let test = test.split(['[', '(']).next()?.to_lowercase();
    if let Some((path, _)) = test.split_once("::tests::").or_else(|| test.split_once("::test::")) {
        return path.rsplit([':', ' ']).next().map(str::to_owned);
    }
    let suite = match test.split_once('#') {
        Some((class, _)) => class.split('$').next()?.rsplit('.').next()?,
        None => module(test.split_once(" - ").or_else(|| test.split_once("::"))?.0),
    };
    let bare =
        suite.strip_suffix("tests").or(suite.strip_suffix("test")).or(suite.strip_prefix("test"));
    Some(bare.unwrap_or(suite).trim_matches('_').to_owned())
}
