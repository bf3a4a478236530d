//! Moments and lengths of time in span CSV, whose unit is in the column's name or the value's size.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::Error;
use crate::delimited::{Delimited, Row};

const SECOND: i64 = 1_000_000_000;
const UNITS: [(i64, &[&str]); 4] = [
    (1, &["ns", "nano", "nanos", "nanoseconds"]),
    (1_000, &["us", "µs", "micro", "micros", "microseconds"]),
    (1_000_000, &["ms", "milli", "millis", "milliseconds"]),
    (SECOND, &["s", "sec", "secs", "seconds"]),
];

/// Nanoseconds since 1970, from an RFC 3339 time (UTC if it has no offset), or from Unix time in
/// seconds, milliseconds, microseconds or nanoseconds.
///
/// ```
/// use etiology_formats::spans::parse_moment;
///
/// assert_eq!(parse_moment("2023-11-14T23:13:20+01:00"), Some(1_700_000_000_000_000_000));
/// assert_eq!(parse_moment("1700000000000"), Some(1_700_000_000_000_000_000));
/// ```
pub fn parse_moment(text: &str) -> Option<i64> {
    match text.parse::<f64>() {
        Ok(count) => count_of(text, count, epoch_unit(count)?),
        Err(_) => calendar(text),
    }
}

fn calendar(text: &str) -> Option<i64> {
    let in_utc = || text.parse::<DateTime>().and_then(|time| TimeZone::UTC.to_timestamp(time));
    let moment = text.parse::<Timestamp>().or_else(|_| in_utc()).ok()?;
    moment.as_nanosecond().try_into().ok()
}

/// The unit in which a count since 1970 falls between 1973 and the year 5138.
fn epoch_unit(count: f64) -> Option<i64> {
    UNITS.iter().map(|unit| unit.0).find(|&unit| count * unit as f64 >= 1e17)
}

/// `count` units as nanoseconds, if that is in range.
pub(super) fn scaled(count: f64, unit: i64) -> Option<i64> {
    let fraction = (count.fract() * unit as f64).round() as i64;
    (count.abs() < 9e18).then(|| (count as i64).checked_mul(unit)?.checked_add(fraction))?
}

/// As [`scaled`], and exact where the text is a whole number.
fn count_of(text: &str, count: f64, unit: i64) -> Option<i64> {
    text.parse::<i64>().map_or_else(|_| scaled(count, unit), |count| count.checked_mul(unit))
}

/// A column of times.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub(super) column: usize,
    unit: Option<i64>,
}

impl Clock {
    /// The column named by one of the stems, with or without a unit after it.
    pub(super) fn find(table: &Delimited, stems: &[&str]) -> Option<Self> {
        stems.iter().find_map(|stem| {
            let with_unit = UNITS.iter().find_map(|&(unit, words)| {
                let names =
                    words.iter().flat_map(|w| [format!("{stem}{w}"), format!("{stem}unix{w}")]);
                let names: Vec<String> = names.collect();
                let column = table.find(&names.iter().map(String::as_str).collect::<Vec<_>>())?;
                Some(Self { column, unit: Some(unit) })
            });
            with_unit.or_else(|| Some(Self { column: table.find(&[stem])?, unit: None }))
        })
    }

    pub(super) fn has_unit(self) -> bool {
        self.unit.is_some()
    }

    /// The cell as nanoseconds: since 1970, or since whenever a column with a unit counts from.
    pub(super) fn read(self, row: &Row<'_>) -> Result<i64, Error> {
        let text = row.required_text(self.column)?;
        let refuse = |why: &str| row.error(self.column, format!("{text:?} {why}"));
        let whole = self.unit.and_then(|unit| text.parse::<i64>().ok()?.checked_mul(unit));
        if let Some(nanoseconds) = whole.or_else(|| text.contains(':').then(|| calendar(text))?) {
            return Ok(nanoseconds);
        }
        if text.contains([':', '/']) {
            return Err(refuse("is not a time like 2024-05-17T09:30:00.125Z; write it so"));
        }
        let count = row.number(self.column)?.ok_or_else(|| refuse("is not a time; fill it in"))?;
        let unit = self.unit.or_else(|| epoch_unit(count)).ok_or_else(|| {
            refuse("is not Unix time; end the column's name in its unit: _ns, _us, _ms or _s")
        })?;
        let rounded = text.find(['e', 'E']).is_some_and(|digits| digits < 14);
        if rounded && count * unit as f64 >= 1e17 {
            return Err(refuse(
                "has lost its last digits, as in a spreadsheet; use the original export",
            ));
        }
        count_of(text, count, unit).ok_or_else(|| refuse("is out of range for its unit"))
    }
}
