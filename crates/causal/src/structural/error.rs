/// Why a structural model cannot be fitted, or cannot answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(transparent)]
    Table(#[from] etiology_table::Error),
    #[error(transparent)]
    Graph(#[from] crate::Error),
    #[error("there is no data row {}; the table has {rows}", row.saturating_add(1))]
    Row { row: usize, rows: usize },
    #[error("data row {} has no value for {name:?}", row + 1)]
    Missing { row: usize, name: String },
    #[error("{name:?} is not part of the model, so it cannot be set")]
    NotModelled { name: String },
    #[error("{name:?} cannot be {value:?}: {expected}")]
    Value { name: String, value: String, expected: String },
    #[error("{name:?} never varies in the data, so the effect of changing it is unknown")]
    Constant { name: String },
}
