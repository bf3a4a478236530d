/// A value with the interval that holds the truth nine times in ten.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The best guess.
    pub value: f64,
    /// The 5% quantile.
    pub low: f64,
    /// The 95% quantile.
    pub high: f64,
}

impl Estimate {
    /// A value without doubt.
    pub fn exact(value: f64) -> Self {
        Self { value, low: value, high: value }
    }

    /// The median and the central 90% of the draws that are numbers, if any is.
    pub fn from_draws(draws: &[f64]) -> Option<Self> {
        let mut sorted: Vec<f64> = draws.iter().copied().filter(|d| d.is_finite()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let last = sorted.len().checked_sub(1)?;
        let at = |part: f64| sorted[((part * sorted.len() as f64) as usize).min(last)];
        Some(Self { value: at(0.5), low: at(0.05), high: at(0.95) })
    }

    /// The estimate of `factor` times the quantity.
    pub fn scaled(self, factor: f64) -> Self {
        let (a, b) = (factor * self.low + 0.0, factor * self.high + 0.0);
        Self { value: factor * self.value + 0.0, low: a.min(b), high: a.max(b) }
    }
}
