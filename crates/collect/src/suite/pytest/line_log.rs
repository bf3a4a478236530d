//! Reads the logs that `etiology_tracer.py` writes, whose format it describes.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use etiology_formats::coverage::{LineId, Recording};
use foldhash::HashMap;

use crate::suite::Error;
use crate::suite::error::at;

/// The lines of each context, over all processes.
pub(super) fn read_all(
    folder: &Path,
    recording: &mut Recording,
) -> Result<HashMap<String, Vec<LineId>>, Error> {
    let mut lines = HashMap::default();
    for entry in folder.read_dir().map_err(at(folder))? {
        let path = entry.map_err(at(folder))?.path();
        read(&path, recording, &mut lines).map_err(at(&path))?;
    }
    Ok(lines)
}

fn read(
    path: &Path,
    recording: &mut Recording,
    lines: &mut HashMap<String, Vec<LineId>>,
) -> io::Result<()> {
    let (mut log, mut bytes) = (BufReader::new(File::open(path)?), Vec::new());
    let mut files = HashMap::default();
    let mut context = None;
    while log.read_until(b'\n', &mut bytes)? > 0 && bytes.pop() == Some(b'\n') {
        // Each window of the log ends in zeros.
        let start = memchr::memrchr(0, &bytes).map_or(0, |last| last + 1);
        let record = String::from_utf8_lossy(&bytes[start..]);
        if let Some(name) = record.strip_prefix('C') {
            context = (!name.is_empty()).then(|| lines.entry(name.to_owned()).or_default());
        } else if let Some((id, file)) = record.strip_prefix('F').and_then(|r| r.split_once(' ')) {
            files.insert(id.to_owned(), recording.file(file));
        } else if let Some(context) = &mut context
            && let Some((id, number)) = record.split_once(' ')
            && let (Some(&file), Ok(number @ 1..)) = (files.get(id), number.parse())
        {
            context.push(recording.line(file, number));
        }
        bytes.clear();
    }
    Ok(())
}
