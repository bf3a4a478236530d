//! The Bayesian Dirichlet equivalent uniform score.

use statrs::function::gamma::ln_gamma;

use super::{LocalScore, edge_surprise};
use crate::Categories;

/// The weight of the uniform prior, in rows: the equivalent sample size.
const PRIOR_ROWS: f64 = 4.0;

/// The BDeu score (Heckerman, Geiger and Chickering 1995) for tables of categories, with a prior
/// against each edge. Equivalent DAGs get equal scores.
#[derive(Clone, Copy, Debug)]
pub struct Bdeu<'a> {
    data: &'a Categories,
    per_edge: f64,
}

impl<'a> Bdeu<'a> {
    /// The score on these categories.
    pub fn new(data: &'a Categories) -> Self {
        // BDeu is already wary of large tables, so half the usual prior is enough.
        Self { data, per_edge: edge_surprise(data.variables()) / 2.0 }
    }

    /// The log marginal likelihood of `counts`, which has a row for each combination of parents.
    fn evidence(&self, counts: &[u32], levels: usize, combinations: f64) -> f64 {
        if combinations > self.data.rows() as f64 {
            return f64::NEG_INFINITY;
        }
        let per_row = PRIOR_ROWS / combinations;
        let (row_factor, cell_factor) =
            (LnRising::new(per_row), LnRising::new(per_row / levels as f64));
        let row = |row: &[u32]| {
            row.iter().map(|&count| cell_factor.of(count)).sum::<f64>()
                - row_factor.of(row.iter().sum())
        };
        counts.chunks_exact(levels).map(row).sum()
    }

    fn penalty(&self, target: usize, parent: usize) -> f64 {
        let inflation = self.data.repeats.inflation(target, parent);
        let degrees = ((self.data.levels(target) - 1) * (self.data.levels(parent) - 1)) as f64;
        let rows = self.data.rows() as f64 / inflation;
        inflation * self.per_edge + (inflation - 1.0) * degrees * (rows.ln() / 2.0).max(1.0)
    }
}

impl LocalScore for Bdeu<'_> {
    fn variables(&self) -> usize {
        self.data.variables()
    }

    fn score(&self, target: usize, parents: &[usize]) -> f64 {
        let data = self.data;
        let counts = data.counts(&data.strata(parents), target);
        self.evidence(&counts, data.levels(target), data.combinations(parents))
            - parents.iter().map(|&parent| self.penalty(target, parent)).sum::<f64>()
    }

    fn gains(&self, target: usize, parents: &[usize], candidates: &[usize]) -> Vec<(usize, f64)> {
        let data = self.data;
        let (strata, levels, combinations) =
            (data.strata(parents), data.levels(target), data.combinations(parents));
        let before = self.evidence(&data.counts(&strata, target), levels, combinations);
        let gain = |&candidate: &usize| {
            let counts = data.tables(&strata, candidate, target);
            let after =
                self.evidence(&counts, levels, combinations * data.levels(candidate) as f64);
            (candidate, after - before - self.penalty(target, candidate))
        };
        candidates.iter().map(gain).filter(|&(_, gain)| gain > 0.0).collect()
    }
}

/// `ln(a (a + 1) … (a + k − 1))` for one `a` and many `k`.
struct LnRising {
    start: f64,
    ln_gamma_start: f64,
}

impl LnRising {
    fn new(start: f64) -> Self {
        Self { start, ln_gamma_start: ln_gamma(start) }
    }

    fn of(&self, count: u32) -> f64 {
        match count {
            0 => 0.0,
            1..16 => (0..count).map(|k| self.start + f64::from(k)).product::<f64>().ln(),
            // Stirling's series, which from 16 on is right to 1e-12 and much faster.
            _ => {
                let x = self.start + f64::from(count);
                let (inverse, square) = (x.recip(), (x * x).recip());
                let series = inverse * (1.0 / 12.0 - square * (1.0 / 360.0 - square / 1260.0));
                (x - 0.5) * x.ln() - x + std::f64::consts::TAU.ln() / 2.0 + series
                    - self.ln_gamma_start
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rising_factorials_are_sums_of_logarithms() {
        for (start, count) in [(0.01, 0), (0.5, 15), (0.001, 16), (2.0, 900)] {
            let expected: f64 = (0..count).map(|k| (start + f64::from(k)).ln()).sum();
            assert!((LnRising::new(start).of(count) - expected).abs() < 1e-9);
        }
    }
}
