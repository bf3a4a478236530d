//! Maps numbers to positions, and picks round ones to label.

use itertools::Itertools;

const TICKS: f64 = 6.0;

pub(super) struct Axis {
    low: f64,
    high: f64,
    logarithmic: bool,
    whole: bool,
    pixels: (f64, f64),
}

impl Axis {
    /// An axis over the finite `values`. It is logarithmic only if asked and all are positive.
    pub(super) fn over(values: &[f64], logarithmic: bool, pixels: (f64, f64)) -> Self {
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let (low, high) = finite().minmax().into_option().unwrap_or((0.0, 1.0));
        let logarithmic = logarithmic && low > 0.0 && high >= 10.0 * low;
        let (low, high) = if logarithmic { (low.log10(), high.log10()) } else { (low, high) };
        let margin = if high > low { 0.04 * high - 0.04 * low } else { 0.5 * low.abs().max(1.0) };
        let whole = finite().all(|value| value.fract() == 0.0);
        Self { low: low - margin, high: high + margin, logarithmic, whole, pixels }
    }

    /// Where `value` lies, held within the axis.
    pub(super) fn place(&self, value: f64) -> f64 {
        let value = if self.logarithmic { value.log10() } else { value };
        let share = crate::html::unit((value - self.low) / (self.high - self.low));
        self.pixels.0 + share * (self.pixels.1 - self.pixels.0)
    }

    pub(super) fn is_logarithmic(&self) -> bool {
        self.logarithmic
    }

    /// Round values, each with its position and its label.
    pub(super) fn ticks(&self) -> Vec<(f64, String)> {
        let rough = (self.high - self.low) / TICKS;
        let power = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].map(|m| m * power).into_iter().find(|step| *step >= rough);
        let least = if self.logarithmic || self.whole { 1.0 } else { 0.0 };
        let step = step.unwrap_or(10.0 * power).max(least);
        let multiples: &[f64] = if self.logarithmic && rough < 0.45 { &[1.0, 3.0] } else { &[1.0] };
        let steps =
            (0..=TICKS as u8 + 1).map(|i| ((self.low / step).floor() + f64::from(i)) * step);
        let values = steps.cartesian_product(multiples).filter_map(|(at, multiple)| {
            let value = if self.logarithmic { multiple * 10f64.powf(at) } else { at };
            (self.low..=self.high).contains(&(at + multiple.log10())).then_some(value)
        });
        values.map(|value| (self.place(value), label(value))).collect()
    }
}

/// A round number with all the digits that tell it from its neighbours.
fn label(value: f64) -> String {
    let tidy: f64 = format!("{:.11e}", value + 0.0).parse().unwrap_or(value);
    if tidy == 0.0 || (1e-4..1e6).contains(&tidy.abs()) {
        format!("{tidy}")
    } else {
        format!("{tidy:e}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64], logarithmic: bool) -> Vec<String> {
        Axis::over(values, logarithmic, (0.0, 1.0)).ticks().into_iter().map(|t| t.1).collect()
    }

    #[test]
    fn ticks_are_round_and_tell_close_values_apart() {
        assert_eq!(labels(&[0.0, 0.99], false), ["0", "0.2", "0.4", "0.6", "0.8", "1"]);
        assert_eq!(labels(&[1000.1, 1000.2], false)[..2], ["1000.1", "1000.12"]);
        assert_eq!(labels(&[1.0, 3.0], false), ["1", "2", "3"]);
        assert_eq!(labels(&[0.1, 1000.0], true), ["0.1", "1", "10", "100", "1000"]);
    }
}
