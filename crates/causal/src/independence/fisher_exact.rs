//! Fisher's exact test, by the network algorithm of Mehta and Patel (1983).

use std::collections::BTreeMap;

use statrs::function::factorial::{ln_binomial, ln_factorial};

use super::g_squared::margins;
use super::{GSquared, IndependenceTest, in_range};
use crate::Categories;

/// Surprises are merged on a grid this fine.
const GRID: f64 = 1e-11;
/// Tables whose probabilities differ by less than this share are equally extreme.
const TIE: f64 = 1e-7;

/// Fisher's exact test for small tables of categories, of any shape.
///
/// Given other variables, it fixes the margins of every stratum, and sums the probability of all
/// outcomes that are no more likely than the one seen. Where that takes more steps than allowed,
/// or configurations repeat, the answer is that of [`GSquared`], which is close for large counts.
#[derive(Clone, Copy, Debug)]
pub struct FisherExact<'a> {
    data: &'a Categories,
    steps: usize,
}

impl<'a> FisherExact<'a> {
    /// The test on these categories, with 20 million steps for each question.
    pub fn new(data: &'a Categories) -> Self {
        Self { data, steps: 20_000_000 }
    }

    /// Sets the steps allowed for each question.
    pub fn steps(self, steps: usize) -> Self {
        Self { steps, ..self }
    }

    fn exact(&self, tables: &[u32], height: usize, width: usize) -> Option<f64> {
        let mut network = Network { steps: self.steps };
        let mut surprises = Surprises::from([(0, 1.0)]);
        let mut seen = 0.0;
        for table in tables.chunks_exact(height * width) {
            let (rows, columns) = margins(table, width);
            let mut rows: Vec<u32> = rows.filter(|&count| count > 0).collect();
            let mut columns: Vec<u32> = columns.filter(|&count| count > 0).collect();
            if rows.len().min(columns.len()) > 1 {
                if rows.len() > columns.len() {
                    std::mem::swap(&mut rows, &mut columns);
                }
                seen += surprise(table);
                surprises = network.extend(surprises, rows, &columns)?;
            }
        }
        Some(surprises.range(((seen - TIE) / GRID) as i64..).map(|(_, p)| p).sum::<f64>().min(1.0))
    }
}

impl IndependenceTest for FisherExact<'_> {
    fn variables(&self) -> usize {
        self.data.variables()
    }

    fn p_value(&self, x: usize, y: usize, given: &[usize]) -> Option<f64> {
        let data = self.data;
        if !in_range(data.variables(), x, y, given) {
            return None;
        }
        let exact =
            || self.exact(&data.tables(&data.strata(given), x, y), data.levels(x), data.levels(y));
        let independent_rows = data.repeats.inflation(x, y) == 1.0;
        let countable = independent_rows && data.rows() <= self.steps.min(1_000_000);
        countable.then(exact).flatten().or_else(|| GSquared::new(data).p_value(x, y, given))
    }
}

/// With fixed margins, a table's probability is proportional to `exp(−surprise)`.
fn surprise(cells: &[u32]) -> f64 {
    cells.iter().map(|&count| ln_factorial(count.into())).sum()
}

/// The probability of each total surprise, in units of [`GRID`].
type Surprises = BTreeMap<i64, f64>;

struct Network {
    steps: usize,
}

impl Network {
    /// Adds the surprise of one more table, filled column by column.
    fn extend(&mut self, before: Surprises, rows: Vec<u32>, columns: &[u32]) -> Option<Surprises> {
        let mut nodes = BTreeMap::from([(rows, before)]);
        for &column in columns {
            let mut next: BTreeMap<Vec<u32>, Surprises> = BTreeMap::new();
            for (room, surprises) in nodes {
                let ways = ln_binomial(room.iter().sum::<u32>().into(), column.into());
                for_each_filling(&room, column, &mut Vec::new(), &mut |cells| {
                    self.steps = self.steps.checked_sub(surprises.len() + cells.len())?;
                    let pairs = || room.iter().zip(cells);
                    let chosen: f64 =
                        pairs().map(|(&room, &cell)| ln_binomial(room.into(), cell.into())).sum();
                    let (chance, added) =
                        ((chosen - ways).exp(), (surprise(cells) / GRID).round() as i64);
                    let mut left: Vec<u32> = pairs().map(|(room, cell)| room - cell).collect();
                    left.sort_unstable();
                    let node = next.entry(left).or_default();
                    surprises
                        .iter()
                        .for_each(|(s, p)| *node.entry(s + added).or_default() += p * chance);
                    Some(())
                })?;
            }
            nodes = next;
        }
        nodes.into_values().next()
    }
}

/// Visits every way to share `total` among cells with the given room, until `visit` gives up.
fn for_each_filling(
    room: &[u32],
    total: u32,
    cells: &mut Vec<u32>,
    visit: &mut impl FnMut(&[u32]) -> Option<()>,
) -> Option<()> {
    let Some((&here, rest)) = room.split_first() else { return visit(cells) };
    (total.saturating_sub(rest.iter().sum())..=total.min(here)).try_for_each(|count| {
        cells.push(count);
        for_each_filling(rest, total - count, cells, visit)?;
        cells.pop().map(drop)
    })
}
