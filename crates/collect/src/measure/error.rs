/// Why measuring cannot start or go on. A run that fails is not an error, but an outcome.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(transparent)]
    File(#[from] etiology_formats::Error),
    #[error(transparent)]
    Repair(#[from] etiology_repair::Error),
    #[error("options {first:?} and {second:?} would both be passed as {variable}; rename one")]
    Clash { first: String, second: String, variable: String },
    #[error(
        "one configuration takes {needed} runs with its repeats and warm-ups; raise the budget"
    )]
    Budget { needed: usize },
    #[error("no run of the command succeeded ({runs} tried); the last failed because {reason}")]
    NeverSucceeded { runs: usize, reason: String },
}
