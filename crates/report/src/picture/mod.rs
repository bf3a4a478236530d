//! Pictures from plain data, as SVG that follows the reader's light or dark theme.

mod axis;
mod canvas;
mod chart;
mod graph;
mod intervals;
mod layers;
mod treemap;

pub(crate) use chart::Chart;
pub(crate) use graph::{Edge, Graph, Mark, Node, Shape};
pub(crate) use intervals::Intervals;
pub(crate) use treemap::{Tile, Treemap};

/// A finished picture.
#[derive(Clone, Debug)]
pub struct Picture(String);

impl Picture {
    /// An SVG document that needs no other file.
    pub fn svg(&self) -> &str {
        &self.0
    }
}

/// What a series means, which sets both its colour and its shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    /// The main result: black or white, with diamonds.
    Ink,
    /// Passing or better: blue, with dots.
    Good,
    /// Failing or worse: orange, with crosses.
    Bad,
    /// Background: grey, with small rings.
    Faint,
}

impl Tone {
    fn class(self) -> &'static str {
        match self {
            Self::Ink => "ink",
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Faint => "faint",
        }
    }
}
