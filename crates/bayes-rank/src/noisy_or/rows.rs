//! The failing runs under the present faults, and what one more fault would do for them.

use etiology_numeric::{dot, ln_1m_exp, ln_add_exp, ln_sum_exp};
use foldhash::HashMap;

use super::kinds::{Kind, Problem, Scaled};

/// Rows with equal chances of passing form a *cell*.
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
    touched: Vec<u32>,
}

struct Cell {
    ln_pass: f64,
    ln_fail: f64,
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
            let cell = *self.numbers.entry(ln_pass.to_bits()).or_insert_with(|| {
                self.cells.push(Cell {
                    ln_pass,
                    ln_fail: ln_1m_exp(ln_pass),
                    rows: 0,
                    in_pattern: 0,
                });
                self.cells.len() as u32 - 1
            });
            self.cells[cell as usize].rows += 1;
            self.cell_of.push(cell);
        }
    }

    /// Prepares for [`ln_odds`](Self::ln_odds) and [`ln_odds_by_level`](Self::ln_odds_by_level).
    pub(super) fn tabulate_gains(&mut self, ln_goodness: &[f64]) {
        self.pattern = None;
        self.cell_gains.clear();
        for cell in &self.cells {
            self.cell_gains.extend(
                ln_goodness.iter().map(|level| ln_1m_exp(cell.ln_pass + level) - cell.ln_fail),
            );
        }
    }

    fn sum_gains(&mut self, kind: &Kind, levels: usize) {
        if self.pattern.replace(kind.pattern) == Some(kind.pattern) {
            return;
        }
        for &row in kind.rows {
            let cell = self.cell_of[row as usize];
            let count = &mut self.cells[cell as usize].in_pattern;
            if *count == 0 {
                self.touched.push(cell);
            }
            *count += 1;
        }
        self.gains.clear();
        self.gains.resize(levels, 0.0);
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
        let gains = kind.rows.iter().zip(&model.ln_goodness).map(|(&row, ln_goodness)| {
            let cell = &self.cells[self.cell_of[row as usize] as usize];
            ln_1m_exp(cell.ln_pass + ln_goodness) - cell.ln_fail
        });
        Some(model.ln_weight + gains.sum::<f64>())
    }
}
