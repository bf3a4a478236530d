//! Finds why a system misbehaves: the faulty component, or the options that made it slow.
//!
//! This crate is the `etiology` command, and gathers the libraries under one name. Each of them can
//! also be added alone, as `etiology-kde` and so on.

pub use etiology_bayes_rank as bayes_rank;
pub use etiology_causal as causal;
pub use etiology_collect as collect;
pub use etiology_evidence as evidence;
pub use etiology_formats as formats;
pub use etiology_kde as kde;
pub use etiology_repair as repair;
pub use etiology_report as report;
pub use etiology_spectra as spectra;
pub use etiology_table as table;
pub use etiology_tracing as tracing;
