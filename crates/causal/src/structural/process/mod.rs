//! Bayesian regression for one mechanism: a mixture of Gaussian processes.
//!
//! The members of the mixture differ in how much each input matters, how its values are spaced, how
//! strongly inputs interact, how much noise there is, and on what scale the response is measured.
//! They are drawn from the posterior by [`LANES`] Markov chains that run in one vector register.
//!
//! A factorisation magnifies the last bit of its input until the chains take another course. What
//! goes into one therefore uses `libm`, whose last bit, unlike the system's, is the same everywhere.
//!
//! ```
//! use etiology_causal::structural::process::{Axis, Sampler};
//! use etiology_table::Kind;
//!
//! let threads = [1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0];
//! let rows = threads.iter().map(|threads| (std::slice::from_ref(threads), 60.0 / threads));
//! let mut sampler = Sampler::new(vec![Axis::new(Kind::Numeric, &threads)], 1);
//! let process = sampler.fit(rows).unwrap();
//!
//! assert!(process.beats_noise());
//! assert!(process.medians(0, &[5.0]).iter().all(|seconds| (seconds - 12.0).abs() < 1.0));
//! ```

mod axis;
mod block;
mod data;
mod factor;
mod lanes;
mod posterior;
mod prior;
mod sampler;
mod walk;
mod warp;

pub use axis::Axis;
pub use lanes::LANES;
pub use posterior::{Belief, Process};
pub use sampler::{MOST_POINTS, Sampler};
