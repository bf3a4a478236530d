use std::collections::HashSet;

use crate::{Column, Error, position_of};

/// Columns of equal length with different names. A row is one measurement.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    columns: Vec<Column>,
}

impl Table {
    /// Joins columns into a table.
    pub fn new(columns: Vec<Column>) -> Result<Self, Error> {
        let table = Self { columns };
        let mut seen = HashSet::new();
        for column in &table.columns {
            let (name, found) = (column.name(), column.values().len());
            if found != table.rows() {
                return Err(Error::Length { name: name.into(), found, expected: table.rows() });
            }
            if !seen.insert(name) {
                return Err(Error::DuplicateName { name: name.into() });
            }
        }
        Ok(table)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.values().len())
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Takes the table apart, to make another without copying.
    pub fn into_columns(self) -> Vec<Column> {
        self.columns
    }

    /// The columns' names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(Column::name)
    }

    /// Where the column of this name is; see [`position_of`].
    pub fn position(&self, name: &str) -> Result<usize, Error> {
        position_of(name, self.names())
    }

    /// The column of this name; see [`position_of`].
    pub fn column(&self, name: &str) -> Result<&Column, Error> {
        Ok(&self.columns[self.position(name)?])
    }

    /// The given rows, in the given order.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        Self { columns: self.columns.iter().map(|column| column.select(rows)).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ragged_or_twice_named_columns_are_refused() {
        let column = |name, rows| Column::numeric(name, vec![0.0; rows]);
        let error = |columns| Table::new(columns).unwrap_err();
        assert!(matches!(error(vec![column("a", 2), column("b", 3)]), Error::Length { .. }));
        assert!(matches!(error(vec![column("a", 2), column("a", 2)]), Error::DuplicateName { .. }));
    }
}
