//! Measures a command's peak memory from a fresh, small process.
//!
//! A new process inherits the peak memory of the one that starts it. Started by a search that holds
//! 50 MB of candidates, no command would ever seem to need less.

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Instant;

use crate::process::{self, End, Finished};

/// Runs `command` in the shell, and writes how it ended and what it used to `report`.
///
/// It is all that a program given to [`Program::launcher`](super::Program::launcher) has to do.
pub fn launch(report: &Path, command: &OsStr) -> io::Result<()> {
    extern "C" fn carry_on(_: libc::c_int) {}
    // A time-out signals the whole group, and the command needs its time to clean up.
    // SAFETY: the handler does nothing, so it is safe to run at any moment.
    unsafe { libc::signal(libc::SIGTERM, carry_on as *const () as libc::sighandler_t) };
    let started = Instant::now();
    let id = Command::new("sh").arg("-c").arg(command).spawn()?.id();
    let (status, usage) = process::wait(id as libc::pid_t, || started.elapsed())?;
    std::fs::write(report, serde_json::to_vec(&(status.into_raw(), usage))?)
}

/// What the command did, in place of what its launcher did.
pub(super) fn reported(launcher: Finished, report: &Path) -> io::Result<Finished> {
    if !launcher.succeeded() {
        return Ok(launcher);
    }
    let (status, usage) = serde_json::from_slice(&std::fs::read(report)?)?;
    Ok(Finished { end: End::Exited(ExitStatus::from_raw(status)), usage, ..launcher })
}
