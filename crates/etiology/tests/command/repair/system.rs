//! A small system to repair, and what to ask of the answer.

use serde_json::Value as Json;

use crate::folder::{Folder, Ran};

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

impl Folder {
    /// A folder with `space.toml`, and a script `run` that logs its input, does `body` and prints `y`.
    pub(crate) fn with_system(space: &str, body: &str) -> Self {
        let start = "cat >> log\nA=$ETIOLOGY_A B=$ETIOLOGY_B C=$ETIOLOGY_C N=$(($(wc -l < log)))";
        let script = format!("{start}\n{body}\necho \"{{\\\"y\\\": $y}}\"\n");
        Self::new().with("space.toml", space).with("run", &script)
    }

    /// The lines of a file of JSON objects.
    pub(crate) fn objects(&self, name: &str) -> Vec<Json> {
        self.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub(crate) fn journals(&self) -> usize {
        let names = std::fs::read_dir(self.path("")).unwrap().map(|entry| entry.unwrap().path());
        names.filter(|name| name.extension().is_some_and(|ending| ending == "journal")).count()
    }

    /// Repairs the system of [`with_system`](Self::with_system).
    pub(crate) fn repair(&self, flags: &str) -> Ran {
        let words =
            format!("repair --space space.toml --minimize y --json --ignore {GAUGES} {flags}");
        self.run(&words, &["--run", ". ./run"])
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
