//! A difference from healthy traces at one site, and who could have caused it.

use super::bayes_factor::Rate;
use super::sites::Target;

/// The log Bayes factor from which a finding is taken as real.
pub(super) const CONVINCING: f64 = 3.0;

/// How many of a site's spans are looked at to share out the blame.
pub(super) const EXAMINED: usize = 200;

/// What differs. Pairs are healthy, then suspect; times are in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub(super) enum Symptom {
    /// The self time that the slowest `share` of the spans exceed has grown.
    Slow { share: f64, times: [f64; 2] },
    /// With nothing to compare it to, it takes most of the time of traces over the limit.
    Dominates { rate: Rate },
    /// Errors start here; if `handled`, they do not reach the trace's first caller.
    Raises { handled: bool, rates: [Rate; 2] },
    /// A call has no span of its callee.
    Unanswered { rates: [Rate; 2] },
    /// A step is left out.
    Skips { step: usize, rates: [Rate; 2] },
    /// A step is taken that used not to be.
    Adds { step: usize, rates: [Rate; 2] },
    /// A step is taken more than `usual` times.
    Repeats { step: usize, usual: usize, rates: [Rate; 2] },
}

/// Symptoms that one fault tends to cause together, and that therefore count once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Family {
    Time,
    Errors,
    Steps,
}

impl Symptom {
    pub(super) fn family(self) -> Family {
        match self {
            Self::Slow { .. } | Self::Dominates { .. } => Family::Time,
            Self::Raises { .. } | Self::Unanswered { .. } => Family::Errors,
            Self::Skips { .. } | Self::Adds { .. } | Self::Repeats { .. } => Family::Steps,
        }
    }
}

/// A service whose fault would show a symptom with probability `weight`.
#[derive(Clone, Debug)]
pub(super) struct Suspect {
    pub(super) target: Target,
    pub(super) weight: f64,
    /// The state in which the symptom shows most, in words.
    pub(super) condition: Option<String>,
}

impl Suspect {
    pub(super) fn new(target: Target, weight: f64) -> Self {
        Self { target, weight, condition: None }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Finding {
    pub(super) site: usize,
    pub(super) symptom: Symptom,
    /// The log Bayes factor of a fault against drift.
    pub(super) ln_factor: f64,
    pub(super) suspects: Vec<Suspect>,
    /// The nodes that show the symptom, in order; empty unless the evidence favours a fault.
    pub(super) affected: Vec<usize>,
}
