//! Fisher's z test of a partial correlation.

use std::f64::consts::SQRT_2;

use statrs::function::erf::erfc;

use super::{IndependenceTest, chi_squared_tail, in_range};
use crate::Correlations;
use crate::sample::{EXACT_FIT, Residuals};

/// The test for numeric and mixed tables: `z = √(n − |given| − 3) · atanh r`, two-sided.
///
/// Where a variable has several indicators, it is Bartlett's test of Wilks's lambda. It has no
/// answer if rows are too few, or if `given` determines `x` or `y`.
#[derive(Clone, Copy, Debug)]
pub struct FisherZ<'a>(&'a Correlations);

impl<'a> FisherZ<'a> {
    /// The test on these correlations.
    pub fn new(correlations: &'a Correlations) -> Self {
        Self(correlations)
    }
}

impl IndependenceTest for FisherZ<'_> {
    fn variables(&self) -> usize {
        self.0.variables()
    }

    fn p_value(&self, x: usize, y: usize, given: &[usize]) -> Option<f64> {
        let data = self.0;
        if !in_range(data.variables(), x, y, given) {
            return None;
        }
        let (of_x, of_y) = (data.block(x).len(), data.block(y).len());
        let rows = data.rows() as f64 / data.repeats.inflation(x, y) - data.width(given) as f64;
        if rows <= (of_x + of_y + 1) as f64 {
            return None;
        }
        let residuals = Residuals::new(data, given, [x, y]);
        if of_x + of_y == 2 {
            let (left_of_x, left_of_y) = (residuals.covariance(0, 0), residuals.covariance(1, 1));
            let r = residuals.covariance(0, 1).abs() / (left_of_x * left_of_y).sqrt();
            let z = || (rows - 3.0).sqrt() * r.min(1.0).atanh();
            return (left_of_x.min(left_of_y) > EXACT_FIT).then(|| erfc(z() / SQRT_2));
        }
        let free = |features: std::ops::Range<usize>| {
            features.filter(|&f| residuals.covariance(f, f) > EXACT_FIT).count()
        };
        let degrees = free(0..of_x) * free(of_x..of_x + of_y);
        let ln_lambda = residuals.ln_determinant(0..of_x, of_x..of_x + of_y)
            - residuals.ln_determinant(0..of_x, 0..0);
        chi_squared_tail(-(rows - (of_x + of_y + 3) as f64 / 2.0) * ln_lambda, degrees as f64)
    }
}
