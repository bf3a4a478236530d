//! Goodness in every cell of a lattice: the family's estimates, pooled by how well each predicts nearby.

use etiology_numeric::exp_in_place;

use super::lattice::Lattice;
use super::smoothers::{Family, LANES, base_rate, shrink};

/// The share of the lattice whose observations judge the smoothers at a cell.
const NEIGHBOURHOOD: f64 = 0.125;

/// How much every observation counts in that judgement, beside 1 for one in the cell itself.
const FAR_WEIGHT: f64 = 0.15;

/// No smoother's log odds count for more than this.
const MAX_LN_ODDS: f64 = 20.0;

#[derive(Clone, Debug)]
pub(super) struct Surface {
    pub(super) lattice: Lattice,
    /// Each cell's log odds of a pass, and how many observations they rest on.
    cells: Vec<[f32; 2]>,
}

impl Surface {
    pub(super) fn new(lattice: Lattice, family: &Family) -> Self {
        let [passes, failures] = family.totals;
        let total = passes + failures;
        if lattice.variables().len() == 0 {
            let ln_odds = (base_rate(passes, total) / base_rate(failures, total)).ln();
            return Self { lattice, cells: vec![[ln_odds as f32, total as f32]] };
        }
        // The kernel's area is four widths.
        let neighbourhood = NEIGHBOURHOOD.powf((lattice.numeric().max(1) as f64).recip()) / 4.0;
        let mut nearby = vec![[0.0]; lattice.cells()];
        family.held.iter().for_each(|held| nearby[held.cell][0] += held.count);
        lattice.smooth(&mut nearby, neighbourhood);

        let pooled = pooled_ln_odds(&lattice, family, neighbourhood);
        let cell = |(cell, (ln_odds, [nearby])): (usize, (f64, [f64; 1]))| {
            let unbounded = (1.0 + (-ln_odds).exp()).recip();
            let nearby = nearby.min(2.0 + 4.0 * support(family, cell, unbounded));
            // Neither a small sample nor a thin part of a large one can vouch for a rare outcome.
            let floor = (0.25 / (total + 1.0)).max(0.25 / (nearby + 2.0).powi(2));
            let goodness = floor + (1.0 - 2.0 * floor) * unbounded;
            [(goodness / (1.0 - goodness)).ln() as f32, support(family, cell, goodness) as f32]
        };
        Self { lattice, cells: pooled.into_iter().zip(nearby).enumerate().map(cell).collect() }
    }

    /// The goodness at a position on each of the lattice's variables, and its support.
    pub(super) fn at(&self, positions: &[f64]) -> (f64, f64) {
        let [ln_odds, support] = self.lattice.interpolate(&self.cells, positions);
        ((1.0 + (-ln_odds).exp()).recip(), support)
    }
}

/// The mean of the smoothers' log odds in each cell. A smoother's weight there comes from how well it
/// predicts the observations around the cell and, to a lesser degree, all of them. So the result can
/// be abrupt in one place and smooth in another.
fn pooled_ln_odds(lattice: &Lattice, family: &Family, neighbourhood: f64) -> Vec<f64> {
    let overall = family.smoothers.iter().flat_map(|smoother| smoother.ln_likelihood);
    let best_overall = overall.fold(f64::NEG_INFINITY, f64::max);
    // This grows ever more slowly, or a large sample would impose one width on its thin parts too.
    let handicap = |overall: f64| 2.0 * (FAR_WEIGHT * (best_overall - overall) / 2.0).ln_1p();
    let mut best = vec![f64::NEG_INFINITY; lattice.cells()];
    let mut ln_weights = Vec::new();
    for smoother in &family.smoothers {
        let mut local = vec![[0.0; LANES]; lattice.cells()];
        for (held, left_out) in family.held.iter().zip(&smoother.left_out) {
            (0..LANES).for_each(|lane| local[held.cell][lane] += held.count * left_out[lane]);
        }
        lattice.smooth(&mut local, neighbourhood);
        let global = smoother.ln_likelihood.map(|all| smoother.ln_prior - handicap(all));
        for (local, best) in local.iter_mut().zip(&mut best) {
            (0..LANES).for_each(|lane| local[lane] += global[lane]);
            *best = local.iter().copied().fold(*best, f64::max);
        }
        ln_weights.push(local);
    }

    let [passes, failures] = family.totals;
    let start = [passes, failures].map(|count| [base_rate(count, passes + failures); LANES]);
    let mut rates = vec![start; lattice.cells()];
    let mut pooled = vec![(0.0, 0.0); lattice.cells()];
    for (smoother, mut weights) in family.smoothers.iter().zip(ln_weights) {
        weights
            .iter_mut()
            .zip(&best)
            .for_each(|(lanes, best)| *lanes = lanes.map(|weight| weight - best));
        exp_in_place(weights.as_flattened_mut());
        for (cell, (sum, total)) in pooled.iter_mut().enumerate() {
            let counts = smoother.sums[cell];
            let [pass, fail] = [0, 1]
                .map(|class| shrink(rates[cell][class], counts[class], counts[0] + counts[1]));
            rates[cell] = [pass, fail];
            for (lane, &weight) in
                weights[cell].iter().enumerate().filter(|&(_, &weight)| weight > 1e-6)
            {
                *sum += weight * (pass[lane] / fail[lane]).ln().clamp(-MAX_LN_ODDS, MAX_LN_ODDS);
                *total += weight;
            }
        }
    }
    pooled.into_iter().map(|(sum, total)| sum / total).collect()
}

/// How many observations back `goodness` in a cell: those under the widest kernel whose rate, like
/// that of every narrower one, is well within sampling error of it (Lepski's rule).
fn support(family: &Family, cell: usize, goodness: f64) -> f64 {
    let sums = family.smoothers.iter().rev().map(|smoother| smoother.sums[cell]);
    let agrees = |&[pass, fail]: &[f64; 2]| {
        let (expected, total) = (goodness * (pass + fail), pass + fail);
        (pass - expected).abs() <= 0.3 * ((total * goodness * (1.0 - goodness)).sqrt() + 1.0)
    };
    let [pass, fail] =
        sums.clone().take_while(agrees).last().or(sums.clone().next()).unwrap_or_default();
    pass + fail
}
