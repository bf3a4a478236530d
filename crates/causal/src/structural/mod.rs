//! Structural.
