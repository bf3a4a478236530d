//! Causal effects on a known graph: which can be identified, how large they are, and along which
//! paths they travel. Variable `i` of a graph is column `i` of its table.
//!
//! ```
//! use etiology_causal::Admg;
//! use etiology_causal::effect::{EdgeEffects, average_causal_effect};
//! use etiology_table::{Column, Table};
//!
//! let growth = vec![0.0, 0.0, 0.0, 1.0, 1.0, 1.0];
//! let swap = vec![3.9, 4.0, 4.1, 0.9, 1.0, 1.1];
//! let latency = swap.iter().map(|swap| 10.0 - 2.0 * swap).collect();
//! let table = Table::new(vec![
//!     Column::numeric("growth", growth),
//!     Column::numeric("swap", swap),
//!     Column::numeric("latency", latency),
//! ])?;
//! let graph = Admg::from_directed(3, [(0, 1), (1, 2)])?;
//!
//! let ace = average_causal_effect(&table, &graph, 0, 2)?;
//! assert!((ace.value - 6.0).abs() < 1e-6 && ace.low > 5.0);
//! let paths = EdgeEffects::estimate(&table, &graph, &[2]).strongest_paths(&[0], 2, 5);
//! assert_eq!(paths[0].nodes, [0, 1, 2]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ace;
mod basis;
mod identification;
mod paths;

pub use ace::{Ace, NoEstimate, average_causal_effect};
pub use identification::{Identification, identify};
pub use paths::{CausalPath, EdgeEffects};
