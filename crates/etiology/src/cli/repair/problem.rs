//! The flags that say what is to be repaired.

use std::path::{Path, PathBuf};

use anyhow::Context;
use etiology_collect::measure::read_space;
use etiology_formats::{Hints, atomic, table};
use etiology_repair::{Method, Problem, Session, Space};
use etiology_table::{Column, Roles, Table, position_of};

use super::tables::{by_name, hints_for, is_word, without_remarks};
use crate::cli::hints::HintArgs;
use crate::cli::output::usage;
use crate::cli::roles::RoleArgs;

#[derive(clap::Args, Debug)]
pub(super) struct ProblemArgs {
    /// Earlier measurements as CSV, one run a row
    #[arg(value_name = "SAMPLES", required_unless_present_any = ["candidates", "space"])]
    samples: Option<PathBuf>,
    /// The faulty data row, counted from 1 [default: the space's fault, or the worst row]
    #[arg(long, value_name = "ROW", requires = "samples", value_parser = data_row)]
    fault: Option<usize>,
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

/// A row as users count it, from 1, as its index.
pub(in crate::cli) fn data_row(text: &str) -> Result<usize, &'static str> {
    let index = text.parse().ok().and_then(|row: usize| row.checked_sub(1));
    index.ok_or("data rows are counted from 1")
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

    /// Saves rows to be measured, in a form that can be appended to the samples.
    pub(super) fn save_for_samples(&self, path: &Path, rows: &Table) -> anyhow::Result<()> {
        // A pipe cannot be read a second time.
        match self.samples.as_ref().or(self.candidates.as_ref()).filter(|like| like.is_file()) {
            Some(like) => Ok(table::save_like(path, rows, like, &self.hints.hints())?),
            None => Ok(atomic::write(path, |out| table::write(rows, out))?),
        }
    }

    /// The session, and warnings about its files.
    pub(super) fn session<M: Method>(
        &self,
        roles: &Roles,
        method: M,
        will_run: bool,
    ) -> anyhow::Result<(Session<M>, Vec<String>)> {
        let mut warnings = Vec::new();
        let (mut space, fault) = self.space.as_deref().map(read_space).transpose()?.unzip();
        let candidates = self.candidates.as_deref().map(|path| self.candidates(path, roles));
        let candidates = candidates.transpose()?;
        let hints = hints_for(&self.hints, space.as_ref());
        let samples = self.samples(roles, hints, candidates.as_ref())?;
        if let Some((path, mut list)) = self.candidates.as_ref().zip(candidates) {
            // A command may need a column that the samples lack.
            if let Some(samples) = samples.as_ref().filter(|_| !will_run) {
                list = without_remarks(list, samples, &mut warnings)?;
            }
            space = Some(Space::listed(&by_name(list)?).context(path.display().to_string())?);
        }
        let samples = by_name(samples.unwrap_or_default())?;
        self.check_names(&samples, roles, space.as_ref(), will_run)?;
        let first_file = || self.files().next().unwrap_or(Path::new("")).display().to_string();
        let mut problem = match space {
            Some(space) => Problem::new(space, roles.clone()).samples(samples),
            None => Problem::from_samples(samples, roles.clone()).with_context(first_file)?,
        };
        problem = match (self.fault, fault.flatten()) {
            (Some(row), _) => problem.fault_row(row),
            (None, Some(configuration)) => problem.fault(configuration),
            (None, None) => problem,
        };
        problem = self.target.iter().fold(problem, |p, (name, value)| p.target(name, *value));
        problem = self.freeze.iter().fold(problem, Problem::freeze);
        Ok((Session::new(problem, method).with_context(first_file)?, warnings))
    }

    /// A table of measurements can serve as candidates: its other columns are passed over.
    fn candidates(&self, path: &Path, roles: &Roles) -> anyhow::Result<Table> {
        let mut columns = table::read(path, roles, &self.hints.hints())?.into_columns();
        let objectives = roles.objectives.iter().map(|(name, _)| name);
        let others = roles.events.iter().chain(&roles.ignore).chain(objectives);
        columns.retain(|column| match &roles.options[..] {
            [] => position_of(column.name(), others.clone().map(String::as_str)).is_err(),
            options => position_of(column.name(), options.iter().map(String::as_str)).is_ok(),
        });
        Ok(Table::new(columns)?)
    }

    /// The candidates settle that a column of 1, 2 and `auto` is meant as it is.
    fn samples(
        &self,
        roles: &Roles,
        mut hints: Hints,
        candidates: Option<&Table>,
    ) -> anyhow::Result<Option<Table>> {
        let has_words = |c: &&Column| c.levels().iter().any(|text| is_word(&text.as_str().into()));
        let worded = candidates.iter().flat_map(|list| list.columns()).filter(has_words);
        hints.categorical.extend(worded.map(|column| column.name().to_owned()));
        Ok(self.samples.as_deref().map(|path| table::read(path, roles, &hints)).transpose()?)
    }

    fn check_names(
        &self,
        samples: &Table,
        roles: &Roles,
        space: Option<&Space>,
        will_run: bool,
    ) -> anyhow::Result<()> {
        let Some(path) = &self.samples else { return Ok(()) };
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
        Ok(())
    }
}

/// The events, and the columns that background knowledge names.
pub(super) fn spoken_of(roles: &Roles) -> impl Iterator<Item = &String> {
    let edges = roles.forbid.iter().chain(&roles.require).flat_map(|(from, to)| [from, to]);
    roles.events.iter().chain(edges).chain(roles.tiers.iter().flatten())
}

pub(in crate::cli) fn with_an_objective(roles: Roles) -> anyhow::Result<Roles> {
    if roles.objectives.is_empty() {
        return Err(usage("name an objective with --minimize COLUMN or --maximize COLUMN"));
    }
    Ok(roles)
}
