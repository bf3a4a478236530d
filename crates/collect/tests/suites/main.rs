//! Runs small projects' tests for real. Lines are found by the comments at their ends.

mod cargo;
mod project;
mod pytest;
