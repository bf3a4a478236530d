//! What a view of a ranking is made from.

use etiology_bayes_rank::{Ranking, Similarity, Stop};
use etiology_evidence::priors::{Priors, Reason};
use etiology_spectra::{HitSpectrum, Run};
use itertools::Itertools;

use crate::wording::{count, list};

/// How a ranking was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// The noisy-OR posterior.
    Bayes,
    /// The rule of the NFGE paper.
    Barinel,
    /// A coefficient, which is no probability.
    Similarity(Similarity),
}

impl Method {
    pub(super) fn name(self) -> String {
        match self {
            Self::Similarity(coefficient) => format!("{coefficient:?}"),
            _ => format!("{self:?}"),
        }
    }

    pub(super) fn gives_probabilities(self) -> bool {
        !matches!(self, Self::Similarity(_))
    }
}

/// What the runs of a spectrum are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunKind {
    /// Tests of a suite.
    Test,
    /// Requests to a running system.
    Transaction,
}

impl RunKind {
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Test => "test",
            Self::Transaction => "transaction",
        }
    }
}

/// A source file that components refer to.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Its path from the project's root, with forward slashes.
    pub path: String,
    /// Its content.
    pub text: String,
}

/// A ranking, with what it was made from.
pub struct Case<'a> {
    /// The spectrum that was ranked.
    pub spectrum: &'a HitSpectrum,
    /// Its ranking.
    pub ranking: &'a Ranking,
    /// How that was made.
    pub method: Method,
    /// What the runs are.
    pub runs: RunKind,
    /// The priors that the method was given, if any.
    pub priors: Option<&'a Priors>,
    /// The components that had a model of their goodness.
    pub modelled: &'a [usize],
    /// Finds the file that a component's name refers to. It is asked only about the first suspects.
    pub source: &'a dyn Fn(&str) -> Option<SourceFile>,
    /// The warnings from reading the input.
    pub warnings: &'a [String],
}

impl Case<'_> {
    pub(super) fn reasons(&self, component: usize) -> Vec<&'static str> {
        let priors = self.priors.iter().flat_map(|priors| priors.reasons(component));
        let words = priors.map(|reason| match reason {
            Reason::Raised => "a failure was raised here",
            Reason::OnStack => "on a failure's stack",
            Reason::BeforeFrame => "just before a frame of a failure's stack",
            Reason::Changed => "recently changed",
            Reason::NearChange => "next to a recent change",
            Reason::TestCode => "test code",
            Reason::UnderTest => "in the class that a failing test is named after",
        });
        words.collect()
    }

    /// The warnings from reading, and those about what the spectrum cannot answer.
    pub(super) fn all_warnings(&self) -> Vec<String> {
        let (total, noun) = (self.spectrum.total(), self.runs.noun());
        let mut warnings = self.warnings.to_vec();
        if total.failed == 0 {
            warnings.push(format!("no {noun} failed, so there is nothing to locate"));
        } else if total.passed == 0 {
            warnings.push(format!(
                "every {noun} failed, so none clears a component; add some that pass"
            ));
        }
        let is_reported = |name: &&str| self.warnings.iter().any(|warning| warning.contains(name));
        let blind = self.spectrum.failing_runs().filter(|run| run.hits().is_empty()).map(Run::name);
        let blind = blind.sorted_unstable().collect_vec();
        if blind.first().is_some_and(|first| !is_reported(first)) {
            let (number, names) = (count(blind.len(), &format!("failing {noun}")), list(&blind, 5));
            warnings.push(format!("{number} covered nothing, as when setting up fails, and cannot point to a component: {names}"));
        }
        if self.ranking.stop != Stop::Complete {
            warnings.push("the search for candidates was cut off, so the probabilities are shares among the most promising ones".to_owned());
        }
        warnings
    }
}
