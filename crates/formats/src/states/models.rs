//! The file in which goodness models are kept between diagnoses.

use std::fs::File;
use std::path::Path;

use etiology_bayes_rank::GoodnessModels;

use crate::{Error, atomic, text};

/// Whether a file holds JSON, as stored models do, and not a table.
pub fn holds_models(path: &Path) -> bool {
    let opens_an_object = |start: String| start.trim_start().starts_with('{');
    text::plain_name(path).ends_with(".json")
        || (path.is_file() && text::head(path, 256).is_ok_and(opens_an_object))
}

/// Reads models that [`save_models`] wrote. A newer format version is refused.
pub fn load_models(path: &Path) -> Result<GoodnessModels, Error> {
    serde_json::from_str(&text::read(path)?).map_err(|error| {
        let message =
            format!("cannot be read as models that `goodness --save` or `confirm` wrote: {error}");
        Error::malformed(path, message)
    })
}

/// Writes models as JSON, atomically.
pub fn save_models(path: &Path, models: &GoodnessModels) -> Result<(), Error> {
    atomic::write(path, |out| {
        serde_json::to_writer(&mut *out, models)?;
        writeln!(out)
    })
}

/// Waits until nobody else is updating models in the folder of `path`, and keeps others waiting until
/// the result is dropped. Hold it from loading to saving, or one of two updates is lost.
pub fn lock_models(path: &Path) -> Result<File, Error> {
    // Saving replaces the file, and a lock on it would go with it.
    let lock = || {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        let folder = std::fs::create_dir_all(folder).and_then(|()| File::open(folder))?;
        folder.lock().map(|()| folder)
    };
    lock().map_err(|error| Error::io(path, error))
}
