//! How far apart two values of one input are.

use etiology_table::Kind;

use super::lanes::{LANES, Lanes};

/// An ordered input is laid out by at most this many of its values.
const KNOTS: usize = 129;

/// One input of a [`Process`](super::Process).
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// Values that the input takes, in increasing order.
    knots: Vec<f64>,
    /// Rival ways to place the knots between 0 and 1, the first by value. None for categories.
    layouts: Vec<Vec<f64>>,
}

impl Axis {
    /// An input of this kind that takes these values. If they have an order, it may also take
    /// values between and beyond them.
    pub fn new(kind: Kind, values: &[f64]) -> Self {
        if kind == Kind::Categorical { Self::categorical(values) } else { Self::ordered(values) }
    }

    fn categorical(codes: &[f64]) -> Self {
        Self { knots: distinct(codes), layouts: Vec::new() }
    }

    fn ordered(values: &[f64]) -> Self {
        let mut knots = distinct(values);
        if knots.len() > KNOTS {
            knots = (0..KNOTS).map(|k| knots[k * (knots.len() - 1) / (KNOTS - 1)]).collect();
        }
        if knots.len() < 2 {
            return Self::categorical(&knots);
        }
        let last = (knots.len() - 1) as f64;
        let by_rank = |bend: &dyn Fn(f64) -> f64| -> Vec<f64> {
            (0..knots.len()).map(|rank| bend(rank as f64 / last)).collect()
        };
        // Saturating, as 1 / threads is: the first steps matter most.
        let saturating = |knee: f64| by_rank(&|t| t / (t + knee / last));
        let by_value = |bend: &dyn Fn(f64) -> f64| knots.iter().map(|&v| bend(v)).collect();
        let logarithm = if knots[0] > 0.0 { by_value(&libm::log) } else { saturating(last / 4.0) };
        let mut layouts = vec![
            by_value(&|value| value / 2.0),
            by_rank(&|t| t),
            logarithm,
            saturating(3.0),
            saturating(1.0),
            saturating(0.25),
            by_rank(&|t| -(1.0 - t) / (1.0 - t + 0.4)),
        ];
        for layout in &mut layouts {
            let (low, high) = (layout[0], layout[knots.len() - 1]);
            let span = (high - low).max(f64::MIN_POSITIVE);
            layout.iter_mut().for_each(|place| *place = (*place - low) / span);
        }
        Self { knots, layouts }
    }

    pub(super) fn levels(&self) -> usize {
        self.knots.len()
    }

    pub(super) fn is_ordered(&self) -> bool {
        !self.layouts.is_empty()
    }

    /// Where `value` lies in a layout. Layout k of a category sets its k-th level apart.
    fn place(&self, layout: usize, value: f64, above: usize) -> f64 {
        let Some(places) = self.layouts.get(layout) else {
            return f64::from(self.knots.get(layout) == Some(&value));
        };
        let right = above.clamp(1, self.knots.len() - 1);
        let (from, to) = (self.knots[right - 1], self.knots[right]);
        let place = if value > to || value < from {
            // Beyond the ends, go on at the slope of the outer quarter.
            let (quarter, last) = (self.knots.len().div_ceil(4), self.knots.len() - 1);
            let (end, inner) = if value > to { (last, last - quarter) } else { (0, quarter) };
            let part = (value - self.knots[end]) / (self.knots[end] - self.knots[inner]);
            places[end] + part * (places[end] - places[inner])
        } else {
            places[right - 1] + (value - from) / (to - from) * (places[right] - places[right - 1])
        };
        if place.is_nan() { 0.5 } else { place.clamp(-1e3, 1e3) }
    }
}

pub(super) fn distinct(values: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<f64> = values.iter().copied().filter(|v| v.is_finite()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted.dedup();
    sorted
}

/// One input's part in the distance between two points, in each lane.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Metric {
    pub(super) layouts: [usize; LANES],
    /// The weight of the squared gap between places, which makes a smooth function.
    pub(super) smooth: Lanes,
    /// The weight of the gap itself, which allows steps and corners.
    pub(super) rough: Lanes,
    /// The weight of differing at all, which allows any value at each level.
    pub(super) unordered: Lanes,
}

/// One input's value in each lane, and its place in that lane's layout.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coordinate {
    value: Lanes,
    place: Lanes,
}

impl Metric {
    pub(super) fn locate(&self, axis: &Axis, value: f64) -> Coordinate {
        let above = axis.knots.partition_point(|&knot| knot < value);
        let place = if axis.is_ordered() && axis.knots.get(above) == Some(&value) {
            Lanes::each(|lane| axis.layouts[self.layouts[lane]][above])
        } else {
            Lanes::each(|lane| axis.place(self.layouts[lane], value, above))
        };
        Coordinate { value: Lanes::splat(value), place }
    }

    /// As [`locate`](Self::locate), with a value for each lane.
    pub(super) fn locate_each(&self, axis: &Axis, values: [f64; LANES]) -> Coordinate {
        let place = |lane: usize| {
            let above = axis.knots.partition_point(|&knot| knot < values[lane]);
            axis.place(self.layouts[lane], values[lane], above)
        };
        Coordinate { value: Lanes(values), place: Lanes::each(place) }
    }

    #[inline(always)]
    pub(super) fn distance(&self, a: &Coordinate, b: &Coordinate) -> Lanes {
        let gap = (a.place - b.place).abs();
        self.unordered.masked(a.value - b.value).plus(gap, self.rough.plus(self.smooth, gap))
    }
}
