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
    /// The table has a header only.
    #[error("the table has no data rows")]
    NoRows,
    /// Too few rows are complete.
    #[error(
        "the table has {rows} rows, of which {complete} are complete; at least {needed} must be"
    )]
    TooFewRows {
        /// The rows without a missing cell.
        complete: usize,
        /// All the rows.
        rows: usize,
        /// The fewest that allow a test.
        needed: usize,
    },
    /// A column has missing cells where none may have.
    #[error("column {column:?} has missing cells; drop their rows")]
    MissingCells {
        /// Its name.
        column: String,
    },
    /// A method or test for numbers met text.
    #[error(
        "column {column:?} holds text, but {needs_numbers} needs numbers; ignore it, or use the default method and test"
    )]
    TextColumn {
        /// Its name.
        column: String,
        /// The method or test.
        needs_numbers: &'static str,
    },
    /// A test for categories met a column with too many.
    #[error(
        "column {column:?} has more than {limit} different values, too many to count as categories; ignore it, or use the default test"
    )]
    TooManyLevels {
        /// Its name.
        column: String,
        /// The most that it may have.
        limit: usize,
    },
    /// The level of a test is not a probability.
    #[error("alpha must be above 0 and below 1, not {0}")]
    Alpha(f64),
    /// The job is past a stated limit.
    #[error("{found} {what} are more than the limit of {limit}")]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// The count.
        found: usize,
        /// The most allowed.
        limit: usize,
    },
}

impl Error {
    pub(crate) fn check_limit(what: &'static str, found: usize, limit: usize) -> Result<(), Self> {
        if found <= limit { Ok(()) } else { Err(Self::TooLarge { what, found, limit }) }
    }
}
