//! Per-test coverage as other tools write it: coverage.py's JSON or LCOV with JUnit XML, TCM and MHS2.
//!
//! ```
//! use etiology_formats::coverage;
//!
//! let folder = tempfile::tempdir()?;
//! let lcov = "TN:parses\nSF:a.c\nDA:3,1\nDA:4,0\nend_of_record\n";
//! let junit = r#"<testsuite><testcase name="parses"><failure/></testcase></testsuite>"#;
//! std::fs::write(folder.path().join("tests.info"), lcov)?;
//! std::fs::write(folder.path().join("junit.xml"), junit)?;
//!
//! let run = coverage::read(&[folder.path().to_owned()], &[])?;
//! assert!(run.spectrum.components().eq(["a.c:3", "a.c:4"]));
//! assert_eq!(run.spectrum.total().failed, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod contexts;
mod coverage_py;
mod digits;
mod json;
mod junit;
mod lcov;
mod matching;
mod mhs2;
mod recognise;
mod recording;
mod saved;
mod tcm;

use std::path::{Path, PathBuf};

use etiology_spectra::SuiteRun;

use crate::Error;
use contexts::Contexts;
pub use mhs2::read_mhs2;
pub use recognise::recognises;
use recognise::{Format, Inputs};
#[doc(hidden)]
pub use recording::{FileId, LineId, Recording, TestResult, Verdict};
pub use saved::save;

/// Reads files, or folders of them, into one run. The formats are recognised by content.
///
/// coverage.py and LCOV record no outcomes, so they need JUnit reports: those in `junit` (files or
/// folders), or else those among `inputs`. Names that only one side has are listed in the warnings.
pub fn read(inputs: &[PathBuf], junit: &[PathBuf]) -> Result<SuiteRun, Error> {
    let inputs = Inputs::gather(inputs, junit)?;
    let mut run = read_with_reports(&inputs)?;
    for (path, format) in &inputs.coverage {
        let part = match format {
            Format::Tcm => tcm::read(path)?,
            Format::Mhs2 => mhs2::read_one(path)?.into(),
            Format::Saved => saved::read(path)?,
            Format::CoveragePy | Format::Lcov | Format::Junit => continue,
        };
        if run == SuiteRun::default() {
            run = part;
        } else {
            run.merge(part).map_err(|error| Error::too_large(path, error))?;
        }
    }
    run.warnings.extend(inputs.warnings);
    Ok(run)
}

/// The part of the input whose outcomes are in JUnit reports.
fn read_with_reports(inputs: &Inputs) -> Result<SuiteRun, Error> {
    let (json, lcov) = (inputs.files(Format::CoveragePy), inputs.files(Format::Lcov));
    let Some(first) = json.iter().chain(&lcov).next() else {
        return inputs.reports.first().map_or(Ok(SuiteRun::default()), |path| Err(no_use(path)));
    };
    if inputs.reports.is_empty() {
        let advice = "does not say which tests failed; add the run's JUnit XML with --junit FILE";
        return Err(Error::malformed(first, advice));
    }
    let mut results = Vec::new();
    for path in &inputs.reports {
        results.extend(junit::read(path)?);
    }
    let mut contexts = Contexts::default();
    for path in &json {
        coverage_py::read(path, &mut contexts)?;
    }
    lcov::read(&lcov, &mut contexts)?;
    contexts.join(results, first)
}

fn no_use(report: &Path) -> Error {
    let advice = "is a JUnit report, which holds no coverage; it goes with coverage.py's JSON or \
                  with LCOV, and neither was given";
    Error::malformed(report, advice)
}
