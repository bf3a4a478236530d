//! Discrete priors for a fault's goodness and for the leak, as fine as the data can resolve.

use std::f64::consts::FRAC_PI_2;

use etiology_numeric::ln_sum_exp;

/// The prior probability that runs fail by themselves at all.
pub(super) const LEAKY: f64 = 0.15;
/// Below this leak, every order of magnitude is as likely as any other; above it, they fall off.
const LARGE_LEAK: f64 = 0.01;

/// Levels of a probability of failing, with their prior.
pub(super) struct Grid {
    pub(super) fail: Vec<f64>,
    pub(super) ln_pass: Vec<f64>,
    pub(super) ln_prior: Vec<f64>,
}

impl Grid {
    /// For a fault's goodness, where at most `failed` of `runs` go through one component and fail.
    ///
    /// The chance of breaking is `sin² φ`, with `φ` uniform (Jeffreys' prior).
    /// Even steps in `φ` are equally hard to tell apart; near zero
    /// they become geometric, down to a chance that would seldom show in all the runs.
    pub(super) fn goodness(failed: usize, runs: usize) -> Self {
        let step = FRAC_PI_2 / (1.5 * (failed as f64).sqrt()).clamp(10.0, 200.0);
        let (mut upper, floor) = (FRAC_PI_2, (0.1 / runs.max(10) as f64).sqrt());
        let mut levels = Vec::new();
        while upper > 0.0 {
            let lower = if upper < floor { 0.0 } else { upper - step.min(upper / 3.0) };
            let breaks = ((upper + lower) / 2.0).sin().powi(2);
            levels.push((breaks, upper - lower));
            upper = lower;
        }
        Self::new(&levels)
    }

    /// For the leak, where `failed` of `runs` failed.
    pub(super) fn leak(failed: usize, runs: usize) -> Self {
        let ratio = 1.0 + (2.0 / (failed as f64).sqrt()).clamp(0.05, 1.0);
        let lowest = (0.1 / runs as f64).min(1e-3);
        let leaks = std::iter::successors(Some(0.5), |leak| Some(leak / ratio))
            .take_while(|&leak| leak > lowest);
        let mut levels: Vec<_> =
            leaks.map(|leak| (leak, 1.0 / (1.0 + leak / LARGE_LEAK))).collect();
        let flaky: f64 = levels.iter().map(|level| level.1).sum();
        levels.push((lowest / 100.0, flaky * (1.0 - LEAKY) / LEAKY));
        Self::new(&levels)
    }

    /// From chances of failing, each with a weight.
    fn new(levels: &[(f64, f64)]) -> Self {
        let ln_weights: Vec<f64> = levels.iter().map(|level| level.1.ln()).collect();
        let ln_total = ln_sum_exp(&ln_weights);
        Self {
            fail: levels.iter().map(|level| level.0).collect(),
            ln_pass: levels.iter().map(|level| (-level.0).ln_1p()).collect(),
            ln_prior: ln_weights.iter().map(|weight| weight - ln_total).collect(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.ln_pass.len()
    }

    /// The logarithm of each level's prior times its chance of `passes` passes.
    pub(super) fn after(&self, passes: usize) -> impl Iterator<Item = f64> {
        self.ln_prior
            .iter()
            .zip(&self.ln_pass)
            .map(move |(prior, pass)| prior + passes as f64 * pass)
    }
}
