//! The likelihood of a set of points.
//!
//! The response's mean is unknown, so only differences from the first point are modelled. Their
//! covariances follow from the variogram (intrinsic kriging, Matheron 1973).

use super::axis::{Axis, Coordinate, Metric};
use super::factor::{dot, factorise, ln_determinant, row_start, solve_from};
use super::lanes::{LANES, Lanes, vectorised};
use super::prior::Variogram;
use super::warp::Warp;

/// All the measurements at one point.
#[derive(Clone, Debug)]
pub(super) struct Group<'a> {
    pub(super) point: &'a [f64],
    pub(super) values: Vec<f64>,
}

/// What a likelihood needs of a factorisation.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Misfit {
    pub(super) ln_determinant: Lanes,
    pub(super) squares: Lanes,
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    /// By input, then by point.
    values: Vec<Vec<f64>>,
    pub(super) coordinates: Vec<Vec<Coordinate>>,
    /// The reciprocal of each point's number of measurements.
    pub(super) precision: Vec<f64>,
    /// By warp: each point's mean, and the sum of squares about those means.
    pub(super) responses: Vec<(Vec<f64>, f64)>,
    pub(super) measurements: usize,
    /// Row i has the distances from point i + 1 to the points before it.
    distances: Vec<Lanes>,
    /// A proposed change to one input: its coordinates, and what it adds to the distances.
    proposed: (Vec<Coordinate>, Vec<Lanes>),
    /// The variogram from the first point to each of the others.
    pub(super) from_first: Vec<Lanes>,
    /// The last factorisation, and in its last row the whitened differences.
    pub(super) factor: Vec<Lanes>,
}

impl Block {
    pub(super) fn new(groups: &[Group], inputs: usize, warps: &[Warp]) -> Self {
        let size = groups.len() - 1;
        let response = |warp: &Warp| {
            let mut squares = 0.0;
            let mean = |group: &Group| {
                let warped: Vec<f64> = group.values.iter().map(|&y| warp.apply(y)).collect();
                let mean = warped.iter().sum::<f64>() / warped.len() as f64;
                squares += warped.iter().map(|z| (z - mean).powi(2)).sum::<f64>();
                mean
            };
            (groups.iter().map(mean).collect(), squares)
        };
        Self {
            values: (0..inputs).map(|j| groups.iter().map(|g| g.point[j]).collect()).collect(),
            coordinates: Vec::new(),
            precision: groups.iter().map(|group| 1.0 / group.values.len() as f64).collect(),
            responses: warps.iter().map(response).collect(),
            measurements: groups.iter().map(|group| group.values.len()).sum(),
            distances: vec![Lanes::ZERO; row_start(size)],
            proposed: (Vec::new(), Vec::new()),
            from_first: vec![Lanes::ZERO; size],
            factor: vec![Lanes::ZERO; row_start(size + 1)],
        }
    }

    /// The number of differences.
    pub(super) fn size(&self) -> usize {
        self.from_first.len()
    }

    fn locate(&self, input: usize, axis: &Axis, metric: &Metric) -> Vec<Coordinate> {
        self.values[input].iter().map(|&value| metric.locate(axis, [value; LANES])).collect()
    }

    /// Works out all distances afresh.
    pub(super) fn measure(&mut self, axes: &[Axis], metrics: &[Metric]) {
        self.coordinates = (0..axes.len()).map(|j| self.locate(j, &axes[j], &metrics[j])).collect();
        self.distances.fill(Lanes::ZERO);
        vectorised(
            #[inline(always)]
            || {
                for (metric, points) in metrics.iter().zip(&self.coordinates) {
                    for (i, point) in points[1..].iter().enumerate() {
                        let row = &mut self.distances[row_start(i)..][..=i];
                        for (distance, other) in row.iter_mut().zip(points) {
                            *distance += metric.distance(point, other);
                        }
                    }
                }
            },
        );
    }

    /// Changes one input's metric in all lanes, until [`settle`](Self::settle).
    pub(super) fn propose(&mut self, input: usize, axis: &Axis, old: &Metric, new: &Metric) {
        if old.layouts == new.layouts {
            self.proposed.0.clone_from(&self.coordinates[input]);
        } else {
            self.proposed.0 = self.locate(input, axis, new);
        }
        let (before, (after, changes)) = (&self.coordinates[input], &mut self.proposed);
        changes.resize(self.distances.len(), Lanes::ZERO);
        vectorised(
            #[inline(always)]
            || {
                let (old, new) = (*old, *new);
                for i in 1..before.len() {
                    let (was, is) = (before[i], after[i]);
                    let row = &mut changes[row_start(i - 1)..][..i];
                    for (change, (a, b)) in row.iter_mut().zip(before.iter().zip(after.iter())) {
                        *change = new.distance(&is, b) - old.distance(&was, a);
                    }
                }
            },
        );
    }

    /// Keeps the proposal in the lanes where `accepted` is not zero.
    pub(super) fn settle(&mut self, input: usize, accepted: Lanes) {
        vectorised(
            #[inline(always)]
            || {
                for (distance, change) in self.distances.iter_mut().zip(&self.proposed.1) {
                    *distance += change.masked(accepted);
                }
                for (kept, new) in self.coordinates[input].iter_mut().zip(&self.proposed.0) {
                    kept.adopt(new, accepted);
                }
            },
        );
    }

    /// Factorises the covariance, with the proposal if there is one to `try_out`.
    pub(super) fn misfit(
        &mut self,
        variogram: &Variogram,
        warps: &[usize; LANES],
        try_out: bool,
    ) -> Misfit {
        let size = self.size();
        self.load_differences(warps);
        let ln_determinant = vectorised(
            #[inline(always)]
            || {
                let variogram = *variogram;
                let first = variogram.nugget + variogram.noise * Lanes::splat(self.precision[0]);
                for i in 0..size {
                    let span = row_start(i)..row_start(i + 1);
                    let row = &mut self.factor[span.clone()];
                    let distances = &self.distances[span.clone()];
                    let changes = if try_out { &self.proposed.1[span] } else { distances };
                    let weight = Lanes::splat(f64::from(try_out));
                    let own = variogram.at(distances[0] + weight * changes[0]);
                    self.from_first[i] = own;
                    let pairs = distances[1..].iter().zip(&changes[1..]).zip(&self.from_first);
                    for (entry, ((&distance, &change), &other)) in row.iter_mut().zip(pairs) {
                        *entry = own + first + other - variogram.at(distance + weight * change);
                    }
                    let noise = variogram.noise * Lanes::splat(self.precision[i + 1]);
                    row[i] = own + own + first + variogram.nugget + noise;
                }
                factorise(&mut self.factor, size);
                ln_determinant(&self.factor, size)
            },
        );
        let repeats = (self.measurements - size - 1) as f64;
        let of_repeats = |sum, noise: f64| if repeats > 0.0 { sum + repeats * noise.ln() } else { sum };
        Misfit {
            ln_determinant: ln_determinant.zip(variogram.noise, of_repeats),
            squares: self.squares(variogram, warps),
        }
    }

    /// The sum of squares of the last factorisation under other warps.
    pub(super) fn rewarp(&mut self, variogram: &Variogram, warps: &[usize; LANES]) -> Lanes {
        self.load_differences(warps);
        let size = self.size();
        let (factor, differences) = self.factor.split_at_mut(row_start(size));
        vectorised(
            #[inline(always)]
            || solve_from(factor, &mut differences[..size], 0),
        );
        self.squares(variogram, warps)
    }

    pub(super) fn whitened(&self) -> &[Lanes] {
        &self.factor[row_start(self.size())..][..self.size()]
    }

    fn load_differences(&mut self, warps: &[usize; LANES]) {
        let size = self.size();
        for (lane, &warp) in warps.iter().enumerate() {
            let means = &self.responses[warp].0;
            for (entry, mean) in self.factor[row_start(size)..].iter_mut().zip(&means[1..]) {
                entry.0[lane] = mean - means[0];
            }
        }
    }

    fn squares(&self, variogram: &Variogram, warps: &[usize; LANES]) -> Lanes {
        let within = Lanes::each(|lane| self.responses[warps[lane]].1);
        dot(self.whitened(), self.whitened()) + within / variogram.noise
    }

    /// Frees what only sampling needs.
    pub(super) fn into_fitted(self) -> Self {
        Self { distances: Vec::new(), proposed: Default::default(), values: Vec::new(), ..self }
    }
}
