//! Finds the source files that components name.

use std::path::{Path, PathBuf};

use anyhow::bail;
use etiology_formats::text;
use etiology_report::locate::SourceFile;

/// Where Maven, Gradle and Ant keep the root of the packages.
const JAVA_FOLDERS: [&str; 7] =
    ["src/main/java", "src/test/java", "src/java", "src", "source", "test", "tests"];
const MAX_BYTES: u64 = 8 << 20;

/// The folders that may be the project's root, the likeliest first.
pub(super) struct Sources(Vec<PathBuf>);

impl Sources {
    pub(super) fn new(root: Option<&Path>, inputs: &[PathBuf]) -> anyhow::Result<Self> {
        match root {
            Some(root) if !root.is_dir() => bail!("--root {}: no such folder", root.display()),
            Some(root) => Ok(Self(vec![root.to_owned()])),
            None => {
                let beside = inputs
                    .first()
                    .and_then(|input| if input.is_dir() { Some(&**input) } else { input.parent() });
                Ok(Self([Path::new(".")].into_iter().chain(beside).map(Path::to_owned).collect()))
            }
        }
    }

    pub(super) fn root(&self) -> &Path {
        &self.0[0]
    }

    pub(super) fn prefer(&mut self, root: PathBuf) {
        self.0.insert(0, root);
    }

    /// Only files inside a root are read: a name in someone else's report must not put any other file's
    /// text on a page.
    pub(super) fn find(&self, file: &str) -> Option<SourceFile> {
        self.0.iter().filter_map(|root| root.canonicalize().ok()).find_map(|root| {
            let mut places = folders(&root, file)
                .into_iter()
                .filter_map(|folder| folder.join(file).canonicalize().ok());
            let path = places.find(|path| {
                path.metadata().is_ok_and(|found| found.is_file() && found.len() <= MAX_BYTES)
            })?;
            let inside =
                path.strip_prefix(&root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
            Some(SourceFile { path: inside, text: text::head(&path, MAX_BYTES).ok()? })
        })
    }
}

/// The folders that `file` may be relative to. A Java class names only its package.
fn folders(root: &Path, file: &str) -> Vec<PathBuf> {
    let mut folders = vec![root.to_owned()];
    if file.ends_with(".java") {
        let mut modules: Vec<PathBuf> =
            root.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        modules.sort();
        folders.extend(JAVA_FOLDERS.map(|folder| root.join(folder)));
        folders.extend(
            modules
                .iter()
                .flat_map(|module| JAVA_FOLDERS[..2].iter().map(|folder| module.join(folder))),
        );
    }
    folders
}
