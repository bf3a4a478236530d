//! A project in a temporary folder, and questions about a run of its tests.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use etiology_collect::suite::{Settings, Suite};
use etiology_spectra::{Outcome, Run};
use tempfile::TempDir;

pub(crate) struct Project(TempDir);

impl Project {
    /// Each file of `archive` starts with a line `=== PATH`.
    pub(crate) fn unpack(archive: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("a project ").tempdir().unwrap();
        for file in format!("\n{archive}").split("\n=== ").skip(1) {
            let (name, text) = file.split_once('\n').unwrap();
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn settings(&self, arguments: &[&str]) -> Settings {
        let mut settings = Settings::new(self.path());
        settings.arguments = arguments.iter().map(Into::into).collect();
        settings.timeout = Duration::from_secs(4);
        settings
    }

    /// Every file with its content, but for the build of our own.
    pub(crate) fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut folders, mut files) = (vec![self.path().to_owned()], BTreeMap::new());
        while let Some(folder) = folders.pop() {
            for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_file() {
                    files.insert(path.clone(), fs::read(path).unwrap());
                } else if !path.ends_with("target/etiology") {
                    folders.push(path);
                }
            }
        }
        files
    }
}

pub(crate) trait Questions {
    fn test(&self, name: &str) -> &Run;
    /// The comments on the lines that a test ran, in order.
    fn marks(&self, run: &Run) -> Vec<String>;
    fn failure(&self, name: &str) -> &str;
    /// The warning that starts with `start`.
    fn warning(&self, start: &str) -> &str;

    fn assert_ran(&self, name: &str, outcome: Outcome, marks: &[&str]) {
        assert_eq!(self.test(name).outcome(), outcome, "{name}");
        assert_eq!(self.marks(self.test(name)), marks, "{name}");
    }
}

impl Questions for Suite {
    fn test(&self, name: &str) -> &Run {
        self.run.spectrum.runs().iter().find(|run| run.name() == name).expect(name)
    }

    fn marks(&self, run: &Run) -> Vec<String> {
        let mark = |hit| {
            let (file, number) = self.run.spectrum.component_name(hit).rsplit_once(':').unwrap();
            let source = fs::read_to_string(self.root.join(file)).unwrap();
            let line = source.lines().nth(number.parse::<usize>().unwrap() - 1).unwrap();
            let comment = line.split_once("// ").or(line.split_once("# "));
            comment.map(|(_, mark)| mark.to_owned())
        };
        run.hits().iter().filter_map(mark).collect()
    }

    fn failure(&self, name: &str) -> &str {
        &self.run.failures.iter().find(|failure| failure.test == name).expect(name).text
    }

    fn warning(&self, start: &str) -> &str {
        self.run.warnings.iter().find(|warning| warning.starts_with(start)).expect(start)
    }
}
