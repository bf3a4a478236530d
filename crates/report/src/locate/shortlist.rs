//! The first suspects, as people read them: by file and line, with the source.

use etiology_bayes_rank::Suspect;
use etiology_evidence::priors::Location;
use etiology_spectra::Tally;
use indexmap::IndexMap;
use itertools::Itertools;

use super::Case;
use crate::wording::{count, list};

/// Source lines are cut to this many characters, since generated code has no bound on them.
const LINE_WIDTH: usize = 200;

/// One component.
#[derive(Clone, Debug)]
pub(super) struct Member {
    /// As in the spectrum.
    pub(super) name: String,
    /// `file:line` where it has those.
    pub(super) label: String,
    pub(super) file: Option<String>,
    pub(super) line: Option<u32>,
    pub(super) function: Option<String>,
    pub(super) code: Option<String>,
    pub(super) reasons: Vec<&'static str>,
    pub(super) is_modelled: bool,
}

/// Components that the data cannot separate.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) rank: usize,
    /// For each member.
    pub(super) score: f64,
    pub(super) tally: Tally,
    /// In the order of the source.
    pub(super) members: Vec<Member>,
}

/// The lines of each file that was asked for and found, under its path from the root.
pub(super) type Sources = IndexMap<String, Vec<String>>;

/// Makes entries, and keeps the source files that it reads on the way.
pub(super) struct Shortlister<'a> {
    case: &'a Case<'a>,
    paths: IndexMap<String, Option<String>>,
    pub(super) sources: Sources,
}

impl<'a> Shortlister<'a> {
    /// Files beyond this many are not read.
    const MAX_FILES: usize = 200;

    pub(super) fn new(case: &'a Case<'a>) -> Self {
        Self { case, paths: IndexMap::new(), sources: Sources::new() }
    }

    pub(super) fn entry(&mut self, suspect: &Suspect) -> Entry {
        let mut members =
            suspect.components.iter().map(|&component| self.member(component)).collect_vec();
        members.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        Entry { rank: suspect.rank, score: suspect.score, tally: suspect.tally, members }
    }

    fn member(&mut self, component: usize) -> Member {
        let name = self.case.spectrum.component_name(component);
        let location = Location::parse(name);
        let file = location.as_ref().map(|location| self.path(&location.file));
        let line = location.as_ref().and_then(|location| location.line);
        let code = file
            .as_ref()
            .zip(line)
            .and_then(|(file, line)| self.sources.get(file)?.get((line as usize).checked_sub(1)?));
        let function = location.and_then(|location| location.function);
        let label = match (&file, line, function) {
            // A class's package is long, and is no path unless its source was found.
            (Some(file), Some(line), _) if code.is_none() => format!("{}:{line}", brief(file)),
            (Some(file), Some(line), _) => format!("{file}:{line}"),
            (_, None, Some(_)) => method(name),
            _ => name.to_owned(),
        };
        Member {
            name: name.to_owned(),
            label,
            code: code.map(|code| code.trim().to_owned()),
            function: function.map(str::to_owned),
            file,
            line,
            reasons: self.case.reasons(component),
            is_modelled: self.case.modelled.contains(&component),
        }
    }

    /// Where `file` was found, or else `file` itself.
    fn path(&mut self, file: &str) -> String {
        if !self.paths.contains_key(file) && self.paths.len() < Self::MAX_FILES {
            let path = (self.case.source)(file).map(|source| {
                let lines = source
                    .text
                    .lines()
                    .map(|line| line.replace('\t', "    ").chars().take(LINE_WIDTH).collect());
                self.sources.insert(source.path.clone(), lines.collect());
                source.path
            });
            self.paths.insert(file.to_owned(), path);
        }
        self.paths.get(file).cloned().flatten().unwrap_or_else(|| file.to_owned())
    }
}

impl Entry {
    /// The probability that one of the members is at fault, if they exclude each other.
    pub(super) fn total(&self) -> f64 {
        (self.score * self.members.len() as f64).min(1.0)
    }

    /// `a.py:3`, or `one of 3 lines (a.py:3-5)`.
    pub(super) fn title(&self) -> String {
        match &self.members[..] {
            [only] => only.label.clone(),
            members => {
                format!("one of {} ({})", count(members.len(), noun(members)), summary(members))
            }
        }
    }
}

pub(super) fn noun(members: &[Member]) -> &'static str {
    if members.iter().all(|member| member.line.is_some()) { "line" } else { "component" }
}

/// A Java file without its package, and any other as it is.
fn brief(file: &str) -> &str {
    file.rsplit_once('/').filter(|_| file.ends_with(".java")).map_or(file, |(_, name)| name)
}

/// `Class#method(types)` from GZoltar's name, with a long list of types left out.
fn method(name: &str) -> String {
    let name = name.split_once('$').map_or(name, |(_, rest)| rest);
    match name.split_once('(') {
        Some((method, types)) if types.len() > 20 => format!("{method}(…)"),
        _ => name.to_owned(),
    }
}

/// Members in few words: `Sum.java:3-5,9 and Mean.java:2`.
pub(super) fn summary(members: &[Member]) -> String {
    const MOST_RANGES: usize = 4;
    let same_file = |a: &Member, b: &Member| a.file == b.file && a.line.and(b.line).is_some();
    let parts = members.chunk_by(same_file).map(|members| match &members[0] {
        Member { file: Some(file), line: Some(_), .. } => {
            let lines = members.iter().filter_map(|member| member.line).dedup().collect_vec();
            let mut ranges = lines.chunk_by(|a, b| b - a == 1).map(|run| match run {
                [first, .., last] => format!("{first}-{last}"),
                _ => run[0].to_string(),
            });
            let shown = ranges.by_ref().take(MOST_RANGES).join(",");
            let file = brief(file);
            format!("{file}:{shown}{}", if ranges.next().is_some() { ",…" } else { "" })
        }
        Member { label, .. } => label.clone(),
    });
    list(&parts.collect_vec(), 3)
}
