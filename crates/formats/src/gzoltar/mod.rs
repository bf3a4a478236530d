//! GZoltar's text reports, in the layout of 1.7 (`matrix.txt`, `spectra.csv`, `tests.csv`) and in the
//! older one (`matrix`, `spectra`, and perhaps `tests`).
//!
//! Despite their names, the files are not CSV: GZoltar quotes nothing, although names and stack traces
//! are full of commas. They are read line by line.

mod listings;
mod matrix;

use std::path::{Path, PathBuf};

use etiology_spectra::{Failure, SuiteRun};

use crate::delimited::as_text;
use crate::{Error, atomic, text};

const MATRIX: [&str; 2] = ["matrix.txt", "matrix"];
const SPECTRA: [&str; 2] = ["spectra.csv", "spectra"];
const TESTS: [&str; 2] = ["tests.csv", "tests"];

/// Whether `path` is a report's folder, the output folder that has it in `sfl/txt`, or one of its files.
pub fn recognises(path: &Path) -> bool {
    folder(path).is_some()
}

/// The folder of the report that `path` belongs to.
pub fn folder(path: &Path) -> Option<PathBuf> {
    let has_report =
        |folder: &PathBuf| find(folder, MATRIX).or_else(|| find(folder, SPECTRA)).is_some();
    if path.is_dir() {
        return [path.to_owned(), path.join("txt"), path.join("sfl/txt")]
            .into_iter()
            .find(has_report);
    }
    let name = text::plain_name(path);
    let is_part =
        path.is_file() && [MATRIX, SPECTRA, TESTS].as_flattened().contains(&name.as_str());
    // One of these names alone could be a file of any format.
    let is_whole =
        |folder: &PathBuf| find(folder, MATRIX).and_then(|_| find(folder, SPECTRA)).is_some();
    path.parent().filter(|_| is_part).map(Path::to_owned).filter(is_whole)
}

fn find(folder: &Path, names: [&str; 2]) -> Option<PathBuf> {
    let paths =
        names.into_iter().flat_map(|name| [folder.join(name), folder.join(format!("{name}.gz"))]);
    paths.into_iter().find(|path| path.is_file())
}

/// Reads the report that `path` is [recognised](recognises) as part of.
///
/// Without a list of tests, the runs are called `test 1`, `test 2` and so on.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("spectra.csv"), "name\ndemo$A#f():3\ndemo$A#g(int,int):7\n")?;
/// std::fs::write(folder.path().join("matrix.txt"), "1 0 +\n1 1 -\n")?;
/// let spectrum = etiology_formats::gzoltar::read(folder.path())?.spectrum;
/// assert_eq!((spectrum.component_count(), spectrum.total().failed), (2, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read(path: &Path) -> Result<SuiteRun, Error> {
    let folder = folder(path).unwrap_or_else(|| path.to_owned());
    let require = |names: [&str; 2]| {
        let message = || format!("has no {}, which a GZoltar report needs", names[0]);
        find(&folder, names).ok_or_else(|| Error::malformed(path, message()))
    };
    let (matrix_path, spectra_path) = (require(MATRIX)?, require(SPECTRA)?);
    let tests_path = find(&folder, TESTS);
    let (listed, rows) = rayon::join(
        || -> Result<_, Error> {
            Ok((
                listings::components(&spectra_path)?,
                tests_path.as_deref().map(listings::tests).transpose()?,
            ))
        },
        || matrix::read(&matrix_path),
    );
    let (((spectrum, columns), tests), rows) = (listed?, rows?);

    if let Some(row) = rows.iter().find(|row| row.cells != columns.len()) {
        let (cells, names, list) = (row.cells, columns.len(), spectra_path.display());
        let message =
            format!("has {cells} cells, but {list} names {names} components; use files of one run");
        return Err(Error::malformed(&matrix_path, message).at_line(row.line));
    }
    if let (Some(tests), Some(tests_path)) = (&tests, &tests_path) {
        check_agreement(tests, tests_path, &rows, &matrix_path)?;
    }

    let mut run = SuiteRun::from(spectrum);
    let has_repeats = columns.len() > run.spectrum.component_count();
    let mut tests = tests.into_iter().flatten();
    for (row, number) in rows.into_iter().zip(1..) {
        let (name, trace) = tests.next().map_or_else(
            || (format!("test {number}"), String::new()),
            |test| (test.name, test.trace),
        );
        let hits = if has_repeats {
            row.hits.iter().map(|cell| columns[cell]).collect()
        } else {
            row.hits
        };
        let added = run.spectrum.add_run(&name, row.outcome, hits);
        added.map_err(|error| Error::too_large(&matrix_path, error).at_line(row.line))?;
        if row.outcome.is_fail() && !trace.is_empty() {
            run.failures.push(Failure { test: name, text: trace });
        }
    }
    Ok(run)
}

fn check_agreement(
    tests: &[listings::Test],
    path: &Path,
    rows: &[matrix::Row],
    matrix: &Path,
) -> Result<(), Error> {
    let matrix = matrix.display();
    if tests.len() != rows.len() {
        let (tests, rows) = (tests.len(), rows.len());
        let message =
            format!("lists {tests} tests, but {matrix} has {rows} rows; use files of one run");
        return Err(Error::malformed(path, message));
    }
    match tests.iter().zip(rows).find(|(test, row)| test.outcome != row.outcome) {
        Some((test, row)) => {
            let (name, line) = (&test.name, row.line);
            let message = format!(
                "{name:?} has the other outcome on line {line} of {matrix}; use files of one run, in their order"
            );
            Err(Error::ambiguous(path, message).at_line(test.line))
        }
        None => Ok(()),
    }
}

/// Writes components and their scores, in the order given, as GZoltar writes its `ochiai.ranking.csv`.
pub fn write_ranking<'a>(
    path: &Path,
    scores: impl IntoIterator<Item = (&'a str, f64)>,
) -> Result<(), Error> {
    atomic::write(path, |out| {
        let mut table = csv::WriterBuilder::new().delimiter(b';').from_writer(out);
        table.write_record(["name", "suspiciousness_value"])?;
        for (name, score) in scores {
            table.write_record([&*as_text(name), &format!("{score:?}")])?;
        }
        table.flush()
    })
}
