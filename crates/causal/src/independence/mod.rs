//! Tests of conditional independence.

mod d_separation;
mod fisher_exact;
mod fisher_z;
mod g_squared;

pub use d_separation::DSeparation;
pub use fisher_exact::FisherExact;
pub use fisher_z::FisherZ;
pub use g_squared::GSquared;
use statrs::function::gamma::checked_gamma_ur;

/// Says whether two variables are independent given others. Implement it to search with a test
/// of your own.
pub trait IndependenceTest: Sync {
    /// The number of variables.
    fn variables(&self) -> usize;

    /// The p-value of "`x` and `y` are independent given `given`", or `None` if the data cannot
    /// test that. A search never removes an edge for `None`.
    fn p_value(&self, x: usize, y: usize, given: &[usize]) -> Option<f64>;
}

/// Whether a question is about variables that exist.
fn in_range(variables: usize, x: usize, y: usize, given: &[usize]) -> bool {
    x.max(y) < variables && given.iter().all(|&variable| variable < variables)
}

/// The upper tail of the chi-squared distribution.
fn chi_squared_tail(statistic: f64, degrees: f64) -> Option<f64> {
    if statistic <= 0.0 && degrees > 0.0 {
        Some(1.0)
    } else {
        checked_gamma_ur(degrees / 2.0, statistic / 2.0).ok()
    }
}
