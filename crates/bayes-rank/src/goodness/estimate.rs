//! A goodness with its uncertainty.

/// A goodness, and a 90% interval for it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Estimate {
    /// The probability of a pass.
    pub goodness: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

impl Estimate {
    /// Wilson's interval for a rate that rests on `support` observations.
    pub(super) fn new(goodness: f64, support: f64) -> Self {
        const Z: f64 = 1.644_853_626_951_472;
        let doubt = Z * Z / (support + Z * Z);
        let centre = goodness + doubt * (0.5 - goodness);
        let variance = doubt * ((1.0 - doubt) * goodness * (1.0 - goodness) + doubt / 4.0);
        let low = (centre - variance.sqrt()).clamp(0.0, goodness);
        let high = (centre + variance.sqrt()).clamp(goodness, 1.0);
        Self { goodness, low, high }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_wilsons() {
        // scipy.stats.binomtest(8, 10).proportion_ci(0.9, "wilson")
        let Estimate { low, high, .. } = Estimate::new(0.8, 10.0);
        assert!((low - 0.540_793).abs() < 1e-6 && (high - 0.931_442).abs() < 1e-6);
        assert_eq!(Estimate::new(0.8, 0.0), Estimate { goodness: 0.8, low: 0.0, high: 1.0 });
    }
}
