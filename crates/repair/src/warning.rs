use std::fmt;

/// A reservation about a [`Diagnosis`](crate::Diagnosis).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// This many samples lack an option or an objective, and were left out.
    IncompleteRows(usize),
    /// This column seems to number or name the rows, and was left out.
    Identifier(String),
    /// This many samples are outside the space.
    RowsOutsideSpace(usize),
    /// These samples, counted from 0, record failed runs.
    FailedSamples(Vec<usize>),
    /// This many runs failed.
    FailedRuns(usize),
    /// The fault has no successful measurement.
    FaultNotMeasured,
    /// This objective has the same value in every measurement.
    ConstantObjective(String),
    /// The measurements cannot be told from noise.
    NoStructure,
    /// Nothing allowed was found that is better than the fault.
    NothingBetter,
    /// Whatever was found to improve one objective makes another worse.
    OnlyTradeOffs,
    /// No configuration was found that meets the targets.
    TargetMissed,
    /// Nothing in the data is shown to move this objective.
    Unexplained(String),
    /// This column is set beyond the values seen.
    Extrapolated(String),
    /// An option moves an objective through no event, though knowledge forbids that edge.
    ForbiddenEffect {
        /// The option.
        option: String,
        /// The objective.
        objective: String,
    },
    /// A method's own remark.
    Other(String),
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::IncompleteRows(count) => {
                write!(f, "samples left out for lack of an option or an objective: {count}")
            }
            Self::Identifier(name) => write!(
                f,
                "{name:?} seems to number or name the rows, and was left out; if it is a setting, \
                 name the options"
            ),
            Self::RowsOutsideSpace(count) => {
                write!(f, "samples outside the space, learned from but not recommended: {count}")
            }
            Self::FailedSamples(rows) => write!(
                f,
                "samples taken for failed runs, by their status or an objective of 0 or -1: {}, \
                 the first in data row {}",
                rows.len(),
                rows.first().map_or(0, |row| row + 1),
            ),
            Self::FailedRuns(count) => write!(f, "runs that failed: {count}"),
            Self::FaultNotMeasured => {
                f.write_str("the faulty configuration has no measurement, so the gain is unknown")
            }
            Self::ConstantObjective(name) => write!(f, "{name:?} is the same in every measurement"),
            Self::NoStructure => f.write_str(
                "the measurements show no effect of any option beyond noise, so no cause is named",
            ),
            Self::NothingBetter => f.write_str("nothing was found that is better than the fault"),
            Self::OnlyTradeOffs => f.write_str(
                "whatever improves one objective makes another worse; choose from the trade-offs, \
                 or give a target for the one that may get worse",
            ),
            Self::TargetMissed => f.write_str("no configuration was found that meets the target"),
            Self::Unexplained(name) => {
                write!(f, "the data shows no effect on {name:?} beyond noise; this is only a guess")
            }
            Self::Extrapolated(name) => {
                write!(f, "{name:?} is set beyond the values seen; this assumes that trends go on")
            }
            Self::ForbiddenEffect { option, objective } => write!(
                f,
                "{option:?} is forbidden to cause {objective:?} directly, yet it moves it, and no \
                 event is shown to carry that; freeze it if it must not change"
            ),
            Self::Other(remark) => f.write_str(remark),
        }
    }
}
