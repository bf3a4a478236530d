//! Opens files as text, and writes them atomically.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use crate::Error;

/// The most that [`read`] holds in memory.
const MAX_BYTES: u64 = 4 << 30;
const BUFFER_BYTES: usize = 1 << 17;

/// A file's text, as [`open`] returns it.
pub type Reader = BufReader<Box<dyn Read + Send>>;

/// Opens a file as a stream of UTF-8: unpacked if its name ends in `.gz`, and decoded according to
/// its byte-order mark if it has one.
pub fn open(path: &Path) -> Result<Reader, Error> {
    let file = File::open(path).map_err(|error| Error::io(path, error))?;
    let bytes: Box<dyn Read + Send> =
        if is_gzip(path) { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    Ok(BufReader::with_capacity(BUFFER_BYTES, Box::new(text)))
}

/// The whole text of a file, as [`open`] gives it.
pub fn read(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(|e| Error::io(path, e))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::too_large(path, "holds more than 4 GiB of text; split it"));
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

/// Calls `each` with the number (from 1) and the trimmed bytes of every line that is not blank.
pub fn for_each_line(
    path: &Path,
    mut each: impl FnMut(u64, &[u8]) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut reader, mut line) = (open(path)?, Vec::new());
    for number in 1.. {
        line.clear();
        let read = (&mut reader).take(MAX_BYTES / 4).read_until(b'\n', &mut line);
        match read.map_err(|error| Error::io(path, error))? as u64 {
            0 => break,
            length if length == MAX_BYTES / 4 => {
                return Err(Error::too_large(path, "is longer than 1 GiB").at_line(number));
            }
            _ if line.trim_ascii().is_empty() => {}
            _ => each(number, line.trim_ascii())?,
        }
    }
    Ok(())
}

/// A file's name in lower case and without `.gz`, to recognise it by.
pub fn plain_name(path: &Path) -> String {
    let name = if is_gzip(path) { path.file_stem() } else { path.file_name() };
    name.unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Writes a file so that readers see either the old content or all of the new. It is packed if
/// its name ends in `.gz`.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let packed = |out: &mut dyn Write| {
        if !is_gzip(path) {
            return write(out);
        }
        let mut packer = BufWriter::new(GzEncoder::new(out, Compression::fast()));
        write(&mut packer)?;
        packer.into_inner().map_err(io::IntoInnerError::into_error)?.try_finish()
    };
    replace(path, packed).map_err(|error| Error::io(path, error))
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let old = path.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // Renaming over a device or a pipe would remove it.
        return write(&mut File::create(path)?);
    }
    let target = if old.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let folder = target.parent().unwrap_or(&target);
    let draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    let mut buffered = BufWriter::new(draft.as_file());
    write(&mut buffered)?;
    buffered.into_inner()?.sync_all()?;
    draft.persist(&target)?;
    Ok(())
}

/// The line, from 1, that holds the byte at `offset`.
pub(crate) fn line_of(text: &[u8], offset: usize) -> u64 {
    1 + memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count() as u64
}

pub(crate) fn not_utf8(path: &Path) -> Error {
    Error::malformed(path, "is not UTF-8 text; save it as UTF-8")
}

fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}
