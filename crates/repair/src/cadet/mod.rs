//! Cadet.
