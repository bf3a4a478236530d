//! Turns a fuzzer's bytes into files and numbers.

mod files;
mod numbers;

pub use files::{file, files, folder, parts};
pub use numbers::{assert_probability, number, numbers, show};
