//! A [`Document`] as text for a terminal.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::document::Block;
use crate::table::Fit;
use crate::wording::{printable, shortened};
use crate::{Change, Document, Table};

const GAP: &str = "  ";
const NARROWEST_COLUMN: usize = 8;
const BOLD: &str = "1";
const DIM: &str = "2";
const BLUE: &str = "34";
const YELLOW: &str = "33";

/// How a terminal shows text. The default is 80 columns with no colour.
#[derive(Clone, Copy, Debug)]
pub struct Terminal {
    /// Its width in columns.
    pub width: usize,
    /// Whether to use colour and bold type.
    pub colour: bool,
}

impl Default for Terminal {
    fn default() -> Self {
        Self { width: 80, colour: false }
    }
}

impl Terminal {
    /// The headline, the facts, and the sections that have more than pictures.
    pub fn render(&self, document: &Document) -> String {
        let headline = self.wrap("", &document.headline);
        let mut lines = headline.iter().map(|line| self.paint(BOLD, line)).collect_vec();
        let indent = document.facts.iter().map(|(label, _)| label.width() + 2).max().unwrap_or(0);
        for (label, text) in &document.facts {
            lines.extend(self.wrap(&format!("{:indent$}", format!("{label}:")), text));
        }
        for section in document.sections.iter().filter(|section| !section.page_only) {
            let body = section.blocks.iter().flat_map(|block| self.block(block)).collect_vec();
            if !body.is_empty() {
                lines.push(String::new());
                lines.extend(self.wrap("", &section.heading).iter().map(|l| self.paint(BOLD, l)));
                lines.extend(body);
            }
        }
        lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }

    /// `text` in lines that fit, the first after `prefix` and the others indented as far.
    #[doc(hidden)]
    pub fn wrap(&self, prefix: &str, text: &str) -> Vec<String> {
        let indent = " ".repeat(prefix.width());
        let options = wrapping(self.width).initial_indent(prefix).subsequent_indent(&indent);
        textwrap::wrap(&printable(text), options).into_iter().map(Into::into).collect()
    }

    fn block(&self, block: &Block) -> Vec<String> {
        match block {
            Block::Text(text) => self.wrap("", text),
            Block::Table(table) => self.table(table),
            Block::Diff(changes) => changes.iter().flat_map(|change| self.change(change)).collect(),
            Block::Legend(_) | Block::Listing(_) | Block::Picture(..) => Vec::new(),
        }
    }

    fn change(&self, Change { name, from, to, remark }: &Change) -> Vec<String> {
        let remark = if remark.is_empty() { String::new() } else { format!("   ({remark})") };
        let old = self.wrap("- ", &format!("{name} = {from}"));
        let new = self.wrap("+ ", &format!("{name} = {to}{remark}"));
        let old = old.iter().map(|line| self.paint(YELLOW, line));
        old.chain(new.iter().map(|line| self.paint(BLUE, line))).collect()
    }

    fn table(&self, table: &Table) -> Vec<String> {
        if table.rows.is_empty() {
            return Vec::new();
        }
        let (headings, fits): (Vec<String>, Vec<Fit>) = table.columns.iter().cloned().unzip();
        let shown = table.rows.iter().take(table.top);
        let rows = shown.map(|row| row.iter().map(crate::Cell::text).collect_vec()).collect_vec();
        let widest = |column: usize| {
            rows.iter().map(|row| row[column].width()).fold(headings[column].width(), usize::max)
        };
        let mut widths = (0..fits.len()).map(widest).collect_vec();
        self.narrow(&mut widths, &fits);
        let header = row_lines(&headings, &widths, &fits);
        let mut lines = header.iter().map(|line| self.paint(DIM, line)).collect_vec();
        lines.extend(rows.iter().flat_map(|row| row_lines(row, &widths, &fits)));
        lines.extend(table.remainder(table.top).map(|text| self.paint(DIM, &text)));
        lines
    }

    /// Takes from the widest columns of text until the table fits.
    fn narrow(&self, widths: &mut [usize], fits: &[Fit]) {
        let room = self.width.saturating_sub(GAP.len() * widths.len().saturating_sub(1));
        widths.iter_mut().for_each(|width| *width = (*width).min(self.width));
        while widths.iter().sum::<usize>() > room {
            let flexible = widths.iter_mut().zip(fits).filter(|(_, fit)| **fit != Fit::Number);
            match flexible.map(|(width, _)| width).max() {
                Some(width) if *width > NARROWEST_COLUMN => *width -= 1,
                _ => break,
            }
        }
    }

    fn paint(&self, code: &str, text: &str) -> String {
        let text = text.trim_end();
        if self.colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_owned() }
    }
}

/// Hyphens do not break a line, so that names and flags can be copied whole.
fn wrapping(width: usize) -> textwrap::Options<'static> {
    textwrap::Options::new(width.max(1)).word_splitter(textwrap::WordSplitter::NoHyphenation)
}

fn row_lines(cells: &[String], widths: &[usize], fits: &[Fit]) -> Vec<String> {
    let pieces = itertools::izip!(cells, widths, fits).map(|(cell, &width, fit)| match fit {
        Fit::Text => textwrap::wrap(cell, wrapping(width)),
        Fit::Name | Fit::Number => vec![shortened(cell, width)],
    });
    let pieces = pieces.collect_vec();
    let line = |index: usize| {
        let mut padded = itertools::izip!(&pieces, widths, fits).map(|(pieces, width, fit)| {
            let piece = pieces.get(index).map_or("", AsRef::as_ref);
            let space = " ".repeat(width.saturating_sub(piece.width()));
            if *fit == Fit::Number { space + piece } else { piece.to_owned() + &space }
        });
        padded.join(GAP)
    };
    (0..pieces.iter().map(Vec::len).max().unwrap_or(0)).map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Cell, Section};

    fn rendered(name: &str) -> String {
        let mut table = Table::new().number("rank").name("component").text("code").top(1);
        table.push([1.into(), name.into(), name.into()]);
        table.push([Cell::from(2), "hidden".into()]);
        let document = Document::new("locate", name).fact("Why", name);
        Terminal::default().render(&document.section(Section::new(name).table(table)))
    }

    #[test]
    fn long_and_wide_names_fit_eighty_columns() {
        for name in ["package.".repeat(30) + "End:7", "表".repeat(90) + "End:7"] {
            let text = rendered(&name);
            assert!(text.lines().all(|line| line.width() <= 80), "{text}");
            assert!(text.contains("End:7  ") && text.contains("1 more row"), "{text}");
        }
    }

    #[test]
    fn control_characters_do_not_reach_the_terminal() {
        assert!(
            !rendered("a\x1b[2J\r\u{9b}\u{202e}b").contains(['\x1b', '\r', '\u{9b}', '\u{202e}'])
        );
    }
}
