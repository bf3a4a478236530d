//! Follows a file of lines while other processes append to it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::error::{Error, at};

pub(super) struct GrowingFile {
    file: File,
    unfinished: Vec<u8>,
}

impl GrowingFile {
    pub(super) fn create(path: &Path) -> Result<Self, Error> {
        let file = File::create(path).and_then(|_| File::open(path)).map_err(at(path))?;
        Ok(Self { file, unfinished: Vec::new() })
    }

    /// The whole lines that were added since the last call.
    pub(super) fn new_lines(&mut self) -> String {
        // What a failed read leaves unread is there for the next call.
        let _ = self.file.read_to_end(&mut self.unfinished);
        let whole = memchr::memrchr(b'\n', &self.unfinished).map_or(0, |last| last + 1);
        String::from_utf8_lossy(self.unfinished.drain(..whole).as_slice()).into_owned()
    }
}
