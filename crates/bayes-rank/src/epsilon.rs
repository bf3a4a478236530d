//! The likelihood of one run's outcome, given the faulty components.

use crate::RankError;

/// How the goodness of the faulty components in a run combines into the chance that it passes:
///
/// `(1 − leak) · Π g^chances`
///
/// over the faulty components that it went through. Where a component's goodness differs between its
/// activations in the run, `g` is their geometric mean.
///
/// ```
/// use etiology_bayes_rank::EpsilonPolicy;
///
/// /// Retries hit the same bad state, so that only the first three activations count.
/// struct FirstThree;
///
/// impl EpsilonPolicy for FirstThree {
///     fn chances(&self, activations: usize) -> f64 {
///         activations.min(3) as f64
///     }
/// }
/// assert_eq!(FirstThree.chances(10), 3.0);
/// ```
pub trait EpsilonPolicy: Sync {
    /// How many independent chances to fail a component gets from `activations` (at least one) in one
    /// run. It must be finite and above zero.
    fn chances(&self, activations: usize) -> f64;

    /// The probability that a run fails whatever the components do: at least 0 and below 1.
    fn leak(&self) -> f64 {
        0.0
    }
}

/// A component has one chance to fail in each run that goes through it (NFGE, eq. 9).
#[derive(Clone, Copy, Debug, Default)]
pub struct PerHit;

impl EpsilonPolicy for PerHit {
    fn chances(&self, _: usize) -> f64 {
        1.0
    }
}

/// Each activation is a chance to fail (NFGE, eq. 15). On a hit spectrum it equals [`PerHit`].
#[derive(Clone, Copy, Debug, Default)]
pub struct PerActivation;

impl EpsilonPolicy for PerActivation {
    fn chances(&self, activations: usize) -> f64 {
        activations as f64
    }
}

/// Another policy, under which a run may also fail for no reason in the spectrum.
#[derive(Clone, Copy, Debug)]
pub struct Leaky<P> {
    policy: P,
    leak: f64,
}

impl<P: EpsilonPolicy> Leaky<P> {
    /// `policy`, with runs that fail by themselves with probability `leak`.
    pub fn new(policy: P, leak: f64) -> Result<Self, RankError> {
        Ok(Self { policy, leak: checked_leak(leak)? })
    }
}

impl<P: EpsilonPolicy> EpsilonPolicy for Leaky<P> {
    fn chances(&self, activations: usize) -> f64 {
        self.policy.chances(activations)
    }

    fn leak(&self) -> f64 {
        self.leak
    }
}

pub(crate) fn checked_leak(leak: f64) -> Result<f64, RankError> {
    RankError::check("the leak", leak, (0.0..1.0).contains(&leak), "at least 0 and below 1")
}
