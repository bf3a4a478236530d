//! Densities on an even grid, by linear binning and a fast Fourier transform.

use std::cell::RefCell;

use rayon::prelude::*;
use realfft::RealFftPlanner;

use crate::{Error, Kde, Kernel};

/// The fewest bins to a bandwidth.
const BINS_PER_BANDWIDTH: f64 = 32.0;

/// Past this many bins, the kernel is so narrow or so wide that sums at single points are cheaper.
const MAX_BINS: f64 = (1 << 22) as f64;

/// A density at evenly spaced points.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grid {
    /// The points, in rising order.
    pub points: Vec<f64>,
    /// The density at each.
    pub densities: Vec<f64>,
    /// No density is further than this from the exact sum, rounding aside. It is zero if the sample
    /// was not binned. For the Gaussian kernel it is below 5 · 10⁻⁵ / bandwidth.
    pub error_bound: f64,
}

impl Grid {
    /// The most points that a grid may have.
    pub const MAX_POINTS: usize = 1 << 26;
}

/// Evenly spaced bins, some of which are a grid's points.
struct Bins {
    first: f64,
    step: f64,
    count: usize,
}

impl<K: Kernel> Kde<'_, K> {
    /// The density at `count` evenly spaced points from `low` to `high`, which need not enclose the
    /// sample. A sample is binned when that is faster than summing at each point.
    pub fn grid(&self, low: f64, high: f64, count: usize) -> Result<Grid, Error> {
        let spacing = (high - low) / (count as f64 - 1.0);
        if !((2..=Grid::MAX_POINTS).contains(&count) && spacing.is_normal() && spacing > 0.0) {
            return Err(Error::Grid);
        }
        let points: Vec<f64> = (0..count).map(|index| low + spacing * index as f64).collect();

        let width = self.bandwidth().get();
        let curvature = self.kernel.curvature();
        // Corners and edges need finer bins.
        let fineness = if curvature.is_some() { 1.0 } else { 4.0 };
        let stride = fineness * (spacing / width * BINS_PER_BANDWIDTH).ceil().max(1.0);
        let step = spacing / stride;
        let margin = (self.kernel.reach(0.0) * width / step).ceil().max(0.0) + 1.0;
        let size = stride * (count - 1) as f64 + 2.0 * margin + 1.0;
        let first = low - margin * step;
        // A bin costs about as much as 50 terms of a sum.
        let terms = self.sample.len() as f64 * count as f64 * (2.0 * margin / size);
        let worthwhile = size <= MAX_BINS && terms + 50.0 * self.sample.len() as f64 > 50.0 * size;
        if !(worthwhile && step.is_normal() && (high + margin * step - first).is_finite()) {
            return Ok(Grid { densities: self.densities(&points), points, error_bound: 0.0 });
        }

        let counts = self.bin(&Bins { first, step, count: size as usize });
        let tap = |offset| self.kernel.density(offset as f64 * step / width);
        let taps: Vec<f64> = (0..=margin as usize).map(tap).collect();
        // Linear binning is exact for the kernel that joins the taps with straight lines.
        let (taps, error) = match curvature {
            Some(curvature) => (sharpen(&taps), curvature * (step / width).powi(2) / 8.0),
            None => {
                let drop = taps.windows(2).fold(0.0, |most, pair| (pair[0] - pair[1]).max(most));
                (taps, drop)
            }
        };
        let sums = convolve(counts, &taps);
        let at_points = sums[margin as usize..].iter().step_by(stride as usize).take(count);
        let densities = at_points.map(|sum| sum.max(0.0) / self.total_weight() / width).collect();
        Ok(Grid { points, densities, error_bound: error / width })
    }

    /// Shares each observation's weight between the two bins around it.
    fn bin(&self, bins: &Bins) -> Vec<f64> {
        // Pieces have a fixed length and are added in order, whatever the number of threads.
        let piece = (16 * bins.count).max(1 << 17);
        let tally = |(index, sample): (usize, &[f64])| match &self.weights {
            Some(weights) => bins.tally(sample, |row| weights[index * piece + row]),
            None => bins.tally(sample, |_| 1.0),
        };
        let tallies: Vec<_> = self.sample.par_chunks(piece).enumerate().map(tally).collect();
        let mut counts = vec![0.0; bins.count + 1];
        for tally in tallies {
            for (bin, [whole, passed_on]) in tally.into_iter().enumerate() {
                counts[bin] += whole - passed_on;
                counts[bin + 1] += passed_on;
            }
        }
        counts
    }
}

impl Bins {
    /// For each bin, the weight between it and the next, and the next one's share. What lies outside
    /// goes to the first or the last bin, which no point of the grid reaches.
    fn tally(&self, sample: &[f64], weight: impl Fn(usize) -> f64) -> Vec<[f64; 2]> {
        // Adding this rounds to an integer and leaves it in the low bits. A cast would not vectorise.
        const ROUND: f64 = 1.5 * (1u64 << 52) as f64;
        const BLOCK: usize = 256;
        let mut tally = vec![[0.0; 2]; self.count];
        let (first, scale, last) = (self.first, self.step.recip(), (self.count - 1) as f64);
        etiology_numeric::vectorised(
            #[inline(always)]
            || {
                let (mut bins, mut parts) = ([0u32; BLOCK], [[0.0; 2]; BLOCK]);
                for (block, sample) in sample.chunks(BLOCK).enumerate() {
                    for (row, ((x, bin), part)) in
                        sample.iter().zip(&mut bins).zip(&mut parts).enumerate()
                    {
                        let position = ((x - first) * scale).max(0.0).min(last);
                        let rounded = position - 0.5 + ROUND;
                        let weight = weight(block * BLOCK + row);
                        *bin = rounded.to_bits() as u32;
                        *part = [weight, weight * (position - (rounded - ROUND))];
                    }
                    for (&bin, part) in bins[..sample.len()].iter().zip(&parts) {
                        let sums = &mut tally[bin as usize];
                        *sums = [sums[0] + part[0], sums[1] + part[1]];
                    }
                }
            },
        );
        tally
    }
}

/// Linear binning widens a smooth kernel by a variance of a sixth of a squared bin, on average. This
/// narrows the kernel, of which `taps` is the right half, by as much.
fn sharpen(taps: &[f64]) -> Vec<f64> {
    let tap = |offset: usize| taps.get(offset).copied().unwrap_or(0.0);
    let bend = |offset: usize| tap(offset.abs_diff(1)) - 2.0 * tap(offset) + tap(offset + 1);
    (0..taps.len()).map(|offset| tap(offset) - bend(offset) / 12.0).collect()
}

/// The circular convolution of `counts` with a symmetric kernel, of which `taps` is the right half.
/// It wraps around only within the kernel's reach of the ends.
fn convolve(mut counts: Vec<f64>, taps: &[f64]) -> Vec<f64> {
    let size = counts.len().next_multiple_of((counts.len().next_power_of_two() / 8).max(2));
    counts.resize(size, 0.0);
    let mut kernel = vec![0.0; size];
    for (offset, tap) in taps.iter().enumerate() {
        kernel[offset] = tap / size as f64;
        kernel[(size - offset) % size] = kernel[offset];
    }
    // Planning costs more than a transform, so each thread keeps its small plans.
    thread_local!(static PLANNER: RefCell<RealFftPlanner<f64>> = RefCell::default());
    let plan = |planner: &mut RealFftPlanner<f64>| {
        (planner.plan_fft_forward(size), planner.plan_fft_inverse(size))
    };
    let (forward, inverse) = if size <= 1 << 16 {
        PLANNER.with_borrow_mut(plan)
    } else {
        plan(&mut RealFftPlanner::new())
    };
    let [mut spectrum, response] = [&mut counts, &mut kernel].map(|signal| {
        let mut spectrum = forward.make_output_vec();
        forward.process(signal, &mut spectrum).expect("the buffers have the planned sizes");
        spectrum
    });
    spectrum.iter_mut().zip(response).for_each(|(value, response)| *value *= response.re);
    // The transform is carried out even if overflow has left its first or last value complex.
    let _ = inverse.process(&mut spectrum, &mut counts);
    counts
}
