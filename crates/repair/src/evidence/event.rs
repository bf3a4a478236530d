use etiology_table::{Column, Roles, Table, Value};
use itertools::Itertools;

use super::samples::Sample;
use crate::Space;

/// Something observed during runs, which any of them may lack.
#[derive(Clone, Debug)]
pub(super) struct Event {
    pub(super) name: String,
    /// Its usable samples, which are the first rows.
    pub(super) sampled: Option<Column>,
    /// Its values in later rows.
    pub(super) told: Vec<(usize, Value)>,
}

impl Event {
    pub(super) fn column(&self, rows: usize) -> Column {
        if let (Some(sampled), []) = (&self.sampled, &self.told[..]) {
            return sampled.select(&(0..rows).collect_vec());
        }
        let mut cells = (0..rows).map(|row| self.sampled.as_ref()?.get(row)).collect_vec();
        for (row, value) in &self.told {
            cells[*row] = Some(value.clone());
        }
        // A stray text among numbers is a missing reading, not a reason to call them categories.
        let numbers = cells.iter().flatten().filter(|cell| cell.as_number().is_some()).count();
        if 2 * numbers > cells.iter().flatten().count() {
            cells.iter_mut().for_each(|cell| drop(cell.take_if(|v| v.as_number().is_none())));
        }
        Column::from_values(&self.name, &cells)
    }
}

/// The columns of the samples that are not options, objectives or ignored.
pub(super) fn events(
    samples: &Table,
    roles: &Roles,
    space: &Space,
    usable: &[Sample],
) -> Vec<Event> {
    let objectives = roles.objectives.iter().map(|(name, _)| name);
    let taken = space.options().iter().chain(&roles.ignore).chain(objectives);
    let taken = taken.filter_map(|name| samples.position(name).ok()).collect_vec();
    let rows = usable.iter().map(|usable| usable.sample).collect_vec();
    let columns = samples.columns().iter().enumerate().filter(|(c, _)| !taken.contains(c));
    let event = |(_, column): (usize, &Column)| Event {
        name: column.name().into(),
        sampled: Some(column.select(&rows)),
        told: Vec::new(),
    };
    columns.map(event).collect()
}
