//! The input format of MHS2: `COMPONENTS TRANSACTIONS`, then a row for each transaction, with a
//! count for each component and an outcome. Spectra may follow one another in one file.

use std::path::Path;

use etiology_spectra::{HitSpectrum, Hits, Outcome, SpectrumError};

use super::digits::{fields, is_positive, quoted, whole};
use crate::{Error, text};

/// Reads every spectrum of an MHS2 file. Components are named by their number, from 1, as in
/// MHS2's own output, and transactions are `t1`, `t2` and so on.
///
/// ```
/// let file = tempfile::NamedTempFile::new()?;
/// std::fs::write(&file, "3 2\n1 1 0 x\n1 0 1 .\n2 1\n0 1 x\n")?;
/// let spectra = etiology_formats::coverage::read_mhs2(file.path())?;
/// assert_eq!(spectra.iter().map(|s| s.component_count()).collect::<Vec<_>>(), [3, 2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_mhs2(path: &Path) -> Result<Vec<HitSpectrum>, Error> {
    let mut spectra = Vec::new();
    let (mut width, mut rows_left) = (0, 0);
    text::for_each_line(path, |number, line| {
        let wrong = |problem: String| Error::malformed(path, problem).at_line(number);
        match spectra.last_mut() {
            Some(spectrum) if rows_left > 0 => {
                rows_left -= 1;
                let (hits, outcome) = row(line, width).map_err(wrong)?;
                add_row(spectrum, width, outcome, hits).map_err(|e| Error::too_large(path, e))?;
            }
            _ => {
                (width, rows_left) = sizes(line).ok_or_else(|| {
                    wrong(format!("{} is not COMPONENTS TRANSACTIONS", quoted(line)))
                })?;
                if width.max(rows_left) > HitSpectrum::LIMIT {
                    let limit = HitSpectrum::LIMIT;
                    let message = format!(
                        "states more than {limit} components or transactions, which is the limit"
                    );
                    return Err(Error::too_large(path, message).at_line(number));
                }
                spectra.push(HitSpectrum::new());
            }
        }
        Ok(())
    })?;
    if rows_left > 0 {
        return Err(Error::malformed(path, format!("ends with {rows_left} of its rows missing")));
    }
    Ok(spectra)
}

pub(super) fn read_one(path: &Path) -> Result<HitSpectrum, Error> {
    <[_; 1]>::try_from(read_mhs2(path)?).map(|[only]| only).map_err(|all| {
        let count = all.len();
        Error::ambiguous(path, format!("holds {count} separate spectra; put each in its own file"))
    })
}

/// Whether a file's first two lines are MHS2 rather than two sets of a hypergraph, which repeat no
/// number. The second may be cut short.
pub(super) fn starts_with(first: &str, second: &str) -> bool {
    let cells: Vec<_> = fields(second.as_bytes()).collect();
    let Some((last, counts)) = cells.split_last() else { return false };
    let has_repeats =
        cells.len() > 2 && cells.iter().filter(|c| matches!(**c, b"0" | b"1")).count() > 2;
    sizes(first.as_bytes()).is_some()
        && counts.iter().all(|count| whole(count).is_some())
        && (has_repeats || whole(last).is_none() && outcome_of(last).is_some())
}

fn sizes(line: &[u8]) -> Option<(usize, usize)> {
    let size = |field: &[u8]| {
        field.iter().all(u8::is_ascii_digit).then(|| whole(field).unwrap_or(u32::MAX) as usize)
    };
    let mut sizes = fields(line).map(size);
    let (components, transactions) = (sizes.next()??, sizes.next()??);
    sizes.next().is_none().then_some((components, transactions))
}

fn row(line: &[u8], width: usize) -> Result<(Hits, Outcome), String> {
    let mut cells = fields(line);
    let last = cells.next_back().unwrap_or_default();
    let (mut hits, mut count) = (Vec::new(), 0);
    for cell in cells {
        let ran = is_positive(cell).ok_or_else(|| format!("{} is not a count", quoted(cell)))?;
        hits.extend(ran.then_some(count));
        count += 1;
    }
    if count != width {
        return Err(format!("has {count} counts before its outcome, for {width} components"));
    }
    let outcome = outcome_of(last).ok_or_else(|| {
        format!("{} is not an outcome: x or 1 for a failure, . or 0 for a pass", quoted(last))
    })?;
    Ok((hits.into_iter().collect(), outcome))
}

fn outcome_of(cell: &[u8]) -> Option<Outcome> {
    match cell {
        b"x" | b"X" | b"-" | b"1" => Some(Outcome::Fail),
        b"." | b"+" | b"0" => Some(Outcome::Pass),
        _ => None,
    }
}

/// Components are added only once a row has shown that the stated width is real.
fn add_row(
    spectrum: &mut HitSpectrum,
    width: usize,
    outcome: Outcome,
    hits: Hits,
) -> Result<(), SpectrumError> {
    for component in spectrum.component_count()..width {
        spectrum.add_component(&(component + 1).to_string())?;
    }
    spectrum.add_run(&format!("t{}", spectrum.runs().len() + 1), outcome, hits)
}
