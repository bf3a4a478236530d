//! Why spans cannot be stored or analysed.

/// Why spans cannot be stored or analysed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TraceError {
    /// A span lacks its own id or its trace's.
    #[error("a span has no {0} id")]
    MissingId(&'static str),
    /// A span names a process of another collection.
    #[error("the span's process comes from another collection of spans")]
    ForeignProcess,
    /// The input is past a stated limit.
    #[error("there are more than {limit} {what}; export a shorter period or fewer services")]
    TooMany {
        /// What was counted.
        what: &'static str,
        /// The most that is accepted.
        limit: usize,
    },
    /// Nothing is left to diagnose.
    #[error("there is no trace to diagnose{}", match .excluded {
        0 => String::new(),
        count => format!(": all {count} were left out"),
    })]
    NoTraces {
        /// How many traces were left out on request.
        excluded: usize,
    },
    /// The time of a split leaves one side empty.
    #[error("no trace starts {side} the split; they start from Unix time {first} to {last}")]
    OneSidedSplit {
        /// "before" or "after".
        side: &'static str,
        /// When the first trace starts, in seconds.
        first: i64,
        /// When the last trace starts, in seconds.
        last: i64,
    },
    /// A sampling rate is not a share.
    #[error("a sampling rate is the share of traces kept, above 0 and at most 1, not {0}")]
    SamplingRate(f64),
}
