//! Removes the files that a run with coverage can leave among the user's.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::workspace::Workspace;

pub(super) struct Leftovers<'a> {
    workspace: &'a Workspace,
    had_lock_file: bool,
    old_profiles: HashSet<PathBuf>,
}

impl<'a> Leftovers<'a> {
    pub(super) fn watch(workspace: &'a Workspace) -> Self {
        let had_lock_file = lock_file(workspace).symlink_metadata().is_ok();
        Self { workspace, had_lock_file, old_profiles: profiles(workspace).collect() }
    }

    /// A program that has lost `LLVM_PROFILE_FILE` writes its profile where it runs. This returns
    /// the folders that had new ones.
    pub(super) fn remove_profiles(&mut self) -> HashSet<String> {
        let new = profiles(self.workspace).filter(|path| !self.old_profiles.contains(path));
        let removed = new.filter(|path| fs::remove_file(path).is_ok());
        removed.filter_map(|path| Some(path.parent()?.display().to_string())).collect()
    }
}

impl Drop for Leftovers<'_> {
    fn drop(&mut self) {
        self.remove_profiles();
        if !self.had_lock_file {
            let _ = fs::remove_file(lock_file(self.workspace));
        }
    }
}

fn lock_file(workspace: &Workspace) -> PathBuf {
    workspace.root.join("Cargo.lock")
}

fn profiles(workspace: &Workspace) -> impl Iterator<Item = PathBuf> {
    let entries = workspace.package_folders().flat_map(Path::read_dir).flatten().flatten();
    let is_profile = |name: &str| name.starts_with("default_") && name.ends_with(".profraw");
    entries.filter(move |entry| is_profile(&entry.file_name().to_string_lossy())).map(|e| e.path())
}
