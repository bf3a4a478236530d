//! How suspect each component is before its coverage is looked at.
//!
//! Only evidence with a reason behind it is used: a stack trace, a recent change, being test code or
//! the class under test.

mod changes;
mod frames;
mod location;
mod source_map;
mod stack_traces;
mod test_code;
mod under_test;

use etiology_spectra::SuiteRun;

pub use changes::Changes;
pub use location::Location;
use source_map::SourceMap;

/// Why a component is more or less suspect than others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// A failure was raised here: it is the innermost frame of a stack trace, outside test code.
    Raised,
    /// It is another frame of a stack trace.
    OnStack,
    /// It comes shortly before a frame of a stack trace, in the same function where that is known.
    BeforeFrame,
    /// It was changed.
    Changed,
    /// A line next to it was changed or deleted.
    NearChange,
    /// It is part of the tests.
    TestCode,
    /// A failing test is named after its Java class.
    UnderTest,
}

impl Reason {
    const ALL: [Self; 7] = [
        Self::Raised,
        Self::OnStack,
        Self::BeforeFrame,
        Self::Changed,
        Self::NearChange,
        Self::TestCode,
        Self::UnderTest,
    ];
}

/// A factor on the prior odds of each component of a suite's spectrum, with the reasons for it.
///
/// ```
/// use etiology_evidence::priors::{Priors, Reason};
/// use etiology_spectra::{Failure, Outcome, SuiteRun};
///
/// let mut run = SuiteRun::default();
/// run.spectrum.record("t", Outcome::Fail, ["app/io.py:4", "app/sum.py:9", "tests/test_all.py:3"])?;
/// run.failures.push(Failure { test: "t".into(), text: "app/sum.py:9: ZeroDivisionError".into() });
///
/// let priors = Priors::new(&run, &Default::default());
/// assert!(priors.factors()[1] > priors.factors()[0] && priors.factors()[0] > priors.factors()[2]);
/// assert_eq!(priors.reasons(1).collect::<Vec<_>>(), [Reason::Raised]);
/// # Ok::<(), etiology_spectra::SpectrumError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Priors {
    factors: Vec<f64>,
    /// A bit for each reason.
    reasons: Vec<u8>,
}

impl Priors {
    /// Weighs test code down, and the lines in failures' stack traces and in `changes` up.
    pub fn new(run: &SuiteRun, changes: &Changes) -> Self {
        let count = run.spectrum.component_count();
        let mut priors = Self { factors: vec![1.0; count], reasons: vec![0; count] };
        let map = SourceMap::new(&run.spectrum);
        test_code::weigh(&mut priors, run, &map);
        under_test::weigh(&mut priors, &run.spectrum, &map);
        stack_traces::weigh(&mut priors, &run.failures, &map);
        changes.weigh(&mut priors, &map);
        priors
    }

    /// For each component, its odds of being faulty over those of an ordinary one.
    pub fn factors(&self) -> &[f64] {
        &self.factors
    }

    /// Why the factor of `component` is not 1.
    pub fn reasons(&self, component: usize) -> impl Iterator<Item = Reason> + use<> {
        let bits = self.reasons.get(component).copied().unwrap_or(0);
        Reason::ALL.into_iter().filter(move |&reason| bits >> reason as u8 & 1 == 1)
    }

    /// Whether `reason` applies to `component`.
    pub fn has(&self, component: usize, reason: Reason) -> bool {
        self.reasons(component).any(|own| own == reason)
    }

    fn scale(&mut self, component: usize, factor: f64, reason: Reason) {
        self.factors[component] *= factor;
        self.reasons[component] |= 1 << reason as u8;
    }
}
