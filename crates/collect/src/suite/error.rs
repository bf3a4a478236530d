use std::io;
use std::path::{Path, PathBuf};

use etiology_spectra::SpectrumError;

use crate::process::{End, Finished};

/// How many of a failed program's last lines an error shows.
const SHOWN_LINES: usize = 40;

/// Why a project's tests gave no spectrum. Failing tests are no error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A program or package is not installed.
    #[error("{tool} is not installed; install it with: {install}")]
    MissingTool {
        /// Its name.
        tool: String,
        /// The command that installs it.
        install: String,
    },
    /// The tests could not be built or started.
    #[error("{what}:\n{output}")]
    Runner {
        /// The step that failed.
        what: String,
        /// The end of the runner's output.
        output: String,
    },
    /// Every test was skipped or filtered out, or there are none.
    #[error("no test ran; check the folder, and the arguments after `--`")]
    NoTests,
    /// The compiler's coverage data is damaged, or of an unknown version.
    #[error("{}: {problem}", path.display())]
    Coverage {
        /// The executable or profile.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// The [`Interrupt`](crate::Interrupt) was triggered.
    #[error("interrupted")]
    Interrupted,
    /// The spectrum is past its limits.
    #[error(transparent)]
    Spectrum(#[from] SpectrumError),
    /// A file or program could not be used.
    #[error("{}: {error}", path.display())]
    Io {
        /// Which one.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
}

impl Error {
    pub(super) fn runner(what: impl Into<String>, output: &str) -> Self {
        let lines: Vec<_> = output.trim().lines().collect();
        let output = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n");
        Self::Runner { what: what.into(), output }
    }
}

/// Names the file that an I/O error is about.
pub(super) fn at(path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::Io { path: path.as_ref().to_owned(), error }
}

/// A program's result, unless it is missing or the user stopped it.
pub(super) fn started(
    result: io::Result<Finished>,
    program: &Path,
    install: Option<&str>,
) -> Result<Finished, Error> {
    match (result, install) {
        (Ok(Finished { end: End::Interrupted, .. }), _) => Err(Error::Interrupted),
        (Err(error), Some(install)) if error.kind() == io::ErrorKind::NotFound => {
            Err(Error::MissingTool { tool: program.display().to_string(), install: install.into() })
        }
        (result, _) => result.map_err(at(program)),
    }
}
