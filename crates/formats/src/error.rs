use std::path::{Path, PathBuf};
use std::{fmt, io};

/// What is wrong with a file, and where.
#[derive(Debug)]
pub struct Error(Box<Placed>);

#[derive(Debug)]
struct Placed {
    path: PathBuf,
    line: Option<u64>,
    column: Option<String>,
    cause: Cause,
}

/// The kinds of thing that can be wrong with a file. Each text says what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// It could not be read or written.
    #[error("{0}")]
    Io(io::Error),
    /// It is not what its format allows.
    #[error("{0}")]
    Malformed(String),
    /// It can be read in two ways.
    #[error("{0}")]
    Ambiguous(String),
    /// It is past a stated limit.
    #[error("{0}")]
    TooLarge(String),
}

impl Error {
    fn new(path: &Path, cause: Cause) -> Self {
        Self(Box::new(Placed { path: path.to_owned(), line: None, column: None, cause }))
    }

    /// The file could not be read or written.
    #[doc(hidden)]
    pub fn io(path: &Path, error: io::Error) -> Self {
        Self::new(path, Cause::Io(error))
    }

    /// The file is not what its format allows.
    #[doc(hidden)]
    pub fn malformed(path: &Path, message: impl fmt::Display) -> Self {
        Self::new(path, Cause::Malformed(message.to_string()))
    }

    /// The file can be read in two ways.
    pub(crate) fn ambiguous(path: &Path, message: impl fmt::Display) -> Self {
        Self::new(path, Cause::Ambiguous(message.to_string()))
    }

    /// The file is past a stated limit.
    #[doc(hidden)]
    pub fn too_large(path: &Path, message: impl fmt::Display) -> Self {
        Self::new(path, Cause::TooLarge(message.to_string()))
    }

    /// Adds the line, counted from 1.
    #[doc(hidden)]
    pub fn at_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    /// Adds the column's name.
    pub(crate) fn in_column(mut self, name: &str) -> Self {
        self.0.column = Some(name.to_owned());
        self
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The line, counted from 1, where it is known.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// The column's name, where it is known.
    pub fn column(&self) -> Option<&str> {
        self.0.column.as_deref()
    }

    /// What is wrong.
    pub fn cause(&self) -> &Cause {
        &self.0.cause
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.path.display())?;
        if let Some(line) = self.0.line {
            write!(f, ", line {line}")?;
        }
        if let Some(column) = &self.0.column {
            write!(f, ", column {column:?}")?;
        }
        write!(f, ": {}", self.0.cause)
    }
}

impl std::error::Error for Error {}
