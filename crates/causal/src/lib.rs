//! Causal discovery and effects: FCI, BOSS, NOTEARS and structural models.

pub mod effect;
mod error;
mod graph;
mod knowledge;
pub mod linalg;
pub mod structural;

pub use error::Error;
pub use graph::{Admg, Edge, EdgeKind, Mark, Pag};
pub use knowledge::Knowledge;
