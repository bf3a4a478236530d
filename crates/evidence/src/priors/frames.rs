//! The frames in a failure's text, as Java, Python, pytest, Rust and their like print them.

use super::Location;
use super::location::{file_of_class, slashed};

/// Rust's own and downloaded sources, whose paths end just as a project's do.
const FOREIGN: [&str; 4] = ["/rustc/", "/rustlib/", "/registry/src/", "/git/checkouts/"];

/// The frames, the innermost first.
pub(super) fn frames(text: &str) -> Vec<Location<'_>> {
    // Java prints the root cause last.
    let causes = text.rsplit("Caused by: ");
    let mut frames: Vec<_> =
        causes.flat_map(|cause| cause.lines().flat_map(frames_of_line)).collect();
    frames.retain(|frame| !FOREIGN.iter().any(|marker| frame.file.contains(marker)));
    // Python prints the innermost frame last.
    if frames.first().is_some_and(|frame| frame.file.ends_with(".py")) {
        frames.reverse();
    }
    frames
}

fn frames_of_line(line: &str) -> Vec<Location<'_>> {
    match python(line) {
        Some(frame) => vec![frame],
        None => line
            .split_whitespace()
            .filter_map(|word| java(word).or_else(|| path_and_line(word)))
            .collect(),
    }
}

/// `File "app/sum.py", line 9, in mean`
fn python(line: &str) -> Option<Location<'_>> {
    let (path, rest) = line.split_once("File \"")?.1.split_once("\", line ")?;
    Some(Location { file: slashed(path), line: Some(leading_number(rest)?), function: None })
}

/// `java.base/org.demo.Parser$Token.next(Parser.java:42)`
fn java(word: &str) -> Option<Location<'_>> {
    let (method, source) = word.split_once('(')?;
    let (class, method) = method.rsplit('/').next()?.rsplit_once('.')?;
    let line = leading_number(source.split_once(':').filter(|source| !source.0.contains('/'))?.1)?;
    let function = match method {
        "<init>" => class.rsplit(['.', '$']).next(),
        _ => Some(method),
    };
    Some(Location { file: file_of_class(class).into(), line: Some(line), function })
}

/// `app/sum.py:9:`, `./src/lib.rs:10:5` or `(C:\app\sum.js:3:1)`
fn path_and_line(word: &str) -> Option<Location<'_>> {
    let word = word.trim_start_matches(['(', '[', '\'', '"']).trim_start_matches("file://");
    let (end, line) =
        word.match_indices(':').find_map(|(at, _)| Some((at, leading_number(&word[at + 1..])?)))?;
    let extension = word[..end].rsplit_once('.')?.1;
    extension.starts_with(char::is_alphabetic).then(|| Location {
        file: slashed(&word[..end]),
        line: Some(line),
        function: None,
    })
}

pub(super) fn leading_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
