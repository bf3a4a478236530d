//! Finds a table's separator, header and decimal mark from its first lines.

use std::io::Read;

use csv::StringRecord;
use itertools::Itertools;

use super::number::{self, DecimalMark, Reading};

/// In order of preference where two fit equally: commas also occur inside numbers.
const SEPARATORS: [u8; 4] = *b"\t;,|";
const SAMPLE_ROWS: usize = 200;
const SAMPLE_CELLS: usize = 20_000;
const FEWEST_ROWS: usize = 12;

pub(super) struct Layout {
    pub(super) separator: u8,
    /// How many records, blank ones included, come before the header.
    pub(super) header: usize,
    pub(super) decimal: Option<DecimalMark>,
}

pub(super) fn reader<R: Read>(text: R, separator: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .buffer_capacity(1 << 17)
        .from_reader(text)
}

/// A cell without the spaces around it, nor the quotes that a space before them hid.
#[inline]
pub(super) fn trimmed(cell: &str) -> &str {
    let plain = |byte: &u8| byte.is_ascii_graphic();
    if cell.as_bytes().first().is_some_and(plain) && cell.as_bytes().last().is_some_and(plain) {
        return super::formula::unguarded(cell);
    }
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

/// Whether a record holds no data: blank cells, a lone comment or a Markdown fence.
pub(super) fn is_filler(record: &StringRecord) -> bool {
    let remark = |cell: &str| cell.starts_with("# ") || cell.starts_with("```");
    record.iter().all(|cell| trimmed(cell).is_empty()) || record.len() == 1 && remark(&record[0])
}

/// `None` if the text holds no record at all.
pub(super) fn detect(start: &str) -> Option<Layout> {
    let candidates = SEPARATORS.iter().map(|&separator| (separator, sample(start, separator)));
    let (separator, rows) = candidates.rev().max_by_key(|(_, rows)| agreement(rows))?;
    let single = agreement(&rows) == 0.0_f64.to_bits();
    let (separator, rows) = if single { (b',', sample(start, b',')) } else { (separator, rows) };
    let header = header_among(&rows)?;
    let cells = rows[header + 1..].iter().flat_map(|(_, record)| record).map(trimmed);
    let decimal = number::decimal_mark(cells, separator);
    Some(Layout { separator, header: rows[header].0, decimal })
}

/// The first records that hold data, each with its position among all records.
fn sample(start: &str, separator: u8) -> Vec<(usize, StringRecord)> {
    let records = reader(start.as_bytes(), separator).into_records().map_while(Result::ok);
    let mut cells = 0;
    let rows = records.enumerate().filter(|(_, record)| !is_filler(record)).take(SAMPLE_ROWS);
    rows.enumerate()
        .take_while(|(count, (_, record))| {
            cells += record.len();
            *count < FEWEST_ROWS || cells < SAMPLE_CELLS
        })
        .map(|(_, row)| row)
        .collect()
}

/// The share of the rows that have the commonest width above one, as sortable bits.
fn agreement(rows: &[(usize, StringRecord)]) -> u64 {
    let widths = rows.iter().map(|(_, record)| record.len()).filter(|&width| width > 1).counts();
    let most = widths.into_values().max().unwrap_or(0);
    (most as f64 / rows.len().max(1) as f64).to_bits()
}

/// The first row that names more than half of the columns in use. Titles, export details and
/// rows of group names fill fewer, or leave gaps above a row of text that leaves none.
fn header_among(rows: &[(usize, StringRecord)]) -> Option<usize> {
    let filled = |record: &StringRecord| record.iter().filter(|c| !trimmed(c).is_empty()).count();
    let wordy = |record: &StringRecord| {
        let reading = |cell| number::read(trimmed(cell), None);
        !record.iter().any(|cell| matches!(reading(cell), Reading::Number(_) | Reading::Unclear))
    };
    let counts = rows.iter().map(|(_, record)| filled(record)).counts();
    let (usual, _) = counts.into_iter().max_by_key(|&(count, rows)| (rows, count))?;
    let first = rows.iter().position(|(_, record)| {
        let unnamed_index = record.len() == 2 && trimmed(&record[0]).is_empty();
        2 * filled(record) > usual || unnamed_index
    })?;
    let fuller = rows[first..].iter().position(|(_, record)| filled(record) >= usual)?;
    let (above, below) = (&rows[first].1, &rows[first + fuller].1);
    let unnamed_index = trimmed(&above[0]).is_empty() && filled(above) + 1 >= usual;
    Some(if !unnamed_index && wordy(below) { first + fuller } else { first })
}
