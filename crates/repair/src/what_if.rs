use etiology_causal::structural::{Counterfactual, StructuralModel};
use etiology_table::{Column, Kind, Role, Roles, Table, Value};
use itertools::Itertools;

use crate::problem::worst;
use crate::space::limit_options;
use crate::{Error, Estimate, Warning, failures};

/// Says what a recorded run would have given under other values. A simulator can be one.
pub trait CounterfactualModel {
    /// What `row` of the samples would have measured had the named columns been set to these
    /// values, and all else that is not their effect had stayed as it was.
    fn counterfactual(
        &self,
        row: usize,
        changes: &[(&str, Value)],
    ) -> Result<Counterfactual, Error>;
}

impl CounterfactualModel for StructuralModel {
    fn counterfactual(
        &self,
        row: usize,
        changes: &[(&str, Value)],
    ) -> Result<Counterfactual, Error> {
        Ok(StructuralModel::counterfactual(self, row, changes)?)
    }
}

/// The answer to [`what_if`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WhatIf {
    /// The row asked about, counted from 0.
    pub row: usize,
    /// Every objective, in the order in which the roles name them.
    pub objectives: Vec<Shift>,
    /// The numeric events that surely move, other than those set.
    pub events: Vec<Shift>,
    /// What a reader should know before trusting the rest.
    pub warnings: Vec<Warning>,
}

/// One variable as it was, and as it would have been.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shift {
    /// Its column.
    pub name: String,
    /// Its value in the row.
    pub observed: f64,
    /// Its value under the changes.
    pub estimate: Estimate,
}

/// What one run, by default the worst, would have measured with some options or events set to
/// other values. To hold an event fixed, set it to its observed value.
///
/// ```
/// use etiology_repair::what_if;
/// use etiology_table::{Column, Roles, Table};
///
/// let threads: Vec<f64> = (0..24).map(|run| f64::from(1 + run % 8)).collect();
/// let seconds = threads.iter().map(|threads| 1.0 + 8.0 / threads).collect();
/// let samples = Table::new(vec![
///     Column::numeric("threads", threads),
///     Column::numeric("seconds", seconds),
/// ])?;
/// let roles = Roles::new().minimize("seconds");
///
/// let answer = what_if(&samples, &roles, None, &[("threads", 4.into())], 1)?;
/// assert_eq!(answer.objectives[0].observed, 9.0);
/// assert!((answer.objectives[0].estimate.value - 3.0).abs() < 0.1);
/// # Ok::<(), etiology_repair::Error>(())
/// ```
pub fn what_if(
    samples: &Table,
    roles: &Roles,
    row: Option<usize>,
    changes: &[(&str, Value)],
    seed: u64,
) -> Result<WhatIf, Error> {
    let failed = failures::failed_rows(samples, roles);
    let (samples, roles) = &without_failures(samples, roles, &failed)?;
    let row = resolve(samples, roles, row)?;
    limit_options(roles.assign(samples)?.iter().filter(|role| **role == Role::Option).count())?;
    let set = changes.iter().map(|(name, _)| *name).collect_vec();
    let model = StructuralModel::learn(samples, roles, &set, seed)?;
    let mut answer = WhatIf::ask(&model, samples, roles, Some(row), changes)?;
    for (name, value) in changes {
        let column = samples.column(name)?;
        let (seen, code) = (column.distinct(), column.encode(value));
        if code < seen.first().copied() || code > seen.last().copied() {
            answer.warnings.push(Warning::Extrapolated(column.name().into()));
        }
    }
    for Shift { name, .. } in &answer.objectives {
        if samples.column(name)?.is_constant() {
            answer.warnings.push(Warning::ConstantObjective(name.clone()));
        } else if !model.explains(name) {
            answer.warnings.push(Warning::Unexplained(name.clone()));
        }
    }
    answer.warnings.extend((!failed.is_empty()).then_some(Warning::FailedSamples(failed)));
    Ok(answer)
}

/// The samples with nothing measured in the `failed` rows, and the roles with their status ignored.
fn without_failures(
    samples: &Table,
    roles: &Roles,
    failed: &[usize],
) -> Result<(Table, Roles), Error> {
    let status = failures::status(samples, roles).map(|(column, _)| column.name());
    let roles = roles.clone().ignore(status);
    let mut rows = (0..samples.rows()).collect_vec();
    failed.iter().for_each(|&row| rows[row] = usize::MAX);
    let kept = |(column, role): (&Column, Role)| match role {
        Role::Option => column.clone(),
        _ => column.select(&rows),
    };
    let columns = samples.columns().iter().zip(roles.assign(samples)?).map(kept);
    Ok((Table::new(columns.collect())?, roles))
}

impl WhatIf {
    /// As [`what_if`], with a model of one's own or one that is already fitted.
    pub fn ask(
        model: &impl CounterfactualModel,
        samples: &Table,
        roles: &Roles,
        row: Option<usize>,
        changes: &[(&str, Value)],
    ) -> Result<Self, Error> {
        let row = resolve(samples, roles, row)?;
        let counterfactual = model.counterfactual(row, changes)?;
        let shift = |column: &Column| {
            let (name, observed) = (column.name(), column.get(row)?.as_number()?);
            Some(Shift { name: name.into(), observed, estimate: counterfactual.estimate(name)? })
        };
        let objective = |(name, _): &(String, _)| {
            let unanswered = || Error::Method(format!("the model says nothing of {name:?}"));
            shift(samples.column(name)?).ok_or_else(unanswered)
        };
        let set: Vec<_> = changes.iter().map(|(name, _)| samples.position(name)).try_collect()?;
        let events = roles.assign(samples)?.into_iter().positions(|role| role == Role::Event);
        let events =
            events.filter(|event| !set.contains(event)).map(|event| &samples.columns()[event]);
        let events = events.filter(|column| column.kind() == Kind::Numeric).filter_map(shift);
        let moves = |s: &Shift| !(s.estimate.low..=s.estimate.high).contains(&s.observed);
        Ok(Self {
            row,
            objectives: roles.objectives.iter().map(objective).try_collect()?,
            events: events.filter(moves).collect(),
            warnings: Vec::new(),
        })
    }
}

/// The row given, if it has every objective, or else the worst that is complete.
fn resolve(samples: &Table, roles: &Roles, row: Option<usize>) -> Result<usize, Error> {
    if roles.objectives.is_empty() {
        return Err(Error::NoObjective);
    }
    let assigned = samples.columns().iter().zip(roles.assign(samples)?).collect_vec();
    let lacking = |row: usize| {
        let needed =
            assigned.iter().filter(|(_, role)| matches!(role, Role::Option | Role::Objective(_)));
        needed.clone().find(|(column, role)| {
            column.values()[row].is_nan() && (*role != Role::Option || !column.is_constant())
        })
    };
    match row {
        Some(row) if row >= samples.rows() => Err(Error::FaultRow { row, rows: samples.rows() }),
        Some(row) => lacking(row).map_or(Ok(row), |(column, _)| {
            Err(Error::IncompleteFault { row, name: column.name().into() })
        }),
        None => {
            let cost = |row: usize, (column, role): &(&Column, Role)| match role {
                Role::Objective(direction) => Some(direction.sign() * column.values()[row]),
                _ => None,
            };
            let rows = (0..samples.rows()).filter(|&row| lacking(row).is_none()).collect_vec();
            let costs = |&row: &usize| assigned.iter().filter_map(|c| cost(row, c)).collect_vec();
            let costs = rows.iter().map(costs).collect_vec();
            let place = worst(&costs.iter().map(Vec::as_slice).collect_vec());
            place.map(|place| rows[place]).ok_or(Error::NoFault)
        }
    }
}
