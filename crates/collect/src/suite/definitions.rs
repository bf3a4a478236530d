//! Lines that a test depends on without running them: constants, Python's default arguments, and
//! operators that cut their line short.
//!
//! Coverage alone could never blame them. Here such a line counts as run whenever a line that
//! depends on it does.

use std::fs;
use std::path::Path;

use etiology_formats::coverage::{FileId, Recording};
use foldhash::HashMap;
use itertools::Itertools;

/// Ties the lines of `recording` to the definitions that they use, within its files.
pub(super) fn tie(recording: &mut Recording, root: &Path) {
    let read = |(file, path): (FileId, &str)| {
        Some((file, path.ends_with(".py"), fs::read_to_string(root.join(path)).ok()?))
    };
    let texts = recording.files().filter_map(read).collect_vec();
    let sources = texts.iter().map(|(file, python, text)| Source::new(*file, *python, text));
    let sources = sources.collect_vec();
    let places = sources.iter().enumerate().flat_map(|(index, source)| {
        source.constants().map(move |(name, line)| (name, (index, line)))
    });
    let constants: HashMap<_, _> = places.into_group_map().into_iter().collect();

    for (index, source) in sources.iter().enumerate() {
        let defaults = source.defaults();
        for (number, line) in recording.lines_under_test(source.file) {
            let at = number as usize - 1;
            let mut used =
                defaults.get(at).into_iter().flatten().map(|&at| (index, at)).collect_vec();
            // The list grows as definitions turn out to use others.
            let mut user = Some((index, at));
            for next in 0.. {
                let Some((file, at)) = user else { break };
                for name in names(sources[file].lines.get(at).unwrap_or(&"")) {
                    let found = constants.get(name).and_then(|places| meant(places, file));
                    used.extend(found.filter(|place| !used.contains(place)));
                }
                user = used.get(next).copied();
            }
            if source.lines.get(at + 1).is_some_and(|next| starts_with_short_circuit(next)) {
                used.push((index, at + 1));
            }
            for (file, at) in used {
                let definition = recording.line(sources[file].file, at as u32 + 1);
                recording.tie(line, definition);
            }
        }
    }
}

/// An operator that starts a line is evaluated with its left operand, even when it cuts the right one
/// short, and with it the line's own coverage.
fn starts_with_short_circuit(line: &str) -> bool {
    let word = line.split_whitespace().next();
    // `|| {` and the like start a closure.
    matches!(word, Some("&&" | "||" | "and" | "or")) && !line.ends_with(['{', ','])
}

/// The only constant of a name in the user's own file, or else in the project.
fn meant(places: &[(usize, usize)], user: usize) -> Option<(usize, usize)> {
    let own = places.iter().filter(|(file, _)| *file == user).exactly_one().ok();
    own.or(places.iter().exactly_one().ok()).copied()
}

/// The words of a line that are spelled as constants are, in both languages.
fn names(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| is_constant(word))
}

fn is_constant(word: &str) -> bool {
    word.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
        && word.bytes().any(|byte| byte.is_ascii_uppercase())
}

struct Source<'a> {
    file: FileId,
    is_python: bool,
    lines: Vec<&'a str>,
}

impl<'a> Source<'a> {
    fn new(file: FileId, is_python: bool, text: &'a str) -> Self {
        Self { file, is_python, lines: text.lines().collect() }
    }

    /// Each constant's name, and the index of its first line.
    fn constants(&self) -> impl Iterator<Item = (&'a str, usize)> {
        let name = |line: &'a str| {
            let (left, _) = line.split_once([':', '='])?;
            let mut words = left.split_whitespace().rev();
            let name = words.next().filter(|name| is_constant(name))?;
            let defines = match words.next() {
                None => self.is_python && line.contains(" = "),
                Some(keyword) => matches!(keyword, "const" | "static") && !left.contains('/'),
            };
            defines.then_some(name)
        };
        self.lines.iter().enumerate().filter_map(move |(at, line)| Some((name(line)?, at)))
    }

    /// For each line of a Python function's body, the lines of its header that give a parameter a
    /// default value, if the line mentions that parameter.
    fn defaults(&self) -> Vec<Vec<usize>> {
        let mut used = vec![Vec::new(); self.lines.len()];
        let is_def =
            |line: &str| line.trim_start().trim_start_matches("async ").starts_with("def ");
        for start in self.lines.iter().positions(|line| self.is_python && is_def(line)) {
            let mut depth = 0;
            let closes = |line: &&str| {
                depth += line.matches('(').count() as isize - line.matches(')').count() as isize;
                depth <= 0
            };
            let Some(length) = self.lines[start..].iter().position(closes) else { continue };
            let header = start..=start + length;
            let given =
                header.flat_map(|at| with_defaults(self.lines[at]).map(move |name| (name, at)));
            let given = given.collect_vec();

            let inside =
                |line: &&str| line.trim().is_empty() || indent(line) > indent(self.lines[start]);
            let body = self.lines.iter().enumerate().skip(start + length + 1);
            for (at, line) in body.take_while(|(_, line)| inside(line)) {
                let words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
                let mentioned = given.iter().filter(|(name, _)| words.clone().contains(name));
                used[at].extend(mentioned.map(|&(_, header_line)| header_line).dedup());
            }
        }
        used
    }
}

/// The parameters that one line of a header gives defaults to, as `name=1` or `name: Type = 1`.
fn with_defaults(line: &str) -> impl Iterator<Item = &str> {
    line.match_indices('=').filter_map(|(equals, _)| {
        let before = &line[..equals];
        let is_annotated = before.ends_with(' ');
        let before = before.rsplit_once(':').filter(|_| is_annotated).map_or(before, |cut| cut.0);
        before.trim_end().rsplit([' ', '(', ',']).next().filter(|name| !name.is_empty())
    })
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

#[cfg(test)]
mod tests {
    use etiology_formats::coverage::{TestResult, Verdict};

    use super::*;

    /// The components of a test that ran one line of the first file.
    fn blamed(files: &[(&str, &str)], number: u32) -> Vec<String> {
        let (root, mut recording) = (tempfile::tempdir().unwrap(), Recording::default());
        let add = |(name, text): &(&str, &str)| {
            fs::write(root.path().join(name), text).unwrap();
            recording.file(name)
        };
        let first = files.iter().map(add).collect_vec()[0];
        let lines = vec![recording.line(first, number)];
        let (name, text) = (String::new(), String::new());
        recording.add_test(TestResult { name, verdict: Verdict::Passed, text }, lines);
        tie(&mut recording, root.path());
        let spectrum = recording.finish().unwrap().spectrum;
        spectrum.runs()[0].hits().iter().map(|hit| spectrum.component_name(hit).into()).collect()
    }

    #[test]
    fn a_line_depends_on_its_constants_and_on_theirs() {
        let user = "const HOUR: u32 = 60 * MINUTE;\nconst DAY: u32 = 24 * HOUR;\n    hours * HOUR";
        let other = "pub static MINUTE: u32 = 60;\npub const HOUR: u32 = 1;";
        assert_eq!(blamed(&[("a.rs", user), ("b.rs", other)], 3), ["a.rs:1", "a.rs:3", "b.rs:1"]);
    }

    #[test]
    fn a_left_operand_depends_on_the_operator_that_starts_the_next_line() {
        assert_eq!(blamed(&[("a.rs", "if a\n    && b\n    && c\n{")], 1), ["a.rs:1", "a.rs:2"]);
    }

    #[test]
    fn a_constant_that_could_be_either_of_two_is_not_guessed() {
        let files = [("a.py", "print(LIMIT)"), ("b.py", "LIMIT = 1"), ("c.py", "LIMIT: int = 2")];
        assert_eq!(blamed(&files, 1), ["a.py:1"]);
        assert_eq!(blamed(&files[..2], 1), ["a.py:1", "b.py:1"]);
    }

    #[test]
    fn a_line_depends_on_the_defaults_of_the_parameters_that_it_mentions() {
        let source =
            "def f(\n    a=1,\n    b: dict[str, int] = {},\n):\n    print(b)\n    print(a)\nb = 2";
        assert_eq!(blamed(&[("a.py", source)], 5), ["a.py:3", "a.py:5"]);
        assert_eq!(blamed(&[("a.py", source)], 6), ["a.py:2", "a.py:6"]);
        assert_eq!(blamed(&[("a.py", source)], 7), ["a.py:7"]);
    }
}
