//! Spans of distributed traces: OTLP JSON, Jaeger JSON, either as JSON lines, and span CSV.
//!
//! ```
//! use etiology_evidence::traces::{Options, Spans, Window};
//! use etiology_formats::{Hints, spans};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("spans.csv");
//! std::fs::write(
//!     &path,
//!     "trace_id,span_id,parent_id,service,operation,start_ms,duration_ms,status\n\
//!      a,1,,shop,GET /cart,0,12,error\n\
//!      a,2,1,stock,count,1,9,error\n",
//! )?;
//! let mut all = Spans::new();
//! spans::read(&path, &Hints::default(), Window::Incident, &mut all)?;
//! assert_eq!(all.analyse(&Options::new())?.services[0].name, "stock");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod clock;
mod conventions;
mod csv;
mod jaeger;
mod json;
mod otlp;
mod scalar;

use std::path::{Path, PathBuf};

use etiology_evidence::traces::{Spans, Window};

pub use clock::parse_moment;

use crate::{Error, Hints, text};

const HEAD_BYTES: u64 = 1 << 16;

/// Whether a file holds spans, or a folder a file that does.
pub fn recognises(path: &Path) -> bool {
    if path.is_dir() {
        return files(path).is_ok();
    }
    text::head(path, HEAD_BYTES).is_ok_and(|head| {
        if json::starts(&head) { json::recognises(&head) } else { csv::recognises(path, &head) }
    })
}

/// The span files in a folder, in order of name; or the path itself, if it is no folder.
///
/// # Errors
/// If a folder cannot be listed or has no span file.
pub fn files(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = path.read_dir().and_then(|list| list.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|error| Error::io(path, error))?;
    files.retain(|file| file.is_file() && recognises(file));
    if files.is_empty() {
        return Err(Error::malformed(path, "holds no OTLP JSON, Jaeger JSON or span CSV file"));
    }
    files.sort();
    Ok(files)
}

/// Adds a file's spans to `spans`, as part of `window`. The content decides the format.
///
/// # Errors
/// If the file is unreadable, malformed or without spans. Some of its spans may have been added.
pub fn read(path: &Path, hints: &Hints, window: Window, spans: &mut Spans) -> Result<(), Error> {
    let before = spans.len();
    let head = text::head(path, HEAD_BYTES)?;
    text::refuse_wrapped_json(path, &head)?;
    if json::starts(&head) {
        json::read(path, window, spans)?;
    } else {
        csv::read(path, hints, window, spans)?;
    }
    if spans.len() == before {
        let formats = "OTLP JSON, Jaeger JSON or a span CSV with data rows";
        return Err(Error::malformed(path, format!("holds no spans; export them as {formats}")));
    }
    Ok(())
}
