//! A kernel's scale, and the rules of thumb that choose one.

use crate::error::{Error, check_sample};

/// A kernel's standard deviation: finite and above zero. As a rule, it chooses itself.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Bandwidth(f64);

impl Bandwidth {
    /// Checks `width`. Subnormal numbers, whose reciprocals overflow, count as zero.
    pub fn new(width: f64) -> Result<Self, Error> {
        if width.is_normal() && width > 0.0 {
            Ok(Self(width))
        } else {
            Err(Error::Bandwidth(width))
        }
    }

    /// The width, in the sample's unit.
    pub fn get(self) -> f64 {
        self.0
    }
}

/// A way to choose a bandwidth for a sample.
pub trait BandwidthRule {
    /// The bandwidth for `sample`.
    fn bandwidth(&self, sample: &[f64]) -> Result<Bandwidth, Error>;
}

impl BandwidthRule for Bandwidth {
    fn bandwidth(&self, _sample: &[f64]) -> Result<Bandwidth, Error> {
        Ok(*self)
    }
}

/// Silverman's rule, 0.9 · min(σ, IQR / 1.34) · n^(−1/5): NFGE's eq. 13 and R's `bw.nrd0`.
///
/// σ divides by n − 1 and the quartiles are R's type 7. Where they coincide, σ stands alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Silverman;

impl BandwidthRule for Silverman {
    fn bandwidth(&self, sample: &[f64]) -> Result<Bandwidth, Error> {
        Bandwidth::new(0.9 * (sample.len() as f64).powf(-0.2) * spread(sample, 1.34)?)
    }
}

/// Scott's rule as in R's `bw.nrd`: [`Silverman`]'s with the factor 1.06.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scott;

impl BandwidthRule for Scott {
    fn bandwidth(&self, sample: &[f64]) -> Result<Bandwidth, Error> {
        Bandwidth::new(1.06 * (sample.len() as f64).powf(-0.2) * spread(sample, 1.34)?)
    }
}

/// The lesser of the standard deviation and the interquartile range over that of a standard normal.
pub(crate) fn spread(sample: &[f64], normal_range: f64) -> Result<f64, Error> {
    check_sample(sample)?;
    if sample.iter().all(|&x| x == sample[0]) {
        return Err(Error::NoSpread { count: sample.len(), value: sample[0] });
    }
    // In units of the largest magnitude, squares neither overflow nor vanish.
    let unit = sample.iter().fold(0.0, |largest, x| x.abs().max(largest));
    let mut scaled: Vec<f64> = sample.iter().map(|x| x / unit).collect();
    let count = sample.len() as f64;
    let mean = scaled.iter().sum::<f64>() / count;
    let deviation = (scaled.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
    let range = quantile(&mut scaled, 0.75) - quantile(&mut scaled, 0.25);
    let spread = if range > 0.0 { deviation.min(range / normal_range) } else { deviation };
    Bandwidth::new(unit * spread).map(Bandwidth::get)
}

/// R's type 7, for at least two values and a share below one.
fn quantile(values: &mut [f64], share: f64) -> f64 {
    let position = share * (values.len() - 1) as f64;
    let (_, &mut below, rest) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let above = rest.iter().copied().fold(f64::INFINITY, f64::min);
    below + position.fract() * (above - below)
}
