//! Tables from known graphs, and graphs as text.

use std::collections::BTreeSet;

use etiology_causal::{Discovered, Discovery, Knowledge, Method};
use etiology_table::{Column, Roles, Table};
use itertools::Itertools;
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::StandardNormal;

pub(crate) const METHODS: [Method; 5] =
    [Method::BossFci, Method::Boss, Method::Fci, Method::Notears, Method::Cadet];

pub(crate) struct World {
    pub(crate) rng: Xoshiro256PlusPlus,
    pub(crate) rows: usize,
}

impl World {
    pub(crate) fn new(seed: u64, rows: usize) -> Self {
        Self { rng: Xoshiro256PlusPlus::seed_from_u64(seed), rows }
    }

    /// A weighted sum of `terms`, plus standard normal noise.
    pub(crate) fn sum(&mut self, terms: &[(f64, &[f64])]) -> Vec<f64> {
        let signal =
            |row: usize| terms.iter().map(|(weight, values)| weight * values[row]).sum::<f64>();
        (0..self.rows).map(|row| signal(row) + self.rng.sample::<f64, _>(StandardNormal)).collect()
    }

    /// Random pairs (cause, effect) in which the cause has the lower number.
    pub(crate) fn arcs(&mut self, variables: usize, count: usize) -> Vec<(usize, usize)> {
        let mut pairs = (0..variables).tuple_combinations().collect_vec();
        pairs.shuffle(&mut self.rng);
        pairs.truncate(count);
        pairs
    }

    /// Linear Gaussian columns, with weights of size 0.5 to 1.5.
    pub(crate) fn linear(&mut self, variables: usize, arcs: &[(usize, usize)]) -> Vec<Vec<f64>> {
        let mut columns: Vec<Vec<f64>> = Vec::new();
        for to in 0..variables {
            let mut weight =
                || self.rng.random_range(0.5..1.5) * if self.rng.random() { 1.0 } else { -1.0 };
            let terms = arcs
                .iter()
                .filter(|arc| arc.1 == to)
                .map(|arc| (weight(), &columns[arc.0][..]))
                .collect_vec();
            columns.push(self.sum(&terms));
        }
        columns
    }

    /// `a --> c <-- b` and `c --> d`.
    pub(crate) fn clean(&mut self) -> Vec<Column> {
        let (a, b) = (self.sum(&[]), self.sum(&[]));
        let c = self.sum(&[(1.0, &a), (1.0, &b)]);
        let d = self.sum(&[(1.0, &c)]);
        named("a b c d", [a, b, c, d])
    }
}

pub(crate) const CLEAN: [&str; 3] = ["a o-> c", "b o-> c", "c --> d"];

pub(crate) fn named(names: &str, columns: impl IntoIterator<Item = Vec<f64>>) -> Vec<Column> {
    names.split(' ').zip(columns).map(|(name, values)| Column::numeric(name, values)).collect()
}

/// Names that sort in another order than the causal one.
pub(crate) fn name(index: usize) -> String {
    format!("x{}", index * 37 % 101)
}

pub(crate) fn numbered(columns: Vec<Vec<f64>>) -> Vec<Column> {
    columns
        .into_iter()
        .enumerate()
        .map(|(index, values)| Column::numeric(name(index), values))
        .collect()
}

/// The edges as sorted text, and all else that was found.
pub(crate) fn discover(
    settings: Discovery,
    columns: &[Column],
    roles: &Roles,
) -> (Vec<String>, Discovered) {
    let table = Table::new(columns.to_vec()).unwrap();
    let found = settings.run(&table, &Knowledge::from_roles(&table, roles).unwrap()).unwrap();
    let edges = found.graph().edges().map(|edge| {
        let mut ends = [edge.from, edge.to].map(|column| columns[column].name());
        if edge.kind.marks().0 == edge.kind.marks().1 {
            ends.sort_unstable();
        }
        format!("{} {} {}", ends[0], edge.kind.symbol(), ends[1])
    });
    (edges.sorted().collect(), found)
}

pub(crate) fn by_default(columns: &[Column]) -> (Vec<String>, Discovered) {
    discover(Discovery::default(), columns, &Roles::new())
}

/// The F1 score of the adjacencies found, where column `i` is variable `i` of `arcs`.
pub(crate) fn adjacency_f1(found: &Discovered, arcs: &[(usize, usize)]) -> f64 {
    let pairs: BTreeSet<_> =
        found.graph().edges().map(|e| (e.from.min(e.to), e.from.max(e.to))).collect();
    2.0 * arcs.iter().filter(|arc| pairs.contains(arc)).count() as f64
        / (pairs.len() + arcs.len()) as f64
}
