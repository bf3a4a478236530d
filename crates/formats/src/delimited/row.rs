//! One row's cells, as text, numbers and outcomes.

use std::fmt::Display;

use csv::StringRecord;

use super::number::{self, Reading};
use super::{Header, layout};
use crate::Error;

const PASSED: [&str; 8] = ["pass", "passed", "ok", "success", "succeeded", "good", "p", "+"];
const FAILED: [&str; 8] = ["fail", "failed", "failure", "error", "errored", "bad", "f", "-"];
const ONE: [&str; 4] = ["1", "1.0", "true", "yes"];
const ZERO: [&str; 4] = ["0", "0.0", "false", "no"];
const TOTALS: [&str; 5] = ["total", "totals", "grand total", "sum", "average"];

/// A row with a cell for every column.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    header: &'a Header,
    record: &'a StringRecord,
}

impl<'a> Row<'a> {
    pub(super) fn new(header: &'a Header, record: &'a StringRecord) -> Self {
        Self { header, record }
    }

    /// The line on which it starts, from 1.
    pub(crate) fn line(&self) -> u64 {
        line_of(self.record)
    }

    /// A cell's trimmed text.
    #[inline]
    pub(crate) fn text(&self, column: usize) -> &'a str {
        let place = self.header.places.get(column);
        place.and_then(|&place| self.record.get(place)).map_or("", layout::trimmed)
    }

    /// A cell's trimmed text, which must not be empty.
    pub(crate) fn required_text(&self, column: usize) -> Result<&'a str, Error> {
        let text = self.text(column);
        if text.is_empty() { Err(self.error(column, "is empty; fill it in")) } else { Ok(text) }
    }

    /// A cell's finite number, or `None` if it is empty, `NA`, `n/a`, `NaN` or `null`.
    #[inline]
    pub(crate) fn number(&self, column: usize) -> Result<Option<f64>, Error> {
        let text = self.text(column);
        match number::read(text, self.header.hints.decimal) {
            Reading::Number(number) => Ok(Some(number)),
            Reading::Missing => Ok(None),
            Reading::Unclear => Err(self.ambiguity(column, unclear_number(text))),
            Reading::Text => Err(self.error(column, format!("{text:?} is not a finite number"))),
        }
    }

    /// Whether a cell says that the run failed: `fail`, `FAILED`, `error` and the like, as against
    /// `pass`, `Passed`, `ok`.
    pub(crate) fn failed(&self, column: usize) -> Result<bool, Error> {
        let text = self.text(column);
        let among = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
        if among(&PASSED) {
            Ok(false)
        } else if among(&FAILED) {
            Ok(true)
        } else if among(&ONE) || among(&ZERO) {
            let failure = self.header.hints.one_is_failure.map(|one| one == among(&ONE));
            failure.ok_or_else(|| {
                let fix = "say which with --one-means pass or --one-means fail";
                self.ambiguity(column, format!("{text:?} could be a pass or a failure; {fix}"))
            })
        } else {
            Err(self.error(column, format!("{text:?} is not an outcome; write pass or fail")))
        }
    }

    /// An error about one of this row's cells.
    pub(crate) fn error(&self, column: usize, message: impl Display) -> Error {
        self.place(column, Error::malformed(&self.header.path, message))
    }

    fn ambiguity(&self, column: usize, message: impl Display) -> Error {
        self.place(column, Error::ambiguous(&self.header.path, message))
    }

    fn place(&self, column: usize, error: Error) -> Error {
        let name = self.header.names.get(column).map_or("", String::as_str);
        error.at_line(self.line()).in_column(name)
    }

    /// Refuses a last row that a spreadsheet's user added up from the others.
    pub(super) fn refuse_totals(&self) -> Result<(), Error> {
        let mut cells = self.record.iter().map(layout::trimmed);
        let label = cells.next().unwrap_or_default();
        let sum_or_blank = |cell| number::read(cell, None) != Reading::Text;
        // In lower case, it is more likely an option's value than a label.
        if TOTALS.contains(&label.to_lowercase().as_str())
            && label.starts_with(char::is_uppercase)
            && cells.all(sum_or_blank)
        {
            let fix = "delete the row, or move it up if it is a measurement";
            return Err(self.ambiguity(0, format!("{label:?} looks like a row of totals; {fix}")));
        }
        Ok(())
    }
}

pub(super) fn line_of(record: &StringRecord) -> u64 {
    record.position().map_or(1, csv::Position::line)
}

pub(super) fn unclear_number(text: &str) -> String {
    format!(
        "the file does not show which decimal mark {text:?} has; say so with --decimal point or \
         --decimal comma, or keep the column as text with --categorical"
    )
}
