//! When tests that passed at some revision fail, the fault is most likely in what changed since.

use std::collections::BTreeMap;

use super::frames::leading_number;
use super::source_map::{SourceMap, on_lines};
use super::{Priors, Reason};

/// The prior odds that a fault is in the changed components, all together, and not in the others.
const ODDS: f64 = 4.0;
const MAX_FACTOR: f64 = 1e4;
/// A statement that starts this far from a change may be part of it, or depend on what was deleted.
const NEAR: u32 = 2;

/// The lines that differ from some revision, numbered as they are now.
///
/// ```
/// use etiology_evidence::priors::Changes;
///
/// let changes = Changes::from_diff("--- a/app.py\n+++ b/app.py\n@@ -7,2 +7,2 @@\n x = 1\n-y = 2\n+y = 3\n");
/// assert!(changes.contains("app.py", 8) && !changes.contains("app.py", 7));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Changes {
    files: BTreeMap<String, FileChanges>,
}

#[derive(Clone, Debug, Default)]
struct FileChanges {
    /// First and last lines.
    added: Vec<(u32, u32)>,
    /// The lines that follow a deletion.
    after_deletion: Vec<u32>,
}

impl Changes {
    /// Reads a unified diff, as `git diff` and `diff -u` print it. Other text in it is passed over.
    pub fn from_diff(diff: &str) -> Self {
        let mut files = BTreeMap::<String, FileChanges>::new();
        // Among line feeds, a carriage return belongs to the code that changed.
        let end = if diff.contains('\n') { '\n' } else { '\r' };
        let (mut lines, mut path) = (diff.split_terminator(end), String::new());
        while let Some(header) = lines.next() {
            if let Some(name) = header.strip_prefix("+++ ") {
                path = new_path(name);
            }
            let Some((mut old_left, mut line, mut new_left)) = hunk(header) else { continue };
            let file = files.entry(path.clone()).or_default();
            while (old_left, new_left) != (0, 0)
                && let Some(text) = lines.next()
            {
                let (old, new) = match text.bytes().next() {
                    Some(b'\\') => continue,
                    Some(b'+') => (0, 1),
                    Some(b'-') => (1, 0),
                    _ => (1, 1),
                };
                match (old, new) {
                    (0, _) => file.added.push((line, line)),
                    (_, 0) => file.after_deletion.push(line),
                    _ => {}
                }
                (old_left, new_left) = (old_left.saturating_sub(old), new_left.saturating_sub(new));
                line = line.saturating_add(new);
            }
        }
        Self { files }
    }

    /// Marks all of a file as new.
    pub fn add_file(&mut self, path: &str) {
        self.files.entry(path.to_owned()).or_default().added.push((0, u32::MAX));
    }

    /// Whether this line is new or was edited.
    pub fn contains(&self, path: &str, line: u32) -> bool {
        self.files.get(path).is_some_and(|file| {
            file.added.iter().any(|&(first, last)| (first..=last).contains(&line))
        })
    }

    pub(super) fn weigh(&self, priors: &mut Priors, map: &SourceMap) {
        let mut marks = BTreeMap::new();
        for (path, file) in &self.files {
            for entries in map.find(path) {
                let added = file
                    .added
                    .iter()
                    .map(|&(first, last)| (first.saturating_sub(NEAR), last.saturating_add(NEAR)));
                let deleted = file
                    .after_deletion
                    .iter()
                    .map(|&line| (line.saturating_sub(NEAR), line.saturating_add(NEAR - 1)));
                let near =
                    added.chain(deleted).flat_map(|(first, last)| on_lines(entries, first, last));
                // Of a component without a line, all that is known is that its file changed.
                for entry in near.chain(entries.iter().take_while(|entry| entry.line.is_none())) {
                    marks.entry(entry.component).or_insert(Reason::NearChange);
                }
                let changed =
                    file.added.iter().flat_map(|&(first, last)| on_lines(entries, first, last));
                marks.extend(changed.map(|entry| (entry.component, Reason::Changed)));
            }
        }
        let changed = marks.values().filter(|&&reason| reason == Reason::Changed).count().max(1);
        let others = priors.factors.len().saturating_sub(changed);
        let factor = (ODDS * others as f64 / changed as f64).clamp(ODDS, MAX_FACTOR);
        for (component, reason) in marks {
            priors.scale(
                component,
                if reason == Reason::Changed { factor } else { factor.sqrt() },
                reason,
            );
        }
    }
}

/// From `@@ -7,2 +8,3 @@`: the number of old lines, the first new line, and the number of new lines.
fn hunk(header: &str) -> Option<(u32, u32, u32)> {
    let (old, new) = header.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    let length =
        |range: &str| range.split_once(',').map_or(Some(1), |(_, length)| leading_number(length));
    // An empty range is given by the line before it.
    let first = leading_number(new)?.saturating_add(u32::from(length(new)? == 0));
    Some((length(old)?, first, length(new)?))
}

fn new_path(name: &str) -> String {
    let name = name.split('\t').next().unwrap_or(name).trim().trim_matches('"');
    name.strip_prefix("b/").unwrap_or(name).replace("\\\"", "\"").replace("\\\\", "/")
}
