//! Gzoltar.
