//! Readers for coverage, test reports, traces and tables.
//!
//! Every reader takes a path, accepts gzip and byte-order marks, and fails with an [`Error`] that
//! names the file and the place.
//!
//! ```
//! use etiology_formats::{Hints, table};
//! use etiology_table::Roles;
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("runs.csv");
//! std::fs::write(&path, "Monday's runs\n\nthreads;seconds\n1;3,5\n2;1,75\n")?;
//! let runs = table::read(&path, &Roles::new(), &Hints::default())?;
//! assert_eq!(runs.column("seconds")?.values(), [3.5, 1.75]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(hidden)]
pub mod atomic;
pub mod coverage;
mod delimited;
mod error;
pub mod gzoltar;
pub mod hypergraph;
pub mod roles;
#[doc(hidden)]
pub mod space;
pub mod spans;
pub mod states;
pub mod table;
#[doc(hidden)]
pub mod text;

pub use delimited::{DecimalMark, Hints};
pub use error::{Cause, Error};
