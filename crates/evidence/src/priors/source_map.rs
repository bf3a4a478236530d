//! The components of each source file, found by paths that other tools spell in their own ways.

use std::borrow::Cow;

use etiology_spectra::HitSpectrum;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::Location;

pub(super) struct Entry<'a> {
    pub(super) component: usize,
    pub(super) line: Option<u32>,
    pub(super) function: Option<&'a str>,
}

pub(super) struct SourceMap<'a> {
    /// Each file's components, by line.
    files: IndexMap<Cow<'a, str>, Vec<Entry<'a>>, RandomState>,
    /// The files with each stem, in lower case.
    by_stem: HashMap<String, Vec<usize>>,
}

impl<'a> SourceMap<'a> {
    pub(super) fn new(spectrum: &'a HitSpectrum) -> Self {
        let mut files = IndexMap::<_, Vec<_>, _>::default();
        for (component, name) in spectrum.components().enumerate() {
            if let Some(Location { file, line, function }) = Location::parse(name) {
                files.entry(file).or_default().push(Entry { component, line, function });
            }
        }
        let mut by_stem = HashMap::<_, Vec<_>>::default();
        for (index, (file, entries)) in files.iter_mut().enumerate() {
            entries.sort_unstable_by_key(|entry| entry.line);
            by_stem.entry(stem(file).to_lowercase()).or_default().push(index);
        }
        Self { files, by_stem }
    }

    pub(super) fn files(&self) -> impl Iterator<Item = (&str, &[Entry<'a>])> {
        self.files.iter().map(|(file, entries)| (&**file, &entries[..]))
    }

    /// The files with this stem, in any case.
    pub(super) fn with_stem(
        &self,
        name: &str,
    ) -> impl Iterator<Item = (&str, &[Entry<'a>])> + use<'_, 'a> {
        let indices = self.by_stem.get(&name.to_lowercase()).into_iter().flatten();
        indices
            .filter_map(|&index| self.files.get_index(index))
            .map(|(file, entries)| (&**file, &entries[..]))
    }

    /// The components of the files that `path` may mean: those that it ends in or that end in it, and
    /// of them the ones with the most folders in common.
    pub(super) fn find(&self, path: &str) -> Vec<&[Entry<'a>]> {
        if let Some(entries) = self.files.get(path) {
            return vec![entries];
        }
        let shared = |file: &str| {
            let mut parts = file.rsplit('/').zip(path.rsplit('/'));
            parts.try_fold(0, |count, (ours, theirs)| {
                ours.eq_ignore_ascii_case(theirs).then_some(count + 1)
            })
        };
        let matches: Vec<_> = self
            .with_stem(stem(path))
            .filter_map(|(file, entries)| Some((shared(file)?, entries)))
            .collect();
        let most = matches.iter().map(|found| found.0).max();
        matches.into_iter().filter(|found| Some(found.0) == most).map(|found| found.1).collect()
    }
}

/// The entries on the lines `first..=last`.
pub(super) fn on_lines<'e, 'a>(entries: &'e [Entry<'a>], first: u32, last: u32) -> &'e [Entry<'a>] {
    let rest = &entries[entries.partition_point(|entry| entry.line < Some(first))..];
    &rest[..rest.partition_point(|entry| entry.line <= Some(last))]
}

/// A file's name without its folder and its last extension.
pub(super) fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
