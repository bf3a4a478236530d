//! The family of kernel estimates over one lattice, each scored by leaving observations out.

use etiology_numeric::ln_sum_exp;

use super::lattice::Lattice;

/// How many observations' worth of the next wider estimate each estimate starts from.
const SHRINKAGES: [f64; LANES] = [1e-6, 1e-3, 0.02, 0.5];
pub(super) const LANES: usize = 4;

/// Leaving out each observation in turn counts every pair of neighbours twice.
pub(super) const TEMPER: f64 = 0.5;

/// The observations in one cell.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cell {
    /// Passes, then failures.
    pub(super) counts: [f64; 2],
    /// Σ share², from which follows how much of a class one of its observations takes along.
    squares: [f64; 2],
}

impl Cell {
    pub(super) fn add(&mut self, blame: f64) {
        for (class, share) in [1.0 - blame, blame].into_iter().enumerate() {
            self.counts[class] += share;
            self.squares[class] += share * share;
        }
    }
}

/// The kernel estimates of one width, one for each shrinkage.
pub(super) struct Smoother {
    /// Each cell's kernel-weighted passes and failures.
    pub(super) sums: Vec<[f64; 2]>,
    /// Each [`Held`] class's log probability when one of its observations is left out.
    pub(super) left_out: Vec<[f64; LANES]>,
    pub(super) ln_likelihood: [f64; LANES],
    pub(super) ln_prior: f64,
}

/// The passes, or the failures, of one cell.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub(super) cell: usize,
    pub(super) class: usize,
    pub(super) count: f64,
    /// The share of the class in a typical one of these observations: 1 unless blame was shared.
    own: f64,
}

/// The smoothers, from the widest to the narrowest.
pub(super) struct Family {
    pub(super) held: Vec<Held>,
    pub(super) smoothers: Vec<Smoother>,
    /// All passes and all failures.
    pub(super) totals: [f64; 2],
}

/// A class's rate, starting from `start` with each shrinkage's weight.
#[inline]
pub(super) fn shrink(start: [f64; LANES], count: f64, total: f64) -> [f64; LANES] {
    std::array::from_fn(|lane| {
        (count + SHRINKAGES[lane] * start[lane]) / (total + SHRINKAGES[lane])
    })
}

/// A class's rate under Jeffreys's prior.
pub(super) fn base_rate(count: f64, total: f64) -> f64 {
    (count + 0.5) / (total + 1.0)
}

impl Family {
    pub(super) fn new(lattice: &Lattice, cells: &[Cell]) -> Self {
        let classes = cells.iter().enumerate().flat_map(|(cell, Cell { counts, squares })| {
            [0, 1].map(|class| Held {
                cell,
                class,
                count: counts[class],
                own: squares[class] / counts[class],
            })
        });
        let held: Vec<Held> = classes.filter(|held| held.count > 0.0).collect();
        let totals = [0, 1].map(|class| cells.iter().map(|cell| cell.counts[class]).sum::<f64>());
        let total = totals[0] + totals[1];
        // One surprise must not outweigh everything else that a smoother gets right.
        let floor = (total + 3.0).recip();

        let overall = |held: &Held| [base_rate(totals[held.class] - held.own, total - 1.0); LANES];
        let mut rates: Vec<[f64; LANES]> = held.iter().map(overall).collect();
        let widths = widths(lattice, total);
        // A narrow kernel fits many more curves than a wide one, and so gets more of the prior.
        let prior = |width: &f64| width.sqrt().recip();
        let prior_total: f64 = widths.iter().map(prior).sum();
        let smoother = |&width: &f64| {
            let mut sums: Vec<[f64; 2]> = cells.iter().map(|cell| cell.counts).collect();
            lattice.smooth(&mut sums, width);
            let mut ln_likelihood = [0.0; LANES];
            let leave_out = |(held, rate): (&Held, &mut [f64; LANES])| {
                let [pass, fail] = sums[held.cell];
                let others = (pass + fail - 1.0).max(0.0);
                *rate = shrink(
                    *rate,
                    (sums[held.cell][held.class] - held.own).clamp(0.0, others),
                    others,
                );
                let ln_rate = rate.map(|rate| (floor + (1.0 - 2.0 * floor) * rate).ln());
                (0..LANES).for_each(|lane| ln_likelihood[lane] += held.count * ln_rate[lane]);
                ln_rate
            };
            let left_out = held.iter().zip(&mut rates).map(leave_out).collect();
            let ln_prior = (prior(&width) / prior_total / LANES as f64).ln();
            Smoother { sums, left_out, ln_likelihood, ln_prior }
        };
        let smoothers = widths.iter().map(smoother).collect();
        Self { held, smoothers, totals }
    }

    /// The logarithm of the tempered likelihood, averaged over the family.
    pub(super) fn ln_evidence(&self) -> f64 {
        let terms = self.smoothers.iter().flat_map(|smoother| {
            smoother.ln_likelihood.map(|ln_likelihood| TEMPER * ln_likelihood + smoother.ln_prior)
        });
        ln_sum_exp(&terms.collect::<Vec<_>>())
    }

    /// For each cell and class, the log probability that the best smoother gives an observation
    /// that is left out.
    pub(super) fn best_scores(&self, cells: usize) -> Vec<[f32; 2]> {
        let members =
            self.smoothers.iter().flat_map(|smoother| (0..LANES).map(move |lane| (smoother, lane)));
        let mut scores = vec![[0.0; 2]; cells];
        if let Some((best, lane)) =
            members.max_by(|a, b| a.0.ln_likelihood[a.1].total_cmp(&b.0.ln_likelihood[b.1]))
        {
            for (held, left_out) in self.held.iter().zip(&best.left_out) {
                scores[held.cell][held.class] = left_out[lane] as f32;
            }
        }
        scores
    }
}

/// Falling widths, from a good part of the range to well below the spacing of the observations.
fn widths(lattice: &Lattice, observations: f64) -> Vec<f64> {
    let Some(step) = lattice.step() else { return vec![1.0] };
    let spacing = observations.max(1.0).powf(-(lattice.numeric() as f64).recip());
    let narrowest = (spacing / 5.0).max(step / 4.0);
    let narrower = |width: &f64| Some(width / 1.5).filter(|&next| next >= narrowest);
    std::iter::successors(Some(0.25), narrower).collect()
}
