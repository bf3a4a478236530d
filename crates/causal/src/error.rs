//! What can go wrong in discovery.

/// Why a graph could not be built or learned.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The roles do not fit the table.
    #[error(transparent)]
    Table(#[from] etiology_table::Error),
    /// An index names no variable.
    #[error("there is no variable {index}: there are {count}, numbered from 0")]
    NoSuchVariable {
        /// The index that was given.
        index: usize,
        /// How many variables there are.
        count: usize,
    },
    /// An edge would make a variable its own ancestor.
    #[error("the edge from {from} to {to} would close a cycle")]
    Cycle {
        /// Where the edge starts.
        from: usize,
        /// Where the edge ends.
        to: usize,
    },
    /// No graph satisfies the background knowledge.
    #[error("contradictory knowledge: {0}")]
    Contradiction(String),
    /// Two arguments disagree about a size.
    #[error("expected {expected} {what}, found {found}")]
    Mismatch {
        /// What was counted.
        what: &'static str,
        /// The count that the other arguments imply.
        expected: usize,
        /// The count that was given.
        found: usize,
    },
    /// A Cholesky factorisation failed.
    #[error("the matrix is not positive definite; add a small constant to its diagonal")]
    NotPositiveDefinite,
}
