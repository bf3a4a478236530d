//! Starts a program in a process group of its own, and ends the whole group when it is done with.
//!
//! The terminal's Ctrl-C does not reach such a group, so the application passes it on through an
//! [`Interrupt`]. Output goes to unnamed files rather than pipes: a full pipe cannot stall the
//! program, and a grandchild that keeps its output open cannot stall us.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// How soon a time-out or an interrupt is noticed. A program's own exit is noticed at once.
const TICK: Duration = Duration::from_millis(25);
/// How long a program has to clean up between `SIGTERM` and `SIGKILL`.
const GRACE: Duration = Duration::from_secs(2);
/// How much of the end of each output stream is kept.
const KEPT_BYTES: u64 = 64 << 20;
const RSS_UNIT: u64 = if cfg!(target_vendor = "apple") { 1 } else { 1024 };

/// Asks running programs to end, from a Ctrl-C handler or another thread. Clones share one state.
///
/// ```
/// let interrupt = etiology_collect::Interrupt::default();
/// interrupt.clone().trigger();
/// assert!(interrupt.is_triggered());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Ends every program that was started with this interrupt, and keeps new ones from starting.
    pub fn trigger(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`trigger`](Self::trigger) has been called.
    pub fn is_triggered(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Why a program is no longer running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    /// It exited, or died of a signal that was not ours.
    Exited(ExitStatus),
    TimedOut,
    Interrupted,
}

/// What a program used, with the descendants that it waited for.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Usage {
    pub(crate) wall: Duration,
    pub(crate) cpu: Duration,
    pub(crate) max_rss_bytes: u64,
    pub(crate) minor_faults: u64,
    pub(crate) major_faults: u64,
    pub(crate) voluntary_switches: u64,
    pub(crate) involuntary_switches: u64,
}

#[derive(Debug)]
pub(crate) struct Finished {
    pub(crate) end: End,
    pub(crate) usage: Usage,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Finished {
    pub(crate) fn succeeded(&self) -> bool {
        matches!(self.end, End::Exited(status) if status.success())
    }
}

/// Runs `command` with `input` on its standard input, until it ends or `timeout` has passed.
pub(crate) fn run(
    command: &mut Command,
    input: &[u8],
    timeout: Option<Duration>,
    interrupt: &Interrupt,
) -> io::Result<Finished> {
    run_watched(command, input, interrupt, |elapsed| timeout.is_some_and(|limit| elapsed >= limit))
}

/// Like [`run`], but `overdue` decides on the time-out. It is called with the time since the start
/// many times a second, so it can also report progress.
pub(crate) fn run_watched(
    command: &mut Command,
    input: &[u8],
    interrupt: &Interrupt,
    mut overdue: impl FnMut(Duration) -> bool,
) -> io::Result<Finished> {
    if interrupt.is_triggered() {
        let (end, usage) = (End::Interrupted, Usage::default());
        return Ok(Finished { end, usage, stdout: String::new(), stderr: String::new() });
    }
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(as_stdin(input)?).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);

    let mut group = Group::start(command)?;
    let cut_short = loop {
        if group.leader_exits_within(TICK) {
            break None;
        } else if interrupt.is_triggered() {
            break Some(End::Interrupted);
        } else if overdue(group.started.elapsed()) {
            break Some(End::TimedOut);
        }
    };
    if cut_short.is_some() {
        group.signal(libc::SIGTERM);
        group.leader_exits_within(GRACE);
    }
    let (status, usage) = group.reap()?;
    let end = cut_short.unwrap_or(End::Exited(status));
    Ok(Finished { end, usage, stdout: tail(stdout)?, stderr: tail(stderr)? })
}

/// Kills one process that a program of ours has started and is still waiting for.
pub(crate) fn kill_descendant(id: u32) {
    if let Ok(id @ 2..) = libc::pid_t::try_from(id) {
        // SAFETY: the call takes no pointers, and a positive id means one process.
        unsafe { libc::kill(id, libc::SIGKILL) };
    }
}

fn as_stdin(input: &[u8]) -> io::Result<Stdio> {
    if input.is_empty() {
        return Ok(Stdio::null());
    }
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    Ok(file.into())
}

fn tail(mut file: File) -> io::Result<String> {
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(KEPT_BYTES)))?;
    let mut bytes = Vec::new();
    file.take(KEPT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A process group. Its leader stays unreaped until the last signal has been sent, so the group's
/// id cannot have passed to an unrelated process.
struct Group {
    leader: libc::pid_t,
    started: Instant,
    exit: Receiver<Instant>,
    exited: Option<Instant>,
    reaped: bool,
}

impl Group {
    fn start(command: &mut Command) -> io::Result<Self> {
        let started = Instant::now();
        let id = command.process_group(0).spawn()?.id();
        let (sender, exit) = mpsc::channel();
        let group = Self { leader: id as libc::pid_t, started, exit, exited: None, reaped: false };
        std::thread::Builder::new().spawn(move || {
            let mut info = std::mem::MaybeUninit::zeroed();
            let flags = libc::WEXITED | libc::WNOWAIT;
            // SAFETY: `info` is valid for writes of a `siginfo_t`.
            let _ = retry(|| unsafe { libc::waitid(libc::P_PID, id, info.as_mut_ptr(), flags) });
            sender.send(Instant::now())
        })?;
        Ok(group)
    }

    fn leader_exits_within(&mut self, time: Duration) -> bool {
        let exit = self.exit.recv_timeout(time);
        self.exited = exit.ok();
        exit != Err(RecvTimeoutError::Timeout)
    }

    fn signal(&self, signal: libc::c_int) {
        // SAFETY: the call takes no pointers, and the group is still ours.
        unsafe { libc::killpg(self.leader, signal) };
    }

    /// Kills what is left of the group and collects the leader's status.
    fn reap(&mut self) -> io::Result<(ExitStatus, Usage)> {
        self.signal(libc::SIGKILL);
        self.reaped = true;
        wait(self.leader, || self.exited.unwrap_or_else(Instant::now) - self.started)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if !self.reaped {
            let _ = self.reap();
        }
    }
}

/// Waits for a child of ours to end; `wall` then says how long it took.
pub(crate) fn wait(
    id: libc::pid_t,
    wall: impl FnOnce() -> Duration,
) -> io::Result<(ExitStatus, Usage)> {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut used: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals. The standard library offers no resource usage.
    retry(|| unsafe { libc::wait4(id, &mut status, 0, &mut used) })?;

    let time = |t: libc::timeval| Duration::new(t.tv_sec as u64, t.tv_usec as u32 * 1000);
    let usage = Usage {
        wall: wall(),
        cpu: time(used.ru_utime) + time(used.ru_stime),
        max_rss_bytes: used.ru_maxrss as u64 * RSS_UNIT,
        minor_faults: used.ru_minflt as u64,
        major_faults: used.ru_majflt as u64,
        voluntary_switches: used.ru_nvcsw as u64,
        involuntary_switches: used.ru_nivcsw as u64,
    };
    Ok((ExitStatus::from_raw(status), usage))
}

/// Our own peak memory, which every child of ours starts out with.
pub(crate) fn inherited_rss_bytes() -> u64 {
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut used: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: the pointer is to a live local.
    unsafe { libc::getrusage(libc::RUSAGE_SELF, &mut used) };
    used.ru_maxrss as u64 * RSS_UNIT
}

/// Repeats a system call that a signal handler cut short.
fn retry(mut call: impl FnMut() -> libc::c_int) -> io::Result<()> {
    while call() == -1 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        command
    }

    #[test]
    fn input_output_and_status_pass_through() {
        let mut command = shell("cat; echo oops >&2; exit 3");
        let finished = run(&mut command, b"hello", None, &Interrupt::default()).unwrap();
        assert_eq!((&*finished.stdout, &*finished.stderr), ("hello", "oops\n"));
        assert!(matches!(finished.end, End::Exited(status) if status.code() == Some(3)));
        assert!(finished.usage.max_rss_bytes > 100_000);
    }

    #[test]
    fn a_time_out_ends_grandchildren_too() {
        let folder = tempfile::tempdir().unwrap();
        let mut command = shell("(sleep 0.5; touch survived) & sleep 60");
        command.current_dir(folder.path());
        let limit = Some(Duration::from_millis(50));
        let finished = run(&mut command, b"", limit, &Interrupt::default()).unwrap();
        assert_eq!(finished.end, End::TimedOut);
        std::thread::sleep(Duration::from_millis(800));
        assert!(!folder.path().join("survived").exists());
    }

    #[test]
    fn an_interrupt_ends_the_program_and_starts_no_other() {
        let interrupt = Interrupt::default();
        let finished = run_watched(&mut shell("sleep 60"), b"", &interrupt, |_| {
            interrupt.trigger();
            false
        });
        assert_eq!(finished.unwrap().end, End::Interrupted);
        let next = run(&mut shell("echo started"), b"", None, &interrupt).unwrap();
        assert_eq!((next.end, &*next.stdout), (End::Interrupted, ""));
    }
}
