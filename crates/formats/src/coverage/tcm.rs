//! The test coverage matrix format: sections `#tests`, `#uuts` (units under test) and `#matrix`.
//!
//! A test is `NAME PASSED|FAILED|ERROR [DETAILS]`. A unit may carry ` | FAULT` labels, which are
//! the answer and so are dropped. A matrix row is pairs of a unit's index, from 0, and a count.

use std::path::Path;

use etiology_spectra::{Failure, Hits, Outcome, SuiteRun};

use super::digits::{fields, is_positive, quoted, whole};
use super::recording::warning;
use crate::{Error, text};

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    Tests,
    Units,
    Matrix,
    #[default]
    Other,
}

#[derive(Default)]
struct Reading {
    run: SuiteRun,
    section: Section,
    tests: Vec<(String, Outcome)>,
    /// The component of each unit. Units of one name share it.
    components: Vec<usize>,
    repeated: Vec<String>,
    /// The line of `#matrix`, and of the first section after it.
    matrix_start: Option<u64>,
    matrix_end: Option<u64>,
    /// The rows that are not blank, with their lines.
    rows: Vec<(u64, Hits)>,
}

pub(super) fn read(path: &Path) -> Result<SuiteRun, Error> {
    let (mut reading, mut previous) = (Reading::default(), 0);
    let lines = text::for_each_line(path, |number, line| {
        let after_blank = number > std::mem::replace(&mut previous, number) + 1;
        let taken = reading.take(number, line, after_blank);
        taken.map_err(|problem| Error::malformed(path, problem).at_line(number))
    })?;
    reading.finish(path, lines)
}

impl Reading {
    fn take(&mut self, number: u64, line: &[u8], after_blank: bool) -> Result<(), String> {
        if let Some(section) = section_of(line, after_blank) {
            match (self.section, section) {
                (_, Section::Matrix) => self.matrix_start = Some(number),
                (Section::Matrix, _) => self.matrix_end = Some(number),
                _ => {}
            }
            self.section = section;
            return Ok(());
        }
        let text = || str::from_utf8(line).map_err(|_| "is not UTF-8 text; save it as UTF-8");
        match self.section {
            Section::Tests => self.add_test(text()?)?,
            Section::Units => self.add_unit(text()?)?,
            Section::Matrix => self.rows.push((number, self.row(line)?)),
            Section::Other => {}
        }
        Ok(())
    }

    fn add_test(&mut self, line: &str) -> Result<(), String> {
        // Names may hold spaces and words such as "error", so upper case is looked for first.
        let (name, outcome, details) = split_at_outcome(line, |a, b| a == b)
            .or_else(|| split_at_outcome(line, str::eq_ignore_ascii_case))
            .ok_or_else(|| {
                format!("{} is not NAME PASSED|FAILED|ERROR", quoted(line.as_bytes()))
            })?;
        if outcome.is_fail() && !details.is_empty() {
            self.run.failures.push(Failure { test: name.to_owned(), text: details.to_owned() });
        }
        self.tests.push((name.to_owned(), outcome));
        Ok(())
    }

    fn add_unit(&mut self, line: &str) -> Result<(), String> {
        let name = line.split_once(" | ").map_or(line, |(name, _)| name.trim_end());
        let known = self.run.spectrum.component_count();
        let component = self.run.spectrum.add_component(name).map_err(|error| error.to_string())?;
        self.repeated.extend((component < known).then(|| name.to_owned()));
        self.components.push(component);
        Ok(())
    }

    fn row(&self, line: &[u8]) -> Result<Hits, String> {
        let (mut fields, mut hits) = (fields(line), Vec::with_capacity(line.len() / 4));
        while let Some(unit) = fields.next() {
            let component = whole(unit).and_then(|unit| self.components.get(unit as usize));
            let component = component.ok_or_else(|| {
                let count = self.components.len();
                format!("{} is not the index, from 0, of one of the {count} #uuts", quoted(unit))
            })?;
            let ran = fields.next().and_then(is_positive);
            let ran =
                ran.ok_or_else(|| format!("unit {} is not followed by a count", quoted(unit)))?;
            hits.extend(ran.then_some(*component));
        }
        Ok(hits.into_iter().collect())
    }

    /// A blank line is the row of a test that covers nothing, unless there are enough rows without.
    fn finish(mut self, path: &Path, lines: u64) -> Result<SuiteRun, Error> {
        let start = self.matrix_start.ok_or_else(|| Error::malformed(path, "has no #matrix"))?;
        let (tests, filled) = (self.tests.len() as u64, self.rows.len() as u64);
        if filled != tests {
            let last = self.rows.last().map_or(start, |&(line, _)| line);
            let end = self.matrix_end.map_or(lines, |next| next - 1);
            if last > start + tests || end < start + tests {
                let problem =
                    format!("#matrix does not have one row for each of the {tests} #tests");
                return Err(Error::malformed(path, problem).at_line(last));
            }
        }
        let mut rows = self.rows.into_iter().peekable();
        for ((name, outcome), line) in self.tests.into_iter().zip(start + 1..) {
            let row = rows.next_if(|&(at, _)| filled == tests || at == line);
            let hits = row.map_or_else(|| Hits::from_bits(&[]), |(_, hits)| hits);
            self.run
                .spectrum
                .add_run(&name, outcome, hits)
                .map_err(|e| Error::too_large(path, e))?;
        }
        let what = "#uuts listed more than once, each taken as one component";
        self.run.warnings.extend(warning(what, self.repeated.iter().map(String::as_str)));
        Ok(self.run)
    }
}

fn section_of(line: &[u8], after_blank: bool) -> Option<Section> {
    match line.strip_prefix(b"#")?.to_ascii_lowercase().as_slice() {
        b"tests" => Some(Section::Tests),
        b"uuts" => Some(Section::Units),
        b"matrix" => Some(Section::Matrix),
        b"groups" | b"metadata" => Some(Section::Other),
        word => (after_blank && word.iter().all(u8::is_ascii_alphabetic)).then_some(Section::Other),
    }
}

fn split_at_outcome(line: &str, equal: fn(&str, &str) -> bool) -> Option<(&str, Outcome, &str)> {
    line.match_indices([' ', '\t']).find_map(|(space, _)| {
        let (name, rest) = (&line[..space], &line[space + 1..]);
        let (word, details) = rest.split_once([' ', '\t']).unwrap_or((rest, ""));
        let failed = equal(word, "FAILED") || equal(word, "ERROR");
        (failed || equal(word, "PASSED"))
            .then(|| (name.trim_end(), Outcome::from_failed(failed), details.trim_start()))
    })
}
