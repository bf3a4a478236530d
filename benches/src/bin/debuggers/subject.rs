//! A recorded space.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Context;
use etiology_causal::Admg;
use etiology_causal::effect::average_causal_effect;
use etiology_formats::{Hints, table};
use etiology_table::{Column, Roles, Table};
use itertools::Itertools;

/// Each option's value, as its place among the option's values.
pub(crate) type Levels = Vec<usize>;

pub(crate) struct Subject {
    /// The options, then the objectives.
    pub(crate) table: Table,
    pub(crate) roles: Roles,
    pub(crate) options: usize,
    pub(crate) rows: Vec<Levels>,
    /// The rows beyond the 99th percentile of every objective.
    pub(crate) faults: Vec<usize>,
    /// Each option's ACE over the whole space, in standard deviations, summed over the objectives.
    pub(crate) weights: Vec<f64>,
    /// By objective and row, signed so that lower is better.
    costs: Vec<Vec<f64>>,
    row_of: HashMap<Levels, usize>,
}

impl Subject {
    /// A space of the index with its first `count` objectives, unless it has no such fault.
    pub(crate) fn load(
        folder: &Path,
        index: &Table,
        row: usize,
        count: usize,
    ) -> anyhow::Result<Option<Self>> {
        let cell =
            |name| anyhow::Ok(index.column(name)?.get(row).context("a blank cell")?.to_string());
        let (options, objectives): (usize, _) = (cell("options")?.parse()?, cell("objectives")?);
        let named = objectives.split(' ').filter_map(|objective| objective.split_once(':'));
        let roles = named.take(count).fold(Roles::new(), |roles, (name, way)| {
            if way == "min" { roles.minimize(name) } else { roles.maximize(name) }
        });
        if roles.objectives.len() < count {
            return Ok(None);
        }
        let path = folder.join(format!("{}.csv", cell("name")?));
        let whole = table::read(&path, &roles, &Hints::default())?;
        let (mut columns, mut costs) = (whole.columns()[..options].to_vec(), Vec::new());
        let levels = columns.iter().map(places).collect_vec();
        for (name, direction) in &roles.objectives {
            let column = whole.column(name)?;
            costs.push(column.values().iter().map(|value| direction.sign() * value).collect_vec());
            columns.push(column.clone());
        }
        let table = Table::new(columns)?;
        let all = 0..table.rows();
        let rows =
            all.clone().map(|row| levels.iter().map(|of| of[row]).collect_vec()).collect_vec();
        let bars = costs.iter().map(|costs| percentile_99(costs)).collect_vec();
        let faulty = |&row: &usize| costs.iter().zip(&bars).all(|(costs, bar)| costs[row] >= *bar);
        let faults = all.clone().filter(faulty).collect_vec();
        let row_of = rows.iter().cloned().zip(all).collect();
        let weights = weights(&table, options)?;
        let subject = Self { table, roles, options, rows, faults, weights, costs, row_of };
        Ok(Some(subject).filter(|subject| !subject.faults.is_empty()))
    }

    pub(crate) fn row_of(&self, levels: &Levels) -> Option<usize> {
        self.row_of.get(levels).copied()
    }

    /// The options in which two rows differ.
    pub(crate) fn changes(&self, from: usize, to: usize) -> Vec<usize> {
        (0..self.options)
            .filter(|&option| self.rows[from][option] != self.rows[to][option])
            .collect()
    }

    /// The paper's `(fault − repair) / fault`, averaged over the objectives. For one that is
    /// maximized, it is the gain in its reciprocal, so that no gain exceeds 1.
    pub(crate) fn gain(&self, fault: usize, repair: usize) -> f64 {
        let gain =
            |c: &Vec<f64>| (c[fault] - c[repair]) / c[fault].abs().max(c[repair].abs()).max(1e-300);
        self.costs.iter().map(gain).sum::<f64>() / self.costs.len() as f64
    }
}

fn places(column: &Column) -> Vec<usize> {
    let distinct = column.distinct();
    column.values().iter().map(|value| distinct.partition_point(|level| level < value)).collect()
}

fn percentile_99(costs: &[f64]) -> f64 {
    let sorted = costs.iter().copied().sorted_by(f64::total_cmp).collect_vec();
    sorted[sorted.len() - sorted.len().div_ceil(100)]
}

fn weights(table: &Table, options: usize) -> anyhow::Result<Vec<f64>> {
    let (variables, objectives) = (table.columns().len(), options..table.columns().len());
    let weight = |option| {
        let graph = Admg::from_directed(variables, objectives.clone().map(|to| (option, to)))?;
        let ace = |objective| Ok(average_causal_effect(table, &graph, option, objective)?.strength);
        objectives.clone().map(ace).sum()
    };
    (0..options).map(weight).collect()
}
