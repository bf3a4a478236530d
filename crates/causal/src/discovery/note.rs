//! What a reader of the graph should know about how it was made.

use std::fmt;

use itertools::Itertools;

use crate::Bound;

/// A list in a message names this many columns, and counts the rest.
const NAMED: usize = 6;

/// Why a column was left out of the search. It has no edges.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Reason {
    /// It has one value.
    Constant,
    /// It varies in fewer than five rows, and fewer than one in a hundred.
    NearlyConstant,
    /// It numbers or names the rows.
    Identifier,
    /// It is text with more than 64 different values.
    ManyCategories,
    /// More than a third of its cells are missing.
    MostlyMissing,
    /// It says the same as the named column, which is kept.
    CopyOf(String),
    /// It is a linear function of the named columns.
    FunctionOf(Vec<String>),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant => f.write_str("constant"),
            Self::NearlyConstant => f.write_str("constant in all but a few rows"),
            Self::Identifier => f.write_str("looks like a row identifier"),
            Self::ManyCategories => f.write_str("text with too many different values"),
            Self::MostlyMissing => f.write_str("missing in over a third of the rows"),
            Self::CopyOf(original) => write!(f, "a copy of {original}"),
            Self::FunctionOf(terms) => write!(f, "collinear with {}", terms.join(", ")),
        }
    }
}

/// Something that was set aside or that limits the answer. It displays as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Note {
    /// Columns that were left out for the same kind of reason.
    SetAside(Vec<(String, Reason)>),
    /// Rows that were left out because they have missing cells.
    IncompleteRows {
        /// How many.
        count: usize,
        /// The columns with missing cells.
        columns: Vec<String>,
    },
    /// This many rows were left out because they repeat another in every digit.
    DuplicateRows(usize),
    /// Columns that are collinear, but were all kept because knowledge names them.
    Collinear(Vec<String>),
    /// There are too few rows to find any but the strongest edges.
    FewRows {
        /// The rows used.
        rows: usize,
        /// The columns used.
        columns: usize,
    },
    /// The search stopped early.
    Bounded(Bound),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SetAside(columns) => match &columns[..] {
                [] => Ok(()),
                [(name, reason)] => write!(f, "set aside column {name}: {reason}"),
                [(_, Reason::CopyOf(_) | Reason::FunctionOf(_)), ..] => {
                    let each = columns.iter().map(|(name, reason)| format!("{name} ({reason})"));
                    write!(f, "set aside {} columns: {}", columns.len(), shortened(each))
                }
                [(_, reason), ..] => {
                    let names = columns.iter().map(|(name, _)| name);
                    write!(f, "set aside {} columns ({reason}): {}", columns.len(), shortened(names))
                }
            },
            Self::IncompleteRows { count, columns } => {
                write!(f, "dropped {} with missing cells in {}", rows(*count), shortened(columns.iter()))
            }
            Self::DuplicateRows(count) => write!(f, "dropped {}: exact duplicates are not new evidence", rows(*count)),
            Self::Collinear(columns) => write!(f, "columns {} are collinear, so their edges are uncertain", columns.join(", ")),
            Self::FewRows { rows, columns } => write!(
                f,
                "only {rows} rows for {columns} columns: only strong effects can show, and a missing edge is no evidence of no effect"
            ),
            Self::Bounded(Bound::Adjacency) => f.write_str("the graph is dense, and the adjacency search hit its bound: some edges may be indirect"),
            Self::Bounded(Bound::PossibleDsep) => f.write_str("the Possible-D-SEP search hit its bound: some edges may be indirect"),
            Self::Bounded(Bound::Order) => f.write_str("the graph is dense, and the order search hit its bound: edges may be missing, indirect or reversed"),
            Self::Bounded(Bound::Acyclicity) => f.write_str("NOTEARS hit its bound with cycles left, and their weakest edges were cut"),
        }
    }
}

fn rows(count: usize) -> String {
    if count == 1 { "1 row".into() } else { format!("{count} rows") }
}

fn shortened(items: impl ExactSizeIterator<Item: fmt::Display>) -> String {
    let more = items.len().saturating_sub(NAMED);
    let named = items.take(NAMED).join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}
