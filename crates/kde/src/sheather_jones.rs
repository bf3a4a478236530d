//! The solve-the-equation bandwidth of Sheather and Jones (1991).

use std::f64::consts::{PI, TAU};

use etiology_numeric::{dot, exp_in_place};
use rayon::prelude::*;

use crate::bandwidth::spread;
use crate::points::Points;
use crate::{Bandwidth, BandwidthRule, Error, Gaussian, Kernel};

/// The Sheather-Jones bandwidth, which follows several modes better than a rule of thumb does.
///
/// It is R's `bw.SJ` without that function's binning error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SheatherJones;

/// The fourth Hermite polynomial, and the sixth with its sign changed, in z², highest power first.
const FOURTH: [f64; 4] = [0.0, 1.0, -6.0, 3.0];
const SIXTH: [f64; 4] = [-1.0, 15.0, -45.0, 15.0];

impl BandwidthRule for SheatherJones {
    fn bandwidth(&self, sample: &[f64]) -> Result<Bandwidth, Error> {
        let unit = spread(sample, 1.349)?;
        let n = sample.len() as f64;
        let mut points = Points::new(sample, None);
        let median = points.places[points.places.len() / 2];
        points.places.iter_mut().for_each(|x| *x = ((*x - median) / unit).clamp(-1e300, 1e300));

        let roughness = |hermite, power, pilot: f64| {
            pair_sum(&points, hermite, pilot) / (n * (n - 1.0) * pilot.powi(power) * TAU.sqrt())
        };
        let second = |pilot| roughness(FOURTH, 5, pilot);
        let third = roughness(SIXTH, 7, 1.23 * n.powf(-1.0 / 9.0));
        let factor = 1.357 * (second(1.24 * n.powf(-1.0 / 7.0)) / third).powf(1.0 / 7.0);
        let excess = |ln_width: f64| {
            let pilot = factor * (ln_width * 5.0 / 7.0).exp();
            -0.2 * (2.0 * PI.sqrt() * n * second(pilot)).ln() - ln_width
        };
        Bandwidth::new(unit * falling_root(excess, (1.144 * n.powf(-0.2)).ln()).exp())
    }
}

/// Σᵢⱼ H(z) · exp(−z²/2), where z is the distance between points i and j over `pilot`.
fn pair_sum(points: &Points, hermite: [f64; 4], pilot: f64) -> f64 {
    let points = points.condensed(pilot);
    let around = |&at: &f64| {
        let window = points.within(at, Gaussian.reach(0.0) * pilot);
        let squares = points.places[window.clone()].iter().map(|x| ((x - at) / pilot).powi(2));
        let mut terms: Vec<f64> = squares.clone().map(|square| -0.5 * square).collect();
        exp_in_place(&mut terms);
        for (term, square) in terms.iter_mut().zip(squares) {
            *term *= hermite.iter().fold(0.0, |sum, coefficient| sum * square + coefficient);
        }
        dot(&terms, &points.weights[window])
    };
    let sums: Vec<f64> = points.places.par_iter().with_min_len(256).map(around).collect();
    dot(&sums, &points.weights)
}

/// Where a function that falls through zero does so, by stepping out from `start` and then by the
/// Illinois method.
fn falling_root(function: impl Fn(f64) -> f64, start: f64) -> f64 {
    let mut old = (start, function(start));
    let step = 0.7f64.copysign(old.1);
    let mut new = old;
    for _ in 0..100 {
        let bracketed = old.1 * new.1 < 0.0;
        let x = if bracketed {
            new.0 - new.1 * (new.0 - old.0) / (new.1 - old.1)
        } else {
            new.0 + step
        };
        let y = function(x);
        if y.abs() < 1e-10 || y.is_nan() {
            return x + y;
        }
        old = if bracketed && y * new.1 > 0.0 { (old.0, old.1 / 2.0) } else { new };
        new = (x, y);
    }
    new.0
}
