//! The stored form of a test run: its spectrum, with the failures' texts and the test code.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::path::Path;

use etiology_spectra::{Failure, HitSpectrum, SuiteRun};
use serde::{Deserialize, Deserializer, Serialize};

use super::json;
use crate::{Error, atomic};

/// The first key, by which the file is recognised. Its value is the format's version.
pub(super) const MARK: &str = "etiology_test_run";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    #[serde(deserialize_with = "known_version")]
    etiology_test_run: u32,
    spectrum: Cow<'a, HitSpectrum>,
    failures: Vec<SavedFailure<'a>>,
    test_code: Cow<'a, [usize]>,
    warnings: Cow<'a, [String]>,
}

#[derive(Serialize, Deserialize)]
struct SavedFailure<'a> {
    test: Cow<'a, str>,
    text: Cow<'a, str>,
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(serde::de::Error::custom(format!(
            "has format version {other}, and this release reads version {VERSION}; upgrade etiology"
        ))),
    }
}

/// Saves a run as JSON that [`read`](super::read) gives back unchanged. A name that ends in `.gz`
/// has it compressed.
pub fn save(run: &SuiteRun, path: &Path) -> Result<(), Error> {
    let failures = run.failures.iter();
    let saved = Saved {
        etiology_test_run: VERSION,
        spectrum: Cow::Borrowed(&run.spectrum),
        failures: failures
            .map(|Failure { test, text }| SavedFailure { test: test.into(), text: text.into() })
            .collect(),
        test_code: Cow::Borrowed(&run.test_code),
        warnings: Cow::Borrowed(&run.warnings),
    };
    atomic::write(path, |file| {
        serde_json::to_writer(&mut *file, &saved)?;
        writeln!(file)
    })
}

pub(super) fn read(path: &Path) -> Result<SuiteRun, Error> {
    let saved = json::read(path, PhantomData::<Saved>)?;
    if let Some(index) = saved.test_code.iter().find(|&&i| i >= saved.spectrum.component_count()) {
        return Err(Error::malformed(
            path,
            format!("test_code lists {index}, which is no component"),
        ));
    }
    let failures = saved.failures.into_iter();
    Ok(SuiteRun {
        spectrum: saved.spectrum.into_owned(),
        failures: failures.map(|f| Failure { test: f.test.into(), text: f.text.into() }).collect(),
        test_code: saved.test_code.into_owned(),
        warnings: saved.warnings.into_owned(),
    })
}
