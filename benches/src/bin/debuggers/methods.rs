//! This project's methods as debuggers.

use anyhow::Context;
use etiology_repair::{Configuration, Method, Outcome, Problem, Session, Space};
use etiology_table::Table;

use crate::lab::{BUDGET, Lab, Verdict};

pub(crate) fn debug(method: impl Method, lab: &mut Lab) -> anyhow::Result<Verdict> {
    let subject = lab.subject;
    let (options, objectives) = subject.table.columns().split_at(subject.options);
    let space = Space::listed(&Table::new(options.to_vec())?)?;
    let row_of = |configuration: &Configuration| {
        let level = |(name, value)| space.values(name).iter().position(|other| other == value);
        subject.row_of(&configuration.iter().map(level).collect::<Option<_>>()?)
    };
    let samples = subject.table.select_rows(&lab.observed);
    let problem = Problem::new(space.clone(), subject.roles.clone()).samples(samples).fault_row(0);
    let mut system = |configuration: &Configuration| match row_of(configuration) {
        Some(row) => {
            lab.observed.push(row);
            Outcome::measured(objectives.iter().map(|column| (column.name(), column.values()[row])))
        }
        None => Outcome::Failed("not recorded".into()),
    };
    let diagnosis = Session::new(problem, method)?.budget(BUDGET).run(&mut system)?;
    let causes = diagnosis.causes.iter().map(|cause| subject.table.position(&cause.option));
    Ok(Verdict {
        causes: causes.collect::<Result<_, _>>()?,
        repair: row_of(&diagnosis.repair.configuration).context("the repair is no candidate")?,
    })
}
