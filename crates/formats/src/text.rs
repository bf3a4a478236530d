//! Opens files as text.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::Error;

const MIB: u64 = 1 << 20;
/// The most that is held in memory: of a whole file, and of one line.
const MAX_BYTES: u64 = 1024 * MIB;
/// Parsed, TOML takes many times its size.
const MAX_TOML_BYTES: u64 = 16 * MIB;
const BUFFER_BYTES: usize = 1 << 17;

/// A file's text, as [`open`] returns it.
pub(crate) type Reader = BufReader<Box<dyn Read + Send>>;

/// Opens a file as a stream of UTF-8: unpacked if its name ends in `.gz`, and decoded according to
/// its byte-order mark if it has one.
pub(crate) fn open(path: &Path) -> Result<Reader, Error> {
    let file = File::open(path).map_err(|error| Error::io(path, error))?;
    let bytes: Box<dyn Read + Send> =
        if is_gzip(path) { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    Ok(BufReader::with_capacity(BUFFER_BYTES, Box::new(text)))
}

/// The whole text of a file, unpacked and decoded.
pub fn read(path: &Path) -> Result<String, Error> {
    read_at_most(path, MAX_BYTES)
}

pub(crate) fn read_toml(path: &Path) -> Result<String, Error> {
    read_at_most(path, MAX_TOML_BYTES)
}

fn read_at_most(path: &Path, limit: u64) -> Result<String, Error> {
    let (mut bytes, size) = (Vec::new(), path.metadata().map_or(0, |file| file.len()));
    if size <= limit {
        open(path)?.take(limit + 1).read_to_end(&mut bytes).map_err(|e| Error::io(path, e))?;
    }
    if size.max(bytes.len() as u64) > limit {
        let message = format!("holds more than {} MiB of text, which is the limit", limit / MIB);
        return Err(Error::too_large(path, message));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        not_utf8(path).at_line(line_of(valid, valid.len()))
    })
}

/// The first `bytes` of a file's text, to recognise its format by.
pub fn head(path: &Path, bytes: u64) -> Result<String, Error> {
    let mut start = Vec::new();
    open(path)?.take(bytes).read_to_end(&mut start).map_err(|error| Error::io(path, error))?;
    Ok(String::from_utf8_lossy(&start).into_owned())
}

/// The lines of a text, whether they end in LF, CRLF or CR.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.lines().flat_map(|line| line.split('\r'))
}

/// Calls `each` with the number (from 1) and the trimmed bytes of every line that is not blank, and
/// returns the number of the last line.
pub(crate) fn for_each_line(
    path: &Path,
    mut each: impl FnMut(u64, &[u8]) -> Result<(), Error>,
) -> Result<u64, Error> {
    let (mut reader, mut bytes, mut number) = (open(path)?, Vec::new(), 0);
    loop {
        bytes.clear();
        let read = (&mut reader).take(MAX_BYTES).read_until(b'\n', &mut bytes);
        match read.map_err(|error| Error::io(path, error))? as u64 {
            0 => return Ok(number),
            MAX_BYTES => {
                return Err(Error::too_large(path, "is longer than 1 GiB").at_line(number + 1));
            }
            _ => {}
        }
        let text = bytes.strip_suffix(b"\n").unwrap_or(&bytes);
        let (text, mut start) = (text.strip_suffix(b"\r").unwrap_or(text), 0);
        for end in memchr::memchr_iter(b'\r', text).chain([text.len()]) {
            let line = text[start..end].trim_ascii();
            (number, start) = (number + 1, end + 1);
            if !line.is_empty() {
                each(number, line)?;
            }
        }
    }
}

/// Refuses JSON that stands below a comment or in a Markdown fence, given its file's [`head`].
pub(crate) fn refuse_wrapped_json(path: &Path, head: &str) -> Result<(), Error> {
    let is_wrapping = |line: &&str| ["#", "//", "```"].iter().any(|mark| line.starts_with(mark));
    let mut filled = lines(head).map(str::trim).filter(|line| !line.is_empty());
    if filled.next().as_ref().is_some_and(is_wrapping)
        && filled.find(|line| !is_wrapping(line)).is_some_and(|line| line.starts_with('{'))
    {
        let message = "starts with a comment or a code fence, which JSON does not allow; delete it";
        return Err(Error::malformed(path, message).at_line(1));
    }
    Ok(())
}

/// A file's name in lower case and without `.gz`, to recognise it by.
pub fn plain_name(path: &Path) -> String {
    let name = if is_gzip(path) { path.file_stem() } else { path.file_name() };
    name.unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The line, from 1, that holds the byte at `offset`.
pub(crate) fn line_of(text: &[u8], offset: usize) -> u64 {
    1 + memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count() as u64
}

pub(crate) fn not_utf8(path: &Path) -> Error {
    Error::malformed(path, "is not UTF-8 text; save it as UTF-8")
}

pub(crate) fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}
