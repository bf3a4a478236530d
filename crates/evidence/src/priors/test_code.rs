//! A failing test always covers its own code, wherever the fault is, so that coverage is no evidence.

use etiology_spectra::SuiteRun;
use foldhash::HashSet;

use super::location::file_of_class;
use super::source_map::{SourceMap, stem};
use super::{Priors, Reason};

/// Low enough that a test's own lines rank below code that a thousand passing tests share with it.
const FACTOR: f64 = 1e-5;
const FOLDERS: [&str; 4] = ["test", "tests", "__tests__", "spec"];
const STEMS: [&str; 3] = ["test", "tests", "conftest"];
const ENDINGS: [&str; 7] = ["_test", "_tests", "_spec", ".test", ".spec", "_unittest", "testcase"];

pub(super) fn weigh(priors: &mut Priors, run: &SuiteRun, map: &SourceMap) {
    let class_of = |test: &str| Some(file_of_class(test.split_once('#')?.0).to_lowercase());
    let test_classes: HashSet<String> =
        run.spectrum.runs().iter().filter_map(|test| class_of(test.name())).collect();
    let mut is_test_code = vec![false; priors.factors.len()];
    for (file, entries) in map.files() {
        let path = file.to_lowercase();
        // Products have classes such as `ChiSquareTest`, so a class's name counts only if the tests have none.
        let is_test_class =
            test_classes.contains(&path) || test_classes.is_empty() && is_named_as_test_class(file);
        if is_test_class || is_test_path(&path) {
            entries.iter().for_each(|entry| is_test_code[entry.component] = true);
        }
    }
    let known = run.test_code.iter().filter(|&&component| component < priors.factors.len());
    known.for_each(|&component| is_test_code[component] = true);
    for (component, _) in is_test_code.iter().enumerate().filter(|flag| *flag.1) {
        priors.scale(component, FACTOR, Reason::TestCode);
    }
}

/// By the conventions of pytest, cargo, Go, Jest and RSpec. `path` is in lower case.
fn is_test_path(path: &str) -> bool {
    let name = stem(path);
    path.rsplit('/').skip(1).any(|folder| FOLDERS.contains(&folder))
        || STEMS.contains(&name)
        || name.starts_with("test_")
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// By the conventions of JUnit and Surefire.
fn is_named_as_test_class(file: &str) -> bool {
    let name = stem(file);
    name.ends_with("Test")
        || name.ends_with("Tests")
        || name.strip_prefix("Test").is_some_and(|rest| rest.starts_with(char::is_uppercase))
}
