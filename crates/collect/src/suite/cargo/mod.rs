//! Runs a Cargo workspace's tests, each in a process of its own, with the compiler's coverage.
//!
//! `cargo test` itself chooses and builds the tests, so its arguments and configuration mean what
//! they always do. It is given a target runner that only notes how each executable would have been
//! started; doctests, which exist only while rustdoc runs, are covered by that runner there and then.

mod doctests;
mod executable;
mod leftovers;
mod libtest;
mod llvm;
mod sources;
mod workspace;

use std::env;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use etiology_formats::coverage::{Recording, TestResult, Verdict};
use rayon::prelude::*;

use super::error::at;
use super::{Error, Progress, Settings, Suite};
use doctests::Doctests;
use executable::Executable;
use leftovers::Leftovers;
use libtest::{Harness, Test};
use llvm::{Mapping, SourceLine};
use sources::Sources;
use workspace::Workspace;

/// On Linux the counters live in the profile's file, so a test that aborts or is killed keeps them.
const CONTINUOUS: bool = cfg!(target_os = "linux");
/// A test's processes share one profile for each executable.
const PROFILE_NAME: &str = if CONTINUOUS { "%c%m.profraw" } else { "%m.profraw" };
/// A backtrace takes far longer than most tests, so only this many failures are run again for one.
const BACKTRACES: usize = 12;

type Covered = (TestResult, Vec<SourceLine>);

/// Runs `cargo test`, and records the lines of the workspace that each test ran, in its own process
/// and in the workspace's programs that it starts.
///
/// The build is kept apart from the normal one, in `etiology` within the target folder.
pub fn cargo(settings: &Settings, progress: &(dyn Fn(Progress) + Sync)) -> Result<Suite, Error> {
    progress(Progress::Preparing);
    let workspace = Workspace::find(settings)?;
    let mut leftovers = Leftovers::watch(&workspace);
    let temporary = tempfile::tempdir().map_err(at(env::temp_dir()))?;
    let scratch = temporary.path();

    let mut mapping = Mapping::default();
    let mut doctests = Doctests::new(scratch, settings.timeout)?;
    let built = workspace.test(settings, scratch, || {
        doctests.catch_up(&mut mapping);
        progress(doctests.progress());
    })?;
    let mut covered = doctests.finish(&mut mapping, &built.output)?;
    built.artifacts.iter().try_for_each(|artifact| mapping.add(&artifact.path))?;

    let executables = Executable::read_all(scratch, &built.artifacts, &workspace.root)?;
    let harnesses = executables.iter().map(|one| Harness::list(one, settings, scratch));
    let harnesses: Vec<_> = harnesses.collect::<Result<_, _>>()?;
    covered.extend(run_all(&harnesses, settings, scratch, &mapping, progress)?);

    let mut recording = Recording::default();
    let mut sources = Sources::new(&workspace, &mapping);
    for (result, lines) in covered {
        let lines = sources.record(&lines, &mut recording);
        recording.add_test(result, lines);
    }
    let what = "folders in which a subprocess went uncovered, since its environment was cleared";
    recording.warn(what, leftovers.remove_profiles().iter().map(String::as_str));
    Suite::new(recording, workspace.root.clone())
}

/// One executable after another, and the tests of each in parallel, as cargo runs them.
fn run_all(
    harnesses: &[Harness],
    settings: &Settings,
    scratch: &Path,
    mapping: &Mapping,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Vec<Covered>, Error> {
    let total = harnesses.iter().map(|harness| harness.tests.len()).sum();
    let (done, failed) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let run = |harness: &Harness, test: &Test| {
        let profiles = tempfile::tempdir_in(scratch).map_err(at(scratch))?;
        let result = harness.run(test, settings, profiles.path(), false)?;
        let lines = mapping.lines(profiles.path())?;
        let is_failure = usize::from(result.verdict >= Verdict::Failed);
        let failed = failed.fetch_add(is_failure, Ordering::Relaxed) + is_failure;
        progress(Progress::Testing {
            done: done.fetch_add(1, Ordering::Relaxed) + 1,
            failed,
            total,
        });
        Ok((result, lines))
    };

    let (mut all, mut backtraces_left) = (Vec::new(), BACKTRACES);
    for harness in harnesses.iter().filter(|harness| !harness.tests.is_empty()) {
        let threads = settings.jobs.or(harness.threads).map_or_else(cores, NonZeroUsize::get);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.min(harness.tests.len()));
        let pool = pool.build().map_err(|error| at("a thread")(std::io::Error::other(error)))?;
        pool.install(|| {
            let tests = harness.tests.par_iter().with_max_len(1);
            let mut covered: Vec<Covered> =
                tests.map(|t| run(harness, t)).collect::<Result<_, Error>>()?;
            let results = covered.iter_mut().map(|(result, _)| result).zip(&harness.tests);
            let terse: Vec<_> = results
                .filter(|(r, _)| libtest::lacks_backtrace(r))
                .take(backtraces_left)
                .collect();
            backtraces_left -= terse.len();
            terse.into_par_iter().with_max_len(1).try_for_each(|(result, test)| {
                let again = harness.run(test, settings, &unread(scratch), true)?;
                if again.verdict == result.verdict {
                    *result = again;
                }
                Ok::<_, Error>(())
            })?;
            all.append(&mut covered);
            Ok::<_, Error>(())
        })?;
    }
    Ok(all)
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

/// The folder for profiles that nobody reads: those of build scripts, macros and listings.
fn unread(scratch: &Path) -> PathBuf {
    scratch.join("unread")
}
