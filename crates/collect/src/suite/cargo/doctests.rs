//! Follows the doctests that `runner.bash` starts, and gives them rustdoc's verdicts.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use etiology_formats::coverage::{Recording, TestResult, Verdict};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::Covered;
use super::llvm::{Mapping, SourceLine};
use crate::process;
use crate::suite::growing_file::GrowingFile;
use crate::suite::{Error, Progress};

/// Rustdoc's name for a doctest's own crate, whose lines it places only roughly in the source.
const DOCTEST_CRATE: &str = "rust_out";
const PASSING: &str = "a passing doctest";
const MARKER: &str = "etiology: ";

pub(super) struct Doctests {
    scratch: PathBuf,
    timeout: Duration,
    /// Lines of `ID PID` when a doctest starts, and `ID ended`.
    journal: GrowingFile,
    running: HashMap<String, (u32, Instant)>,
    timed_out: HashSet<String>,
    ended: HashMap<String, Result<Vec<SourceLine>, Error>>,
}

impl Doctests {
    pub(super) fn new(scratch: &Path, timeout: Duration) -> Result<Self, Error> {
        Ok(Self {
            scratch: scratch.to_owned(),
            timeout,
            journal: GrowingFile::create(&scratch.join("doctests"))?,
            running: HashMap::default(),
            timed_out: HashSet::default(),
            ended: HashMap::default(),
        })
    }

    pub(super) fn progress(&self) -> Progress {
        match self.running.len() + self.ended.len() {
            0 => Progress::Preparing,
            started => Progress::Doctests { started },
        }
    }

    /// Stops doctests that hang, and reads the ones that have ended, since each holds megabytes.
    pub(super) fn catch_up(&mut self, mapping: &mut Mapping) {
        let news = self.journal.new_lines();
        let mut ended = Vec::new();
        for (id, word) in news.lines().filter_map(|line| line.split_once(' ')) {
            match word.parse() {
                Ok(pid) => drop(self.running.insert(id.to_owned(), (pid, Instant::now()))),
                Err(_) => ended.extend(self.running.remove_entry(id).map(|(id, _)| id)),
            }
        }
        for (id, &(pid, since)) in &self.running {
            if since.elapsed() > self.timeout && self.timed_out.insert(id.clone()) {
                process::kill_descendant(pid);
            }
        }
        for id in ended {
            let folder = self.scratch.join(&id);
            self.ended.insert(id, lines_of(&folder, mapping));
            // The whole scratch folder goes later in any case.
            let _ = fs::remove_dir_all(folder);
        }
    }

    /// Rustdoc's `output` ties only failing doctests to their names, so the others share one.
    pub(super) fn finish(
        mut self,
        mapping: &mut Mapping,
        output: &str,
        recording: &mut Recording,
    ) -> Result<Vec<Covered>, Error> {
        self.catch_up(mapping);
        let mut covered = Vec::new();
        let mut unidentified = Vec::new();
        for (name, text) in failures(output).sorted() {
            let id = text.lines().find_map(|line| line.strip_prefix(MARKER)).unwrap_or_default();
            let lines = self.ended.remove(id).transpose()?.unwrap_or_default();
            // One that should have panicked and did not is among those that exited well.
            if id.is_empty() && text.contains("panic") {
                unidentified.push(name);
            }
            let verdict =
                if self.timed_out.contains(id) { Verdict::TimedOut } else { Verdict::Failed };
            let text = text.replace(&format!("{MARKER}{id}\n"), "").trim().to_owned();
            covered.push((TestResult { name: name.to_owned(), verdict, text }, lines));
        }
        let passes_are_known = unidentified.is_empty();
        if self.ended.len() > unidentified.len() {
            let what = "the passing doctests are left out, since their coverage cannot be told from that of the ones that should have panicked and did not";
            recording.warn(what, unidentified);
        }
        let passes: Vec<_> = self.ended.into_values().filter(|_| passes_are_known).try_collect()?;
        let result =
            TestResult { name: PASSING.into(), verdict: Verdict::Passed, text: String::new() };
        let passes = passes.into_iter().filter(|lines: &Vec<_>| !lines.is_empty());
        covered.extend(passes.map(|lines| (result.clone(), lines)));
        Ok(covered)
    }
}

fn lines_of(folder: &Path, mapping: &mut Mapping) -> Result<Vec<SourceLine>, Error> {
    mapping.add_except(&folder.join("executable"), Some(DOCTEST_CRATE))?;
    mapping.lines(folder)
}

/// The name and output of each failure, from sections that start with `---- NAME stdout ----`.
pub(super) fn failures(output: &str) -> impl Iterator<Item = (&str, &str)> {
    output.split("\n---- ").skip(1).filter_map(|section| {
        let (name, rest) = section.split_once(" stdout ----\n")?;
        Some((name, rest.split_once("\nfailures:\n").map_or(rest, |(text, _)| text)))
    })
}
