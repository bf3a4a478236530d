//! Finds the allowed configurations that score highest, without listing the space.

use foldhash::HashSet;
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use rayon::prelude::*;

use super::surrogate::Surrogate;
use crate::Space;
use crate::space::Point;

/// Each option is tried at no more than about this many values at a time.
const VALUES: u32 = 12;
/// The climb changes no more options than this, or its work would grow with their cube.
const CLIMBED_OPTIONS: usize = 48;
/// The climb goes on from so many configurations that are not the best.
const PATIENCE: usize = 1;
/// A thread scores no fewer configurations than this.
const SHARE: usize = 128;
/// When random draws find nothing new, this many combinations are tried in order.
const ENUMERATED: usize = 1 << 20;

/// A best-first search over changes to one option at a time, from given and random starts.
pub(super) struct Search<'a> {
    space: &'a Space,
    /// Its values are tried for every option, even those that lie between the values searched.
    fault: &'a Point,
    /// The options that the climb changes. Around a start, all are tried.
    options: Vec<usize>,
    /// How many configurations to draw at random.
    effort: usize,
}

impl<'a> Search<'a> {
    pub(super) fn new(surrogate: &Surrogate<'a>, fault: &'a Point, effort: usize) -> Self {
        let options = surrogate.most_relevant(CLIMBED_OPTIONS);
        Self { space: &surrogate.evidence.space, fault, options, effort }
    }

    /// The allowed configurations met that are `wanted`, with their scores, highest first. The
    /// neighbours of every one of `starts` are tried, whether or not it is allowed or wanted.
    pub(super) fn maximise(
        &self,
        starts: &[Point],
        hints: &[Point],
        wanted: impl Fn(&Point) -> bool,
        score: impl Fn(&Point) -> f64 + Sync,
        rng: &mut impl Rng,
    ) -> Vec<(f64, Point)> {
        let mut seen = HashSet::default();
        let mut found = Vec::new();
        let mut offer = |point: &Point, found: &mut Vec<(f64, Point, bool)>| {
            if wanted(point) && !seen.contains(point) && self.space.admits(point) {
                seen.insert(point.clone());
                found.push((f64::MIN, point.clone(), false));
            }
        };
        for start in starts.iter().filter(|_| !self.is_sparse()) {
            let all = 0..start.len();
            self.visit_neighbours(start.clone(), all, rng, |point| offer(point, &mut found));
        }
        for point in hints.iter().chain(starts) {
            offer(point, &mut found);
        }
        // A sparse list has few neighbours to climb by, so more of it is drawn.
        let draws = if self.is_sparse() { 4 * self.effort } else { self.effort };
        match self.space.list() {
            Some(list) => {
                let drawn = list.sample(rng, (4 * draws).min(list.len()));
                let drawn = drawn.filter(|point| wanted(point)).take(draws);
                drawn.for_each(|point| offer(point, &mut found));
            }
            None => (0..draws).for_each(|_| offer(&self.space.draw(rng), &mut found)),
        }
        // Climb from the best so far, and then from the next best, until so many lead nowhere.
        let (mut patience, mut scored) = (PATIENCE, 0);
        for steps_left in (0..=4 * self.options.len() + patience).rev() {
            let new = found[scored..].par_iter_mut().with_min_len(SHARE);
            new.for_each(|(own, point, _)| *own = score(point).max(f64::MIN));
            scored = found.len();
            let top = found.iter().map(|(score, ..)| *score).fold(f64::MIN, f64::max);
            let open = found.iter_mut().filter(|(_, _, expanded)| !expanded && steps_left > 0);
            let Some((score, point, expanded)) = open.max_by(|a, b| a.0.total_cmp(&b.0)) else {
                break;
            };
            if *score < top {
                let Some(left) = patience.checked_sub(1) else { break };
                patience = left;
            }
            *expanded = true;
            let options = self.options.iter().copied();
            self.visit_neighbours(point.clone(), options, rng, |point| offer(point, &mut found));
        }
        let found = found.into_iter().map(|(score, point, _)| (score, point));
        found.sorted_by(|a, b| b.0.total_cmp(&a.0)).collect()
    }

    fn is_sparse(&self) -> bool {
        let counts = self.space.levels().iter().map(|levels| levels.searched().len() as f64);
        self.space.list().is_some_and(|list| 20.0 * (list.len() as f64) < counts.product())
    }

    fn visit_neighbours(
        &self,
        mut point: Point,
        options: impl Iterator<Item = usize>,
        rng: &mut impl Rng,
        mut visit: impl FnMut(&Point),
    ) {
        let mut codes = Vec::new();
        for option in options {
            let (count, own) = (self.space.levels()[option].searched().len() as u32, point[option]);
            if count <= VALUES {
                codes.extend(0..count);
            } else {
                let near = [1, count / 16 + 2].map(|step| [own.saturating_sub(step), own + step]);
                let stretch = count / (VALUES / 2);
                let spread = (0..VALUES / 2).map(|k| k * stretch + rng.random_range(0..stretch));
                codes.extend(near.into_iter().flatten().chain([0, count - 1]).chain(spread));
            }
            codes.retain(|&code| code < count && code != self.fault[option]);
            for code in codes.drain(..).chain([self.fault[option]]).filter(|&code| code != own) {
                point[option] = code;
                visit(&point);
            }
            point[option] = own;
        }
    }
}

/// Up to `count` allowed configurations that are `wanted`: random ones if chance finds any, and
/// otherwise the first in order.
pub(super) fn any(
    space: &Space,
    count: usize,
    wanted: impl Fn(&Point) -> bool,
    rng: &mut impl Rng,
) -> Vec<Point> {
    let suits = |point: &Point| wanted(point) && space.admits(point);
    let drawn = (0..256 * count).map(|_| space.draw(rng)).filter(suits).take(count).collect_vec();
    if !drawn.is_empty() {
        return drawn;
    }
    if let Some(list) = space.list() {
        return list.iter().filter(|point| suits(point)).take(count).cloned().collect();
    }
    let codes = space.levels().iter().map(|levels| 0..levels.searched().len() as u32);
    codes.multi_cartesian_product().take(ENUMERATED).filter(suits).take(count).collect()
}
