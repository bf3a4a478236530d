/// Why columns do not make a table, or roles do not fit it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("column {name:?} has {found} rows, but the first column has {expected}")]
    Length { name: String, found: usize, expected: usize },
    #[error("two columns are named {name:?}; rename one")]
    DuplicateName { name: String },
    #[error("there is no column {name:?}{}", hint(nearest.as_deref()))]
    UnknownColumn { name: String, nearest: Option<String> },
    #[error("column {name:?} is named both as {first} and as {second}; give it one role")]
    TwoRoles { name: String, first: crate::Role, second: crate::Role },
    #[error("column {name:?} holds {value:?}, which is not among its ordered levels; add it")]
    UnknownLevel { name: String, value: String },
    #[error("the objective {name:?} holds text, such as {value:?}; an objective must be a number")]
    TextObjective { name: String, value: String },
}

fn hint(nearest: Option<&str>) -> String {
    nearest.map_or_else(String::new, |name| format!("; did you mean {name:?}?"))
}
