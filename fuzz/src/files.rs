//! Inputs as files, since the readers take paths.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// What divides an input that stands for several files.
const SEPARATOR: &[u8] = b"\n----\n";

/// This process's own folder, under `TMPDIR`.
pub fn folder() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| tempfile::tempdir().unwrap().keep());
    &FOLDER
}

pub fn file(name: &str, content: &[u8]) -> PathBuf {
    let path = folder().join(name);
    // Some file systems flush a file that is truncated and written again.
    drop(fs::remove_file(&path));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path
}

/// The parts of an input. The last takes what is left, and missing ones are empty.
pub fn parts<const N: usize>(mut rest: &[u8]) -> [&[u8]; N] {
    std::array::from_fn(|index| {
        let end = rest.windows(SEPARATOR.len()).position(|bytes| bytes == SEPARATOR);
        let (part, after) = rest.split_at(end.filter(|_| index + 1 < N).unwrap_or(rest.len()));
        rest = after.get(SEPARATOR.len()..).unwrap_or_default();
        part
    })
}

/// A file for each part of an input.
pub fn files<const N: usize>(names: [&str; N], data: &[u8]) -> [PathBuf; N] {
    let parts: [_; N] = parts(data);
    std::array::from_fn(|index| file(names[index], parts[index]))
}
