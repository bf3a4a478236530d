//! Columns of few levels, and their contingency tables.

use etiology_table::Table;

use super::{Repeats, Variable};
use crate::Error;

/// The most levels that a column may have to be counted as categories.
pub(crate) const MAX_LEVELS: usize = 64;

/// The columns of a table as unordered categories, numbers included.
#[derive(Clone, Debug)]
pub struct Categories {
    codes: Vec<Vec<u8>>,
    levels: Vec<usize>,
    /// How often each stored row occurs: equal rows are stored once.
    weights: Vec<u32>,
    rows: usize,
    pub(crate) repeats: Repeats,
}

/// The rows, grouped by their values of some variables.
pub(crate) struct Strata {
    of_row: Vec<u32>,
    /// An upper bound on the numbers in `of_row`; some may not occur.
    count: usize,
}

impl Categories {
    /// The categories of a table that has rows, no missing cells and at most 64 levels a column.
    pub fn of(table: &Table) -> Result<Self, Error> {
        Ok(Self::of_variables(&Variable::all_of(table)?)?.merged())
    }

    /// One stored row for each row of the variables.
    pub(crate) fn of_variables(variables: &[Variable]) -> Result<Self, Error> {
        let codes: Vec<_> = variables.iter().map(Variable::codes).collect::<Result<_, _>>()?;
        let levels = variables.iter().map(|v| v.levels.as_ref().map_or(0, Vec::len)).collect();
        let rows = codes.first().map_or(0, Vec::len);
        Ok(Self { codes, levels, weights: vec![1; rows], rows, repeats: Repeats::default() })
    }

    /// The given stored rows, which may repeat.
    pub(crate) fn resampled(&self, chosen: &[usize]) -> Self {
        let mut weights = vec![0; self.weights.len()];
        chosen.iter().for_each(|&row| weights[row] += 1);
        Self { weights, rows: chosen.len(), ..self.clone() }.merged()
    }

    /// The same data with equal rows stored once.
    pub(crate) fn merged(mut self) -> Self {
        let strata = self.strata(&(0..self.variables()).collect::<Vec<_>>());
        let mut totals = vec![(0, 0); strata.count];
        for (row, (&stratum, weight)) in strata.of_row.iter().zip(&self.weights).enumerate() {
            let total = &mut totals[stratum as usize];
            *total = (row, total.1 + weight);
        }
        totals.retain(|&(_, weight)| weight > 0);
        for codes in &mut self.codes {
            *codes = totals.iter().map(|&(row, _)| codes[row]).collect();
        }
        self.weights = totals.iter().map(|&(_, weight)| weight).collect();
        self
    }

    /// The number of variables.
    pub fn variables(&self) -> usize {
        self.codes.len()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn levels(&self, variable: usize) -> usize {
        self.levels[variable]
    }

    /// How many combinations of levels the variables have, seen or not.
    pub(crate) fn combinations(&self, variables: &[usize]) -> f64 {
        variables.iter().map(|&variable| self.levels[variable] as f64).product()
    }

    pub(crate) fn strata(&self, given: &[usize]) -> Strata {
        let whole = Strata { of_row: vec![0; self.weights.len()], count: 1 };
        given.iter().fold(whole, |strata, &variable| self.refined(strata, variable))
    }

    /// Splits each stratum by the levels of `variable`.
    fn refined(&self, mut strata: Strata, variable: usize) -> Strata {
        let (levels, codes) = (self.levels[variable], &self.codes[variable]);
        let rows = strata.of_row.iter_mut().zip(codes);
        if strata.count * levels <= codes.len().max(MAX_LEVELS) {
            rows.for_each(|(stratum, &code)| *stratum = *stratum * levels as u32 + u32::from(code));
            strata.count *= levels;
        } else {
            // Each combination that occurs gets the next number, stored here from 1.
            let (mut numbers, mut seen) = (vec![0_u32; strata.count * levels], 0);
            for (stratum, &code) in rows {
                let number = &mut numbers[*stratum as usize * levels + usize::from(code)];
                seen += u32::from(*number == 0);
                *number = if *number == 0 { seen } else { *number };
                *stratum = *number - 1;
            }
            strata.count = seen as usize;
        }
        strata
    }

    /// The count of each level of `x` in each stratum, stratum by stratum.
    pub(crate) fn counts(&self, strata: &Strata, x: usize) -> Vec<u32> {
        let levels = self.levels[x];
        let mut counts = vec![0; strata.count * levels];
        for ((&stratum, &code), weight) in
            strata.of_row.iter().zip(&self.codes[x]).zip(&self.weights)
        {
            counts[stratum as usize * levels + usize::from(code)] += weight;
        }
        counts
    }

    /// For each stratum, a table with a row for each level of `x` and a column for each of `y`.
    pub(crate) fn tables(&self, strata: &Strata, x: usize, y: usize) -> Vec<u32> {
        let (height, width) = (self.levels[x], self.levels[y]);
        let mut counts = vec![0; strata.count * height * width];
        let cells = self.codes[x].iter().zip(&self.codes[y]);
        for ((&stratum, (&x, &y)), weight) in strata.of_row.iter().zip(cells).zip(&self.weights) {
            counts[(stratum as usize * height + usize::from(x)) * width + usize::from(y)] += weight;
        }
        counts
    }
}
