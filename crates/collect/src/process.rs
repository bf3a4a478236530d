//! Starts a program.
