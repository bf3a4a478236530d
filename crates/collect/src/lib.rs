//! Runs programs to observe them: per-test coverage and measured configurations.

pub mod measure;
pub mod suite;
mod process;

pub use process::Interrupt;
