use std::fmt;

use crate::{Configuration, Diagnosis, Error, Evidence};

/// A way to choose measurements and to read them.
pub trait Method {
    /// Up to `count` different allowed configurations to measure next, or why there are none.
    /// The session has already seen to the budget and to measuring the fault.
    fn propose(&mut self, evidence: &Evidence, count: usize) -> Result<Proposal, Error>;

    /// The causes and the repair, as far as the evidence goes. Start from [`Diagnosis::new`].
    fn diagnose(&mut self, evidence: &Evidence) -> Result<Diagnosis, Error>;
}

impl<M: Method + ?Sized> Method for Box<M> {
    fn propose(&mut self, evidence: &Evidence, count: usize) -> Result<Proposal, Error> {
        (**self).propose(evidence, count)
    }

    fn diagnose(&mut self, evidence: &Evidence) -> Result<Diagnosis, Error> {
        (**self).diagnose(evidence)
    }
}

/// What a method wants next.
#[derive(Clone, Debug, PartialEq)]
pub enum Proposal {
    /// Measurements of these configurations.
    Measure(Vec<Configuration>),
    /// No more measurements.
    Stop(Stop),
}

/// Why measuring ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The budget is spent.
    Budget,
    /// Every allowed configuration has been measured.
    Exhausted,
    /// The fault is fixed, and no smaller repair is likely.
    Fixed,
    /// The method expects nothing more from measuring.
    Converged,
    /// The observer asked to stop.
    Interrupted,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Budget => "the budget is spent",
            Self::Exhausted => "every allowed configuration has been measured",
            Self::Fixed => "the fault is fixed",
            Self::Converged => "no further measurement promises a gain",
            Self::Interrupted => "it was interrupted",
        })
    }
}
