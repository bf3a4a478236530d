//! Readers for coverage, test reports, traces and tables.

pub mod coverage;
pub mod gzoltar;
pub mod hypergraph;
pub mod space;
pub mod spans;
pub mod states;
