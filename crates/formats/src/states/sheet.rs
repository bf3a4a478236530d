//! What the three kinds of file share: a component and its state in each row.

use etiology_spectra::{StateError, States, Value};
use etiology_table::{Column, Kind, fold};

use crate::Error;
use crate::delimited::{Delimited, Row};

pub(super) const TRANSACTION: &[&str] = &["transaction", "transaction_id"];
pub(super) const OUTCOME: &[&str] = &["outcome"];
pub(super) const COMPONENT: &[&str] = &["component"];

/// Reads all the rows. `key` takes what else it needs from each; once the types of the state
/// variables are known, `add` gets that with the row's component and state.
pub(super) fn read<T, Target>(
    mut file: Delimited,
    target: &mut Target,
    mut key: impl FnMut(&mut Target, &Row<'_>) -> Result<T, Error>,
    mut add: impl FnMut(&mut Target, T, &str, &[(&str, Value<'_>)]) -> Result<(), StateError>,
) -> Result<(), Error> {
    let component = file.require(COMPONENT)?;
    let reserved = [Some(component), file.find(TRANSACTION), file.find(OUTCOME)];
    let variables = (0..file.names().len()).filter(|&column| !reserved.contains(&Some(column)));
    let mut cells: Vec<_> = variables.map(|column| file.cells(column)).collect();
    if cells.len() > States::MAX_VARIABLES {
        let message =
            format!("has {} state variables; the limit is {}", cells.len(), States::MAX_VARIABLES);
        return Err(Error::too_large(file.path(), message));
    }

    let (mut components, mut rows) = (file.cells(component).of_names(), Vec::new());
    while let Some(row) = file.next_row()? {
        row.required_text(component)?;
        components.push(&row)?;
        rows.push(key(target, &row)?);
        cells.iter_mut().try_for_each(|cells| cells.push(&row))?;
    }
    if rows.is_empty() {
        return Err(Error::malformed(file.path(), "has a header but no data rows"));
    }

    let mut columns: Vec<Column> =
        cells.into_iter().map(|cells| cells.finish()).collect::<Result<_, _>>()?;
    columns.retain(|column| !numbers_the_rows(column));
    let names: Vec<String> = columns.iter().map(|column| column.name().to_lowercase()).collect();
    let (components, mut state) = (components.finish()?, Vec::new());
    for (row, key) in rows.into_iter().enumerate() {
        state.clear();
        state.extend(
            names.iter().zip(&columns).map(|(name, column)| (name.as_str(), value(column, row))),
        );
        add(target, key, &components.levels()[components.values()[row] as usize], &state)
            .map_err(|error| Error::malformed(file.path(), error))?;
    }
    Ok(())
}

/// An age or a count may also rise by one a row, so the name must say so too.
fn numbers_the_rows(column: &Column) -> bool {
    const NAMES: [&str; 8] = ["id", "index", "idx", "row", "row_id", "level_0", "no", "#"];
    let rows = column.values().len();
    NAMES.contains(&&*fold(column.name())) && rows > 2 && column.distinct().len() == rows
}

fn value(column: &Column, row: usize) -> Value<'_> {
    match column.values()[row] {
        number if number.is_nan() => Value::Missing,
        number if column.kind() == Kind::Numeric => Value::Number(number),
        level => Value::Category(&column.levels()[level as usize]),
    }
}
