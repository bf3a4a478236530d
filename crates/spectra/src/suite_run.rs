//! What one execution of a test suite leaves behind.

use crate::{HitSpectrum, SpectrumError};

/// What a failing test said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The name of the test's run in the spectrum.
    pub test: String,
    /// Its message and stack trace, as the test runner printed them.
    pub text: String,
}

/// A test suite's spectrum, with the side evidence that a reader or a runner has at hand.
///
/// Components that are lines of source are named `file:line`, with lines counted from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SuiteRun {
    /// One run for each attempt at a test that passed or failed. Skipped tests are left out.
    pub spectrum: HitSpectrum,
    /// The output of the failing tests that had any.
    pub failures: Vec<Failure>,
    /// The components known to be test code although their names do not show it, such as the lines of a
    /// `#[cfg(test)]` module.
    pub test_code: Vec<usize>,
    /// What the user should know, such as tests that have an outcome and no coverage.
    pub warnings: Vec<String>,
}

impl SuiteRun {
    /// Adds another part of the suite, such as a shard that ran elsewhere.
    pub fn merge(&mut self, other: Self) -> Result<(), SpectrumError> {
        let mut is_test_code = vec![false; other.spectrum.component_count()];
        for &component in &other.test_code {
            if let Some(flag) = is_test_code.get_mut(component) {
                *flag = true;
            }
        }
        for (name, is_test_code) in other.spectrum.components().zip(is_test_code) {
            let component = self.spectrum.add_component(name)?;
            self.test_code.extend(is_test_code.then_some(component));
        }
        self.failures.extend(other.failures);
        self.warnings.extend(other.warnings);
        self.spectrum.merge(other.spectrum)
    }
}

impl From<HitSpectrum> for SuiteRun {
    fn from(spectrum: HitSpectrum) -> Self {
        Self { spectrum, ..Self::default() }
    }
}
