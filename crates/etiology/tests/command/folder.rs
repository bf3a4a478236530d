//! A scratch folder in which the command runs.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value as Json;

pub(crate) fn sample(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../docs/samples", name].iter().collect()
}

pub(crate) struct Folder(tempfile::TempDir);

pub(crate) struct Ran {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn with(self, name: &str, text: &str) -> Self {
        self.write(name, text);
        self
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// The command with `words`, split at spaces, and then `more` as they are. A word that starts
    /// with `@` is a path among the samples.
    pub(crate) fn command(&self, words: &str, more: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_etiology"));
        let word = |word: &str| word.strip_prefix('@').map_or(word.into(), sample);
        command.current_dir(&self.0).args(words.split_whitespace().map(word)).args(more);
        command
    }

    pub(crate) fn run(&self, words: &str, more: &[&str]) -> Ran {
        let output = self.command(words, more).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub(crate) fn text(&self, words: &str) -> String {
        let ran = self.run(words, &[]);
        assert_eq!(ran.code, Some(0), "{words}: {}", ran.stderr);
        ran.stdout
    }

    #[track_caller]
    pub(crate) fn json(&self, words: &str) -> Json {
        self.run(words, &["--json"]).json()
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn json(&self) -> Json {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub(crate) fn assert_fails(&self, code: i32, saying: &str) {
        assert!(
            self.code == Some(code) && self.stderr.contains(saying),
            "{:?} {}",
            self.code,
            self.stderr
        );
    }
}
