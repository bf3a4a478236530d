/// Why a problem cannot be posed or answered.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(transparent)]
    Table(#[from] etiology_table::Error),
    #[error(transparent)]
    Model(#[from] etiology_causal::structural::Error),
    #[error("no objective is named; say which column to minimize or maximize")]
    NoObjective,
    #[error("there are no options to change; name at least one")]
    NoOptions,
    #[error("there are {count} options, and the limit is {limit}; name or keep fewer")]
    TooManyOptions { count: usize, limit: usize },
    #[error("option {option:?} has no values; give it at least one")]
    NoValues { option: String },
    #[error("option {option:?} has an unusable range: {reason}")]
    Range { option: String, reason: &'static str },
    #[error("candidate {row} has no value for {option:?}")]
    IncompleteCandidate { row: usize, option: String },
    #[error("no value is given for option {option:?}")]
    MissingOption { option: String },
    #[error("{name:?} is not an option of the space")]
    NotAnOption { name: String },
    #[error("{name:?} has a target, but is not an objective; minimize or maximize it")]
    NotAnObjective { name: String },
    #[error("the target for {name:?} is not a finite number")]
    Target { name: String },
    #[error("the fault is data row {}, but there are {rows} rows", row.saturating_add(1))]
    FaultRow { row: usize, rows: usize },
    #[error("the fault, data row {}, has no value for {name:?}", row + 1)]
    IncompleteFault { row: usize, name: String },
    #[error("there is no fault to start from; give a complete sample or the faulty configuration")]
    NoFault,
    #[error("{0}")]
    Method(String),
}
