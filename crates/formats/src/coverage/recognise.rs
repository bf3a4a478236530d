//! Tells the formats apart by their first bytes, and finds them in folders.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::{mhs2, saved};
use crate::{Error, text};

const HEAD_BYTES: u64 = 1 << 16;

/// A folder's other files are not even opened.
const EXTENSIONS: [&str; 7] = ["json", "xml", "info", "lcov", "dat", "tcm", "mhs2"];

/// In the order of preference, where a folder holds one run in several formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Format {
    CoveragePy,
    Lcov,
    Saved,
    Tcm,
    Mhs2,
    Junit,
}

/// Whether `path` is a file that [`read`](super::read) takes, or a folder that holds one.
pub fn recognises(path: &Path) -> bool {
    find(path).is_ok_and(|found| !found.is_empty())
}

/// The files that a user's paths stand for.
#[derive(Default)]
pub(super) struct Inputs {
    pub(super) coverage: Vec<(PathBuf, Format)>,
    pub(super) reports: Vec<PathBuf>,
    pub(super) warnings: Vec<String>,
}

impl Inputs {
    pub(super) fn gather(paths: &[PathBuf], junit: &[PathBuf]) -> Result<Self, Error> {
        let mut inputs = Self::default();
        for path in paths {
            let found = find(path)?;
            let best = found.iter().map(|&(_, format)| format).min();
            let best = best.ok_or_else(|| unrecognised(path))?;
            let reports_wanted = !path.is_dir()
                || junit.is_empty()
                    && matches!(best, Format::CoveragePy | Format::Lcov | Format::Junit);
            for (file, format) in found {
                match format {
                    Format::Junit => inputs.reports.extend(reports_wanted.then_some(file)),
                    _ if format == best => inputs.coverage.push((file, format)),
                    _ => inputs.warnings.push(format!(
                        "{} was not read, since its folder also holds coverage in another format",
                        file.display()
                    )),
                }
            }
        }
        for path in junit {
            let before = inputs.reports.len();
            let reports = find(path)?.into_iter().filter(|&(_, format)| format == Format::Junit);
            inputs.reports.extend(reports.map(|(file, _)| file));
            if inputs.reports.len() == before {
                return Err(Error::malformed(path, "holds no JUnit XML (no <testsuite> element)"));
            }
        }
        // A file may be named twice, or both by itself and by its folder.
        let mut seen = HashSet::default();
        let mut is_new = |file: &PathBuf| seen.insert(file.canonicalize().unwrap_or(file.clone()));
        inputs.coverage.retain(|(file, _)| is_new(file));
        inputs.reports.retain(is_new);
        Ok(inputs)
    }

    pub(super) fn files(&self, wanted: Format) -> Vec<&Path> {
        let files = self.coverage.iter().filter(|&&(_, format)| format == wanted);
        files.map(|(path, _)| path.as_path()).collect()
    }
}

fn unrecognised(path: &Path) -> Error {
    let formats = "GZoltar, coverage.py JSON, LCOV, TCM, MHS2, a saved spectrum, OTLP, Jaeger";
    let message = match path.is_dir() {
        true => format!(
            "holds no file in a known format ({formats} or span CSV); for a state spectrum, name the file itself"
        ),
        false => format!("is not in a known format ({formats} or CSV)"),
    };
    Error::malformed(path, message)
}

fn find(path: &Path) -> Result<Vec<(PathBuf, Format)>, Error> {
    let mut files = vec![path.to_owned()];
    if path.is_dir() {
        let listing = path.read_dir().and_then(|dir| dir.map(|entry| Ok(entry?.path())).collect());
        files = listing.map_err(|error| Error::io(path, error))?;
        files.retain(|file| {
            let name = text::plain_name(file);
            name.rsplit_once('.').is_some_and(|(_, end)| EXTENSIONS.contains(&end))
                && file.is_file()
        });
        files.sort();
    }
    let mut found = Vec::new();
    for file in files {
        let head = text::head(&file, HEAD_BYTES)?;
        if file == path && head.trim().is_empty() {
            return Err(Error::malformed(path, "is empty"));
        }
        if file == path {
            text::refuse_wrapped_json(path, &head)?;
        }
        found.extend(format_of(&head).map(|format| (file, format)));
    }
    Ok(found)
}

fn format_of(head: &str) -> Option<Format> {
    let head = head.trim_start();
    let has_key = |key: &str| head.contains(&format!("\"{key}\""));
    if head.starts_with('<') {
        return (head.contains("<testsuite") || head.contains("<testcase"))
            .then_some(Format::Junit);
    }
    if head.starts_with('{') {
        let per_file = ["show_contexts", "executed_lines", "contexts"].into_iter().any(has_key);
        let coverage_py = (has_key("files") && per_file).then_some(Format::CoveragePy);
        return has_key(saved::MARK).then_some(Format::Saved).or(coverage_py);
    }
    let mut lines = text::lines(head).map(str::trim).filter(|line| !line.is_empty());
    let is_section = |line: &str| {
        ["#metadata", "#tests", "#uuts"].iter().any(|name| line.eq_ignore_ascii_case(name))
    };
    if head.starts_with('#') && lines.clone().any(is_section) {
        return Some(Format::Tcm);
    }
    let first = lines.find(|line| !line.starts_with('#'))?;
    if ["TN:", "SF:", "KF:"].iter().any(|tag| first.starts_with(tag)) {
        return Some(Format::Lcov);
    }
    mhs2::starts_with(first, lines.next()?).then_some(Format::Mhs2)
}
