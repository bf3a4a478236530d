//! How strongly a difference between two periods speaks for a fault.
//!
//! No two periods of a real system are alike, so with enough spans every difference is
//! significant. A fault is therefore weighed against drift, not against equality, and the evidence
//! of a large sample grows with the size of the difference and not without bound with its count.

use std::f64::consts::{FRAC_2_PI, LN_2, TAU};

use etiology_numeric::{ln_1p_exp, ln_sum_exp};

/// The typical size of a fault in log odds.
const RATE_FAULT: f64 = 3.0;

/// A measured increase, on a logarithmic scale.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shift {
    pub(super) size: f64,
    pub(super) standard_error: f64,
}

impl Shift {
    /// The log Bayes factor of a fault, half-Cauchy with scale `fault`, against drift. Each
    /// doubling of the drift's scale is 16 times rarer, as in the tails of Student's t with 4
    /// degrees of freedom.
    pub(super) fn ln_factor(self, drift: f64, fault: f64) -> f64 {
        let Self { size, standard_error } = self;
        let by_drift: [f64; 10] = std::array::from_fn(|doublings| {
            let spread = standard_error.hypot(drift * f64::from(1 << doublings));
            let ln_weight = (15.0f64 / 16.0).ln() - 4.0 * LN_2 * doublings as f64;
            ln_weight - 0.5 * (size / spread).powi(2) - (spread * TAU.sqrt()).ln()
        });
        let scale = fault.hypot(standard_error);
        // A logistic curve stands in for the normal probability that the true shift is positive.
        let ln_positive = -ln_1p_exp(-1.7 * size / standard_error.hypot(drift));
        let by_fault = (FRAC_2_PI / scale).ln() - (size / scale).powi(2).ln_1p() + ln_positive;
        by_fault - ln_sum_exp(&by_drift)
    }
}

/// How often something happened.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Rate {
    pub(super) events: f64,
    pub(super) trials: f64,
}

impl Rate {
    pub(super) fn new(events: usize, trials: usize) -> Self {
        Self { events: events as f64, trials: trials as f64 }
    }

    pub(super) fn add(&mut self, happened: bool, weight: f64) {
        self.events += if happened { weight } else { 0.0 };
        self.trials += weight;
    }

    pub(super) fn share(self) -> f64 {
        if self.trials > 0.0 { self.events / self.trials } else { 0.0 }
    }

    /// The rate at which it did not happen.
    pub(super) fn complement(self) -> Self {
        Self { events: self.trials - self.events, ..self }
    }

    fn ln_likelihood(self) -> f64 {
        let term = |count: f64| if count > 0.0 { count * (count / self.trials).ln() } else { 0.0 };
        term(self.events) + term(self.trials - self.events)
    }

    /// How much better two rates fit than one, as a log likelihood ratio; 0 unless this one is
    /// the higher.
    pub(super) fn ln_ratio_above(self, other: Self) -> f64 {
        if other.trials == 0.0 || self.share() <= other.share() {
            return 0.0;
        }
        let both = Self { events: self.events + other.events, trials: self.trials + other.trials };
        (self.ln_likelihood() + other.ln_likelihood() - both.ln_likelihood()).max(0.0)
    }

    /// The log Bayes factor of a fault having raised this rate above the healthy one, whose log
    /// odds drift by about `drift`. None if it did not rise.
    pub(super) fn ln_factor_above(self, healthy: Self, drift: f64) -> Option<f64> {
        let log_odds = |rate: Self| ((rate.events + 0.5) / (rate.complement().events + 0.5)).ln();
        let size = log_odds(self) - log_odds(healthy);
        // The error implied by the likelihood ratio holds for empty cells, where Wald's does not.
        let z = (2.0 * self.ln_ratio_above(healthy)).sqrt();
        let shift = Shift { size, standard_error: size / z };
        (size > 0.0 && z > 1e-6).then(|| shift.ln_factor(drift, RATE_FAULT))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_shift_stays_weak_however_exactly_it_is_measured() {
        let factor = |size, standard_error| Shift { size, standard_error }.ln_factor(0.1, 1.5);
        assert!(factor(0.1, 1e-9) < 0.0);
        assert!(factor(3.0, 0.3) > factor(0.5, 1e-9));
        assert!(factor(-1.0, 0.1) < -3.0);
    }

    #[test]
    fn the_likelihood_ratio_is_half_the_g_statistic() {
        // 10 of 10 against 0 of 10: each of the 20 outcomes goes from 1/2 to certain.
        let ratio = Rate::new(10, 10).ln_ratio_above(Rate::new(0, 10));
        assert!((ratio - 20.0 * LN_2).abs() < 1e-12);
        assert_eq!(Rate::new(1, 10).ln_factor_above(Rate::new(5, 10), 0.3), None);
    }
}
