//! Hypergraphs as text: one edge a line, as whole numbers with spaces or commas between them.

use std::path::Path;

use etiology_bayes_rank::Conflicts;

use crate::{Error, text};

/// What may stand between and around the numbers.
const SPACING: &[u8] = b" \t\r,;{}[]";

/// Whether `path` is a file whose first edge holds only numbers.
pub fn recognises(path: &Path) -> bool {
    let head = text::head(path, 1 << 16).unwrap_or_default();
    let mut lines = head.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    let is_edge = |line: &str| {
        line.bytes().all(|byte| byte.is_ascii_digit() || SPACING.contains(&byte))
            && line.contains(|c: char| c.is_ascii_digit())
    };
    lines.find(|line| !line.is_empty()).is_some_and(is_edge)
}

/// Reads a hypergraph. Blank lines are passed over, and `#` starts a comment.
///
/// ```
/// let file = tempfile::NamedTempFile::new()?;
/// std::fs::write(&file, "1 2\n\n1, 3  # the second failure\n")?;
/// let conflicts = etiology_formats::hypergraph::read(file.path())?;
/// assert_eq!(conflicts, etiology_bayes_rank::Conflicts::new([[1, 2], [1, 3]]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read(path: &Path) -> Result<Conflicts, Error> {
    let mut edges = Vec::new();
    text::for_each_line(path, |line, bytes| {
        let content = &bytes[..memchr::memchr(b'#', bytes).unwrap_or(bytes.len())];
        let words = content.split(|byte| SPACING.contains(byte)).filter(|word| !word.is_empty());
        let vertices = words.map(|word| {
            str::from_utf8(word).ok().and_then(|word| word.parse().ok()).ok_or_else(|| {
                let shown = String::from_utf8_lossy(&word[..word.len().min(30)]);
                let message = format!(
                    "{shown:?} is not a vertex; write whole numbers from 0 to {}",
                    usize::MAX
                );
                Error::malformed(path, message).at_line(line)
            })
        });
        let edge: Vec<usize> = vertices.collect::<Result<_, _>>()?;
        // Braces around nothing are an empty edge, whereas separators alone are an empty row.
        if !edge.is_empty() || content.iter().any(|byte| b"{[".contains(byte)) {
            edges.push(edge);
        }
        Ok(())
    })?;
    if edges.is_empty() {
        return Err(Error::malformed(path, "has no edges; write one set of whole numbers a line"));
    }
    Ok(Conflicts::new(edges))
}
