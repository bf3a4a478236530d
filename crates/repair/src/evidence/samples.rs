//! Checks a problem's roles and samples against its space.

use etiology_table::{Column, Role, Roles, Table, Value, position_of};
use itertools::Itertools;

use crate::{Configuration, Error, Objective, Space};

pub(super) struct Sample {
    pub(super) sample: usize,
    pub(super) values: Vec<Value>,
    pub(super) costs: Vec<f64>,
}

pub(super) fn objectives(
    roles: &Roles,
    samples: &Table,
    space: &Space,
    targets: &[(String, f64)],
) -> Result<Vec<Objective>, Error> {
    let mut objectives = Vec::<Objective>::new();
    for (name, direction) in &roles.objectives {
        let name = samples.column(name).map_or(name.as_str(), Column::name).to_owned();
        let earlier = objectives.iter().find(|objective| objective.name == name);
        let first = earlier.map(|objective| Role::Objective(objective.direction));
        let second = Role::Objective(*direction);
        match first.or(space.position(&name).ok().map(|_| Role::Option)) {
            None => objectives.push(Objective { name, direction: *direction, target: None }),
            Some(first) if first == second => {}
            Some(first) => Err(etiology_table::Error::TwoRoles { name, first, second })?,
        }
    }
    for (name, value) in targets {
        let position = position_of(name, objectives.iter().map(|o| o.name.as_str()));
        let position = position.map_err(|_| Error::NotAnObjective { name: name.clone() })?;
        if !value.is_finite() {
            return Err(Error::Target { name: name.clone() });
        }
        objectives[position].target = Some(*value);
    }
    if let Some(name) = roles.options.iter().find(|name| space.position(name).is_err()) {
        return Err(Error::NotAnOption { name: name.clone() });
    }
    if objectives.is_empty() { Err(Error::NoObjective) } else { Ok(objectives) }
}

/// The samples that have every option and objective.
pub(super) fn complete_rows(
    samples: &Table,
    space: &Space,
    objectives: &[Objective],
) -> Result<Vec<Sample>, Error> {
    if samples.rows() == 0 {
        return Ok(Vec::new());
    }
    let options: Vec<_> = space.options().iter().map(|name| samples.column(name)).try_collect()?;
    let mut only_objectives = Roles::new();
    only_objectives.objectives = objectives.iter().map(|o| (o.name.clone(), o.direction)).collect();
    only_objectives.assign(samples)?;
    let results: Vec<_> = objectives.iter().map(|o| samples.column(&o.name)).try_collect()?;
    let complete = |sample: usize| {
        let costs = results.iter().zip(objectives).map(|(column, objective)| {
            Some(objective.direction.sign() * column.get(sample)?.as_number()?)
        });
        let values = options.iter().map(|column| column.get(sample)).collect::<Option<_>>()?;
        Some(Sample { sample, values, costs: costs.collect::<Option<_>>()? })
    };
    Ok((0..samples.rows()).filter_map(complete).collect())
}

/// The options in a row of the samples, unless it lacks one.
pub(super) fn configuration_in(
    samples: &Table,
    space: &Space,
    row: usize,
) -> Option<Configuration> {
    let cells =
        space.options().iter().map(|name| Some((&**name, samples.column(name).ok()?.get(row)?)));
    space.configuration(cells.collect::<Option<Vec<_>>>()?).ok()
}

/// Where a row of the samples is among the complete ones.
pub(super) fn find_row(
    row: usize,
    usable: &[Sample],
    samples: &Table,
    space: &Space,
    objectives: &[Objective],
) -> Result<usize, Error> {
    if row >= samples.rows() {
        return Err(Error::FaultRow { row, rows: samples.rows() });
    }
    usable.iter().position(|usable| usable.sample == row).ok_or_else(|| {
        let mut needed = space.options().iter().chain(objectives.iter().map(|o| &o.name));
        let blank = |name: &&String| samples.column(name).is_ok_and(|c| c.get(row).is_none());
        Error::IncompleteFault { row, name: needed.find(blank).cloned().unwrap_or_default() }
    })
}
