//! LLVM's source-based coverage, read without LLVM's tools.
//!
//! `llvm-profdata` and `llvm-cov` would parse the whole executable again for every test. Here its
//! mapping is read once, and a test costs one pass over its counters.

mod bytes;
mod mapping;
mod profile;

pub(super) use mapping::{Mapping, SourceLine};

/// The hashes of a function's name and of its body, by which profiles and mappings know it.
type FunctionKey = (u64, u64);

#[derive(Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error("its coverage data is cut short or damaged")]
    Damaged,
    #[error(
        "its {0} has version {1}, which this release cannot read; use Rust 1.82 or later, and the \
         latest etiology"
    )]
    Version(&'static str, u64),
}
