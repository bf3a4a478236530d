//! CSV and its relatives, as people and spreadsheets save them.
//!
//! The separator (comma, semicolon, tab or bar) and the decimal mark come from the first lines.
//! Titles above the header, blank rows, spaces around cells, a trailing separator and the unnamed
//! index column of pandas are passed over. What can be read in two ways is an error that names
//! the hint that settles it.

mod cells;
mod formula;
mod labels;
mod layout;
mod number;
mod row;

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use csv::StringRecord;
use etiology_table::{Column, fold, position_of};
use itertools::Itertools;

use cells::Cells;
pub(crate) use formula::as_text;
pub use number::DecimalMark;
use number::Reading;
pub(crate) use row::Row;

use crate::{Error, text};

const SAMPLE_BYTES: u64 = 1 << 20;
const MAX_COLUMNS: usize = 100_000;
const MAX_ROW_BYTES: usize = 64 << 20;
/// Cells that one thread reads while another converts as many.
const BATCH_CELLS: usize = 1 << 15;

/// Answers to what a file can leave open.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Hints {
    /// Whether `1,234` is above or below two.
    pub decimal: Option<DecimalMark>,
    /// Whether the outcomes `1`, `true` and `yes` mean failure.
    pub one_is_failure: Option<bool>,
    /// Columns whose cells are categories exactly as written, even where they look like numbers.
    pub categorical: Vec<String>,
}

impl Hints {
    fn is_categorical(&self, column: &str) -> bool {
        let column = fold(column);
        self.categorical.iter().any(|name| fold(name) == column)
    }
}

/// How a file is written.
pub(crate) struct Form {
    pub(crate) separator: u8,
    pub(crate) has_decimal_commas: bool,
    /// None stands for row numbers.
    pub(crate) columns: Vec<Option<String>>,
}

/// An open table, read one row at a time.
pub(crate) struct Delimited {
    header: Header,
    separator: u8,
    records: Records,
    record: StringRecord,
}

/// What every row of a file shares.
struct Header {
    path: PathBuf,
    line: u64,
    names: Vec<String>,
    /// Where each named column is among the `width` cells of a row. The others number the rows.
    places: Vec<usize>,
    width: usize,
    /// With the decimal mark that the file shows, unless one was stated.
    hints: Hints,
    mark_was_stated: bool,
}

struct Records(csv::Reader<RowLimit>);

impl Delimited {
    /// Opens a file and reads as far as its header.
    pub(crate) fn open(path: &Path, hints: &Hints) -> Result<Self, Error> {
        let (mut rest, mut start) = (text::open(path)?, Vec::new());
        (&mut rest).take(SAMPLE_BYTES).read_to_end(&mut start).map_err(|e| Error::io(path, e))?;
        let layout = layout::detect(&String::from_utf8_lossy(&start))
            .ok_or_else(|| Error::malformed(path, "is empty: it has no header and no data rows"))?;
        let whole =
            RowLimit { text: Box::new(Cursor::new(start).chain(rest)), left: MAX_ROW_BYTES };
        let mut records = Records(layout::reader(whole, layout.separator));
        let mut record = StringRecord::new();
        for _ in 0..=layout.header {
            records.read(path, &mut record)?;
        }
        let header = Header::new(path, &record, hints, layout.decimal)?;
        Ok(Self { header, separator: layout.separator, records, record })
    }

    /// The file.
    pub(crate) fn path(&self) -> &Path {
        &self.header.path
    }

    /// The columns' names, trimmed.
    pub(crate) fn names(&self) -> &[String] {
        &self.header.names
    }

    pub(crate) fn form(&self) -> Form {
        let mut columns = vec![None; self.header.width];
        for (&place, name) in self.header.places.iter().zip(self.names()) {
            columns[place] = Some(name.clone());
        }
        let has_decimal_commas = self.header.hints.decimal == Some(DecimalMark::Comma);
        Form { separator: self.separator, has_decimal_commas, columns }
    }

    /// The column with the first of these names that is present. Only letters and digits count,
    /// in any case: `trace_id` finds `TraceID`.
    pub(crate) fn find(&self, names: &[&str]) -> Option<usize> {
        let letters = |name: &str| fold(name).replace(|c: char| !c.is_alphanumeric(), "");
        let own: Vec<String> = self.names().iter().map(|name| letters(name)).collect();
        let mut wanted = names.iter().map(|name| letters(name));
        wanted.find_map(|name| own.iter().position(|other| *other == name))
    }

    /// As [`find`](Self::find), with an error that suggests the nearest name.
    pub(crate) fn require(&self, names: &[&str]) -> Result<usize, Error> {
        let wanted = names.first().copied().unwrap_or_default();
        let by_name = || position_of(wanted, self.names().iter().map(String::as_str));
        (self.find(names).map_or_else(by_name, Ok))
            .map_err(|error| Error::malformed(self.path(), error).at_line(self.header.line))
    }

    /// A collector for the cells of a column whose type is not known beforehand.
    pub(crate) fn cells(&self, column: usize) -> Cells {
        Cells::new(&self.header, column)
    }

    /// The next row that holds data.
    pub(crate) fn next_row(&mut self) -> Result<Option<Row<'_>>, Error> {
        let found = self.records.next(&self.header, &mut self.record)?;
        Ok(found.then(|| Row::new(&self.header, &self.record)))
    }

    /// Reads all the rows left, as typed columns. There must be at least one.
    pub(crate) fn into_columns(self) -> Result<Vec<Column>, Error> {
        let mut columns: Vec<Cells> = (0..self.names().len()).map(|c| self.cells(c)).collect();
        let Self { header, mut records, record: mut last, .. } = self;
        let size = BATCH_CELLS.div_ceil(columns.len());
        let (mut ready, mut next) = (Vec::new(), Vec::new());
        records.fill(&header, &mut ready, size)?;
        if ready.is_empty() {
            return Err(Error::malformed(&header.path, "has a header but no data rows"));
        }
        while let Some(record) = ready.last() {
            last.clone_from(record);
            let convert = || {
                let mut rows = ready.iter().map(|record| Row::new(&header, record));
                rows.try_for_each(|row| columns.iter_mut().try_for_each(|cells| cells.push(&row)))
            };
            let (converted, read) = rayon::join(convert, || records.fill(&header, &mut next, size));
            converted.and(read)?;
            std::mem::swap(&mut ready, &mut next);
        }
        Row::new(&header, &last).refuse_totals()?;
        columns.into_iter().map(Cells::finish).collect()
    }
}

impl Header {
    /// Whether a row is the header again, as where two exports were joined.
    fn recurs_in(&self, record: &StringRecord) -> bool {
        let mut named = self.places.iter().zip(&self.names);
        self.names.len() > 1
            && named.all(|(&at, name)| record.get(at).map(layout::trimmed) == Some(name))
    }

    fn new(
        path: &Path,
        record: &StringRecord,
        hints: &Hints,
        shown: Option<DecimalMark>,
    ) -> Result<Self, Error> {
        let mark_was_stated = hints.decimal.is_some();
        let hints = Hints { decimal: hints.decimal.or(shown), ..hints.clone() };
        let line = row::line_of(record);
        let refuse = |message: String| Err(Error::malformed(path, message).at_line(line));
        if record.len() > MAX_COLUMNS {
            let message = format!("has {} columns; the limit is {MAX_COLUMNS}", record.len());
            return Err(Error::too_large(path, message).at_line(line));
        }
        let mut names: Vec<String> = record.iter().map(|n| layout::trimmed(n).to_owned()).collect();
        while names.pop_if(|name| name.is_empty()).is_some() {}
        let width = names.len();
        // Ignoring pandas's index by name makes it categorical, and the name must then be found.
        let is_index = |(place, name): &(usize, String)| {
            *place == 0 && name.is_empty()
                || fold(name).starts_with("unnamed:_0") && !hints.is_categorical(name)
        };
        let (places, names): (Vec<usize>, Vec<String>) =
            names.into_iter().enumerate().filter(|column| !is_index(column)).unzip();
        if let Some(position) = names.iter().position(String::is_empty) {
            return refuse(format!("column {} has no name; give it one", places[position] + 1));
        }
        if names.iter().all(|name| number::read(name, hints.decimal) != Reading::Text) {
            return refuse("holds numbers where the columns' names should be; add a header".into());
        }
        if let Some(name) = names.iter().duplicates().next() {
            return refuse(format!("two columns are named {name:?}; rename one"));
        }
        Ok(Self { path: path.to_owned(), line, names, places, width, hints, mark_was_stated })
    }
}

impl Records {
    fn read(&mut self, path: &Path, record: &mut StringRecord) -> Result<bool, Error> {
        self.0.get_mut().left = MAX_ROW_BYTES;
        let line = self.0.position().line();
        self.0.read_record(record).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                let message = "starts a row of more than 64 MiB; is a quote left open?";
                Error::too_large(path, message).at_line(line)
            }
            csv::ErrorKind::Io(error) => Error::io(path, error),
            _ => text::not_utf8(path).at_line(line),
        })
    }

    /// Reads the next record that holds data, and checks its width.
    fn next(&mut self, header: &Header, record: &mut StringRecord) -> Result<bool, Error> {
        let width = header.width;
        while self.read(&header.path, record)? {
            if layout::is_filler(record) || header.recurs_in(record) {
                continue;
            }
            let mut beyond = (width..record.len()).map(|cell| layout::trimmed(&record[cell]));
            if record.len() >= width && beyond.all(str::is_empty) {
                return Ok(true);
            }
            let start: String = layout::trimmed(&record[0]).chars().take(20).collect();
            let message = format!(
                "the row that starts with {start:?} has {} cells, but the header on line {} has \
                 {width}; fix or delete it",
                record.len(),
                header.line,
            );
            return Err(Error::malformed(&header.path, message).at_line(row::line_of(record)));
        }
        Ok(false)
    }

    /// Replaces `batch` with the next `size` records, or as many as are left.
    fn fill(
        &mut self,
        header: &Header,
        batch: &mut Vec<StringRecord>,
        size: usize,
    ) -> Result<(), Error> {
        for count in 0..size {
            if count == batch.len() {
                batch.push(StringRecord::new());
            }
            if !self.next(header, &mut batch[count])? {
                batch.truncate(count);
                break;
            }
        }
        Ok(())
    }
}

/// Fails once a single row has taken too many bytes.
struct RowLimit {
    text: Box<dyn Read + Send>,
    left: usize,
}

impl Read for RowLimit {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        self.left = self.left.checked_sub(count).ok_or(io::ErrorKind::FileTooLarge)?;
        Ok(count)
    }
}
