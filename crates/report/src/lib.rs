//! Results as terminal text, JSON, HTML pages and SVG pictures.

pub mod discover;
pub mod goodness;
pub mod locate;
pub mod repair;
