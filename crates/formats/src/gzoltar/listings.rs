//! The lists that name the matrix's columns and rows.

use std::borrow::Cow;
use std::path::Path;

use etiology_spectra::{HitSpectrum, Outcome};

use crate::{Error, text};

/// GZoltar writes commas; a spreadsheet may save the others.
const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
/// A header is looked for in this many lines, below any title.
const HEADER_LINES: usize = 10;

pub(super) struct Test {
    pub(super) line: u64,
    pub(super) name: String,
    pub(super) outcome: Outcome,
    pub(super) trace: String,
}

/// A spectrum with the components and no runs, and the component of each column.
pub(super) fn components(path: &Path) -> Result<(HitSpectrum, Vec<usize>), Error> {
    let (text, mut spectrum) = (text::read(path)?, HitSpectrum::new());
    let is_header =
        |line: &str| ["name", "component"].iter().any(|word| cell(line).eq_ignore_ascii_case(word));
    let columns = rows(&text, is_header).map(|(line, name)| {
        spectrum
            .add_component(&cell(name))
            .map_err(|error| Error::too_large(path, error).at_line(line))
    });
    let columns: Vec<usize> = columns.collect::<Result<_, _>>()?;
    if columns.is_empty() {
        return Err(Error::malformed(path, "names no components: nothing was instrumented"));
    }
    Ok((spectrum, columns))
}

/// Lines of `name,outcome,runtime,stacktrace`.
pub(super) fn tests(path: &Path) -> Result<Vec<Test>, Error> {
    let text = text::read(path)?;
    let is_header = |line: &str| {
        line.split(SEPARATORS).any(|name| cell(name).eq_ignore_ascii_case("outcome"))
            && test(0, line).is_none()
    };
    let in_order = |header: &str| {
        let names = header.split(SEPARATORS).map(|name| cell(name).to_lowercase());
        names
            .zip(["name", "outcome", "runtime", "stacktrace"])
            .all(|(name, usual)| name == usual || name.is_empty())
    };
    let header = lines(&text).take(HEADER_LINES).find(|row| is_header(row.1));
    if let Some((line, _)) = header.filter(|row| !in_order(row.1)) {
        let message = "must have GZoltar's columns, in its order: name,outcome,runtime,stacktrace";
        return Err(Error::malformed(path, message).at_line(line));
    }
    let mut tests: Vec<Test> = Vec::new();
    for (line, row) in rows(&text, is_header) {
        match (test(line, row), tests.last_mut()) {
            (Some(test), _) => tests.push(test),
            // A message may hold line breaks.
            (None, Some(last)) if !last.trace.is_empty() => last.trace.extend(["\n", row]),
            (None, _) => {
                let message = "has no outcome; write name,PASS or name,FAIL";
                return Err(Error::malformed(path, message).at_line(line));
            }
        }
    }
    Ok(tests)
}

/// The name of a parameterised test may hold commas and even `PASS`, but only inside brackets.
fn test(line: u64, row: &str) -> Option<Test> {
    let mut outcomes = row.match_indices(SEPARATORS).filter_map(|(at, separator)| {
        let mut cells = row[at + 1..].splitn(3, separator);
        let word = cell(cells.next()?);
        let is = |words: &[&str]| words.iter().any(|known| word.eq_ignore_ascii_case(known));
        let failed = is(&["fail", "failed", "error"]);
        (failed || is(&["pass", "passed"]))
            .then(|| (&row[..at], failed, cells.nth(1).unwrap_or_default()))
    });
    let first = outcomes.next()?;
    let is_closed =
        |found: &(&str, bool, &str)| found.0.matches('[').count() <= found.0.matches(']').count();
    let (name, failed, trace) =
        std::iter::once(first).chain(outcomes.take(100)).find(is_closed).unwrap_or(first);
    Some(Test {
        line,
        name: cell(name).into(),
        outcome: Outcome::from_failed(failed),
        trace: cell(trace).into(),
    })
}

/// The lines below the header, if there is one, that are not empty; each with its number.
fn rows(text: &str, is_header: impl Fn(&str) -> bool) -> impl Iterator<Item = (u64, &str)> {
    let is_filled = |row: &(u64, &str)| {
        !row.1.chars().all(|c| c.is_whitespace() || c == '"' || SEPARATORS.contains(&c))
    };
    let filled = lines(text).filter(is_filled);
    let header = filled.clone().take(HEADER_LINES).position(|row| is_header(row.1));
    filled.skip(header.map_or(0, |header| header + 1))
}

/// The lines, however they end, each with its number.
fn lines(text: &str) -> impl Iterator<Item = (u64, &str)> + Clone {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

/// Text without the padding, empty cells and quotes that a spreadsheet adds.
fn cell(text: &str) -> Cow<'_, str> {
    let text = text.trim().trim_end_matches(SEPARATORS).trim_end();
    match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(quoted) => quoted.trim().replace("\"\"", "\"").into(),
        None => text.into(),
    }
}
