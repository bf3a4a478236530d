use etiology_causal::identifies_rows;
use etiology_table::{Direction, Role, Roles, Table};
use itertools::Itertools;

use crate::{Configuration, Error, Space, Warning, failures};

/// What to repair: the measurements at hand, the space, the fault and what counts as fixed.
#[derive(Clone, Debug)]
pub struct Problem {
    pub(crate) samples: Table,
    pub(crate) roles: Roles,
    pub(crate) space: Space,
    pub(crate) fault: Start,
    pub(crate) targets: Vec<(String, f64)>,
    pub(crate) frozen: Vec<String>,
    pub(crate) warnings: Vec<Warning>,
}

#[derive(Clone, Debug)]
pub(crate) enum Start {
    Worst,
    Row(usize),
    Configuration(Configuration),
}

/// A quantity that should improve.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Objective {
    /// Its column.
    pub name: String,
    /// Which way it gets better.
    pub direction: Direction,
    /// The value that is good enough.
    pub target: Option<f64>,
}

impl Problem {
    /// A problem without samples. `roles` names the objectives and what is known of the causes;
    /// the options are those of `space`, and whatever else is measured is an event.
    pub fn new(space: Space, roles: Roles) -> Self {
        let (samples, fault) = (Table::default(), Start::Worst);
        Self { samples, roles, space, fault, targets: vec![], frozen: vec![], warnings: vec![] }
    }

    /// A problem in which each option may take the values that it has in `samples`.
    ///
    /// Unless the options are named, a column that numbers or names the rows is left out, provided
    /// that another option varies.
    pub fn from_samples(samples: Table, mut roles: Roles) -> Result<Self, Error> {
        let status = failures::status(&samples, &roles).map(|(column, _)| column.name().to_owned());
        roles.ignore.extend(status.clone());
        let columns = samples.columns().iter().zip(roles.assign(&samples)?);
        let assumed = columns.filter(|(_, role)| *role == Role::Option && roles.options.is_empty());
        let (labels, others): (Vec<_>, Vec<_>) =
            assumed.map(|(column, _)| column).partition(|column| identifies_rows(column));
        let mut warnings = Vec::new();
        if others.iter().any(|column| !column.is_constant()) {
            roles.ignore.extend(labels.iter().map(|column| column.name().to_owned()));
            warnings.extend(labels.iter().map(|column| Warning::Identifier(column.name().into())));
        }
        let space = Space::seen(&samples, &roles)?;
        // It is no option, but it is still to be read.
        roles.ignore.retain(|name| Some(name) != status.as_ref());
        Ok(Self { samples, warnings, ..Self::new(space, roles) })
    }

    /// Earlier measurements. Rows outside the space are learned from and never recommended.
    ///
    /// So are failed runs: those with another `status`, `outcome` or `result` than ok, with an
    /// `exit_code` other than 0, or with −1 or a time of 0 in place of an objective.
    pub fn samples(self, samples: Table) -> Self {
        Self { samples, ..self }
    }

    /// The faulty sample, counted from 0. The default is the worst.
    pub fn fault_row(self, row: usize) -> Self {
        Self { fault: Start::Row(row), ..self }
    }

    /// The faulty configuration. It is measured first, unless it is among the samples.
    pub fn fault(self, configuration: Configuration) -> Self {
        Self { fault: Start::Configuration(configuration), ..self }
    }

    /// Asks for the fewest changes that bring an objective to `value` or better.
    pub fn target(mut self, objective: impl Into<String>, value: f64) -> Self {
        self.targets.push((objective.into(), value));
        self
    }

    /// Keeps an option at its value in the fault.
    pub fn freeze(mut self, option: impl Into<String>) -> Self {
        self.frozen.push(option.into());
        self
    }
}

/// The worst complete row: with several objectives, the one with the worst sum of ranks.
pub(crate) fn worst(costs: &[&[f64]]) -> Option<usize> {
    let mut ranks = vec![0; costs.len()];
    for objective in 0..costs.first()?.len() {
        let sorted = costs.iter().map(|row| row[objective]).sorted_by(f64::total_cmp).collect_vec();
        for (rank, row) in ranks.iter_mut().zip(costs) {
            *rank += sorted.partition_point(|&cost| cost < row[objective]);
        }
    }
    ranks.iter().position_min_by_key(|&&rank| std::cmp::Reverse(rank))
}
