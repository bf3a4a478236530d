//! The lists that name the matrix's columns and rows.
//!
//! A list with other columns than GZoltar's has been through a spreadsheet, and is read as CSV.

use std::borrow::Cow;
use std::path::Path;

use etiology_spectra::{HitSpectrum, Outcome};

use crate::delimited::Delimited;
use crate::{Error, Hints, text};

/// GZoltar writes commas; a spreadsheet may save the others.
const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
const COMPONENT: [&str; 2] = ["name", "component"];
const TEST_COLUMNS: [&str; 4] = ["name", "outcome", "runtime", "stacktrace"];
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
    let (is_header, mut columns) = (|line: &str| has_column(line, &COMPONENT), Vec::new());
    let mut add = |line: u64, name: &str| {
        let added = spectrum.add_component(name);
        columns.push(added.map_err(|error| Error::too_large(path, error).at_line(line))?);
        Ok(())
    };
    if header(&text, is_header).is_some_and(|header| cell(header).contains(SEPARATORS)) {
        let mut table = Delimited::open(path, &Hints::default())?;
        let name = table.require(&COMPONENT)?;
        while let Some(row) = table.next_row()? {
            add(row.line(), row.required_text(name)?)?;
        }
    } else {
        rows(&text, is_header).try_for_each(|(line, name)| add(line, &cell(name)))?;
    }
    if columns.is_empty() {
        return Err(Error::malformed(path, "names no components: nothing was instrumented"));
    }
    Ok((spectrum, columns))
}

/// Lines of `name,outcome,runtime,stacktrace`.
pub(super) fn tests(path: &Path) -> Result<Vec<Test>, Error> {
    let text = text::read(path)?;
    let is_header = |line: &str| has_column(line, &["outcome"]) && test(0, line).is_none();
    let is_gzoltars = |header: &str| {
        let mut usual = TEST_COLUMNS.into_iter();
        let mut names = header.split(SEPARATORS).map(|name| (cell(name), usual.next()));
        names.all(|(name, usual)| name.is_empty() || Some(&*name.to_lowercase()) == usual)
    };
    if !header(&text, is_header).is_none_or(is_gzoltars) {
        return tests_in_table(path);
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

fn tests_in_table(path: &Path) -> Result<Vec<Test>, Error> {
    let (mut table, mut tests) = (Delimited::open(path, &Hints::default())?, Vec::new());
    let (name, outcome) = (table.require(&["name"])?, table.require(&["outcome"])?);
    let trace = table.find(&["stacktrace"]);
    while let Some(row) = table.next_row()? {
        tests.push(Test {
            line: row.line(),
            name: row.required_text(name)?.into(),
            outcome: Outcome::from_failed(row.failed(outcome)?),
            trace: trace.map_or("", |trace| row.text(trace)).into(),
        });
    }
    Ok(tests)
}

fn has_column(line: &str, names: &[&str]) -> bool {
    let is_one = |own: &str| names.iter().any(|name| cell(own).eq_ignore_ascii_case(name));
    line.split(SEPARATORS).any(is_one) && !line.contains('(')
}

fn header(text: &str, is_header: impl Fn(&str) -> bool) -> Option<&str> {
    filled(text).map(|row| row.1).take(HEADER_LINES).find(|line| is_header(line))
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

/// The filled lines below the header, if there is one.
fn rows(text: &str, is_header: impl Fn(&str) -> bool) -> impl Iterator<Item = (u64, &str)> {
    let header = filled(text).take(HEADER_LINES).position(|row| is_header(row.1));
    filled(text).skip(header.map_or(0, |header| header + 1))
}

/// The lines that are neither empty nor a Markdown fence, each with its number.
fn filled(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let is_padding = |c: char| c.is_whitespace() || c == '"' || SEPARATORS.contains(&c);
    let lines = (1..).zip(text::lines(text));
    lines.filter(move |(_, line)| !(line.chars().all(is_padding) || line.starts_with("```")))
}

/// Text without the padding, empty cells and quotes that a spreadsheet adds.
fn cell(text: &str) -> Cow<'_, str> {
    let text = text.trim().trim_end_matches(SEPARATORS).trim_end();
    match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(quoted) => quoted.trim().replace("\"\"", "\"").into(),
        None => text.into(),
    }
}
