//! The density of a large sample on a grid: `grid BANDWIDTH LOW HIGH POINTS < SAMPLE`.
//!
//! The sample is little-endian `f64`s. The first line printed is the least time of 30 runs in seconds,
//! and each further line is a density.

use std::error::Error;
use std::io::{Read, Write};
use std::time::Instant;

use etiology_kde::{Bandwidth, Gaussian, Kde};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<f64> =
        std::env::args().skip(1).map(|text| text.parse()).collect::<Result<_, _>>()?;
    let [width, low, high, points] = arguments[..] else {
        return Err("usage: grid BANDWIDTH LOW HIGH POINTS < SAMPLE".into());
    };
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let sample: Vec<f64> =
        bytes.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();

    let (mut least, mut densities) = (f64::INFINITY, Vec::new());
    for _ in 0..30 {
        let start = Instant::now();
        let kde = Kde::new(&sample, Gaussian, Bandwidth::new(width)?)?;
        densities = kde.grid(low, high, points as usize)?.densities;
        least = least.min(start.elapsed().as_secs_f64());
    }
    let mut out = std::io::stdout().lock();
    Ok([least].iter().chain(&densities).try_for_each(|number| writeln!(out, "{number:e}"))?)
}
