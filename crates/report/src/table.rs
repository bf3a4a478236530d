//! Rows and columns, before they are laid out.

use crate::wording;

/// One cell of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cell {
    /// Shown as it is.
    Text(String),
    /// Shown to three significant digits.
    Number(f64),
    /// A probability or a share between 0 and 1, shown as a percentage with a bar.
    Share(f64),
}

impl Cell {
    pub(crate) fn text(&self) -> String {
        match self {
            Self::Text(text) => wording::printable(text).into_owned(),
            Self::Number(number) => wording::number(*number),
            Self::Share(share) => wording::percent(*share),
        }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Text(count.to_string())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fit {
    /// Loses its start when too wide.
    Name,
    /// Wraps when too wide.
    Text,
    /// Aligned right, and never cut.
    Number,
}

/// A table. The terminal shows its first rows, and a page folds the rest away.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub(crate) columns: Vec<(String, Fit)>,
    pub(crate) rows: Vec<Vec<Cell>>,
    pub(crate) top: usize,
    /// Rows that exist but were never pushed.
    pub(crate) omitted: usize,
}

impl Default for Table {
    fn default() -> Self {
        Self { columns: Vec::new(), rows: Vec::new(), top: 10, omitted: 0 }
    }
}

impl Table {
    /// A table with no columns yet.
    pub(crate) fn new() -> Self {
        Self::default()
    }

    /// Adds a column of names, which lose their start where they do not fit.
    pub(crate) fn name(self, heading: &str) -> Self {
        self.column(heading, Fit::Name)
    }

    /// Adds a column of text, which wraps where it does not fit.
    pub(crate) fn text(self, heading: &str) -> Self {
        self.column(heading, Fit::Text)
    }

    /// Adds a column aligned to the right.
    pub(crate) fn number(self, heading: &str) -> Self {
        self.column(heading, Fit::Number)
    }

    /// Adds a column for [`Cell::Share`].
    pub(crate) fn share(self, heading: &str) -> Self {
        self.number(heading)
    }

    /// Shows this many rows at first, in place of ten.
    pub(crate) fn top(mut self, rows: usize) -> Self {
        self.top = rows;
        self
    }

    /// Records that this many more rows exist than were pushed.
    pub(crate) fn omitting(mut self, rows: usize) -> Self {
        self.omitted = rows;
        self
    }

    /// Adds a row. Cells beyond the last column are dropped, and missing ones are blank.
    pub(crate) fn push(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let padded = cells.into_iter().chain(std::iter::repeat(Cell::from("")));
        self.rows.push(padded.take(self.columns.len()).collect());
    }

    fn column(mut self, heading: &str, fit: Fit) -> Self {
        self.columns.push((wording::printable(heading).into_owned(), fit));
        self.rows.iter_mut().for_each(|row| row.push(Cell::from("")));
        self
    }

    /// What to say below the first `shown` rows, if there are others.
    pub(crate) fn remainder(&self, shown: usize) -> Option<String> {
        let left = self.rows.len().saturating_sub(shown) + self.omitted;
        (left > 0).then(|| format!("{}; --json lists all.", wording::count(left, "more row")))
    }
}
