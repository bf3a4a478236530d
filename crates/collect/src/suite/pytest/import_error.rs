//! Why a test file could not be imported, from pytest's report.

use std::path::Path;

/// The exception, and the place if it is a syntax error. That line never runs, so no trace has it.
pub(super) struct ImportError<'a> {
    pub(super) message: &'a str,
    /// A file of the project, from its root, and a line.
    pub(super) place: Option<(String, u32)>,
}

impl<'a> ImportError<'a> {
    pub(super) fn parse(report: &'a str, root: &Path) -> Self {
        let mut lines =
            report.trim().lines().rev().map(|line| line.strip_prefix("E ").unwrap_or(line).trim());
        let message = lines.next().unwrap_or_default();
        let place = |frame: &str| {
            let (path, rest) = frame.split_once("\", line ")?;
            let (path, root) = (root.join(path).canonicalize().ok()?, root.canonicalize().ok()?);
            let number = rest.parse().ok().filter(|&number| number > 0)?;
            Some((path.strip_prefix(root).ok()?.to_str()?.to_owned(), number))
        };
        let is_syntax = ["SyntaxError", "IndentationError", "TabError"]
            .iter()
            .any(|name| message.starts_with(name));
        let frame = lines.find_map(|line| line.strip_prefix("File \"")).filter(|_| is_syntax);
        Self { message, place: frame.and_then(place) }
    }
}
