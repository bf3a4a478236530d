//! Finds the columns and rows that no search could use.

use etiology_table::{Column, Kind, Role, Table};
use itertools::Itertools;
use rayon::prelude::*;

use super::{Note, Reason};
use crate::sample::{Configurations, MAX_LEVELS, Variable};
use crate::{Error, Knowledge};

/// Fewer rows than this allow no test at all.
const MIN_ROWS: usize = 4;
/// Fewer rows than this may be evenly spaced, or all different, by chance or design.
const MIN_IDENTIFIED_ROWS: usize = 10;
/// A column needs this many levels for equal rows to be more than a coincidence.
const FINE_LEVELS: usize = 16;

/// The usable part of a table. Its columns are in order of name, so that their order in the table
/// decides nothing.
pub(super) struct Screened<'a> {
    pub(super) variables: Vec<Variable<'a>>,
    /// The table's column for each variable.
    pub(super) columns: Vec<usize>,
    pub(super) set_aside: Vec<(usize, Reason)>,
    pub(super) notes: Vec<Note>,
    pub(super) rows: usize,
}

impl<'a> Screened<'a> {
    pub(super) fn new(table: &'a Table, knowledge: &Knowledge) -> Result<Self, Error> {
        if table.rows() == 0 {
            return Err(Error::NoRows);
        }
        let all = table.columns();
        let wanted = (0..all.len()).filter(|&index| knowledge.roles()[index] != Role::Ignored);
        let wanted = wanted.sorted_by_key(|&index| all[index].name()).collect_vec();
        let inspect = |&index: &usize| {
            let missing = all[index].values().iter().filter(|value| value.is_nan()).count();
            (index, missing, flaw(&all[index], missing, knowledge.singles_out(index)))
        };
        let mut this = Self {
            variables: Vec::new(),
            columns: Vec::new(),
            set_aside: Vec::new(),
            notes: Vec::new(),
            rows: table.rows(),
        };
        let mut incomplete = Vec::new();
        for (index, missing, flaw) in wanted.par_iter().map(inspect).collect::<Vec<_>>() {
            if let Some(reason) = flaw {
                this.set_aside.push((index, reason));
            } else {
                this.columns.push(index);
                incomplete.extend((missing > 0).then_some(&all[index]));
            }
        }
        let is_complete =
            |&row: &usize| incomplete.iter().all(|column| !column.values()[row].is_nan());
        let rows =
            (!incomplete.is_empty()).then(|| (0..table.rows()).filter(is_complete).collect_vec());
        if let Some(rows) = &rows {
            let columns = incomplete.iter().map(|column| column.name().to_owned()).collect();
            this.notes.push(Note::IncompleteRows { count: table.rows() - rows.len(), columns });
            this.rows = rows.len();
        }
        if this.rows < MIN_ROWS {
            return Err(Error::TooFewRows {
                complete: this.rows,
                rows: table.rows(),
                needed: MIN_ROWS,
            });
        }
        this.variables = this
            .columns
            .par_iter()
            .map(|&index| Variable::new(&all[index], rows.as_deref()))
            .collect();
        let one_level =
            |variable: &Variable| variable.levels.as_ref().is_some_and(|levels| levels.len() == 1);
        this.remove(
            this.variables.iter().positions(one_level).map(|at| (at, Reason::Constant)).collect(),
        );
        Ok(this)
    }

    /// Sets aside some of the variables.
    pub(super) fn remove(&mut self, removed: Vec<(usize, Reason)>) {
        for (at, reason) in removed.into_iter().sorted().rev() {
            self.variables.remove(at);
            self.set_aside.push((self.columns.remove(at), reason));
        }
    }

    /// Keeps one of each set of equal rows, if some number is measured so finely that it tells
    /// nearly all the sets apart: then the rows are copies, not coincidences.
    pub(super) fn drop_duplicate_rows(&mut self) {
        let numbers = || self.variables.iter().filter(|variable| variable.kind == Kind::Numeric);
        let distinct = |variable: &Variable| {
            let mut bits = variable.values.iter().map(|value| value.to_bits()).collect_vec();
            bits.par_sort_unstable();
            bits.into_iter().dedup().count()
        };
        let fine = |variable: &&Variable| {
            variable.levels.as_ref().is_none_or(|levels| levels.len() >= FINE_LEVELS)
        };
        if numbers().find(fine).is_none_or(|variable| distinct(variable) == self.rows) {
            return;
        }
        let groups = Configurations::new(&self.variables, &(0..self.variables.len()).collect_vec());
        if groups.len() < self.rows
            && numbers().filter(fine).any(|variable| 10 * distinct(variable) >= 9 * groups.len())
        {
            for variable in &mut self.variables {
                variable.values = groups.groups().map(|rows| variable.values[rows[0]]).collect();
            }
            self.notes.push(Note::DuplicateRows(self.rows - groups.len()));
            self.rows = groups.len();
        }
    }
}

/// Why a column is of no use. One that knowledge singles out gets the benefit of the doubt.
fn flaw(column: &Column, missing: usize, singled_out: bool) -> Option<Reason> {
    let values = column.values();
    let present = values.len() - missing;
    let categories = if column.kind() == Kind::Categorical { column.levels().len() } else { 0 };
    if present == 0 || (!singled_out && 3 * missing > values.len()) {
        Some(Reason::MostlyMissing)
    } else if column.is_constant() {
        Some(Reason::Constant)
    } else if !singled_out && identifies_rows(column) {
        Some(Reason::Identifier)
    } else if categories > MAX_LEVELS {
        Some(Reason::ManyCategories)
    } else {
        (!singled_out && nearly_constant(values, present)).then_some(Reason::NearlyConstant)
    }
}

/// Whether a column looks like the rows' numbers or names: ten or more values, all different, that
/// are text or evenly spaced.
pub fn identifies_rows(column: &Column) -> bool {
    let present = column.values().iter().filter(|value| !value.is_nan()).count();
    let names = column.kind() == Kind::Categorical && column.levels().len() == present;
    present >= MIN_IDENTIFIED_ROWS && !column.is_constant() && (names || counts_rows(column))
}

/// Whether the values are all different and evenly spaced, in whatever order and unit.
fn counts_rows(column: &Column) -> bool {
    let values = column.values();
    let (low, high) = values.iter().fold((f64::MAX, f64::MIN), |(low, high), &v| {
        (if v < low { v } else { low }, if v > high { v } else { high })
    });
    let mut taken = vec![false; values.len()];
    values.iter().all(|value| {
        let place = (value - low) / (high - low) * (values.len() - 1) as f64;
        (place - place.round()).abs() < 1e-3
            && !std::mem::replace(&mut taken[place.round() as usize], true)
    })
}

fn nearly_constant(values: &[f64], present: usize) -> bool {
    let allowed = (present.saturating_sub(1) / 100).min(4);
    let numbers = || values.iter().filter(|value| !value.is_nan());
    numbers()
        .take(allowed + 1)
        .any(|usual| numbers().filter(|&value| value != usual).nth(allowed).is_none())
}
