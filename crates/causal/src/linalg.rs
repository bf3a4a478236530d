//! Dense linear algebra for regression and Gaussian processes: faer by default, LAPACK under the
//! feature `lapack`. No other file knows which. Everything runs on the calling thread.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

/// The matrix product `a b`.
pub(crate) fn product(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
    backend::product(a, b)
}

/// The Gram matrix `xᵀx`: the inner product of each pair of columns.
pub(crate) fn gram(x: ArrayView2<f64>) -> Array2<f64> {
    backend::gram(x)
}

/// A symmetric positive definite matrix `A`, factored as `L Lᵀ`.
#[derive(Clone, Debug)]
pub(crate) struct Cholesky {
    lower: Array2<f64>,
}

impl Cholesky {
    /// Factors a symmetric matrix, of which only the lower triangle is read. None unless it is
    /// positive definite.
    pub(crate) fn new(matrix: ArrayView2<f64>) -> Option<Self> {
        let lower =
            if matrix.is_empty() { Some(matrix.to_owned()) } else { backend::cholesky(matrix) };
        lower
            .filter(|lower| lower.diag().iter().all(|d| d.is_finite() && *d > 0.0))
            .map(|lower| Self { lower })
    }

    /// `A⁻¹ b`.
    pub(crate) fn solve(&self, b: ArrayView1<f64>) -> Array1<f64> {
        let half = self.substitute(b.insert_axis(Axis(1)), false);
        self.substitute(half.view(), true).remove_axis(Axis(1))
    }

    /// `A⁻¹`.
    pub(crate) fn inverse(&self) -> Array2<f64> {
        gram(self.substitute(Array2::eye(self.lower.nrows()).view(), false).view())
    }

    /// `L⁻¹ B`, or `L⁻ᵀ B`.
    fn substitute(&self, b: ArrayView2<f64>, transposed: bool) -> Array2<f64> {
        if b.is_empty() { b.to_owned() } else { backend::substitute(&self.lower, b, transposed) }
    }
}

#[cfg(not(feature = "lapack"))]
mod backend {
    use faer::linalg::matmul::matmul;
    use faer::linalg::matmul::triangular::{self, BlockStructure};
    use faer::linalg::triangular_solve::{
        solve_lower_triangular_in_place, solve_upper_triangular_in_place,
    };
    use faer::{Accum, MatMut, MatRef, Par, Side};
    use ndarray::{Array2, ArrayView2};

    /// Lends `a` to faer, without a copy if its rows or its columns are contiguous.
    fn lend<T>(a: ArrayView2<f64>, work: impl FnOnce(MatRef<f64>) -> T) -> T {
        let (rows, columns) = a.dim();
        if let Some(cells) = a.t().to_slice() {
            return work(MatRef::from_column_major_slice(cells, rows, columns));
        }
        let a = a.as_standard_layout();
        let cells = a.as_slice().expect("standard layout is contiguous");
        work(MatRef::from_row_major_slice(cells, rows, columns))
    }

    fn lend_mut(a: &mut Array2<f64>) -> MatMut<'_, f64> {
        let (rows, columns) = a.dim();
        let cells = a.as_slice_mut().expect("results are made in standard layout");
        MatMut::from_row_major_slice_mut(cells, rows, columns)
    }

    pub(super) fn product(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
        let mut result = Array2::zeros((a.nrows(), b.ncols()));
        let target = lend_mut(&mut result);
        lend(a, |a| lend(b, |b| matmul(target, Accum::Replace, a, b, 1.0, Par::Seq)));
        result
    }

    pub(super) fn gram(x: ArrayView2<f64>) -> Array2<f64> {
        let mut result = Array2::zeros((x.ncols(), x.ncols()));
        let target = lend_mut(&mut result).transpose_mut();
        let (half, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        lend(x, |x| {
            triangular::matmul(
                target,
                half,
                Accum::Replace,
                x.transpose(),
                full,
                x,
                full,
                1.0,
                Par::Seq,
            );
        });
        for row in 0..x.ncols() {
            for column in 0..row {
                result[[row, column]] = result[[column, row]];
            }
        }
        result
    }

    pub(super) fn cholesky(a: ArrayView2<f64>) -> Option<Array2<f64>> {
        let factor = lend(a, |a| a.llt(Side::Lower)).ok()?;
        let lower = factor.L();
        Some(Array2::from_shape_fn(a.dim(), |(i, j)| if j <= i { lower[(i, j)] } else { 0.0 }))
    }

    pub(super) fn substitute(
        lower: &Array2<f64>,
        b: ArrayView2<f64>,
        transposed: bool,
    ) -> Array2<f64> {
        let mut result = b.as_standard_layout().into_owned();
        let target = lend_mut(&mut result);
        lend(lower.view(), |lower| {
            if transposed {
                solve_upper_triangular_in_place(lower.transpose(), target, Par::Seq);
            } else {
                solve_lower_triangular_in_place(lower, target, Par::Seq);
            }
        });
        result
    }
}

#[cfg(feature = "lapack")]
mod backend {
    use ndarray::{Array2, ArrayView2};
    use ndarray_linalg::{Cholesky, Diag, SolveTriangular, UPLO};

    fn packed(a: ArrayView2<f64>) -> Array2<f64> {
        Array2::from_shape_fn(a.dim(), |cell| a[cell])
    }

    pub(super) fn product(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
        a.dot(&b).as_standard_layout().into_owned()
    }

    pub(super) fn gram(x: ArrayView2<f64>) -> Array2<f64> {
        product(x.t(), x)
    }

    pub(super) fn cholesky(a: ArrayView2<f64>) -> Option<Array2<f64>> {
        packed(a).cholesky(UPLO::Lower).ok()
    }

    pub(super) fn substitute(
        lower: &Array2<f64>,
        b: ArrayView2<f64>,
        transposed: bool,
    ) -> Array2<f64> {
        let (factor, side) =
            if transposed { (lower.t(), UPLO::Upper) } else { (lower.view(), UPLO::Lower) };
        packed(factor)
            .solve_triangular(side, Diag::NonUnit, &packed(b))
            .expect("the factor's diagonal is positive")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn close(a: &Array2<f64>, b: &Array2<f64>) -> bool {
        a.dim() == b.dim() && a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-9)
    }

    #[test]
    fn products_and_solves_agree_with_their_definitions() {
        let x = Array2::from_shape_fn((40, 7), |(i, j)| ((i * i + 3 * j * i + j) as f64).sin());
        let a = gram(x.view());
        assert!(close(&a, &x.t().dot(&x)));
        assert!(close(&product(x.view(), a.t()), &x.dot(&a)));
        let factor = Cholesky::new(a.view()).unwrap();
        assert!(close(&factor.lower.dot(&factor.lower.t()), &a));
        assert!(close(&factor.inverse().dot(&a), &Array2::eye(7)));
        assert!((a.dot(&factor.solve(x.row(0))) - x.row(0)).iter().all(|d| d.abs() < 1e-9));
    }

    #[test]
    fn indefinite_and_undefined_matrices_are_refused() {
        for bad in [0.0, -1.0, f64::NAN, f64::INFINITY] {
            let matrix = ndarray::array![[1.0, 0.0], [0.0, bad]];
            assert!(Cholesky::new(matrix.view()).is_none());
        }
    }
}
