//! A scratch folder in which the command runs.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value as Json;

pub(crate) const METHODS: [&str; 2] = ["auto", "cadet"];

/// Three options, of which only `c` has no effect on `COST`.
pub(crate) const SPACE: &str = "
[options]
a = { min = 1, max = 8 }
b = [0, 1, 2, 3]
c = ['x', 'y', 'z']

[fault]
a = 1
b = 3
c = 'x'
";

/// Sets `y` to 100 for the fault, and to 15 at best.
pub(crate) const COST: &str = "y=$((95 - 10 * A + 5 * B))";

/// What is measured of every run. It varies from run to run, and a test must not.
const GAUGES: &str = "wall_seconds,cpu_seconds,max_rss_bytes,minor_page_faults,major_page_faults,\
                      voluntary_context_switches,involuntary_context_switches";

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

    /// A folder with `space.toml`, and a script `run` that logs its input, does `body` and prints `y`.
    pub(crate) fn with_system(space: &str, body: &str) -> Self {
        let start = "cat >> log\nA=$ETIOLOGY_A B=$ETIOLOGY_B C=$ETIOLOGY_C N=$(($(wc -l < log)))";
        let script = format!("{start}\n{body}\necho \"{{\\\"y\\\": $y}}\"\n");
        Self::new().with("space.toml", space).with("run", &script)
    }

    pub(crate) fn with(self, name: &str, text: &str) -> Self {
        std::fs::write(self.path(name), text).unwrap();
        self
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// The lines of a file of JSON objects.
    pub(crate) fn objects(&self, name: &str) -> Vec<Json> {
        self.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub(crate) fn journals(&self) -> usize {
        let names = std::fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().path());
        names.filter(|name| name.extension().is_some_and(|ending| ending == "journal")).count()
    }

    /// The command with `words`, split at spaces, and then `more` as they are.
    pub(crate) fn command(&self, words: &str, more: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_etiology"));
        command.current_dir(&self.0).args(words.split_whitespace()).args(more);
        command
    }

    pub(crate) fn run(&self, words: &str, more: &[&str]) -> Ran {
        let output = self.command(words, more).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Repairs the system of [`with_system`](Self::with_system).
    pub(crate) fn repair(&self, flags: &str) -> Ran {
        let words = format!("repair --space space.toml --minimize y --json --ignore {GAUGES} {flags}");
        self.run(&words, &["--run", ". ./run"])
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
        assert!(self.code == Some(code) && self.stderr.contains(saying), "{:?} {}", self.code, self.stderr);
    }
}

/// The options of a list of causes, changes or influences.
pub(crate) fn options(list: &Json) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|each| each["option"].as_str().unwrap()).collect()
}

pub(crate) fn repaired(answer: &Json, objective: &str) -> f64 {
    answer["repair"]["objectives"][objective]["value"].as_f64().unwrap()
}

pub(crate) fn warns(answer: &Json, of: &str) -> bool {
    answer["warnings"].to_string().contains(of)
}
