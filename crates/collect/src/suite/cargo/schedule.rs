//! Runs one executable after another, and the tests of each in parallel, as cargo does.

use std::io;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use etiology_formats::coverage::{TestResult, Verdict};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::libtest::{Harness, Test, panic_site};
use super::llvm::Mapping;
use super::{Covered, sources, unread};
use crate::suite::error::at;
use crate::suite::{Error, Progress, Settings};

/// A backtrace takes far longer than most tests, so only this many failures are run again for one.
const BACKTRACES: usize = 8;

pub(super) struct Schedule<'a> {
    harnesses: &'a [Harness<'a>],
    settings: &'a Settings,
    scratch: &'a Path,
    progress: &'a (dyn Fn(Progress) + Sync),
    total: usize,
    done: AtomicUsize,
    failed: AtomicUsize,
}

impl<'a> Schedule<'a> {
    pub(super) fn new(
        harnesses: &'a [Harness<'a>],
        settings: &'a Settings,
        scratch: &'a Path,
        progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Self {
        let total = harnesses.iter().map(|harness| harness.tests.len()).sum();
        Self { harnesses, settings, scratch, progress, total, done: 0.into(), failed: 0.into() }
    }

    pub(super) fn run(&self, mapping: &Mapping, root: &Path) -> Result<Vec<Covered>, Error> {
        let (mut all, mut backtraces_left) = (Vec::new(), BACKTRACES);
        for harness in self.harnesses.iter().filter(|harness| !harness.tests.is_empty()) {
            let pool = self.pool(harness)?;
            let tests = harness.tests.par_iter().with_max_len(1);
            let covered = tests.map(|test| self.cover(harness, test, mapping));
            let mut covered = pool.install(|| covered.collect::<Result<Vec<_>, _>>())?;

            let results = covered.iter_mut().map(|(result, _)| result).zip(&harness.tests);
            let wanting = results.filter(|(result, _)| wants_backtrace(result, root));
            let wanting: Vec<_> = wanting.take(backtraces_left).collect();
            backtraces_left -= wanting.len();
            let again = wanting.into_par_iter().with_max_len(1);
            pool.install(|| {
                again.try_for_each(|(result, test)| self.trace(harness, test, result))
            })?;
            all.append(&mut covered);
        }
        Ok(all)
    }

    fn pool(&self, harness: &Harness) -> Result<ThreadPool, Error> {
        let cores = std::thread::available_parallelism().ok();
        let threads = self.settings.jobs.or(harness.threads).or(cores).map_or(1, NonZeroUsize::get);
        let pool = ThreadPoolBuilder::new().num_threads(threads.min(harness.tests.len())).build();
        pool.map_err(io::Error::other).map_err(at("starting threads"))
    }

    fn cover(&self, harness: &Harness, test: &Test, mapping: &Mapping) -> Result<Covered, Error> {
        let profiles = tempfile::tempdir_in(self.scratch).map_err(at(self.scratch))?;
        let result = harness.run(test, self.settings, profiles.path(), false)?;
        let lines = mapping.lines(profiles.path())?;

        let is_failure = usize::from(result.verdict >= Verdict::Failed);
        let failed = self.failed.fetch_add(is_failure, Ordering::Relaxed) + is_failure;
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        (self.progress)(Progress::Testing { done, failed, total: self.total });
        Ok((result, lines))
    }

    /// Gives a failure its backtrace, if the test fails again.
    fn trace(&self, harness: &Harness, test: &Test, result: &mut TestResult) -> Result<(), Error> {
        let again = harness.run(test, self.settings, &unread(self.scratch), true)?;
        if again.verdict == result.verdict {
            *result = again;
        }
        Ok(())
    }
}

/// A test's own assertion has only the test on its stack.
fn wants_backtrace(result: &TestResult, root: &Path) -> bool {
    let in_code = |(path, line)| !sources::is_test_code(root, path, line);
    result.verdict == Verdict::Failed && panic_site(&result.text).is_some_and(in_code)
}
