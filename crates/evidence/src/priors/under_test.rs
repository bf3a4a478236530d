//! A JUnit class checks what one class does, and only passes through the rest.
//!
//! The names of pytest's and cargo's tests are not used: on planted bugs they did more harm than good.

use std::collections::BTreeMap;

use etiology_spectra::HitSpectrum;

use super::source_map::SourceMap;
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
        for entry in map.with_stem(&subject).flat_map(|(_, entries)| entries) {
            if !priors.has(entry.component, Reason::TestCode) {
                priors.scale(entry.component, factor, Reason::UnderTest);
            }
        }
    }
}

/// The class that a test is named after, in lower case: `parser` for `demo.ParserTest#empty`.
fn subject(test: &str) -> Option<String> {
    let class = test.split_once('#')?.0.split('$').next()?.rsplit('.').next()?.to_lowercase();
    let bare =
        class.strip_suffix("tests").or(class.strip_suffix("test")).or(class.strip_prefix("test"));
    bare.map(str::to_owned)
}
