//! What the plugin reports, followed while pytest runs.

use std::path::Path;
use std::time::{Duration, Instant};

use etiology_formats::coverage::{LineId, Recording, TestResult, Verdict};
use foldhash::HashMap;
use indexmap::IndexMap;
use serde::Deserialize;

use super::import_error::ImportError;
use crate::process::{End, Finished};
use crate::suite::growing_file::GrowingFile;
use crate::suite::{Error, Progress};

/// The plugin stops a hanging test itself where it can, and then needs a moment to report it.
const PATIENCE: Duration = Duration::from_secs(2);
/// Start-up and collection get at least this long, however short the tests' time-out.
const START_UP: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event {
    Collected { count: usize },
    Started { key: String, name: String, context: String },
    Fixture { key: String, context: String },
    Ended { key: String, verdict: String, text: String, shared: Vec<String> },
    Crashed { name: String, text: String },
    Finished { status: i32 },
}

struct Test {
    result: TestResult,
    /// Its own context, and those of the shared fixtures that it used.
    contexts: Vec<String>,
}

/// The tests so far, over all the starts of pytest that one run takes.
pub(super) struct Session {
    events: GrowingFile,
    timeout: Duration,
    running: HashMap<String, (Test, Instant)>,
    ended: IndexMap<String, Test>,
    last_event: Instant,
    counts: Counts,
    exit_status: Option<i32>,
}

#[derive(Default)]
struct Counts {
    done: usize,
    failed: usize,
    total: Option<usize>,
}

fn is_collection(key: &str) -> bool {
    key.starts_with("collect ")
}

impl Session {
    pub(super) fn new(events: &Path, timeout: Duration) -> Result<Self, Error> {
        Ok(Self {
            events: GrowingFile::create(events)?,
            timeout,
            running: HashMap::default(),
            ended: IndexMap::new(),
            last_event: Instant::now(),
            counts: Counts::default(),
            exit_status: None,
        })
    }

    pub(super) fn catch_up(&mut self) {
        let lines = self.events.new_lines();
        // A line can only be broken by a kill in mid-write, and that test is then unfinished.
        for event in lines.lines().filter_map(|line| serde_json::from_str(line).ok()) {
            self.last_event = Instant::now();
            self.take(event);
        }
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Collected { count } => self.counts.total = Some(count),
            Event::Started { key, name, context } => {
                let result = TestResult { name, verdict: Verdict::Failed, text: String::new() };
                self.running
                    .insert(key, (Test { result, contexts: vec![context] }, Instant::now()));
            }
            Event::Fixture { key, context } => {
                if let Some((test, _)) = self.running.get_mut(&key) {
                    test.contexts.push(context);
                }
            }
            Event::Ended { key, verdict, text, shared } => {
                let Some((mut test, _)) = self.running.remove(&key) else { return };
                test.contexts.extend(shared);
                test.result.text = text;
                test.result.verdict = match verdict.as_str() {
                    "passed" => Verdict::Passed,
                    "flaky" => Verdict::Flaky,
                    "failed" => Verdict::Failed,
                    "timed_out" => Verdict::TimedOut,
                    _ => Verdict::Skipped,
                };
                self.end(key, test);
            }
            Event::Crashed { name, text } => {
                let lost = self.running.extract_if(|_, (test, _)| test.result.name == name).next();
                if let Some((key, (mut test, _))) = lost {
                    test.result.text = text;
                    self.end(key, test);
                }
            }
            Event::Finished { status } => self.exit_status = Some(status),
        }
    }

    fn end(&mut self, key: String, test: Test) {
        let failed = test.result.verdict >= Verdict::Failed;
        if !is_collection(&key) {
            self.counts.done += 1;
            self.counts.failed += usize::from(failed);
        } else if !failed {
            return;
        }
        self.ended.insert(key, test);
    }

    pub(super) fn progress(&self) -> Progress {
        let Counts { done, failed, total } = self.counts;
        total.map_or(Progress::Preparing, |total| Progress::Testing { done, failed, total })
    }

    fn limit(&self, key: &str) -> Duration {
        let least = if is_collection(key) { START_UP } else { Duration::ZERO };
        self.timeout.max(least).saturating_add(PATIENCE)
    }

    /// Whether a test has outlasted the time-out, or pytest has been idle as long, or it has
    /// finished and only waits for threads that the tests left behind.
    pub(super) fn is_overdue(&self) -> bool {
        let idle = if self.exit_status.is_some() { PATIENCE } else { self.timeout.max(START_UP) };
        self.running.iter().any(|(key, (_, since))| since.elapsed() > self.limit(key))
            || self.running.is_empty() && self.last_event.elapsed() > idle
    }

    /// Fails the tests that pytest did not outlive, and says how many. Tests that were merely
    /// running beside a hanging one are forgotten, so they run again.
    pub(super) fn fail_unfinished(&mut self, pytest: &Finished) -> usize {
        let (before, timed_out) = (self.ended.len(), pytest.end == End::TimedOut);
        for (key, (mut test, since)) in std::mem::take(&mut self.running) {
            if !timed_out || since.elapsed() > self.limit(&key) {
                test.result.verdict = if timed_out { Verdict::TimedOut } else { Verdict::Failed };
                test.result.text = format!("Python stopped during this test\n{}", pytest.stderr);
                self.end(key, test);
            }
        }
        self.last_event = Instant::now();
        self.ended.len() - before
    }

    /// The keys of the tests that a new start of pytest leaves out.
    pub(super) fn done(&self) -> impl Iterator<Item = &str> {
        self.ended.keys().map(String::as_str)
    }

    pub(super) fn exit_status(&self) -> Option<i32> {
        self.exit_status
    }

    pub(super) fn has_failures(&self) -> bool {
        self.counts.failed > 0
    }

    pub(super) fn record(
        mut self,
        lines: &mut HashMap<String, Vec<LineId>>,
        root: &Path,
        into: &mut Recording,
    ) {
        // Parallel workers end their tests in no fixed order.
        self.ended.sort_unstable_keys();
        let mut unimported = IndexMap::<String, Vec<String>>::new();
        for (key, Test { result, contexts }) in self.ended {
            let mut ran = lines.remove(&contexts[0]).unwrap_or_default();
            ran.extend(contexts[1..].iter().filter_map(|shared| lines.get(shared)).flatten());
            if is_collection(&key) {
                let ImportError { message, place } = ImportError::parse(&result.text, root);
                let mut cause = message.to_owned();
                if let Some((path, number)) = place {
                    let file = into.file(&path);
                    ran = vec![into.line(file, number)];
                    cause += &format!(" at {path}:{number}");
                }
                unimported.entry(cause).or_default().push(result.name.clone());
            }
            into.add_test(result, ran);
        }
        for (cause, files) in unimported {
            let what = format!("test files that could not be imported, with \"{cause}\"");
            into.warn(&what, files.iter().map(String::as_str));
        }
    }
}
