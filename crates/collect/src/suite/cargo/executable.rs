//! The test executables, as `runner.bash` noted that cargo would have started them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use super::workspace::Artifact;
use crate::suite::Error;
use crate::suite::error::at;

pub(super) struct Executable {
    /// The root file of its crate, from the workspace's root, which tells its tests from others'.
    pub(super) name: String,
    /// Its package's folder from the workspace's root.
    pub(super) package: PathBuf,
    pub(super) path: PathBuf,
    pub(super) arguments: Vec<OsString>,
    folder: PathBuf,
    environment: Vec<(OsString, OsString)>,
}

impl Executable {
    /// Each note is these fields, each ended by NUL: the folder, the executable, the number of
    /// arguments, the arguments, the variables, and an empty field.
    pub(super) fn read_all(
        scratch: &Path,
        artifacts: &[Artifact],
        root: &Path,
    ) -> Result<Vec<Self>, Error> {
        let path = scratch.join("executables");
        let notes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            notes => notes.map_err(at(&path))?,
        };
        let from_root = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
        let mut fields = notes.split(|&byte| byte == 0).map(OsStr::from_bytes);
        let mut all = Vec::new();
        while let (Some(folder), Some(path), Some(count)) =
            (fields.next(), fields.next(), fields.next())
        {
            let count = count.to_string_lossy().parse().unwrap_or_default();
            let (folder, path) = (PathBuf::from(folder), PathBuf::from(path));
            let artifact = artifacts.iter().find(|artifact| artifact.path == path);
            all.push(Self {
                name: from_root(artifact.map_or(&path, |a| &a.source)).display().to_string(),
                package: from_root(&folder),
                arguments: fields.by_ref().take(count).map(OsString::from).collect(),
                environment: fields.by_ref().map_while(name_and_value).collect(),
                path,
                folder,
            });
        }
        Ok(all)
    }

    pub(super) fn variable(&self, name: &str) -> Option<&OsStr> {
        self.environment.iter().find(|(known, _)| known == name).map(|(_, value)| &**value)
    }

    /// The command without arguments, writing its raw profiles into `profiles`.
    pub(super) fn command(&self, profiles: &Path) -> Command {
        let mut command = Command::new(&self.path);
        command.current_dir(&self.folder).env_clear().envs(self.environment.iter().cloned());
        command.env("LLVM_PROFILE_FILE", profiles.join(super::PROFILE_NAME));
        command
    }
}

fn name_and_value(variable: &OsStr) -> Option<(OsString, OsString)> {
    let mut parts = variable.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
    Some((parts.next()?.into(), parts.next()?.into()))
}
