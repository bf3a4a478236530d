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
mod schedule;
mod sources;
mod workspace;

use std::env;

use std::path::{Path, PathBuf};

use etiology_formats::coverage::{Recording, TestResult};

use super::error::at;
use super::{Error, Progress, Settings, Suite};
use doctests::Doctests;
use executable::Executable;
use leftovers::Leftovers;
use libtest::Harness;
use llvm::{Mapping, SourceLine};
use schedule::Schedule;
use sources::Sources;
use workspace::Workspace;

/// On Linux the counters live in the profile's file, so a test that aborts or is killed keeps them.
const CONTINUOUS: bool = cfg!(target_os = "linux");
/// A test's processes share one profile for each executable.
const PROFILE_NAME: &str = if CONTINUOUS { "%c%m.profraw" } else { "%m.profraw" };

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
    let mut recording = Recording::default();
    let mut covered = doctests.finish(&mut mapping, &built.output, &mut recording)?;
    built.artifacts.iter().try_for_each(|artifact| mapping.add(&artifact.path))?;

    let executables = Executable::read_all(scratch, &built.artifacts, &workspace.root)?;
    let harnesses = executables.iter().map(|one| Harness::list(one, settings, scratch));
    let harnesses: Vec<_> = harnesses.collect::<Result<_, _>>()?;
    let root = &workspace.root;
    covered.extend(Schedule::new(&harnesses, settings, scratch, progress).run(&mapping, root)?);

    let mut sources = Sources::new(&workspace, &mapping);
    for (result, lines) in covered {
        let lines = sources.record(&lines, &mut recording);
        recording.add_test(result, lines);
    }
    let what = "folders in which a subprocess went uncovered, since its environment was cleared";
    recording.warn(what, leftovers.remove_profiles().iter().map(String::as_str));
    Suite::new(recording, workspace.root.clone())
}

/// The folder for profiles that nobody reads: those of build scripts, macros and listings.
fn unread(scratch: &Path) -> PathBuf {
    scratch.join("unread")
}

/// Reads an executable's two coverage sections, and one raw profile by them.
#[cfg(fuzzing)]
pub fn fuzz_llvm(covmap: &[u8], covfun: &[u8], profile: &[u8]) {
    let mut mapping = Mapping::default();
    let _ = mapping.add_sections(covmap, covfun, &Default::default());
    let _ = mapping.add_lines(profile, &mut Vec::new());
}

/// Reads one text as the harness's output, as rustdoc's, and as Rust source.
#[cfg(fuzzing)]
pub fn fuzz_libtest(text: &str) {
    let _ = (libtest::listed(text), libtest::panic_site(text));
    let _ = (doctests::failures(text).count(), sources::kinds(text));
}
