//! How a run ended.

/// How a run, or one activation of a component, ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Outcome {
    /// It behaved as it should.
    Pass,
    /// It did not.
    Fail,
}

impl Outcome {
    /// [`Fail`](Self::Fail) if `failed`, otherwise [`Pass`](Self::Pass).
    pub fn from_failed(failed: bool) -> Self {
        if failed { Self::Fail } else { Self::Pass }
    }

    /// Whether this is [`Fail`](Self::Fail).
    pub fn is_fail(self) -> bool {
        self == Self::Fail
    }
}
