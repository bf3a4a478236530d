//! The matrix: for each test, a cell for each component and then `+` or `-`.

use std::path::Path;

use etiology_spectra::{Hits, Outcome};

use crate::{Error, text};

pub(super) struct Row {
    pub(super) line: u64,
    pub(super) cells: usize,
    pub(super) hits: Hits,
    pub(super) outcome: Outcome,
}

pub(super) fn read(path: &Path) -> Result<Vec<Row>, Error> {
    let (mut rows, mut words) = (Vec::new(), Vec::new());
    text::for_each_line(path, |line, bytes| {
        let refuse = |message: String| Error::malformed(path, message).at_line(line);
        let (outcome, bytes) = match bytes.split_last() {
            Some((b'+', cells)) => (Outcome::Pass, cells),
            Some((b'-', cells)) => (Outcome::Fail, cells),
            _ => {
                return Err(refuse(
                    "does not end in + (passed) or - (failed); is it cut short?".into(),
                ));
            }
        };
        words.clear();
        let regular = regular_cells(bytes, &mut words);
        let cells = any_cells(&bytes[2 * regular..], regular, &mut words).map_err(refuse)?;
        rows.push(Row { line, cells, hits: Hits::from_bits(&words), outcome });
        Ok(())
    })?;
    if rows.is_empty() {
        return Err(Error::malformed(path, "is empty: no test ran"));
    }
    Ok(rows)
}

/// Reads cells 64 at a time for as long as each is `0` or `1` and one space, and returns their number.
fn regular_cells(bytes: &[u8], words: &mut Vec<u64>) -> usize {
    const ZEROS: u64 = u64::from_le_bytes(*b"0 0 0 0 ");
    const DIGITS: u64 = 0x0001_0001_0001_0001;
    /// Gathers the four digits' bits in the top nibble.
    const GATHER: u64 = 1 << 60 | 1 << 45 | 1 << 30 | 1 << 15;
    for block in bytes.as_chunks::<128>().0 {
        let fours =
            || block.as_chunks::<8>().0.iter().map(|four| u64::from_le_bytes(*four) ^ ZEROS);
        match fours().fold(0, |all, four| all | four) {
            0 => words.push(0),
            all if all & !DIGITS == 0 => {
                words.push(
                    fours().rev().fold(0, |word, four| word << 4 | four.wrapping_mul(GATHER) >> 60),
                );
            }
            _ => break,
        }
    }
    64 * words.len()
}

/// Reads counts with any spacing, after `cells` others, and returns the number of all.
fn any_cells(bytes: &[u8], mut cells: usize, words: &mut Vec<u64>) -> Result<usize, String> {
    for cell in bytes.split(|byte| b" \t,;".contains(byte)).filter(|cell| !cell.is_empty()) {
        if !cell.iter().all(u8::is_ascii_digit) {
            let shown = String::from_utf8_lossy(&cell[..cell.len().min(20)]);
            return Err(format!("cell {} is {shown:?}, where 0 or 1 should be", cells + 1));
        }
        words.resize(cells / 64 + 1, 0);
        words[cells / 64] |= u64::from(cell.iter().any(|&digit| digit != b'0')) << (cells % 64);
        cells += 1;
    }
    Ok(cells)
}
