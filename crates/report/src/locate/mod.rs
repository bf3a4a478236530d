//! Locate.
