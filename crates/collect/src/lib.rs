//! Runs programs to observe them, on Unix.
//!
//! [`suite`] records the lines that each test of a project runs, and [`measure`] measures a program
//! under the configurations that a repair asks for. An [`Interrupt`] ends either early.

pub mod measure;
mod process;
pub mod suite;

pub use process::Interrupt;
