//! The shapes of the bump that is put on each observation.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use etiology_numeric::exp_in_place;

/// Terms more than this far below the largest in a sum, in natural logarithms, are left out.
const NEGLIGIBLE: f64 = 50.0;

/// A symmetric probability density with unit variance that does not rise away from zero.
///
/// [`density`](Self::density) and [`reach`](Self::reach) define a kernel. The other methods have
/// defaults, and are there for speed and for tails that underflow.
///
/// ```
/// use etiology_kde::{Bandwidth, Kde, Kernel};
///
/// struct Semicircle;
///
/// impl Kernel for Semicircle {
///     fn density(&self, z: f64) -> f64 {
///         (4.0 - z * z).max(0.0).sqrt() / std::f64::consts::TAU
///     }
///     fn reach(&self, _nearest: f64) -> f64 {
///         2.0
///     }
/// }
///
/// let kde = Kde::new(&[0.0], Semicircle, Bandwidth::new(1.0)?)?;
/// assert!((kde.density(0.0) - std::f64::consts::FRAC_1_PI).abs() < 1e-15);
/// # Ok::<(), etiology_kde::Error>(())
/// ```
pub trait Kernel: Sync {
    /// The density at a distance of `z` ≥ 0 bandwidths.
    fn density(&self, z: f64) -> f64;

    /// The distance past which the density is zero, or negligible beside that at `nearest`.
    fn reach(&self, nearest: f64) -> f64;

    /// The logarithm of [`density`](Self::density).
    fn ln_density(&self, z: f64) -> f64 {
        self.density(z).ln()
    }

    /// Replaces each distance with its density over the density at `nearest`, which is not zero.
    #[inline(always)]
    fn relative_densities(&self, distances: &mut [f64], nearest: f64) {
        let scale = self.density(nearest).recip();
        distances.iter_mut().for_each(|z| *z = self.density(*z) * scale);
    }

    /// For a kernel that is as smooth as the Gaussian everywhere, a bound on its second derivative.
    /// Close observations are then summed together, and a grid has a tighter error bound.
    fn curvature(&self) -> Option<f64> {
        None
    }
}

/// The normal density.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gaussian;

impl Kernel for Gaussian {
    fn density(&self, z: f64) -> f64 {
        self.ln_density(z).exp()
    }

    fn reach(&self, nearest: f64) -> f64 {
        (nearest * nearest + 2.0 * NEGLIGIBLE).sqrt()
    }

    fn ln_density(&self, z: f64) -> f64 {
        -0.5 * (z * z + std::f64::consts::TAU.ln())
    }

    #[inline(always)]
    fn relative_densities(&self, distances: &mut [f64], nearest: f64) {
        distances.iter_mut().for_each(|z| *z = 0.5 * (nearest - *z) * (nearest + *z));
        exp_in_place(distances);
    }

    fn curvature(&self) -> Option<f64> {
        Some(self.density(0.0))
    }
}

/// The two-sided exponential density.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Laplace;

impl Kernel for Laplace {
    fn density(&self, z: f64) -> f64 {
        self.ln_density(z).exp()
    }

    fn reach(&self, nearest: f64) -> f64 {
        nearest + NEGLIGIBLE / SQRT_2
    }

    fn ln_density(&self, z: f64) -> f64 {
        FRAC_1_SQRT_2.ln() - SQRT_2 * z
    }

    #[inline(always)]
    fn relative_densities(&self, distances: &mut [f64], nearest: f64) {
        distances.iter_mut().for_each(|z| *z = SQRT_2 * (nearest - *z));
        exp_in_place(distances);
    }
}

/// Defines a kernel from its density on [−1, 1] and that density's variance.
macro_rules! compact_kernel {
    ($(#[$doc:meta])* $name:ident, variance = $variance:expr, |$u:ident| $shape:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name;

        impl Kernel for $name {
            #[inline(always)]
            fn density(&self, z: f64) -> f64 {
                let deviation = f64::sqrt($variance);
                let $u = z * deviation;
                if $u < 1.0 { $shape * deviation } else { 0.0 }
            }

            fn reach(&self, _nearest: f64) -> f64 {
                f64::sqrt($variance).recip()
            }
        }
    };
}

compact_kernel! {
    /// A rectangle.
    BoxKernel, variance = 1.0 / 3.0, |u| 0.5
}
compact_kernel! {
    /// A triangle, 1 − |u|.
    Triangular, variance = 1.0 / 6.0, |u| 1.0 - u
}
compact_kernel! {
    /// A parabola, 1 − u²: the kernel with the least asymptotic error.
    Epanechnikov, variance = 1.0 / 5.0, |u| 0.75 * (1.0 - u * u)
}
compact_kernel! {
    /// (1 − u²)², also called quartic.
    Biweight, variance = 1.0 / 7.0, |u| 15.0 / 16.0 * (1.0 - u * u).powi(2)
}
compact_kernel! {
    /// (1 − u²)³.
    Triweight, variance = 1.0 / 9.0, |u| 35.0 / 32.0 * (1.0 - u * u).powi(3)
}
compact_kernel! {
    /// (1 − |u|³)³.
    Tricube, variance = 35.0 / 243.0, |u| 70.0 / 81.0 * (1.0 - u * u * u).powi(3)
}
compact_kernel! {
    /// Half a period of the cosine, which R calls `optcosine`.
    Cosine, variance = 1.0 - 8.0 / (PI * PI), |u| FRAC_PI_4 * (FRAC_PI_2 * u).cos()
}
