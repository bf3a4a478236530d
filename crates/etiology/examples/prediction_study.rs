//! The NFGE paper's first study: how well goodness is predicted on random synthetic models.
//!
//! `cargo run --release --example prediction_study [MODELS [SEED]]`, with 20,000 models by default. The
//! paper does not give its generator's ranges, so its absolute errors are not comparable with these.

use std::error::Error;

use etiology::bayes_rank::{Estimate, GoodnessModel, GoodnessParams, Smoothing};
use etiology::spectra::{Feedback, States};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

type Failure = Box<dyn Error + Send + Sync>;

const SIZES: [usize; 6] = [5, 10, 20, 42, 100, 200];
const ESTIMATORS: [&str; 3] = ["default", "paper", "constant"];
const STATES: u32 = 1000;

#[derive(Clone, Copy, Debug)]
enum Shape {
    Gaussian,
    Box,
}

/// Densities of passes and of failures in which each kernel has its own width (eq. 16).
struct Truth {
    shape: Shape,
    classes: [Vec<(f64, f64)>; 2],
}

impl Truth {
    fn random(shape: Shape, random: &mut Xoshiro256PlusPlus) -> Self {
        let widths = match shape {
            Shape::Gaussian => 1.0..3.0,
            Shape::Box => 2.0..10.0,
        };
        let classes = [(); 2].map(|()| {
            let kernels = 0..random.random_range(1..=20);
            kernels
                .map(|_| (random.random_range(0.0..100.0), random.random_range(widths.clone())))
                .collect()
        });
        Self { shape, classes }
    }

    /// Eq. 14, where a class has any density.
    fn goodness(&self, state: f64) -> Option<f64> {
        let kernel = |&(centre, width): &(f64, f64)| match (self.shape, (state - centre) / width) {
            (Shape::Gaussian, z) => (-0.5 * z * z).exp() / width,
            (Shape::Box, z) => f64::from(z.abs() <= 0.5) / width,
        };
        let [pass, fail]: [f64; 2] =
            self.classes.each_ref().map(|class| class.iter().map(kernel).sum());
        (pass + fail > 0.0).then(|| pass / (pass + fail))
    }
}

const METRICS: [&str; 6] =
    ["mean error", "deviation", "positive", "negative", "log loss", "covered"];

/// The paper's four metrics, the log loss, and how often the interval is within 0.01 of the truth.
fn metrics(estimates: impl Iterator<Item = [f64; 3]>, truths: &[f64]) -> [f64; 6] {
    let mut means = [0.0; 6];
    for ([goodness, low, high], &truth) in estimates.zip(truths) {
        let (error, clipped) = (goodness - truth, goodness.clamp(1e-6, 1.0 - 1e-6));
        let loss = -truth * clipped.ln() - (1.0 - truth) * (1.0 - clipped).ln();
        let covered = (low - 0.01..=high + 0.01).contains(&truth).into();
        let terms = [error.abs(), error * error, error.max(0.0), error.min(0.0), loss, covered];
        means.iter_mut().zip(terms).for_each(|(mean, term)| *mean += term / truths.len() as f64);
    }
    means[1] = (means[1] - means[0] * means[0]).max(0.0).sqrt();
    means
}

/// The metrics of each estimator at each size, on one random model.
fn trial(shape: Shape, seed: u64) -> Result<Vec<[f64; 6]>, Failure> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let truth = Truth::random(shape, &mut random);
    let (mut states, mut truths) = (States::new(), Vec::new());
    for state in (0..STATES).map(|step| 100.0 * f64::from(step) / f64::from(STATES - 1)) {
        if let Some(goodness) = truth.goodness(state) {
            states.push([("x", state.into())])?;
            truths.push(goodness);
        }
    }

    let (mut feedback, mut results) = (Feedback::new(), Vec::new());
    for size in SIZES {
        while feedback.len() < size {
            let state = random.random_range(0.0..100.0);
            if let Some(goodness) = truth.goodness(state) {
                feedback.push([("x", state.into())], (!random.random_bool(goodness)).into())?;
            }
        }
        for smoothing in [Smoothing::Auto, Smoothing::Silverman] {
            let model = GoodnessModel::fit_with(
                &feedback,
                &GoodnessParams::new().with_smoothing(smoothing),
            )?;
            let ends = |Estimate { goodness, low, high, .. }| [goodness, low, high];
            results.push(metrics(model.estimates(&states).into_iter().map(ends), &truths));
        }
        let rate = feedback.passes() / size as f64;
        results.push(metrics(std::iter::repeat([rate; 3]), &truths));
    }
    Ok(results)
}

fn main() -> Result<(), Failure> {
    let mut arguments = std::env::args().skip(1).map(|argument| argument.parse::<u64>());
    let per_shape = arguments.next().unwrap_or(Ok(20_000))?.div_ceil(2);
    let seed = arguments.next().unwrap_or(Ok(0))? << 32;
    println!("| kernel | observations | estimator | {} |", METRICS.join(" | "));
    println!("|{}", " --- |".repeat(3 + METRICS.len()));
    for (shape, first) in [(Shape::Gaussian, seed), (Shape::Box, seed + per_shape)] {
        let trials = (first..first + per_shape).into_par_iter().map(|seed| trial(shape, seed));
        let trials: Vec<_> = trials.collect::<Result<_, _>>()?;
        let rows = SIZES.iter().flat_map(|size| ESTIMATORS.map(|estimator| (size, estimator)));
        for (row, (size, estimator)) in rows.enumerate() {
            let mean = |metric: usize| {
                trials.iter().map(|trial| trial[row][metric]).sum::<f64>() / per_shape as f64
            };
            let cells: Vec<_> =
                (0..METRICS.len()).map(|metric| format!("{:.3}", mean(metric))).collect();
            println!("| {shape:?} | {size} | {estimator} | {} |", cells.join(" | "));
        }
    }
    Ok(())
}
