//! Causal discovery and effects: FCI, BOSS, NOTEARS and structural models.

pub mod effect;
pub mod structural;
