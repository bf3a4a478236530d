//! Graphs over variables that are numbered from 0.

mod admg;
mod edge;
mod pag;

pub use admg::Admg;
pub use edge::{Edge, EdgeKind, Mark};
pub use pag::Pag;

/// Adds `node` to an ascending list, unless it is there.
fn insert_sorted(list: &mut Vec<usize>, node: usize) {
    if let Err(at) = list.binary_search(&node) {
        list.insert(at, node);
    }
}
