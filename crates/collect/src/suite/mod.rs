//! Runs a project's tests and records, test by test, the lines that ran and the outcome.
//!
//! ```no_run
//! use etiology_collect::suite::{self, Settings};
//!
//! let mut settings = Settings::new("path/to/crate");
//! settings.arguments.push("--all-features".into());
//! let suite = suite::cargo(&settings, &|progress| eprintln!("{progress:?}"))?;
//! assert!(suite.run.spectrum.total().passed > 0);
//! # Ok::<(), suite::Error>(())
//! ```

mod cargo;
mod definitions;
mod error;
mod growing_file;
mod pytest;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use etiology_formats::coverage::Recording;
use etiology_spectra::SuiteRun;

use crate::Interrupt;
pub use cargo::cargo;
pub use error::Error;
pub use pytest::pytest;

/// The private parsers, for the fuzz targets.
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzz {
    pub use super::cargo::{fuzz_libtest as libtest, fuzz_llvm as llvm};
    pub use super::pytest::fuzz as pytest;
}

/// How to run a project's tests.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The folder in which a user would type `cargo test` or `pytest`.
    pub folder: PathBuf,
    /// What they would type after it.
    pub arguments: Vec<OsString>,
    /// How many tests run at once. By default, as many as the runner would run.
    pub jobs: Option<NonZeroUsize>,
    /// A test that takes longer is stopped, and counts as failing. A minute by default.
    pub timeout: Duration,
    /// The interpreter for pytest. By default, that of the active virtual environment, or else of
    /// the project's `.venv` or `venv`, or else `python3`.
    pub python: Option<PathBuf>,
    /// Ends the run early, with [`Error::Interrupted`].
    pub interrupt: Interrupt,
}

impl Settings {
    /// The defaults, for the project in `folder`.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            arguments: Vec::new(),
            jobs: None,
            timeout: Duration::from_secs(60),
            python: None,
            interrupt: Interrupt::default(),
        }
    }
}

/// How far a run has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// The tests are being built or collected.
    Preparing,
    /// Documentation tests are being built and run. Their number is not known beforehand.
    Doctests {
        /// How many have started.
        started: usize,
    },
    /// The tests are running.
    Testing {
        /// How many have ended.
        done: usize,
        /// How many of those failed.
        failed: usize,
        /// How many there are.
        total: usize,
    },
}

/// One run of a project's tests.
#[derive(Clone, Debug)]
pub struct Suite {
    /// The spectrum, whose components are `path:line`, and the failures' messages.
    pub run: SuiteRun,
    /// The folder that those paths start from.
    pub root: PathBuf,
}

impl Suite {
    fn new(mut recording: Recording, root: PathBuf) -> Result<Self, Error> {
        definitions::tie(&mut recording, &root);
        let run = recording.finish()?;
        if run.spectrum.runs().is_empty() { Err(Error::NoTests) } else { Ok(Self { run, root }) }
    }
}
