use etiology_table::Value;

/// A range is searched at no more than this many values, spread evenly over it.
const RUNGS: usize = 129;

/// The values that one option may take.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Domain {
    /// These values: ordered by size if all are numbers, and otherwise in no order.
    Choices(Vec<Value>),
    /// These values, lowest first, such as `fast`, `medium`, `slow`.
    Ordered(Vec<Value>),
    /// Numbers between two bounds.
    Range(Range),
}

/// Numbers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    /// The least value.
    pub low: f64,
    /// The greatest value.
    pub high: f64,
    /// Allows only `low` plus multiples of this; 1 for whole numbers.
    pub step: Option<f64>,
    /// Whether ratios matter rather than differences, as for the size of a cache.
    pub log: bool,
}

impl Domain {
    /// The given values.
    pub fn choices(values: impl IntoIterator<Item: Into<Value>>) -> Self {
        Self::Choices(values.into_iter().map(Into::into).collect())
    }

    /// The given values, lowest first.
    pub fn ordered(values: impl IntoIterator<Item: Into<Value>>) -> Self {
        Self::Ordered(values.into_iter().map(Into::into).collect())
    }

    /// The whole numbers from `low` to `high`.
    pub fn integers(low: i64, high: i64) -> Self {
        Self::Range(Range { low: low as f64, high: high as f64, step: Some(1.0), log: false })
    }

    /// All numbers from `low` to `high`.
    pub fn reals(low: f64, high: f64) -> Self {
        Self::Range(Range { low, high, step: None, log: false })
    }
}

impl Range {
    pub(super) fn check(&self) -> Result<(), &'static str> {
        if !(self.high - self.low).is_finite() {
            Err("its bounds must be finite")
        } else if self.low > self.high {
            Err("its lower bound is above its upper bound")
        } else if self.step.is_some_and(|step| !(step > 0.0 && step.is_finite())) {
            Err("its step must be above zero")
        } else if self.log && self.low <= 0.0 {
            Err("a logarithmic range must start above zero")
        } else {
            Ok(())
        }
    }

    pub(super) fn contains(&self, value: f64) -> bool {
        let on_a_step = |step: f64| {
            let steps = (value - self.low) / step;
            (steps - steps.round()).abs() <= 1e-9 + 1e-14 * steps
        };
        (self.low..=self.high).contains(&value) && self.step.is_none_or(on_a_step)
    }

    /// The values at which the range is searched, in increasing order.
    pub(super) fn rungs(&self) -> Vec<f64> {
        let span = self.high - self.low;
        let steps = self.step.map_or(f64::INFINITY, |step| (span / step + 1e-9).floor());
        let at_step = |step: f64, count: f64| {
            let value = self.low + step * count.min(steps);
            if value.fract() == 0.0 { value } else { rounded(value, 14) }
        };
        let spread = |rung: usize| {
            let part = rung as f64 / (RUNGS - 1) as f64;
            let (value, gap) = if self.log {
                let width = self.high.ln() - self.low.ln();
                let value = (self.low.ln() + part * width).exp();
                (value, value * width / RUNGS as f64)
            } else {
                (self.low + part * span, span / RUNGS as f64)
            };
            // People type 0.35, not 0.3515625: keep only the digits that tell neighbours apart.
            let digits = value.abs().log10().floor() - gap.log10().floor() + 1.0;
            match rung {
                0 => self.low,
                _ if rung == RUNGS - 1 => self.high,
                _ => rounded(value, digits.clamp(1.0, 17.0) as usize),
            }
        };
        let rung = |rung: usize| match self.step {
            Some(step) if steps < RUNGS as f64 => at_step(step, rung as f64),
            Some(step) => at_step(step, ((spread(rung) - self.low) / step).round()),
            None => spread(rung),
        };
        let mut rungs: Vec<f64> =
            (0..RUNGS).map(|r| rung(r).clamp(self.low, self.high) + 0.0).collect();
        rungs.sort_by(f64::total_cmp);
        rungs.dedup();
        rungs
    }
}

fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits.saturating_sub(1)).parse().unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimal_steps_give_the_numbers_people_type() {
        let range = Range { low: 0.0, high: 0.35, step: Some(0.1), log: false };
        assert_eq!(range.rungs(), [0.0, 0.1, 0.2, 0.3]);
        assert!(range.contains(0.3) && !range.contains(0.35) && !range.contains(0.4));
    }

    #[test]
    fn a_wide_range_is_searched_inside_its_bounds_and_on_its_steps() {
        for log in [false, true] {
            let range = Range { low: 1.0, high: 1e12, step: Some(1.0), log };
            let rungs = range.rungs();
            assert!((100..=RUNGS).contains(&rungs.len()));
            assert!(rungs.iter().all(|&rung| range.contains(rung)));
            assert_eq!((rungs[0], rungs[rungs.len() - 1]), (1.0, 1e12));
        }
    }

    #[test]
    fn unusable_ranges_are_refused() {
        let range = |low, high, step, log| Range { low, high, step, log }.check();
        assert!(range(2.0, 1.0, None, false).is_err());
        assert!(range(f64::NAN, 1.0, None, false).is_err());
        assert!(range(0.0, 1.0, Some(0.0), false).is_err());
        assert!(range(0.0, 1.0, None, true).is_err());
    }
}
