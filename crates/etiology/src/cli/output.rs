//! Where results, warnings and errors go.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use etiology_formats::atomic;
use etiology_report::wording::printable;
use etiology_report::{Terminal, View};

/// How a result is given.
#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Output")]
pub(crate) struct Output {
    /// Print one JSON object
    #[arg(long)]
    pub(crate) json: bool,
    /// Also write a page that needs no other file
    #[arg(long, value_name = "FILE")]
    pub(crate) html: Option<PathBuf>,
    /// Seed for all that is random; the same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,
}

impl Output {
    /// Prints the result and its warnings, then writes the page. In that order, a page that cannot
    /// be written does not lose the result.
    pub(crate) fn emit(&self, view: &impl View) -> anyhow::Result<()> {
        view.warnings().iter().for_each(|warning| warn(warning));
        let document = std::cell::LazyCell::new(|| view.document());
        print(|out| {
            if self.json {
                serde_json::to_writer(&mut *out, view)?;
                writeln!(out)
            } else {
                out.write_all(terminal(io::stdout()).render(&document).as_bytes())
            }
        })?;
        if let Some(path) = &self.html {
            let page = document.clone().with_warnings(view.warnings()).html();
            atomic::write(path, |out| out.write_all(page.as_bytes()))?;
        }
        Ok(())
    }
}

/// Writes to standard output. A reader that has gone, such as `head`, is no error.
pub(crate) fn print(
    write: impl FnOnce(&mut BufWriter<io::StdoutLock<'static>>) -> io::Result<()>,
) -> anyhow::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

pub(crate) fn warn(warning: &str) {
    complain("warning: ", warning);
}

/// An error in how the command was called, which exits with 2.
pub(crate) fn usage(message: impl std::fmt::Display) -> anyhow::Error {
    Usage(message.to_string()).into()
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

pub(crate) fn fail(error: anyhow::Error) -> ExitCode {
    let message = format!("{error:#}");
    let prefixes = std::iter::once("error: ").chain(std::iter::repeat("  "));
    prefixes.zip(message.lines()).for_each(|(prefix, line)| complain(prefix, line));
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}

/// One message on standard error: wrapped for a terminal, and on one line for a log.
fn complain(prefix: &str, message: &str) {
    let text = if io::stderr().is_terminal() {
        terminal(io::stderr()).wrap(prefix, message).join("\n")
    } else {
        format!("{prefix}{}", printable(message))
    };
    // With standard error closed, there is nowhere left to say so.
    writeln!(io::stderr(), "{text}").ok();
}

fn terminal(stream: impl IsTerminal + std::os::fd::AsFd) -> Terminal {
    let set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let plain = set("NO_COLOR").is_some() || set("TERM").is_some_and(|term| term == "dumb");
    let colour = stream.is_terminal() && !plain;
    let size = terminal_size::terminal_size_of(stream);
    let width = size.map_or(Terminal::default().width, |(width, _)| width.0.clamp(40, 120).into());
    Terminal { width, colour }
}
