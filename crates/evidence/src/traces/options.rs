//! What the user says about the traces.

use std::time::Duration;

/// The moment at which a healthy period turned bad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// At this many nanoseconds since 1970.
    At(i64),
    /// This long after the first trace started.
    After(Duration),
}

/// Which traces count, and which of them fail.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(super) latency_limit: Option<Duration>,
    pub(super) split: Option<Split>,
    pub(super) excluded: Vec<String>,
    pub(super) skip_health_checks: bool,
    pub(super) sampling: Option<(f64, f64)>,
}

impl Options {
    /// Every trace counts, and fails by an error or by differing from the baseline.
    pub fn new() -> Self {
        Self::default()
    }

    /// A trace that takes longer than this fails.
    pub fn latency_limit(mut self, limit: Duration) -> Self {
        self.latency_limit = Some(limit);
        self
    }

    /// Traces that start before this moment join the baseline.
    pub fn split(mut self, split: Split) -> Self {
        self.split = Some(split);
        self
    }

    /// Leaves out the traces whose first operation or service has `text` in its name, in any
    /// letter case. Calls add up.
    pub fn exclude(mut self, text: &str) -> Self {
        self.excluded.push(text.to_lowercase());
        self
    }

    /// Leaves out the traces of probes: `/healthz`, `/ready`, `/metrics` and the like.
    pub fn skip_health_checks(mut self) -> Self {
        self.skip_health_checks = true;
        self
    }

    /// The shares that the sampler kept of traces without an error, and of traces with one.
    pub fn sampling(mut self, ok: f64, errors: f64) -> Self {
        self.sampling = Some((ok, errors));
        self
    }
}
