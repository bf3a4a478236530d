//! The Cholesky factorisation of eight small matrices at once.

#![allow(clippy::needless_range_loop, reason = "loops of constant length unroll into registers")]

use itertools::izip;

use super::lanes::Lanes;

/// Where row `i` starts in a lower triangle that is stored row after row.
#[inline(always)]
pub(super) fn row_start(i: usize) -> usize {
    i * (i + 1) / 2
}

#[inline(always)]
pub(super) fn dot(a: &[Lanes], b: &[Lanes]) -> Lanes {
    let b = &b[..a.len()];
    let mut sums = [Lanes::ZERO; 2];
    for k in 0..a.len() / 2 {
        sums = [sums[0].plus(a[2 * k], b[2 * k]), sums[1].plus(a[2 * k + 1], b[2 * k + 1])];
    }
    if a.len() % 2 == 1 {
        sums[0] = sums[0].plus(a[a.len() - 1], b[a.len() - 1]);
    }
    sums[0] + sums[1]
}

/// Replaces the first `size` rows by their factor, with the reciprocals of its diagonal, and the
/// row after them by the solution of the factor for it. A lane that is not positive definite
/// becomes NaN.
#[inline(always)]
pub(super) fn factorise(triangle: &mut [Lanes], size: usize) {
    let whole = (size + 1) / 4 * 4;
    for first in (0..whole).step_by(4) {
        factorise_rows::<4>(triangle, first);
    }
    match size + 1 - whole {
        1 => factorise_rows::<1>(triangle, whole),
        2 => factorise_rows::<2>(triangle, whole),
        3 => factorise_rows::<3>(triangle, whole),
        _ => {}
    }
}

/// Factorises `R` rows from the even row `first`, two columns at a time: the sums share their
/// loads and hide each other's latency.
#[inline(always)]
fn factorise_rows<const R: usize>(triangle: &mut [Lanes], first: usize) {
    let (done, mut rest) = triangle.split_at_mut(row_start(first));
    let mut rows: [&mut [Lanes]; R] = std::array::from_fn(|_| Default::default());
    for r in 0..R {
        (rows[r], rest) = rest.split_at_mut(first + r + 1);
    }
    for pair in 0..first / 2 {
        let j = 2 * pair;
        let (upper, lower) = done[row_start(j)..][..2 * j + 3].split_at(j + 1);
        let mut left = [[Lanes::ZERO; 2]; R];
        let mut known: [&[Lanes]; R] = [&[]; R];
        for r in 0..R {
            (left[r], known[r]) = ([rows[r][j], rows[r][j + 1]], &rows[r][..j]);
        }
        for k in 0..j {
            for r in 0..R {
                let own = known[r][k];
                left[r] = [left[r][0].less(own, upper[k]), left[r][1].less(own, lower[k])];
            }
        }
        for r in 0..R {
            let solved = left[r][0] * upper[j];
            rows[r][j] = solved;
            rows[r][j + 1] = left[r][1].less(solved, lower[j]) * lower[j + 1];
        }
    }
    let mut corner = [[Lanes::ZERO; R]; R];
    let mut known: [&[Lanes]; R] = [&[]; R];
    for r in 0..R {
        known[r] = &rows[r][..first];
    }
    for k in 0..first {
        for r in 0..R {
            for c in 0..r + 1 {
                corner[r][c] = corner[r][c].less(known[r][k], known[c][k]);
            }
        }
    }
    for r in 0..R {
        for c in 0..r + 1 {
            let mut left = corner[r][c] + rows[r][first + c];
            for k in 0..c {
                left = left.less(corner[r][k], corner[c][k]);
            }
            corner[r][c] =
                if c < r { left * corner[c][c] } else { left.zip(left, |x, _| 1.0 / x.sqrt()) };
            rows[r][first + c] = corner[r][c];
        }
    }
}

/// Forward substitution, in place, four rows at a time.
#[inline(always)]
pub(super) fn solve(factor: &[Lanes], vector: &mut [Lanes]) {
    let whole = vector.len() / 4 * 4;
    for first in (0..whole).step_by(4) {
        let (known, open) = vector.split_at_mut(first);
        let mut rows: [&[Lanes]; 4] = [&[]; 4];
        let mut left = [Lanes::ZERO; 4];
        for r in 0..4 {
            (rows[r], left[r]) = (&factor[row_start(first + r)..][..first + r + 1], open[r]);
        }
        let [a, b, c, d] = rows;
        for (&known, &a, &b, &c, &d) in izip!(&*known, a, b, c, d) {
            let column = [a, b, c, d];
            for r in 0..4 {
                left[r] = left[r].less(known, column[r]);
            }
        }
        for r in 0..4 {
            for c in 0..r {
                left[r] = left[r].less(left[c], rows[r][first + c]);
            }
            left[r] = left[r] * rows[r][first + r];
            open[r] = left[r];
        }
    }
    for j in whole..vector.len() {
        let row = &factor[row_start(j)..][..=j];
        vector[j] = (vector[j] - dot(&vector[..j], row)) * row[j];
    }
}

/// Backward substitution, in place.
#[inline(always)]
pub(super) fn solve_transposed(factor: &[Lanes], vector: &mut [Lanes]) {
    for j in (0..vector.len()).rev() {
        let row = &factor[row_start(j)..][..=j];
        let solved = vector[j] * row[j];
        vector[j] = solved;
        for (entry, &weight) in vector[..j].iter_mut().zip(row) {
            *entry = entry.less(solved, weight);
        }
    }
}

/// The logarithm of the determinant of the matrix that was factorised.
#[inline(always)]
pub(super) fn ln_determinant(factor: &[Lanes], size: usize) -> Lanes {
    let (mut sum, mut product) = (Lanes::ZERO, Lanes::ONE);
    for i in 0..size {
        product = product * factor[row_start(i) + i];
        // Pivots stay within 1e±9, so the product of 32 cannot overflow.
        if i % 32 == 31 || i + 1 == size {
            sum = sum.zip(product, |sum, product| sum - 2.0 * product.ln());
            product = Lanes::ONE;
        }
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::super::lanes::{LANES, vectorised};
    use super::*;

    /// The covariance min(i, j) + 1 of a random walk has determinant 1 and a factor of ones.
    fn random_walk(size: usize) -> Vec<Lanes> {
        let entry = |j: usize| Lanes::each(|lane| ((j + 1) * (lane + 1)) as f64);
        (0..=size).flat_map(|i| (0..=i).map(entry)).collect()
    }

    #[test]
    fn a_scaled_random_walk_has_its_known_determinant_and_solution() {
        for size in [1, 3, 4, 7, 40] {
            let mut triangle = random_walk(size);
            factorise(&mut triangle, size);
            let mut solution = triangle[row_start(size)..][..size].to_vec();
            solve_transposed(&triangle, &mut solution);
            for lane in 0..LANES {
                let expected = size as f64 * (lane as f64 + 1.0).ln();
                assert!((ln_determinant(&triangle, size).0[lane] - expected).abs() < 1e-9);
                // The right-hand side is the matrix's last row.
                for (i, entry) in solution.iter().enumerate() {
                    assert!((entry.0[lane] - f64::from(i + 1 == size)).abs() < 1e-9);
                }
            }
        }
    }

    #[test]
    fn vector_instructions_give_the_same_bits() {
        let (mut plain, mut wide) = (random_walk(21), random_walk(21));
        factorise(&mut plain, 21);
        vectorised(
            #[inline(always)]
            || factorise(&mut wide, 21),
        );
        assert_eq!(plain, wide);
    }
}
