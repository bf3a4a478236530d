//! State spectra and feedback as CSV, with one row for each activation, and stored goodness models.
//!
//! Any column besides `transaction`, `outcome` and `component` is a state variable, under its name in
//! lower case. An empty cell is a missing value.
//!
//! ```
//! use etiology_formats::{Hints, states};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("feedback.csv");
//! std::fs::write(&path, "Component;Outcome;Age\ncache;PASS;2,5\ncache;Failed;38\n")?;
//! let feedback = states::read_feedback(&path, &Hints::default())?;
//! assert_eq!(feedback.feedback("cache").unwrap().states().value(0, "age"), 2.5.into());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod activations;
mod models;
mod sheet;

pub use activations::{read_feedback, read_spectrum, read_states, recognises, write_spectrum};
pub use models::{holds_models, load_models, lock_models, save_models};
