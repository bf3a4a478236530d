//! The estimate, and its value at single points.

use std::borrow::Cow;
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::error::check_sample;
use crate::points::Points;
use crate::{Bandwidth, BandwidthRule, Error, Gaussian, Kernel};

/// The length, in bandwidths, of the runs of observations that are summed together.
const RUN: f64 = 0.25;

/// Further than this many bandwidths from the sample, a kernel is too steep for runs of that length.
const STEEP: f64 = 16.0;

/// A kernel density estimate. It borrows a slice or owns a `Vec`.
///
/// With the [`Gaussian`] kernel, observations that crowd together are summed in groups, so that the
/// cost of a density within 16 bandwidths of the sample does not grow with the sample's size. The
/// result is within a relative 10⁻⁹ of [`exact_densities`](Self::exact_densities).
#[derive(Clone, Debug)]
pub struct Kde<'a, K = Gaussian> {
    pub(crate) sample: Cow<'a, [f64]>,
    pub(crate) weights: Option<Cow<'a, [f64]>>,
    pub(crate) kernel: K,
    total: f64,
    bandwidth: Bandwidth,
    // Made on first use, since a binned grid needs neither.
    sorted: OnceLock<Points>,
    condensed: OnceLock<Points>,
}

impl<'a, K: Kernel> Kde<'a, K> {
    /// The estimate from `sample`, with the bandwidth that `rule` chooses.
    pub fn new(
        sample: impl Into<Cow<'a, [f64]>>,
        kernel: K,
        rule: impl BandwidthRule,
    ) -> Result<Self, Error> {
        let sample = sample.into();
        check_sample(&sample)?;
        let bandwidth = rule.bandwidth(&sample)?;
        let total = sample.len() as f64;
        let (sorted, condensed) = Default::default();
        Ok(Self { sample, weights: None, kernel, total, bandwidth, sorted, condensed })
    }

    /// Counts each observation as often as its weight says. The bandwidth stays as it is.
    ///
    /// ```
    /// use etiology_kde::{Bandwidth, Gaussian, Kde};
    ///
    /// let width = Bandwidth::new(1.0)?;
    /// let weighted = Kde::new(&[0.0, 3.0], Gaussian, width)?.weighted(&[2.0, 1.0])?;
    /// assert_eq!(weighted.density(1.0), Kde::new(&[0.0, 0.0, 3.0], Gaussian, width)?.density(1.0));
    /// # Ok::<(), etiology_kde::Error>(())
    /// ```
    pub fn weighted(self, weights: impl Into<Cow<'a, [f64]>>) -> Result<Self, Error> {
        let weights = weights.into();
        let total: f64 = weights.iter().sum();
        let fits =
            weights.len() == self.sample.len() && weights.iter().all(|&weight| weight >= 0.0);
        if !(fits && total.is_normal()) {
            return Err(Error::Weights);
        }
        let (sorted, condensed) = Default::default();
        Ok(Self { weights: Some(weights), total, sorted, condensed, ..self })
    }

    /// The bandwidth in use.
    pub fn bandwidth(&self) -> Bandwidth {
        self.bandwidth
    }

    /// The number of observations, or the sum of their weights.
    pub fn total_weight(&self) -> f64 {
        self.total
    }

    /// The density at `at`, which integrates to one. It is NaN only if `at` is.
    pub fn density(&self, at: f64) -> f64 {
        self.ln_density(at).exp()
    }

    /// The logarithm of [`density`](Self::density), accurate where that underflows.
    pub fn ln_density(&self, at: f64) -> f64 {
        self.ln_unnormalised(at) - self.total.ln()
    }

    /// The density times the number of observations (NFGE, eq. 12), so that the estimates of two
    /// classes carry their base rates.
    pub fn unnormalised(&self, at: f64) -> f64 {
        self.ln_unnormalised(at).exp()
    }

    /// The logarithm of [`unnormalised`](Self::unnormalised).
    pub fn ln_unnormalised(&self, at: f64) -> f64 {
        let width = self.bandwidth.get();
        let mut points = self.sorted();
        if self.kernel.curvature().is_some() {
            let condensed = self.condensed.get_or_init(|| points.condensed(RUN * width));
            if condensed.nearest(at) <= STEEP * width {
                points = condensed;
            }
        }
        points.ln_sum(&self.kernel, width, at) - width.ln()
    }

    /// The [`density`](Self::density) at each point, on all threads.
    pub fn densities(&self, at: &[f64]) -> Vec<f64> {
        self.each(at, |at| self.density(at))
    }

    /// The [`ln_density`](Self::ln_density) at each point, on all threads.
    pub fn ln_densities(&self, at: &[f64]) -> Vec<f64> {
        self.each(at, |at| self.ln_density(at))
    }

    /// The density at each point as a sum over single observations, on all threads. Only terms below
    /// e⁻⁵⁰ of the nearest observation's are left out.
    pub fn exact_densities(&self, at: &[f64]) -> Vec<f64> {
        let width = self.bandwidth.get();
        let ln_scale = width.ln() + self.total.ln();
        self.each(at, |at| (self.sorted().ln_sum(&self.kernel, width, at) - ln_scale).exp())
    }

    fn each(&self, at: &[f64], value: impl Fn(f64) -> f64 + Sync) -> Vec<f64> {
        at.par_iter().with_min_len(64).map(|&at| value(at)).collect()
    }

    fn sorted(&self) -> &Points {
        self.sorted.get_or_init(|| Points::new(&self.sample, self.weights.as_deref()))
    }
}
