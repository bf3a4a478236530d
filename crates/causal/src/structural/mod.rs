//! Structural causal models with uncertainty, and their counterfactuals.
//!
//! ```
//! use etiology_causal::structural::StructuralModel;
//! use etiology_table::{Column, Roles, Table};
//!
//! // Growth takes memory from swap, and both lower the latency.
//! let growth: Vec<f64> = (0..40).map(|run| f64::from(run % 5) / 4.0).collect();
//! let pressure = (0..40).map(|run| f64::from(run).sin());
//! let swap: Vec<f64> = growth.iter().zip(pressure).map(|(g, p)| 4.0 - 3.0 * g - p).collect();
//! let latency = growth.iter().zip(&swap).map(|(g, s)| 10.0 - 2.0 * s - 2.0 * g).collect();
//! let table = Table::new(vec![
//!     Column::numeric("growth", growth),
//!     Column::numeric("swap", swap),
//!     Column::numeric("latency", latency),
//! ])?;
//! let roles = Roles::new().options(["growth"]).minimize("latency");
//! let model = StructuralModel::learn(&table, &roles, &["swap"], 1)?;
//!
//! // Row 0 has growth 0, swap 4 and latency 2.
//! let grown = model.counterfactual(0, &[("growth", 1.into())])?.estimate("latency").unwrap();
//! assert!(grown.low < 6.0 && 6.0 < grown.high);
//! let held = model.counterfactual(0, &[("growth", 1.into()), ("swap", 4.into())])?;
//! assert!(held.estimate("latency").unwrap().value.abs() < 0.1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod counterfactual;
mod error;
mod estimate;
mod mechanism;
mod mediation;
mod model;
mod order;
#[doc(hidden)]
pub mod process;
mod screening;

pub use counterfactual::Counterfactual;
pub use error::Error;
pub use estimate::Estimate;
pub use model::StructuralModel;
