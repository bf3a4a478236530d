//! Pictures from plain data, as SVG that follows the reader's light or dark theme.
//!
//! ```
//! use etiology_report::picture::{Chart, Tone};
//!
//! let chart = Chart::new("age", "goodness").line("cache", Tone::Ink, [(0.0, 1.0), (9.0, 0.2)]);
//! assert!(chart.draw().svg().starts_with("<svg"));
//! ```

mod axis;
mod canvas;
mod chart;
mod graph;
mod intervals;
mod layers;
mod treemap;

pub use chart::Chart;
pub use graph::{Edge, Graph, Mark, Node, Shape};
pub use intervals::Intervals;
pub use treemap::{Tile, Treemap};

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
pub enum Tone {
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
