//! Part of `locate`.
