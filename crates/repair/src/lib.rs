//! Counterfactual diagnosis and repair of slow configurations.

pub mod cadet;
