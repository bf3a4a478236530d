//! Makes samples and candidates fit each other and the space.

use etiology_formats::Hints;
use etiology_repair::Space;
use etiology_table::{Column, Table, Value, fold};
use itertools::Itertools;

use crate::cli::hints::HintArgs;

/// The columns in the order of their names. The methods draw random numbers column by column, so
/// a file's own order would act as another seed.
pub(in crate::cli) fn by_name(table: Table) -> anyhow::Result<Table> {
    let mut columns = table.into_columns();
    columns.sort_by_cached_key(|column| fold(column.name()));
    Ok(Table::new(columns)?)
}

/// Leaves out the columns that the samples lack, if the others tell all the candidates apart. They
/// are then no choice of their own.
pub(super) fn without_remarks(
    list: Table,
    samples: &Table,
    warnings: &mut Vec<String>,
) -> anyhow::Result<Table> {
    let (options, others): (Vec<_>, Vec<_>) =
        list.columns().iter().partition(|column| samples.position(column.name()).is_ok());
    let distinct_rows = |columns: &[&Column]| {
        let row = |row: usize| columns.iter().map(|c| c.values()[row].to_bits()).collect_vec();
        (0..list.rows()).map(row).unique().count()
    };
    if others.is_empty()
        || options.is_empty()
        || distinct_rows(&options) < distinct_rows(&list.columns().iter().collect_vec())
    {
        return Ok(list);
    }
    warnings.extend(others.iter().map(|column| {
        let name = column.name();
        format!("the candidates' column {name:?} is not in the samples, and is left out")
    }));
    Ok(Table::new(options.into_iter().cloned().collect())?)
}

pub(super) fn is_word(value: &Value) -> bool {
    value.as_number().is_none() && value.as_bool().is_none()
}

/// The space settles that a column of 1, 2 and `auto` is meant as it is.
pub(in crate::cli) fn hints_for(flags: &HintArgs, space: Option<&Space>) -> Hints {
    let mut hints = flags.hints();
    if let Some(space) = space {
        let worded = space.options().iter().filter(|name| space.values(name).iter().any(is_word));
        hints.categorical.extend(worded.cloned());
    }
    hints
}
