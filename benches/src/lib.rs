//! Benchmarks: see `benches/` for criterion and `peers/` for the side-by-side comparisons.

use std::time::Duration;

use criterion::Criterion;

/// Settings that time a benchmark in a second or so.
pub fn brief() -> Criterion {
    Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
}
