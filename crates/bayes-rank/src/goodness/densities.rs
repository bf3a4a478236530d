//! The paper's estimator (NFGE, eq. 12 to 14).

use etiology_kde::{BandwidthRule, Gaussian, Kde, Kernel, Silverman};
use etiology_spectra::{Column, Feedback};

use super::{Bandwidth, Smoothing};

/// The densities of a component's passes and of its failures over one numeric variable.
///
/// Neither is divided by the size of its class, so together they carry the base rate.
///
/// ```
/// use etiology_bayes_rank::{ClassDensities, Smoothing};
/// use etiology_spectra::Feedback;
///
/// let mut feedback = Feedback::new();
/// feedback.extend_pass([5.0, 7.0, 15.0, 20.0, 40.0])?;
/// let densities = ClassDensities::new(&feedback, Feedback::VARIABLE, Smoothing::Silverman).unwrap();
/// assert!((densities.bandwidths()[0].unwrap() - 6.328).abs() < 1e-3);
/// assert_eq!(densities.at(40.0)[1], 0.0);
/// # Ok::<(), etiology_spectra::StateError>(())
/// ```
#[derive(Clone, Debug)]
pub struct ClassDensities {
    /// Passes, then failures. An empty class has no density.
    classes: [Option<Kde<'static>>; 2],
    /// Beyond these states the ratio of the densities is 0 or 1, and their logarithms may overflow.
    horizon: (f64, f64),
}

impl ClassDensities {
    /// The densities over `variable`, unless it is not numeric or its values give no bandwidth.
    ///
    /// Unless the smoothing is [fixed](Smoothing::Fixed), each class has Silverman's bandwidth. One
    /// that is too small or too tied for that borrows the bandwidth of both classes together.
    pub fn new(feedback: &Feedback, variable: &str, smoothing: Smoothing) -> Option<Self> {
        let Column::Numeric(states) = feedback.states().column(variable)? else { return None };
        let known = || states.iter().zip(feedback.blame()).filter(|(state, _)| !state.is_nan());
        let bandwidth = |belongs: &dyn Fn(f64) -> bool| -> Option<Bandwidth> {
            if let Smoothing::Fixed(width) = smoothing {
                return Some(width);
            }
            let members = known().filter(|&(_, &blame)| belongs(blame));
            Silverman.bandwidth(&members.map(|(&state, _)| state).collect::<Vec<_>>()).ok()
        };
        let classes = [|blame: f64| 1.0 - blame, |blame| blame].map(|share| {
            let width = bandwidth(&|blame| share(blame) >= 0.5).or_else(|| bandwidth(&|_| true))?;
            let shares = known().map(|(&state, &blame)| (state, share(blame)));
            let (sample, weights): (Vec<_>, Vec<_>) = shares.filter(|pair| pair.1 > 0.0).unzip();
            Kde::new(sample, Gaussian, width).and_then(|kde| kde.weighted(weights)).ok()
        });
        let widths = classes.iter().flatten().map(|kde| kde.bandwidth().get());
        let margin = 1e9 * widths.reduce(f64::max)?;
        let horizon = known().fold((f64::MAX, f64::MIN), |(low, high), (state, _)| {
            (low.min(state - margin), high.max(state + margin))
        });
        Some(Self { classes, horizon })
    }

    /// The bandwidth of the passes and that of the failures, for each class that is not empty.
    pub fn bandwidths(&self) -> [Option<f64>; 2] {
        self.classes.each_ref().map(|class| class.as_ref().map(|kde| kde.bandwidth().get()))
    }

    /// The density of the passes and that of the failures in `state`.
    pub fn at(&self, state: f64) -> [f64; 2] {
        self.ln_at(state).map(f64::exp)
    }

    fn ln_at(&self, state: f64) -> [f64; 2] {
        let ln_density = |kde: &Kde| kde.ln_unnormalised(state);
        self.classes.each_ref().map(|class| class.as_ref().map_or(f64::NEG_INFINITY, ln_density))
    }

    /// The log odds of a pass (eq. 14), unless neither class reaches `state`, and how many
    /// observations they rest on.
    pub(super) fn ln_odds(&self, state: f64) -> Option<(f64, f64)> {
        let [pass, fail] = self.ln_at(state.clamp(self.horizon.0, self.horizon.1));
        let nearby = |(ln_density, width): (f64, Option<f64>)| {
            width.map_or(0.0, |width| (ln_density + width.ln() - Gaussian.ln_density(0.0)).exp())
        };
        let support = [pass, fail].into_iter().zip(self.bandwidths()).map(nearby).sum();
        (!(pass - fail).is_nan()).then_some((pass - fail, support))
    }
}
