//! What a result says, apart from how it is shown.

use serde::Serialize;

use crate::Table;
use crate::picture::Picture;

/// A command's result. It serializes to the command's JSON, which includes its warnings.
pub trait View: Serialize {
    /// The result in words, tables and pictures.
    fn document(&self) -> Document;

    /// What the user should know about how the result came about.
    fn warnings(&self) -> &[String];
}

/// An answer in one sentence, a few labelled facts, and the sections that support them.
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) command: String,
    pub(crate) headline: String,
    pub(crate) facts: Vec<(String, String)>,
    pub(crate) warnings: Vec<String>,
    pub(crate) sections: Vec<Section>,
}

impl Document {
    /// Starts with the command's name and its answer.
    pub(crate) fn new(command: &str, headline: impl Into<String>) -> Self {
        Self {
            command: command.to_owned(),
            headline: headline.into(),
            facts: Vec::new(),
            warnings: Vec::new(),
            sections: Vec::new(),
        }
    }

    /// Adds a line below the headline, under a short label: `How sure`, `Why`, `Next`.
    pub(crate) fn fact(mut self, label: &str, text: impl Into<String>) -> Self {
        self.facts.push((label.to_owned(), text.into()));
        self
    }

    /// Adds a section.
    pub(crate) fn section(mut self, section: Section) -> Self {
        self.sections.push(section);
        self
    }

    /// Puts warnings on the page. A terminal gets them on standard error instead.
    pub fn with_warnings(mut self, warnings: &[String]) -> Self {
        self.warnings.extend_from_slice(warnings);
        self
    }

    /// The pictures, in order, each of which is an SVG file by itself.
    pub fn pictures(&self) -> impl Iterator<Item = &Picture> {
        let blocks = self.sections.iter().flat_map(|section| &section.blocks);
        blocks.filter_map(|block| match block {
            Block::Picture(picture, _) => Some(picture),
            _ => None,
        })
    }
}

/// A heading and what stands under it.
#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub(crate) heading: String,
    pub(crate) blocks: Vec<Block>,
    pub(crate) page_only: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Block {
    Text(String),
    Legend(String),
    Table(Table),
    Diff(Vec<Change>),
    Listing(Listing),
    Picture(Picture, String),
}

impl Section {
    /// An empty section.
    pub(crate) fn new(heading: impl Into<String>) -> Self {
        Self { heading: heading.into(), blocks: Vec::new(), page_only: false }
    }

    /// Keeps this section off the terminal.
    pub(crate) fn page_only(mut self) -> Self {
        self.page_only = true;
        self
    }

    /// Adds a paragraph.
    pub(crate) fn text(self, text: impl Into<String>) -> Self {
        self.block(Block::Text(text.into()))
    }

    /// Adds a paragraph on how to read the section, for the page alone.
    pub(crate) fn legend(self, text: impl Into<String>) -> Self {
        self.block(Block::Legend(text.into()))
    }

    /// Adds a table.
    pub(crate) fn table(self, table: Table) -> Self {
        self.block(Block::Table(table))
    }

    /// Adds changes of settings, shown as a diff.
    pub(crate) fn diff(self, changes: Vec<Change>) -> Self {
        self.block(Block::Diff(changes))
    }

    /// Adds source code, for the page alone.
    pub(crate) fn listing(self, listing: Listing) -> Self {
        self.block(Block::Listing(listing))
    }

    /// Adds a picture and the caption that explains it, for the page alone.
    pub(crate) fn picture(self, picture: Picture, caption: impl Into<String>) -> Self {
        self.block(Block::Picture(picture, caption.into()))
    }

    fn block(mut self, block: Block) -> Self {
        self.blocks.push(block);
        self
    }
}

/// A setting before and after.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    /// The setting.
    pub(crate) name: String,
    /// Its value before.
    pub(crate) from: String,
    /// Its value after.
    pub(crate) to: String,
    /// A remark beside the new value; may be empty.
    pub(crate) remark: String,
}

/// Lines of one source file. A jump in their numbers is shown as a gap.
#[derive(Clone, Debug)]
pub(crate) struct Listing {
    /// The file's name.
    pub(crate) file: String,
    /// The lines, in order.
    pub(crate) lines: Vec<SourceLine>,
}

/// One line of a [`Listing`].
#[derive(Clone, Debug)]
pub(crate) struct SourceLine {
    /// Counted from 1.
    pub(crate) number: usize,
    /// The code.
    pub(crate) text: String,
    /// How strongly to shade it, from 0 to 1.
    pub(crate) shade: f64,
    /// What to write in the margin, such as its probability; may be empty.
    pub(crate) margin: String,
}
