//! Tables of measurements.

use std::io::{self, Write};
use std::path::Path;

use etiology_table::{Column, Roles, Table};

use crate::delimited::Delimited;
use crate::{Error, Hints};

/// Reads a table. `roles` says which columns are ordered, categorical or ignored, so that their
/// cells need not be numbers; it may name columns that this file lacks.
///
/// Row numbers that pandas wrote (an unnamed first column, `Unnamed: 0`) are left out.
pub fn read(path: &Path, roles: &Roles, hints: &Hints) -> Result<Table, Error> {
    let mut hints = hints.clone();
    let ordered = roles.ordered.iter().map(|(name, _)| name);
    hints.categorical.extend(roles.categorical.iter().chain(&roles.ignore).chain(ordered).cloned());
    let mut columns = Delimited::open(path, &hints)?.into_columns()?;
    for (name, levels) in &roles.ordered {
        if let Ok(position) = etiology_table::position_of(name, columns.iter().map(Column::name)) {
            let column = columns[position].ordered(levels);
            columns[position] = column.map_err(|error| Error::malformed(path, error))?;
        }
    }
    Table::new(columns).map_err(|error| Error::malformed(path, error))
}

/// Writes a table as CSV that [`read`] reads back. Texts stay text in a spreadsheet.
pub fn write(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(table.names().map(|name| crate::delimited::as_text(name).into_owned()))?;
    for row in 0..table.rows() {
        writer.write_record(table.columns().iter().map(|column| {
            let cell = column.get(row).map(|value| value.to_string()).unwrap_or_default();
            crate::delimited::as_text(&cell).into_owned()
        }))?;
    }
    writer.flush()
}
