//! Causal discovery and effects: FCI, BOSS, NOTEARS and structural models.
//!
//! [`Discovery`] takes a table as it was measured and returns a graph. It sets unusable columns
//! aside, and chooses the test and the score from the columns' types.
//!
//! ```
//! use etiology_causal::{Discovery, Knowledge};
//! use etiology_table::{Column, Roles, Table};
//!
//! let wave = |rate: f64| (0..200).map(move |row| (rate * f64::from(row)).sin());
//! let swap: Vec<f64> = wave(1.0).zip(wave(2.3)).map(|(growth, noise)| noise - growth).collect();
//! let latency = swap.iter().zip(wave(0.4)).map(|(swap, noise)| noise - 2.0 * swap).collect();
//! let table = Table::new(vec![
//!     Column::numeric("growth", wave(1.0).collect()),
//!     Column::numeric("swap", swap),
//!     Column::numeric("latency", latency),
//! ])?;
//! let knowledge = Knowledge::from_roles(&table, &Roles::new().options(["growth"]))?;
//! let found = Discovery::default().run(&table, &knowledge)?;
//! let edges: Vec<_> = found.graph().edges().map(|edge| edge.to_string()).collect();
//! assert_eq!(edges, ["0 --> 1", "1 --> 2"]);
//! # Ok::<(), etiology_causal::Error>(())
//! ```
//!
//! Below it, [`Fci`] searches with any [`IndependenceTest`] and [`Boss`] with any [`LocalScore`].
//! [`effect`] measures the effects along a graph, and [`structural`] answers counterfactuals.

mod boss;
mod discovery;
pub mod effect;
mod error;
mod fci;
mod graph;
mod independence;
mod knowledge;
mod linalg;
mod merge;
mod notears;
mod sample;
mod score;
pub mod structural;

pub use boss::Boss;
#[doc(hidden)]
pub use discovery::identifies_rows;
pub use discovery::{Discovered, Discovery, Frequency, Method, Model, Note, Reason, Test};
pub use error::Error;
pub use fci::{Bound, Fci, Searched};
pub use graph::{Admg, Edge, EdgeKind, Mark, Pag};
pub use independence::{DSeparation, FisherExact, FisherZ, GSquared, IndependenceTest};
pub use knowledge::Knowledge;
pub use merge::merge;
pub use sample::{Categories, Correlations};
pub use score::{Bdeu, Bic, Family, LocalScore};
