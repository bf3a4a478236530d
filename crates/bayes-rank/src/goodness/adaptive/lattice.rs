//! A grid of cells over a few variables, and kernel sums over it.

use super::axis::Axis;

/// The most variables that one lattice, and so one model, combines.
pub(super) const MAX_DIMENSIONS: usize = 3;

const MAX_CELLS: usize = 1 << 16;

#[derive(Clone, Copy, Debug)]
struct Dimension {
    variable: usize,
    nodes: usize,
    stride: usize,
    /// Nodes for each unit of position. Labels, which have no neighbours, have none.
    scale: Option<f64>,
}

#[derive(Clone, Debug)]
pub(super) struct Lattice {
    dimensions: Vec<Dimension>,
    cells: usize,
}

impl Lattice {
    /// A lattice that is fine enough for so many observations, unless there are too many labels.
    pub(super) fn new(variables: &[usize], axes: &[Axis], observations: usize) -> Option<Self> {
        let labels = variables.iter().filter_map(|&variable| axes[variable].labels());
        let numeric = variables.len() - labels.clone().count();
        let room = MAX_CELLS / labels.fold(1, usize::saturating_mul);
        let side = |cells: usize| (cells as f64).powf((numeric as f64).recip()).round() as usize;
        let nodes = side((5 * observations).clamp(128, 2048 << (3 * (numeric / 2))).min(room));
        if room == 0 || (numeric > 0 && nodes < 4) {
            return None;
        }
        let mut cells = 1;
        let dimension = |&variable: &usize| {
            let labels = axes[variable].labels();
            let (nodes, stride) = (labels.unwrap_or(nodes), cells);
            cells *= nodes;
            Dimension {
                variable,
                nodes,
                stride,
                scale: labels.is_none().then_some((nodes - 1) as f64),
            }
        };
        Some(Self { dimensions: variables.iter().map(dimension).collect(), cells })
    }

    pub(super) fn cells(&self) -> usize {
        self.cells
    }

    pub(super) fn variables(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.dimensions.iter().map(|dimension| dimension.variable)
    }

    /// How many of the variables are numeric.
    pub(super) fn numeric(&self) -> usize {
        self.dimensions.iter().filter(|dimension| dimension.scale.is_some()).count()
    }

    /// The distance between the positions of neighbouring nodes, if there is a numeric variable.
    pub(super) fn step(&self) -> Option<f64> {
        self.dimensions.iter().find_map(|dimension| dimension.scale).map(f64::recip)
    }

    /// The cell nearest to an observation, unless one of its positions is missing.
    #[inline]
    pub(super) fn cell(&self, positions: &[Vec<f32>], row: usize) -> Option<usize> {
        self.dimensions.iter().try_fold(0, |cell, dimension| {
            let node =
                f64::from(positions[dimension.variable][row]) * dimension.scale.unwrap_or(1.0);
            (!node.is_nan()).then(|| cell + (node + 0.5) as u32 as usize * dimension.stride)
        })
    }

    /// Interpolates linearly between cells' values, at a position on each dimension.
    pub(super) fn interpolate<const N: usize>(
        &self,
        values: &[[f32; N]],
        positions: &[f64],
    ) -> [f64; N] {
        let mut corners = [(0, 1.0); 1 << MAX_DIMENSIONS];
        let mut count = 1;
        for (dimension, position) in self.dimensions.iter().zip(positions) {
            let node = position * dimension.scale.unwrap_or(1.0);
            let below = (node as usize).min(dimension.nodes - 2);
            let share = node - below as f64;
            for index in 0..count {
                let (cell, weight) = corners[index];
                corners[index] = (cell + below * dimension.stride, weight * (1.0 - share));
                corners[count + index] = (cell + (below + 1) * dimension.stride, weight * share);
            }
            count *= 2;
        }
        corners[..count].iter().fold([0.0; N], |sums, &(cell, weight)| {
            std::array::from_fn(|lane| sums[lane] + weight * f64::from(values[cell][lane]))
        })
    }

    /// Replaces each cell's values with their kernel-weighted sums over all cells.
    ///
    /// Along each numeric variable, the weight at a distance of k nodes is (1 + k · tanh a) · exp(−k · a),
    /// where a is the step over `width`. That is a bell with exponential tails, whose exact sum takes
    /// one recursion in each direction, whatever the width.
    pub(super) fn smooth<const N: usize>(&self, values: &mut [[f64; N]], width: f64) {
        let mut forward = Vec::new();
        for &Dimension { nodes, stride, scale, .. } in &self.dimensions {
            let Some(rate) = scale.map(|scale| (scale * width).recip()) else { continue };
            let empty = Tail { decay: (-rate).exp(), slope: rate.tanh(), sums: [[0.0; 2]; N] };
            for start in
                (0..self.cells).step_by(nodes * stride).flat_map(|block| block..block + stride)
            {
                let line = (0..nodes).map(|node| start + node * stride);
                let (mut left, mut right) = (empty, empty);
                forward.clear();
                forward.extend(line.clone().map(|cell| left.pass(values[cell])));
                for (cell, before) in line.zip(&forward).rev() {
                    let after = right.pass(values[cell]);
                    (0..N).for_each(|lane| values[cell][lane] += before[lane] + after[lane]);
                }
            }
        }
    }
}

/// The nodes on one side of the current one, as Σ value · decayᵏ and Σ value · k · decayᵏ.
#[derive(Clone, Copy)]
struct Tail<const N: usize> {
    decay: f64,
    slope: f64,
    sums: [[f64; 2]; N],
}

impl<const N: usize> Tail<N> {
    /// Returns the weighted sum at this node, and moves on past its values.
    #[inline]
    fn pass(&mut self, mut values: [f64; N]) -> [f64; N] {
        // This keeps long empty stretches out of the subnormal range, where arithmetic is slow.
        const TRACE: f64 = 1e-100;
        for (value, sums) in values.iter_mut().zip(&mut self.sums) {
            let [plain, ramped] = *sums;
            let next = self.decay * (plain + (*value + TRACE));
            *sums = [next, self.decay * ramped + next];
            *value = plain + self.slope * ramped;
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn axes(numeric: usize) -> Vec<Axis> {
        vec![Axis::Numeric(vec![(0.0, 0.0), (1.0, 1.0)]); numeric]
    }

    fn weight(distance: f64, step: f64, width: f64) -> f64 {
        (1.0 + distance / step * (step / width).tanh()) * (-distance / width).exp()
    }

    #[test]
    fn binning_changes_a_sum_by_at_most_half_a_step_over_the_width_in_each_dimension() {
        for (dimensions, width) in [(1, 0.002), (1, 0.1), (2, 0.05), (3, 0.2)] {
            let lattice =
                Lattice::new(&Vec::from_iter(0..dimensions), &axes(dimensions), 300).unwrap();
            let step = lattice.step().unwrap();
            let scatter = |axis: usize| {
                (0..300).map(move |row| (row as f32 * [0.618, 0.414, 0.732][axis]).fract())
            };
            let positions: Vec<Vec<f32>> =
                (0..dimensions).map(|axis| scatter(axis).collect()).collect();
            let mut sums = vec![[0.0]; lattice.cells()];
            (0..300).for_each(|row| sums[lattice.cell(&positions, row).unwrap()][0] += 1.0);
            lattice.smooth(&mut sums, width);

            let node = |position: f32| (f64::from(position) / step).round() * step;
            for at in 0..300 {
                let direct = |place: &dyn Fn(f32) -> f64| -> f64 {
                    let along =
                        |axis: &Vec<f32>, row: usize| (place(axis[row]) - node(axis[at])).abs();
                    let term = |row| {
                        positions
                            .iter()
                            .map(|axis| weight(along(axis, row), step, width))
                            .product::<f64>()
                    };
                    (0..300).map(term).sum()
                };
                let [binned] = sums[lattice.cell(&positions, at).unwrap()];
                assert!((binned / direct(&node) - 1.0).abs() < 1e-12);
                let bound = dimensions as f64 * step / width / 2.0;
                assert!((binned / direct(&f64::from)).ln().abs() <= bound);
            }
        }
    }
}
