//! Arithmetic on logarithms of probabilities, and an exponential that runs on vector registers.
//!
//! Vector code is chosen at run time. It uses no fused multiply-add and adds in a fixed order, so
//! every instruction set gives the same bits.
//!
//! ```
//! use etiology_numeric::{ln_1m_exp, ln_sum_exp};
//!
//! // Two probabilities that are far too small for an `f64`.
//! assert!((ln_sum_exp(&[-2000.0, -2000.0]) - (-2000.0 + 2f64.ln())).abs() < 1e-12);
//! // ln(1 − g) for a g that is too close to one.
//! assert!((ln_1m_exp(-1e-30) - 1e-30f64.ln()).abs() < 1e-12);
//! ```

mod log_space;
mod vector;

pub use log_space::{ln_1m_exp, ln_1p_exp, ln_add_exp, ln_sum_exp, softmax_in_place};
pub use vector::{dot, exp_in_place, vectorised};
