//! Vector kernels whose results do not depend on the width of the registers.

use pulp::bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};

/// Values that a sum keeps apart until its end: the lanes of the widest register.
const BLOCK: usize = 8;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Block([f64; BLOCK]);

/// eˣ in each lane, to within 3 units in the last place, for use inside a [`pulp::WithSimd`] kernel.
///
/// Below −708, where the result would be subnormal and slow, it is zero. NaN stays NaN.
#[inline(always)]
fn exp_simd<S: Simd>(simd: S, x: S::f64s) -> S::f64s {
    // Adding 1.5·2⁵² rounds to an integer k, and leaves 2ᵏ⁻¹'s biased exponent in the low bits.
    const ROUND: f64 = 6_755_399_441_055_744.0 + 1022.0;
    // ln 2 in two parts, the first short enough for its product with k to be exact.
    const LN_2_HIGH: f64 = 0.693_145_751_953_125;
    const LN_2_LOW: f64 = 1.428_606_820_309_417_3e-6;
    // 2/n!: doubling the series and halving the power lets k reach 1024.
    const SERIES: [f64; 13] = {
        let mut terms = [2.0; 13];
        let mut n = 1;
        while n < terms.len() {
            terms[n] = terms[n - 1] / n as f64;
            n += 1;
        }
        terms
    };
    macro_rules! affine {
        ($a:expr, $x:expr, $b:expr) => {
            simd.add_f64s(simd.mul_f64s($a, $x), $b)
        };
    }
    macro_rules! pair {
        ($n:expr, $r:expr) => {
            affine!(simd.splat_f64s(SERIES[$n + 1]), $r, simd.splat_f64s(SERIES[$n]))
        };
    }

    let underflows = simd.less_than_f64s(x, simd.splat_f64s(-708.0));
    let ceiling = simd.splat_f64s(710.0);
    let x = simd.select_f64s(simd.greater_than_f64s(x, ceiling), ceiling, x);
    let round = simd.splat_f64s(ROUND);
    let mut power = affine!(x, simd.splat_f64s(std::f64::consts::LOG2_E), round);
    let k = simd.sub_f64s(power, round);
    let r = affine!(k, simd.splat_f64s(-LN_2_HIGH), x);
    let r = affine!(k, simd.splat_f64s(-LN_2_LOW), r);
    for bits in cast_slice_mut::<_, u64>(std::slice::from_mut(&mut power)) {
        *bits <<= 52;
    }

    // Estrin's scheme, whose short dependency chains keep the pipelines full.
    let r2 = simd.mul_f64s(r, r);
    let r4 = simd.mul_f64s(r2, r2);
    let high = affine!(pair!(11, r), r2, pair!(9, r));
    let middle = affine!(pair!(7, r), r2, pair!(5, r));
    let low = affine!(pair!(3, r), r2, pair!(1, r));
    let slope = affine!(affine!(high, r4, middle), r4, low);
    let series = affine!(slope, r, simd.splat_f64s(SERIES[0]));
    simd.select_f64s(underflows, simd.splat_f64s(0.0), simd.mul_f64s(series, power))
}

/// The sum of `term` over `values`, added in the same order whatever the width of `S`.
///
/// Mark `term` with `#[inline(always)]`, or it is compiled without the vector instructions.
#[inline(always)]
fn sum_simd<S: Simd>(simd: S, values: &[f64], term: impl Fn(S::f64s) -> S::f64s) -> f64 {
    let mut sums = Block([0.0; BLOCK]);
    let (blocks, rest) = values.as_chunks::<BLOCK>();
    for block in blocks {
        let block = Block(*block);
        for (sum, x) in cast_slice_mut(&mut sums.0).iter_mut().zip(cast_slice(&block.0)) {
            *sum = simd.add_f64s(*sum, term(*x));
        }
    }
    let mut last = Block([0.0; BLOCK]);
    last.0[..rest.len()].copy_from_slice(rest);
    for x in cast_slice_mut(&mut last.0) {
        *x = term(*x);
    }
    sums.0.iter().chain(&last.0[..rest.len()]).sum()
}

/// Runs `work` with the widest vector instructions that the processor has, for the compiler to use in
/// its loops. Mark it, and what it calls, with `#[inline(always)]`.
///
/// ```
/// let mut values = [1.0; 64];
/// etiology_numeric::vectorised(#[inline(always)] || values.iter_mut().for_each(|x| *x *= 2.0));
/// assert_eq!(values, [2.0; 64]);
/// ```
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    // The bound makes the closure `FnOnce`. Given straight to pulp it would be `Fn`, and be called
    // through a shim that is compiled without the instructions.
    Arch::new().dispatch(work)
}

/// Replaces each value with its exponential, to within 3 units in the last place; zero below −708.
///
/// ```
/// let mut values = [0.0, f64::NEG_INFINITY];
/// etiology_numeric::exp_in_place(&mut values);
/// assert_eq!(values, [1.0, 0.0]);
/// ```
pub fn exp_in_place(values: &mut [f64]) {
    Arch::new().dispatch(Exp(values));
}

struct Exp<'a>(&'a mut [f64]);

impl WithSimd for Exp<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (vectors, rest) = S::as_mut_simd_f64s(self.0);
        for x in vectors {
            *x = exp_simd(simd, *x);
        }
        simd.partial_store_f64s(rest, exp_simd(simd, simd.partial_load_f64s(rest)));
    }
}

/// The sum of the products of two slices' values, as far as the shorter one goes.
///
/// ```
/// assert_eq!(etiology_numeric::dot(&[1.0, 2.0], &[3.0, 4.0]), 11.0);
/// ```
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let shared = a.len().min(b.len());
    let (a, a_rest) = a[..shared].as_chunks::<BLOCK>();
    let (b, b_rest) = b[..shared].as_chunks::<BLOCK>();
    vectorised(
        #[inline(always)]
        || {
            let mut sums = [0.0; BLOCK];
            for (a, b) in a.iter().zip(b) {
                for lane in 0..BLOCK {
                    sums[lane] += a[lane] * b[lane];
                }
            }
            let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
            sums.into_iter().chain(rest).sum()
        },
    )
}

/// Σ exp(value − shift).
pub(crate) struct SumExp<'a> {
    pub(crate) values: &'a [f64],
    pub(crate) shift: f64,
}

impl WithSimd for SumExp<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let shift = simd.splat_f64s(self.shift);
        sum_simd(
            simd,
            self.values,
            #[inline(always)]
            |x| exp_simd(simd, simd.sub_f64s(x, shift)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sweep() -> Vec<f64> {
        (0..100_003).map(|i| -708.0 + f64::from(i) * 0.014_177).collect()
    }

    #[test]
    fn exp_is_within_three_ulps_of_the_standard_library() {
        let mut values = sweep();
        exp_in_place(&mut values);
        for (x, ours) in sweep().into_iter().zip(values) {
            assert!(ours.to_bits().abs_diff(x.exp().to_bits()) <= 3, "exp({x}) = {ours}");
        }
    }

    #[test]
    fn exp_saturates_and_keeps_nan() {
        let mut values = [-709.0, -1e300, f64::NEG_INFINITY, 709.8, f64::INFINITY, f64::NAN];
        exp_in_place(&mut values);
        assert_eq!(values[..5], [0.0, 0.0, 0.0, f64::INFINITY, f64::INFINITY]);
        assert!(values[5].is_nan());
    }

    #[test]
    fn every_instruction_set_gives_the_same_bits() {
        fn answers(simd: impl Simd) -> (Vec<f64>, f64) {
            let mut values = sweep();
            let sum = simd.vectorize(SumExp { values: &values, shift: 700.0 });
            simd.vectorize(Exp(&mut values));
            (values, sum)
        }
        let scalar = answers(pulp::Scalar::new());
        assert_eq!(answers(pulp::Scalar128b), scalar);
        #[cfg(target_arch = "x86_64")]
        {
            assert!(pulp::x86::V3::try_new().is_none_or(|simd| answers(simd) == scalar));
            assert!(pulp::x86::V4::try_new().is_none_or(|simd| answers(simd) == scalar));
        }
    }
}
