//! Hypergraphs as text: one edge a line, as whole numbers with spaces or commas between them.

use std::path::Path;

use etiology_bayes_rank::Conflicts;

use crate::{Error, text};

/// What may stand between and around the numbers.
const SPACING: [char; 8] = [' ', '\t', ',', ';', '{', '}', '[', ']'];

/// Whether `path` is a file whose first edge holds only numbers.
pub fn recognises(path: &Path) -> bool {
    let head = text::head(path, 1 << 16).unwrap_or_default();
    let first = contents(&head).find(|line| !line.trim_matches(SPACING).is_empty());
    first.is_some_and(|line| line.chars().all(|c| c.is_ascii_digit() || SPACING.contains(&c)))
}

/// Each line, however it ends, without its comment.
fn contents(text: &str) -> impl Iterator<Item = &str> {
    text::lines(text).map(|line| line.split('#').next().unwrap_or(line))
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
    let (text, mut edges) = (text::read(path)?, Vec::new());
    for (line, content) in (1..).zip(contents(&text)) {
        let vertices = content.split(SPACING).filter(|word| !word.is_empty()).map(|word| {
            word.parse().map_err(|_| {
                let shown: String = word.chars().take(30).collect();
                let message = format!(
                    "{shown:?} is not a vertex; write whole numbers from 0 to {}",
                    usize::MAX
                );
                Error::malformed(path, message).at_line(line)
            })
        });
        let edge: Vec<usize> = vertices.collect::<Result<_, _>>()?;
        // Braces around nothing are an empty edge, whereas separators alone are an empty row.
        if !edge.is_empty() || content.contains(['{', '[']) {
            edges.push(edge);
        }
    }
    if edges.is_empty() {
        return Err(Error::malformed(path, "has no edges; write one set of whole numbers a line"));
    }
    Ok(Conflicts::new(edges))
}
