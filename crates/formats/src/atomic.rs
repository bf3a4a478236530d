//! Replaces files whole.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::Error;
use crate::text::is_gzip;

/// Writes a file so that readers see either the old content or all of the new. It is packed if
/// its name ends in `.gz`, and its folder is made if need be.
pub fn write(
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
    std::fs::create_dir_all(folder)?;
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
