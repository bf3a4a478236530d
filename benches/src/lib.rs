//! Benchmarks: see `benches/` for criterion and `peers/` for the side-by-side comparisons.
