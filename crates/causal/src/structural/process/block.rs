//! The likelihood of a set of points.
//!
//! The response's mean is unknown, so only differences from the first point are modelled. Their
//! covariances follow from the variogram (intrinsic kriging, Matheron 1973).

use super::axis::{Axis, Coordinate, Metric, distinct};
use super::factor::{dot, factorise, ln_determinant, row_start, solve};
use super::lanes::{LANES, Lanes, one_at_a_time, vectorised};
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

/// One input at a block's points. Distances are worked out between its different values, of
/// which there are often only two.
#[derive(Clone, Debug)]
struct Input {
    levels: Vec<f64>,
    /// Which level each point has.
    codes: Vec<usize>,
    coordinates: Vec<Coordinate>,
}

impl Input {
    fn new(values: Vec<f64>) -> Self {
        let levels = distinct(&values);
        let codes = values.iter().map(|value| levels.partition_point(|level| level < value));
        Self { codes: codes.collect(), levels, coordinates: Vec::new() }
    }

    fn locate(&mut self, axis: &Axis, metric: &Metric) {
        self.coordinates.clear();
        self.coordinates.extend(self.levels.iter().map(|&level| metric.locate(axis, level)));
    }

    /// Adds the distances from `own` to the first points to `row`.
    #[inline(always)]
    fn add_distances(&self, metric: &Metric, own: &Coordinate, row: &mut [Lanes]) {
        const FEW: usize = 8;
        let (codes, metric, own) = (&self.codes[..row.len()], *metric, *own);
        if self.levels.len() <= FEW {
            let mut to_level = [Lanes::ZERO; FEW];
            for (level, other) in self.coordinates.iter().enumerate() {
                to_level[level % FEW] = metric.distance(&own, other);
            }
            for (i, distance) in row.iter_mut().enumerate() {
                *distance += to_level[codes[i] % FEW];
                one_at_a_time();
            }
        } else {
            for (i, distance) in row.iter_mut().enumerate() {
                *distance += metric.distance(&own, &self.coordinates[codes[i]]);
                one_at_a_time();
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    inputs: Vec<Input>,
    /// The reciprocal of each point's number of measurements.
    pub(super) precision: Vec<f64>,
    /// By warp: each point's mean, and the sum of squares about those means.
    pub(super) responses: Vec<(Vec<f64>, f64)>,
    pub(super) measurements: usize,
    /// Row i has the distances from point i + 1 to the points before it.
    distances: Vec<Lanes>,
    /// What a proposed change to one input adds to the distance between each two of its levels.
    proposed: Vec<Lanes>,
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
                let (mut mean, mut count) = (0.0, 0.0);
                for warped in group.values.iter().map(|&value| warp.apply(value)) {
                    let gap = warped - mean;
                    count += 1.0;
                    mean += gap / count;
                    squares += gap * (warped - mean);
                }
                mean
            };
            (groups.iter().map(mean).collect(), squares)
        };
        Self {
            inputs: (0..inputs)
                .map(|j| Input::new(groups.iter().map(|g| g.point[j]).collect()))
                .collect(),
            precision: groups.iter().map(|group| 1.0 / group.values.len() as f64).collect(),
            responses: warps.iter().map(response).collect(),
            measurements: groups.iter().map(|group| group.values.len()).sum(),
            distances: vec![Lanes::ZERO; row_start(size)],
            proposed: Vec::new(),
            from_first: vec![Lanes::ZERO; size],
            factor: vec![Lanes::ZERO; row_start(size + 1)],
        }
    }

    /// The number of differences.
    pub(super) fn size(&self) -> usize {
        self.from_first.len()
    }

    /// The distances from a point to the block's first `row.len()` points, added to `row`.
    #[inline(always)]
    pub(super) fn add_distances(
        &self,
        metrics: &[Metric],
        point: &[Coordinate],
        row: &mut [Lanes],
    ) {
        for (j, input) in self.inputs.iter().enumerate() {
            input.add_distances(&metrics[j], &point[j], row);
        }
    }

    pub(super) fn first_point(&self) -> Vec<Coordinate> {
        self.inputs.iter().map(|input| input.coordinates[input.codes[0]]).collect()
    }

    /// Works out all distances afresh.
    pub(super) fn measure(&mut self, axes: &[Axis], metrics: &[Metric]) {
        for (j, input) in self.inputs.iter_mut().enumerate() {
            input.locate(&axes[j], &metrics[j]);
        }
        self.distances.fill(Lanes::ZERO);
        vectorised(
            #[inline(always)]
            || {
                for i in 0..self.from_first.len() {
                    let row = &mut self.distances[row_start(i)..][..=i];
                    for (j, input) in self.inputs.iter().enumerate() {
                        input.add_distances(
                            &metrics[j],
                            &input.coordinates[input.codes[i + 1]],
                            row,
                        );
                    }
                }
            },
        );
    }

    /// Tries another metric for one input in all lanes, until [`settle`](Self::settle).
    pub(super) fn propose(&mut self, input: usize, axis: &Axis, old: &Metric, new: &Metric) {
        let input = &mut self.inputs[input];
        let before = input.coordinates.clone();
        input.locate(axis, new);
        let (after, levels) = (&input.coordinates, before.len());
        self.proposed.resize(levels * levels, Lanes::ZERO);
        vectorised(
            #[inline(always)]
            || {
                for a in 0..levels {
                    for b in 0..=a {
                        let change = new.distance(&after[a], &after[b])
                            - old.distance(&before[a], &before[b]);
                        self.proposed[a * levels + b] = change;
                        self.proposed[b * levels + a] = change;
                    }
                }
            },
        );
    }

    /// Keeps the proposal in the lanes where `accepted` is 1, which gives the metric `kept`.
    pub(super) fn settle(&mut self, input: usize, axis: &Axis, kept: &Metric, accepted: Lanes) {
        let input = &mut self.inputs[input];
        input.locate(axis, kept);
        let levels = input.levels.len();
        vectorised(
            #[inline(always)]
            || {
                for i in 0..self.from_first.len() {
                    let changes = &self.proposed[input.codes[i + 1] * levels..][..levels];
                    let codes = &input.codes[..=i];
                    for (j, distance) in self.distances[row_start(i)..][..=i].iter_mut().enumerate()
                    {
                        *distance = distance.plus(accepted, changes[codes[j]]);
                    }
                }
            },
        );
    }

    /// Factorises the covariance, with the change to the input that is `proposed`, if one is.
    pub(super) fn misfit(
        &mut self,
        variogram: &Variogram,
        warps: &[usize; LANES],
        proposed: Option<usize>,
    ) -> Misfit {
        let size = self.size();
        self.load_differences(warps);
        let proposed = proposed.map(|input| &self.inputs[input]);
        let ln_determinant = vectorised(
            #[inline(always)]
            || {
                let variogram = *variogram;
                let first = variogram.nugget + variogram.noise * Lanes::splat(self.precision[0]);
                for i in 0..size {
                    let row = &mut self.factor[row_start(i)..][..=i];
                    let distances = &self.distances[row_start(i)..][..=i];
                    let from_first = &mut self.from_first[..=i];
                    if let Some(Input { levels, codes, .. }) = proposed {
                        let changes = &self.proposed[codes[i + 1] * levels.len()..][..levels.len()];
                        let codes = &codes[..=i];
                        from_first[i] = variogram.at(distances[0] + changes[codes[0]]);
                        let shared = from_first[i] + first;
                        for j in 0..i {
                            let distance = distances[j + 1] + changes[codes[j + 1]];
                            row[j] = shared + from_first[j] - variogram.at(distance);
                        }
                    } else {
                        from_first[i] = variogram.at(distances[0]);
                        let shared = from_first[i] + first;
                        for j in 0..i {
                            row[j] = shared + from_first[j] - variogram.at(distances[j + 1]);
                            one_at_a_time();
                        }
                    }
                    let noise = variogram.noise * Lanes::splat(self.precision[i + 1]);
                    row[i] = from_first[i] + from_first[i] + first + variogram.nugget + noise;
                }
                factorise(&mut self.factor, size);
                ln_determinant(&self.factor, size)
            },
        );
        let repeats = (self.measurements - size - 1) as f64;
        let of_repeats =
            |sum, noise: f64| if repeats > 0.0 { sum + repeats * noise.ln() } else { sum };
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
            || solve(factor, &mut differences[..size]),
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
        let between = vectorised(
            #[inline(always)]
            || dot(self.whitened(), self.whitened()),
        );
        between + within / variogram.noise
    }

    /// Frees what only sampling needs.
    pub(super) fn into_fitted(self) -> Self {
        Self { distances: Vec::new(), proposed: Vec::new(), ..self }
    }
}
