//! Keeps a command from writing over what it reads.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use etiology_formats::{coverage, gzoltar, spans};
use itertools::Itertools;

use super::output::usage;

/// The arguments that name a file to be replaced. Every other path is taken for an input.
const OUTPUTS: [&str; 6] = ["html", "csv", "sarif", "dot", "save", "save_spectrum"];

pub(super) fn refuse(command: &str, arguments: &ArgMatches) -> anyhow::Result<()> {
    // Models are updated in place, so `goodness --save` may name an input, and has its own guard.
    let is_output = |id: &str| OUTPUTS.contains(&id) && (command, id) != ("goodness", "save");
    let paths = arguments.ids().flat_map(|id| {
        let given = arguments.try_get_many::<PathBuf>(id.as_str()).ok().flatten();
        given.into_iter().flatten().map(move |path| (id.as_str(), path, resolved(path)))
    });
    let paths = paths.collect_vec();
    for (id, path, output) in paths.iter().filter(|(id, ..)| is_output(id)) {
        for (other_id, _, other) in paths.iter().filter(|(other_id, ..)| other_id != id) {
            let read_from_folder = || output.starts_with(other) && is_recording(output);
            if output == other && is_output(other_id) {
                return Err(usage(format!("{} is named for two outputs", path.display())));
            } else if output == other || read_from_folder() {
                return Err(usage(format!(
                    "{} is an input; write to another file",
                    path.display()
                )));
            }
        }
    }
    Ok(())
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

fn is_recording(file: &Path) -> bool {
    file.is_file()
        && (gzoltar::recognises(file) || coverage::recognises(file) || spans::recognises(file))
}
