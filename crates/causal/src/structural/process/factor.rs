//! The Cholesky factorisation of eight small matrices at once.

use super::lanes::Lanes;

/// Where row `i` starts in a lower triangle that is stored row after row.
#[inline(always)]
pub(super) fn row_start(i: usize) -> usize {
    i * (i + 1) / 2
}

#[inline(always)]
pub(super) fn dot(a: &[Lanes], b: &[Lanes]) -> Lanes {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<4>(), b[..length].as_chunks::<4>());
    let mut sums = [Lanes::ZERO; 4];
    for (a, b) in a.iter().zip(b) {
        for k in 0..4 {
            sums[k] += a[k] * b[k];
        }
    }
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        sums[0] += a * b;
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

/// Replaces the first `size` rows by their factor, with the reciprocals of its diagonal, and the
/// row after them by the solution of the factor for it. A lane that is not positive definite
/// becomes NaN.
#[inline(always)]
pub(super) fn factorise(triangle: &mut [Lanes], size: usize) {
    let mut i = 0;
    // Four rows share each load of an earlier row, and hide each other's latency.
    while i + 4 <= size + 1 {
        let (done, rest) = triangle.split_at_mut(row_start(i));
        let (a, rest) = rest.split_at_mut(i + 1);
        let (b, rest) = rest.split_at_mut(i + 2);
        let (c, d) = rest.split_at_mut(i + 3);
        for j in 0..i {
            let earlier = &done[row_start(j)..][..=j];
            let (a, b, c, d) = (&mut a[..=j], &mut b[..=j], &mut c[..=j], &mut d[..=j]);
            let mut left = [a[j], b[j], c[j], d[j]];
            for k in 0..j {
                let shared = earlier[k];
                left[0] = left[0] - a[k] * shared;
                left[1] = left[1] - b[k] * shared;
                left[2] = left[2] - c[k] * shared;
                left[3] = left[3] - d[k] * shared;
            }
            let pivot = earlier[j];
            (a[j], b[j]) = (left[0] * pivot, left[1] * pivot);
            (c[j], d[j]) = (left[2] * pivot, left[3] * pivot);
        }
        for row in i..i + 4 {
            finish_row(triangle, row, i, size);
        }
        i += 4;
    }
    for row in i..=size {
        finish_row(triangle, row, 0, size);
    }
}

#[inline(always)]
fn finish_row(triangle: &mut [Lanes], i: usize, from: usize, size: usize) {
    let (done, row) = triangle.split_at_mut(row_start(i));
    solve_from(done, &mut row[..i], from);
    if i < size {
        let pivot = row[i] - dot(&row[..i], &row[..i]);
        row[i] = Lanes::ONE / pivot.zip(pivot, |pivot, _| pivot.sqrt());
    }
}

/// Forward substitution, in place, of the entries from `from` on.
#[inline(always)]
pub(super) fn solve_from(factor: &[Lanes], vector: &mut [Lanes], from: usize) {
    for j in from..vector.len() {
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
            *entry = *entry - solved * weight;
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
