//! Decides from the source text which covered lines can be suspects, and which belong to tests.

use std::fs;
use std::path::Path;

use etiology_formats::coverage::{FileId, LineId, Recording};
use foldhash::HashMap;

use super::llvm::{Mapping, SourceLine};
use super::workspace::Workspace;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// A blank, a comment, bare punctuation or a signature: a region can span it, but it does nothing.
    Filler,
    Code,
    Test,
}

pub(super) struct Sources<'a> {
    workspace: &'a Workspace,
    mapping: &'a Mapping,
    /// `None` for generated files and those of other projects.
    files: HashMap<u32, Option<(FileId, Vec<Kind>)>>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(workspace: &'a Workspace, mapping: &'a Mapping) -> Self {
        Self { workspace, mapping, files: HashMap::default() }
    }

    pub(super) fn record(
        &mut self,
        lines: &[SourceLine],
        recording: &mut Recording,
    ) -> Vec<LineId> {
        let record = |&(file, number): &SourceLine| {
            let load = || load(self.mapping.file(file), self.workspace, recording);
            let (file, kinds) = self.files.entry(file).or_insert_with(load).as_mut()?;
            let kind = kinds.get_mut((number as usize).checked_sub(1)?)?;
            let line = (*kind != Kind::Filler).then(|| recording.line(*file, number))?;
            if std::mem::replace(kind, Kind::Code) == Kind::Test {
                recording.mark_test_code(line);
            }
            Some(line)
        };
        lines.iter().filter_map(record).collect()
    }
}

fn load(
    path: &Path,
    workspace: &Workspace,
    recording: &mut Recording,
) -> Option<(FileId, Vec<Kind>)> {
    let path = path.canonicalize().ok().filter(|path| !path.starts_with(&workspace.target))?;
    let name = path.strip_prefix(&workspace.root).ok()?.to_string_lossy();
    Some((recording.file(&name), kinds(&fs::read_to_string(&path).ok()?)))
}

/// Whether a line, given from the workspace's root, is in an integration test or a unit test.
pub(super) fn is_test_code(root: &Path, path: &str, line: usize) -> bool {
    let kinds = || kinds(&fs::read_to_string(root.join(path)).unwrap_or_default());
    Path::new(path).iter().any(|part| part == "tests")
        || kinds().get(line.wrapping_sub(1)) == Some(&Kind::Test)
}

/// An item under a test attribute is taken to end at the next line that is indented no further and
/// closes it, as in formatted code.
pub(super) fn kinds(source: &str) -> Vec<Kind> {
    let (mut test_indent, mut in_signature) = (None, false);
    let kind = |line: &str| {
        let code = line.trim();
        let indent = line.len() - line.trim_start().len();
        if code.starts_with("#![cfg(test)]") {
            test_indent = Some(None);
        } else if test_indent.is_none() && is_test_attribute(code) {
            test_indent = Some(Some(indent));
        }
        let is_signature = in_signature || starts_function(code);
        // What follows the brace, in a function on one line, is code.
        let body = code.split_once('{').map(|(_, body)| body);
        in_signature = is_signature && body.is_none() && !code.ends_with(';');
        let kind = match test_indent {
            _ if is_filler(code) || is_signature && body.is_none_or(str::is_empty) => Kind::Filler,
            Some(_) => Kind::Test,
            None => Kind::Code,
        };
        let ends_item = code.starts_with('}') || code.ends_with([';', '}', ',']);
        test_indent.take_if(|item| *item == Some(indent) && ends_item && !code.starts_with("//"));
        kind
    };
    source.lines().map(kind).collect()
}

fn is_test_attribute(code: &str) -> bool {
    let path = code.strip_prefix("#[").and_then(|rest| rest.split(['(', ']']).next());
    path.is_some_and(|path| path == "test" || path.ends_with("::test"))
        || ["#[cfg(test)]", "#[cfg(all(test,"].iter().any(|start| code.starts_with(start))
}

fn starts_function(code: &str) -> bool {
    let qualifiers = ["pub", "const", "async", "unsafe", "extern", "\""];
    let mut words = code.split_whitespace();
    words.find(|word| !qualifiers.iter().any(|start| word.starts_with(start))) == Some("fn")
}

fn is_filler(code: &str) -> bool {
    let words = code.trim_matches(|c: char| c.is_whitespace() || "{}()[];,".contains(c));
    words.is_empty() || words == "else" || words.starts_with("//")
}

#[cfg(test)]
mod tests {
    use super::Kind::{Code, Filler, Test};
    use super::kinds;

    #[test]
    fn a_test_module_ends_at_its_closing_brace() {
        let lines = [
            ("pub(crate) fn first(", Filler),
            ("    a: u8,", Filler),
            (") -> u8 {", Filler),
            ("    let b = a;", Code),
            ("    // A comment.", Filler),
            ("    } else {", Filler),
            ("}", Filler),
            ("#[cfg(test)]", Test),
            ("use std::fmt;", Test),
            ("fn second() {}", Code),
            ("#[cfg(test)]", Test),
            ("mod tests {", Test),
            ("    fn helper() {}", Test),
            ("    fn other() {}", Test),
            ("}", Filler),
            ("#[cfg(not(test))]", Code),
            ("fn third() {}", Code),
        ];
        assert_eq!(kinds(&lines.map(|(text, _)| text).join("\n")), lines.map(|(_, kind)| kind));
    }
}
