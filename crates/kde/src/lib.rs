//! Kernel density estimation in one dimension.
//!
//! A [`Kde`] is a sample, a [`Kernel`] and a [`Bandwidth`], which a [`BandwidthRule`] can choose.
//! Every kernel has unit variance, so a bandwidth is the standard deviation of each bump, as in R.
//!
//! ```
//! use etiology_kde::{Gaussian, Kde, Silverman};
//!
//! let kde = Kde::new(&[5.0, 7.0, 15.0, 20.0, 40.0], Gaussian, Silverman)?;
//! assert!((kde.bandwidth().get() - 6.328).abs() < 1e-3);
//! assert!((kde.density(40.0) - 0.0127).abs() < 1e-4);
//!
//! // Far from the sample the density underflows, and its logarithm does not.
//! assert_eq!(kde.density(1000.0), 0.0);
//! assert!(kde.ln_density(1000.0).is_finite());
//!
//! let grid = kde.grid(-30.0, 70.0, 1001)?;
//! assert!((grid.densities.iter().sum::<f64>() * 0.1 - 1.0).abs() < 1e-5);
//! # Ok::<(), etiology_kde::Error>(())
//! ```

mod bandwidth;
mod binned;
mod density;
mod error;
mod kernel;
mod points;
mod sheather_jones;

pub use bandwidth::{Bandwidth, BandwidthRule, Scott, Silverman};
pub use binned::Grid;
pub use density::Kde;
pub use error::Error;
pub use kernel::{
    Biweight, BoxKernel, Cosine, Epanechnikov, Gaussian, Kernel, Laplace, Triangular, Tricube,
    Triweight,
};
pub use sheather_jones::SheatherJones;
