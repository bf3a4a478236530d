//! The command, as a user runs it.

mod folder;
mod goodness;
mod locate;
mod output;
mod repair;
mod test_suites;
