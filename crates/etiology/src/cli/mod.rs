//! Arguments and wiring, one module a command.

mod confirm;
mod discover;
mod goodness;
mod hints;
mod hitting_sets;
mod locate;
mod output;
mod overwrite;
mod progress;
mod repair;
mod roles;
mod suite;
mod traces;
mod what_if;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

/// Finds why a system misbehaves: the faulty component, or the options that made it slow.
#[derive(Parser)]
#[command(name = "etiology", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "Examples:
  etiology locate --pytest
  etiology repair runs.csv --minimize latency --html repair.html";

#[derive(Subcommand)]
enum Command {
    /// Which component is at fault?
    Locate(Box<locate::Args>),
    /// Turn a solved case into feedback for later diagnoses
    Confirm(Box<confirm::Args>),
    /// How does a component's health depend on its state?
    Goodness(Box<goodness::Args>),
    /// Which smallest sets of components explain all the failures?
    HittingSets(Box<hitting_sets::Args>),
    /// What causes what in a table of measurements?
    Discover(Box<discover::Args>),
    /// Which options made it slow, and what should they be?
    Repair(Box<repair::Args>),
    /// What would the faulty run have measured with other settings?
    WhatIf(Box<what_if::Args>),
    /// Print a script that completes commands in a shell
    #[command(after_help = "Example:\n  source <(etiology completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Runs one command for `repair`, to measure its peak memory
    #[command(hide = true)]
    Launch { report: PathBuf, command: OsString },
}

pub(crate) fn main() -> ExitCode {
    match run(&Cli::command().get_matches()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => output::fail(error),
    }
}

fn run(matches: &ArgMatches) -> anyhow::Result<()> {
    if let Some((command, arguments)) = matches.subcommand() {
        overwrite::refuse(command, arguments)?;
    }
    match Cli::from_arg_matches(matches)?.command {
        Command::Locate(args) => locate::run(&args),
        Command::Confirm(args) => confirm::run(&args),
        Command::Goodness(args) => goodness::run(&args),
        Command::HittingSets(args) => hitting_sets::run(&args),
        Command::Discover(args) => discover::run(&args),
        Command::Repair(args) => repair::run(&args),
        Command::WhatIf(args) => what_if::run(&args),
        Command::Launch { report, command } => {
            Ok(etiology_collect::measure::launch(&report, &command)?)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "etiology", &mut script);
            output::print(|out| out.write_all(&script))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_consistent_arguments_and_an_example() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands_mut().filter(|command| !command.is_hide_set())
        {
            let (help, name) = (command.render_help().to_string(), command.get_name());
            assert!(
                help.contains("Example") && help.contains(&format!("etiology {name}")),
                "{name}"
            );
        }
    }
}
