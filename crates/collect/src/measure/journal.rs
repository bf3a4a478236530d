//! The runs of a campaign on disk: a header, then one JSON object a line.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use etiology_formats::Error;
use etiology_repair::{Configuration, Outcome, Space};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::{Program, protocol};

const FORMAT: &str = "etiology-journal";
const VERSION: u64 = 1;
const MAX_BYTES: u64 = 1 << 30;
/// A written line survives the death of this process at once. To survive the machine's, it must
/// reach the disk, which is too slow to wait for after each of many short runs.
const SYNC_EVERY: Duration = Duration::from_secs(1);

/// Why a run was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Purpose {
    WarmUp,
    Measure,
    DriftCheck,
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) purpose: Purpose,
    /// Runs with the same number were made back to back, on one configuration.
    pub(super) visit: usize,
    pub(super) configuration: Configuration,
    pub(super) outcome: Outcome,
}

#[derive(Deserialize)]
struct Line {
    purpose: Purpose,
    visit: u32,
    configuration: Map<String, Json>,
    #[serde(default)]
    values: Map<String, Json>,
    failed: Option<String>,
}

/// A file that gets a line after every run, so that a [`Campaign`](super::Campaign) that was cut
/// short can resume. It is locked while it is open.
#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    file: File,
    synced: Instant,
    pub(super) earlier: Vec<Entry>,
}

impl Journal {
    /// Opens a journal of the same command and options, or starts one. A last line that was cut
    /// off is dropped. Any other file is refused and left as it is.
    pub fn open(path: &Path, program: &Program, space: &Space) -> Result<Self, Error> {
        let failed = |error| Error::io(path, error);
        let mut file =
            File::options().read(true).append(true).create(true).open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        if !metadata.is_file() {
            return Err(Error::malformed(path, "is not a regular file, as a journal must be"));
        } else if metadata.len() > MAX_BYTES {
            return Err(Error::too_large(path, "is over 1 GiB, too large for a journal"));
        }
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(failed(io::Error::other("another repair is using this journal")));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(failed)?;
        let mut journal =
            Self { path: path.to_owned(), file, synced: Instant::now(), earlier: Vec::new() };
        let header = json!({"format": FORMAT, "version": VERSION, "command": program.command});
        if header.to_string().as_bytes().starts_with(&bytes) {
            journal.file.set_len(0).map_err(failed)?;
            journal.write(&header)?;
        } else {
            journal.resume(&bytes, program, space)?;
        }
        Ok(journal)
    }

    /// The number of runs that it held when it was opened.
    pub fn resumed(&self) -> usize {
        self.earlier.len()
    }

    fn resume(&mut self, bytes: &[u8], program: &Program, space: &Space) -> Result<(), Error> {
        let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
        check_header(lines.next().unwrap_or_default(), program)
            .map_err(|reason| Error::malformed(&self.path, reason))?;
        let mut ending = if bytes.ends_with(b"\n") { "" } else { "\n" };
        for (line, number) in lines.zip(2..).filter(|(line, _)| !line.trim_ascii().is_empty()) {
            let wrong = |reason: String| Error::malformed(&self.path, reason).at_line(number);
            match serde_json::from_slice::<Line>(line) {
                Ok(line) => self.earlier.push(line.entry(space).map_err(wrong)?),
                Err(_) if !line.ends_with(b"\n") => {
                    let whole = (bytes.len() - line.len()) as u64;
                    self.file.set_len(whole).map_err(|error| Error::io(&self.path, error))?;
                    ending = "";
                }
                Err(error) => {
                    return Err(wrong(format!("is not a run ({error}); remove the line")));
                }
            }
        }
        self.file.write_all(ending.as_bytes()).map_err(|error| Error::io(&self.path, error))
    }

    pub(super) fn append(&mut self, entry: &Entry) -> Result<(), Error> {
        let configuration = protocol::to_json(entry.configuration.iter());
        let mut line =
            json!({"purpose": entry.purpose, "visit": entry.visit, "configuration": configuration});
        match &entry.outcome {
            Outcome::Measured(all) => {
                line["values"] = protocol::to_json(all.iter().map(|(n, v)| (&**n, v)))
            }
            Outcome::Failed(reason) => line["failed"] = json!(reason),
        }
        self.write(&line)
    }

    fn write(&mut self, line: &Json) -> Result<(), Error> {
        let failed = |error| Error::io(&self.path, error);
        self.file.write_all(format!("{line}\n").as_bytes()).map_err(failed)?;
        if self.synced.elapsed() >= SYNC_EVERY {
            self.synced = Instant::now();
            self.file.sync_data().map_err(failed)?;
        }
        Ok(())
    }
}

fn check_header(line: &[u8], program: &Program) -> Result<(), String> {
    let header: Json = serde_json::from_slice(line).unwrap_or_default();
    if header["format"] != FORMAT {
        Err("is not a journal of etiology; name another file".into())
    } else if header["version"] != VERSION {
        let found = &header["version"];
        Err(format!("has journal version {found}, but this etiology reads {VERSION}; upgrade it"))
    } else if header["command"] != program.command {
        let found = &header["command"];
        Err(format!("records another command, {found}; use that command or another journal"))
    } else {
        Ok(())
    }
}

impl Line {
    fn entry(self, space: &Space) -> Result<Entry, String> {
        let values = |object: &Map<String, Json>| -> Vec<_> {
            let value =
                |(name, json): (&String, _)| Some((name.clone(), protocol::from_json(json)?));
            object.iter().filter_map(value).collect()
        };
        let options = values(&self.configuration);
        let configuration = space.configuration(options.iter().map(|(n, v)| (&**n, v.clone())));
        Ok(Entry {
            purpose: self.purpose,
            visit: self.visit as usize,
            configuration: configuration
                .map_err(|error| format!("has other options ({error}); use another journal"))?,
            outcome: self.failed.map_or(Outcome::Measured(values(&self.values)), Outcome::Failed),
        })
    }
}
