//! The failing runs under the present faults, and what one more fault would do for them.

use etiology_numeric::{dot, ln_1m_exp, ln_add_exp, ln_sum_exp};
use foldhash::HashMap;
use itertools::Itertools;

use super::kinds::{Kind, Problem, Scaled};

/// Of the 52 bits in the mantissa of `ln_pass`. Goodness that varies with the state would otherwise make
/// a cell of every row; this leaves 32 for each doubling, and an error of the second order.
const IGNORED_BITS: u32 = 47;

/// Rows with nearly equal chances of passing form a *cell*, and count as its mean.
#[derive(Default)]
pub(super) struct Rows {
    pub(super) ln_pass: Vec<f64>,
    cell_of: Vec<u32>,
    numbers: HashMap<u64, u32>,
    cells: Vec<Cell>,
    /// For each cell and level of goodness, the logarithm of the factor by which one more fault raises
    /// the chance of failing.
    cell_gains: Vec<f64>,
    /// The same for all the rows of one pattern.
    gains: Vec<f64>,
    scaled_gains: Scaled,
    pattern: Option<usize>,
    /// The cell with the most rows: usually those that no fault is in.
    largest: u32,
    touched: Vec<u32>,
}

#[derive(Default)]
struct Cell {
    ln_pass: f64,
    pass_odds: f64,
    rows: u32,
    in_pattern: u32,
}

impl Rows {
    pub(super) fn cell_count(&self) -> usize {
        self.cells.len()
    }

    /// The logarithm of the chance that all the rows fail, if each also has this leak.
    pub(super) fn ln_all_fail(&self, ln_no_leak: f64) -> f64 {
        self.cells
            .iter()
            .map(|cell| f64::from(cell.rows) * ln_1m_exp(cell.ln_pass + ln_no_leak))
            .sum()
    }

    /// Follows a change to `ln_pass`.
    pub(super) fn form_cells(&mut self) {
        self.numbers.clear();
        self.cells.clear();
        self.cell_of.clear();
        for &ln_pass in &self.ln_pass {
            let cell =
                *self.numbers.entry(ln_pass.to_bits() >> IGNORED_BITS).or_insert_with(|| {
                    self.cells.push(Cell::default());
                    self.cells.len() as u32 - 1
                });
            self.cells[cell as usize].ln_pass += ln_pass;
            self.cells[cell as usize].rows += 1;
            self.cell_of.push(cell);
        }
        for cell in &mut self.cells {
            cell.ln_pass /= f64::from(cell.rows);
            cell.pass_odds = (-cell.ln_pass).exp_m1().recip();
        }
        self.largest = self.cells.iter().position_max_by_key(|cell| cell.rows).unwrap_or(0) as u32;
    }

    /// Prepares for [`ln_odds`](Self::ln_odds) and [`ln_odds_by_level`](Self::ln_odds_by_level).
    pub(super) fn tabulate_gains(&mut self, breaks: &[f64]) {
        self.pattern = None;
        self.cell_gains.clear();
        for cell in &self.cells {
            self.cell_gains.extend(breaks.iter().map(|breaks| (cell.pass_odds * breaks).ln_1p()));
        }
    }

    fn sum_gains(&mut self, kind: &Kind, levels: usize) {
        if self.pattern.replace(kind.pattern) == Some(kind.pattern) {
            return;
        }
        // Counting the largest cell by subtraction spares most rows a write.
        let mut rest = kind.rows.len();
        let cells = kind.rows.iter().map(|&row| self.cell_of[row as usize]);
        for cell in cells.filter(|&cell| cell != self.largest) {
            let count = &mut self.cells[cell as usize].in_pattern;
            if *count == 0 {
                self.touched.push(cell);
            }
            (*count, rest) = (*count + 1, rest - 1);
        }
        self.gains.clear();
        let each = &self.cell_gains[self.largest as usize * levels..][..levels];
        self.gains.extend(each.iter().map(|each| rest as f64 * each));
        for cell in self.touched.drain(..) {
            let count = f64::from(std::mem::take(&mut self.cells[cell as usize].in_pattern));
            let each = &self.cell_gains[cell as usize * levels..];
            self.gains.iter_mut().zip(each).for_each(|(gain, each)| *gain += count * each);
        }
        self.scaled_gains.set(self.gains.iter().copied());
    }

    /// The logarithm of the posterior odds of one more fault in one member of `kind`.
    pub(super) fn ln_odds(&mut self, kind: &Kind, problem: &Problem) -> f64 {
        self.sum_gains(kind, problem.goodness.len());
        let (passes, gains) = (&problem.after_passes[kind.after_passes], &self.scaled_gains);
        let overlap = dot(&passes.shares, &gains.shares);
        // After thousands of runs, the levels that either side favours may underflow on the other.
        if overlap < 1e-250 {
            return ln_sum_exp(&self.ln_odds_by_level(kind, problem));
        }
        let constant = kind.ln_share + passes.ln_sum + gains.ln_sum + overlap.ln();
        self.ln_modelled_odds(kind).map_or(constant, |modelled| ln_add_exp(constant, modelled))
    }

    /// The same for each level of goodness, and then for the kind's model if it has one.
    pub(super) fn ln_odds_by_level(&mut self, kind: &Kind, problem: &Problem) -> Vec<f64> {
        self.sum_gains(kind, problem.goodness.len());
        let levels = problem.goodness.after(kind.passed).zip(&self.gains);
        levels
            .map(|(weight, gain)| kind.ln_share + weight + gain)
            .chain(self.ln_modelled_odds(kind))
            .collect()
    }

    fn ln_modelled_odds(&self, kind: &Kind) -> Option<f64> {
        let model = kind.model.as_ref()?;
        let odds = |row: u32| self.cells[self.cell_of[row as usize] as usize].pass_odds;
        // The least leak keeps each factor below 10¹³, so sixteen can share one logarithm.
        let gains = kind.rows.chunks(16).zip(model.breaks.chunks(16)).map(|(rows, breaks)| {
            rows.iter()
                .zip(breaks)
                .map(|(&row, breaks)| 1.0 + odds(row) * breaks)
                .product::<f64>()
                .ln()
        });
        Some(model.ln_weight + gains.sum::<f64>())
    }
}
