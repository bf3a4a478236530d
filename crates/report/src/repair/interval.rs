//! A value with its interval, and a change in an objective, as JSON and in words.

use etiology_repair::Estimate;
use etiology_table::Direction;
use serde::Serialize;

use crate::wording::{number, percent};

#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Interval {
    pub(super) value: f64,
    pub(super) low: f64,
    pub(super) high: f64,
}

impl From<Estimate> for Interval {
    fn from(Estimate { value, low, high }: Estimate) -> Self {
        Self { value, low, high }
    }
}

impl Interval {
    /// Its ends in words, unless they read the same.
    pub(super) fn range(self) -> Option<String> {
        let (low, high) = (number(self.low), number(self.high));
        (low != high).then(|| format!("{low} to {high}"))
    }

    pub(super) fn holds(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

/// `latency from 5 to 2 (60% better)`.
pub(super) fn movement(name: &str, direction: Direction, from: f64, to: f64) -> String {
    let gain = direction.sign() * (from - to);
    let verdict = if gain > 0.0 { "better" } else { "worse" };
    let remark = match (gain / from).abs() {
        _ if gain == 0.0 => "unchanged".to_owned(),
        // A percentage of zero, or across it, means nothing.
        part if part.is_finite() && from * to >= 0.0 => format!("{} {verdict}", percent(part)),
        _ => verdict.to_owned(),
    };
    format!("{name} from {} to {} ({remark})", number(from), number(to))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_movement_is_judged_by_direction_and_has_no_percentage_across_zero() {
        assert_eq!(movement("y", Direction::Minimize, 5.0, 2.0), "y from 5 to 2 (60% better)");
        assert_eq!(movement("y", Direction::Maximize, -2.0, -5.0), "y from -2 to -5 (150% worse)");
        assert_eq!(movement("y", Direction::Minimize, 0.0, -1.0), "y from 0 to -1 (better)");
        assert_eq!(movement("y", Direction::Minimize, 1.0, -1.0), "y from 1 to -1 (better)");
    }
}
