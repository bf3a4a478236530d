//! Goodness.
