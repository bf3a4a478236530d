//! Sums and complements of numbers that are held as logarithms.

use crate::vector::{SumExp, exp_in_place};

/// ln(1 + eˣ). The logarithm of the probability with log odds `x` is `-ln_1p_exp(-x)`.
///
/// ```
/// assert_eq!(etiology_numeric::ln_1p_exp(1000.0), 1000.0);
/// ```
#[inline]
pub fn ln_1p_exp(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// ln(1 − eˣ) for x ≤ 0: the logarithm of a probability's complement.
///
/// ```
/// assert!((etiology_numeric::ln_1m_exp(0.25f64.ln()) - 0.75f64.ln()).abs() < 1e-15);
/// assert_eq!(etiology_numeric::ln_1m_exp(0.0), f64::NEG_INFINITY);
/// ```
#[inline]
pub fn ln_1m_exp(x: f64) -> f64 {
    // Each form cancels on the other side of one half (Mächler 2012).
    if x > -std::f64::consts::LN_2 { (-x.exp_m1()).ln() } else { (-x.exp()).ln_1p() }
}

/// ln(eᵃ + eᵇ).
///
/// ```
/// assert_eq!(etiology_numeric::ln_add_exp(-3.0, f64::NEG_INFINITY), -3.0);
/// ```
#[inline]
pub fn ln_add_exp(a: f64, b: f64) -> f64 {
    // Equal infinities have no difference.
    let gap = if a == b { 0.0 } else { (a - b).abs() };
    a.max(b) + (-gap).exp().ln_1p()
}

/// ln Σ exp(value), which is −∞ for no values.
///
/// ```
/// assert!((etiology_numeric::ln_sum_exp(&[0.0; 3]) - 3f64.ln()).abs() < 1e-15);
/// assert_eq!(etiology_numeric::ln_sum_exp(&[]), f64::NEG_INFINITY);
/// ```
pub fn ln_sum_exp(values: &[f64]) -> f64 {
    let shift = shift(values);
    shift + pulp::Arch::new().dispatch(SumExp { values, shift }).ln()
}

/// The largest value, if it is finite.
fn shift(values: &[f64]) -> f64 {
    let largest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if largest.is_finite() { largest } else { 0.0 }
}

/// Turns logarithms of weights into shares that sum to one, and returns the logarithm of the
/// weights' sum. If every weight is zero, so is every share.
///
/// ```
/// let mut weights = [-900.0, -900.0 + 3f64.ln()];
/// etiology_numeric::softmax_in_place(&mut weights);
/// assert!((weights[1] - 0.75).abs() < 1e-12);
/// ```
pub fn softmax_in_place(ln_weights: &mut [f64]) -> f64 {
    // Beside a huge logarithm, that of the sum would be lost in rounding, so it is divided out.
    let shift = shift(ln_weights);
    ln_weights.iter_mut().for_each(|weight| *weight -= shift);
    exp_in_place(ln_weights);
    let total: f64 = ln_weights.iter().sum();
    if total > 0.0 {
        ln_weights.iter_mut().for_each(|weight| *weight /= total);
    }
    shift + total.ln()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_sum_is_its_terms_added_one_by_one(values in prop::collection::vec(-2e3..2e3, 1..40)) {
            let folded = values.iter().copied().fold(f64::NEG_INFINITY, ln_add_exp);
            prop_assert!((ln_sum_exp(&values) - folded).abs() < 1e-11);
        }

        #[test]
        fn the_complement_of_the_complement_is_the_probability(exponent in -40.0..2.5f64) {
            let x = -(10f64.powf(exponent));
            prop_assert!((ln_1m_exp(ln_1m_exp(x)) / x - 1.0).abs() < 1e-12);
        }
    }

    #[test]
    fn equal_weights_share_equally_however_small() {
        let mut weights = [-1e300; 4];
        softmax_in_place(&mut weights);
        assert_eq!(weights, [0.25; 4]);
    }

    #[test]
    fn infinite_terms_give_infinite_sums() {
        for infinity in [f64::NEG_INFINITY, f64::INFINITY] {
            assert_eq!(ln_sum_exp(&[infinity; 2]), infinity);
            assert_eq!(ln_add_exp(infinity, infinity), infinity);
        }
    }
}
