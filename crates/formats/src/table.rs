//! Tables of measurements.

use std::io::{self, Write};
use std::path::Path;

use etiology_table::{Column, Roles, Table, Value};

use crate::delimited::{Delimited, Form, as_text};
use crate::{Error, Hints, atomic};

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
    let columns: Vec<_> = table.columns().iter().map(|one| (one.name(), Some(one))).collect();
    let plain = Form { separator: b',', has_decimal_commas: false, columns: Vec::new() };
    write_columns(&columns, table.rows(), &plain, out)
}

/// Saves rows that can be appended to the file `like`: with its separator, decimal mark and
/// columns, which stay blank where `table` lacks them. Any others follow.
pub fn save_like(path: &Path, table: &Table, like: &Path, hints: &Hints) -> Result<(), Error> {
    let form = Delimited::open(like, hints)?.form();
    let named = form.columns.iter().map(|name| match name {
        Some(name) => (name.as_str(), table.column(name).ok()),
        None => ("Unnamed: 0", None),
    });
    let mut columns: Vec<_> = named.collect();
    for column in table.columns() {
        let is_listed = columns.iter().flat_map(|one| one.1).any(|c| c.name() == column.name());
        columns.extend((!is_listed).then_some((column.name(), Some(column))));
    }
    atomic::write(path, |out| write_columns(&columns, table.rows(), &form, out))
}

fn write_columns(
    columns: &[(&str, Option<&Column>)],
    rows: usize,
    form: &Form,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().delimiter(form.separator).from_writer(out);
    writer.write_record(columns.iter().map(|(name, _)| as_text(name).into_owned()))?;
    for row in 0..rows {
        writer.write_record(columns.iter().map(|(_, column)| {
            match column.and_then(|column| column.get(row)) {
                Some(Value::Text(text)) => as_text(&text).into_owned(),
                Some(number) if form.has_decimal_commas => number.to_string().replace('.', ","),
                Some(number) => number.to_string(),
                None => String::new(),
            }
        }))?;
    }
    writer.flush()
}
