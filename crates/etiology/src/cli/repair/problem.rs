//! The flags that say what is to be repaired.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Context;
use etiology_collect::measure::read_space;
use etiology_formats::{Hints, table};
use etiology_repair::{Configuration, Method, Problem, Session, Space};
use etiology_table::{Roles, Table, Value, position_of};

use crate::cli::hints::HintArgs;
use crate::cli::output::usage;
use crate::cli::roles::RoleArgs;

#[derive(clap::Args, Debug)]
pub(super) struct ProblemArgs {
    /// Earlier measurements as CSV, one run a row
    #[arg(value_name = "SAMPLES", required_unless_present_any = ["candidates", "space"])]
    samples: Option<PathBuf>,
    /// The faulty data row, counted from 1 [default: the space's fault, or the worst row]
    #[arg(long, value_name = "ROW", requires = "samples")]
    fault: Option<NonZeroUsize>,
    /// Every allowed configuration, as CSV
    #[arg(long, value_name = "FILE", conflicts_with = "space")]
    candidates: Option<PathBuf>,
    /// Each option's values or range, the fault and forbidden combinations, as TOML
    #[arg(long, value_name = "FILE")]
    space: Option<PathBuf>,
    /// Look for the fewest changes that reach this value
    #[arg(long, value_name = "COLUMN=VALUE", value_parser = target)]
    target: Vec<(String, f64)>,
    /// Options that must keep their value
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    freeze: Vec<String>,
    #[command(flatten)]
    roles: RoleArgs,
    #[command(flatten)]
    hints: HintArgs,
}

fn target(text: &str) -> Result<(String, f64), &'static str> {
    let (name, value) = text.rsplit_once('=').ok_or("write it as COLUMN=VALUE")?;
    let value = value.trim().parse().ok().filter(|value: &f64| value.is_finite());
    Ok((name.to_owned(), value.ok_or("the value must be a plain number")?))
}

impl ProblemArgs {
    pub(super) fn has_space_file(&self) -> bool {
        self.space.is_some()
    }

    fn files(&self) -> impl Iterator<Item = &Path> {
        [&self.samples, &self.candidates, &self.space].into_iter().filter_map(Option::as_deref)
    }

    pub(super) fn roles(&self) -> anyhow::Result<Roles> {
        with_an_objective(self.roles.roles()?)
    }

    pub(super) fn session<M: Method>(
        &self,
        roles: &Roles,
        method: M,
        will_run: bool,
    ) -> anyhow::Result<Session<M>> {
        let (space, fault) = self.given_space(roles)?.unzip();
        let samples = self.samples(roles, space.as_ref(), will_run)?;
        let first_file = || self.files().next().unwrap_or(Path::new("")).display().to_string();
        let mut problem = match space {
            Some(space) => Problem::new(space, roles.clone()).samples(samples),
            None => Problem::from_samples(samples, roles.clone()).with_context(first_file)?,
        };
        problem = match (self.fault, fault.flatten()) {
            (Some(row), _) => problem.fault_row(row.get() - 1),
            (None, Some(configuration)) => problem.fault(configuration),
            (None, None) => problem,
        };
        problem = self.target.iter().fold(problem, |p, (name, value)| p.target(name, *value));
        problem = self.freeze.iter().fold(problem, Problem::freeze);
        Session::new(problem, method).with_context(first_file)
    }

    fn given_space(&self, roles: &Roles) -> anyhow::Result<Option<(Space, Option<Configuration>)>> {
        let Some(path) = &self.candidates else {
            return Ok(self.space.as_deref().map(read_space).transpose()?);
        };
        // A table of measurements can serve as candidates: its other columns are passed over.
        let mut columns = table::read(path, roles, &self.hints.hints())?.into_columns();
        let objectives = roles.objectives.iter().map(|(name, _)| name);
        let others = roles.events.iter().chain(&roles.ignore).chain(objectives);
        columns.retain(|column| match &roles.options[..] {
            [] => position_of(column.name(), others.clone().map(String::as_str)).is_err(),
            options => position_of(column.name(), options.iter().map(String::as_str)).is_ok(),
        });
        let space = Space::listed(&Table::new(columns)?);
        Ok(Some((space.with_context(|| path.display().to_string())?, None)))
    }

    fn samples(
        &self,
        roles: &Roles,
        space: Option<&Space>,
        will_run: bool,
    ) -> anyhow::Result<Table> {
        let Some(path) = &self.samples else { return Ok(Table::default()) };
        let samples = table::read(path, roles, &hints_for(&self.hints, space))?;
        for name in space.iter().flat_map(|space| space.options()) {
            samples.position(name).with_context(|| match &self.candidates {
                Some(list) => format!(
                    "{} lacks a column of {}; add it, or leave it out with --ignore",
                    path.display(),
                    list.display()
                ),
                None => format!("{} lacks an option of the space", path.display()),
            })?;
        }
        // A command may report what the samples lack, and candidates may hold what is ignored.
        let ignored = roles.ignore.iter().filter(|_| self.candidates.is_none());
        for name in spoken_of(roles).chain(ignored).filter(|_| !will_run) {
            samples.position(name).with_context(|| path.display().to_string())?;
        }
        Ok(samples)
    }
}

/// The events, and the columns that background knowledge names.
pub(super) fn spoken_of(roles: &Roles) -> impl Iterator<Item = &String> {
    let edges = roles.forbid.iter().chain(&roles.require).flat_map(|(from, to)| [from, to]);
    roles.events.iter().chain(edges).chain(roles.tiers.iter().flatten())
}

/// The space settles that a column of 1, 2 and `auto` is meant as it is.
pub(in crate::cli) fn hints_for(flags: &HintArgs, space: Option<&Space>) -> Hints {
    let mut hints = flags.hints();
    let is_word = |value: &Value| value.as_number().is_none() && value.as_bool().is_none();
    if let Some(space) = space {
        let worded = space.options().iter().filter(|name| space.values(name).iter().any(is_word));
        hints.categorical.extend(worded.cloned());
    }
    hints
}

pub(in crate::cli) fn with_an_objective(roles: Roles) -> anyhow::Result<Roles> {
    if roles.objectives.is_empty() {
        return Err(usage("name an objective with --minimize COLUMN or --maximize COLUMN"));
    }
    Ok(roles)
}
