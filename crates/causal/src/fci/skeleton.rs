//! The order-independent adjacency search (Colombo and Maathuis 2014).

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::{Bound, Fci, Separators};
use crate::{IndependenceTest, Knowledge, Mark, Pag};

/// A bounded search conditions on this many variables at most.
pub(super) const MAX_DEPTH: usize = 8;
/// However many edges there are, each may take this many tests for each size of set.
const MIN_TESTS: usize = 50;

/// The pairs that no set has been found to separate.
pub(super) struct Skeleton<'a> {
    test: &'a dyn IndependenceTest,
    pub(super) knowledge: &'a Knowledge,
    pub(super) settings: Fci,
    pub(super) graph: Pag,
    /// A pair without an edge or an entry is independent given nothing.
    pub(super) separators: Separators,
    pub(super) bounds: BTreeSet<Bound>,
}

/// How the search for a set that separates one pair ended.
pub(super) enum Outcome {
    Separated(Vec<usize>),
    Dependent,
    OutOfTests,
}

impl<'a> Skeleton<'a> {
    pub(super) fn search(
        test: &'a dyn IndependenceTest,
        knowledge: &'a Knowledge,
        settings: Fci,
    ) -> Self {
        let count = test.variables();
        let (graph, separators, bounds) = (Pag::new(count), Separators::default(), BTreeSet::new());
        let mut skeleton = Self { test, knowledge, settings, graph, separators, bounds };
        let strengths = skeleton.join_dependent_pairs();
        for depth in 1.. {
            let graph = &skeleton.graph;
            let deep = |&(x, y): &(usize, usize)| {
                graph.neighbours(x).len().max(graph.neighbours(y).len()) > depth
            };
            let pairs: Vec<_> = skeleton.removable_pairs().filter(deep).collect();
            if pairs.is_empty() {
                break;
            } else if settings.effort.is_some() && depth > MAX_DEPTH {
                skeleton.bounds.insert(Bound::Adjacency);
                break;
            }
            let allowance =
                settings.effort.map_or(usize::MAX, |effort| (effort / pairs.len()).max(MIN_TESTS));
            let outcomes = pairs.par_iter().map(|&(x, y)| {
                // What is close to both ends is the likeliest to separate them, so it goes first.
                let closeness = |&z: &usize| {
                    std::cmp::Reverse(strengths[x * count + z].min(strengths[y * count + z]))
                };
                let pools = [(x, y), (y, x)].map(|(end, other)| {
                    let mut pool: Vec<usize> =
                        graph.neighbours(end).iter().copied().filter(|&z| z != other).collect();
                    pool.sort_by_key(closeness);
                    pool
                });
                let mut tests = [allowance / 2; 2];
                skeleton.try_subsets(x, y, &pools, depth, &mut tests, |_| true)
            });
            let outcomes = outcomes.collect();
            skeleton.apply(&pairs, outcomes, Bound::Adjacency);
        }
        skeleton
    }

    /// Returns, for every pair, how many powers of two its p-value is below one.
    fn join_dependent_pairs(&mut self) -> Vec<u16> {
        let count = self.graph.variables();
        let p_values = |x| (0..x).map(|y| self.test.p_value(y, x, &[]).unwrap_or(0.0)).collect();
        let rows: Vec<Vec<f64>> = (0..count).into_par_iter().map(p_values).collect();
        let mut strengths = vec![0; count * count];
        for (x, row) in rows.into_iter().enumerate() {
            for (y, p) in row.into_iter().enumerate() {
                strengths[x * count + y] = -p.log2() as u16;
                strengths[y * count + x] = strengths[x * count + y];
                let dependent = p <= self.settings.alpha && self.knowledge.allows_adjacency(x, y);
                if dependent || self.knowledge.requires_adjacency(x, y) {
                    self.graph.join(x, Mark::Circle, y, Mark::Circle);
                }
            }
        }
        strengths
    }

    pub(super) fn removable_pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.graph.pairs().filter(|&(x, y)| !self.knowledge.requires_adjacency(x, y))
    }

    /// Tests the `worthwhile` subsets of one size from each pool, as far as its `tests` last.
    pub(super) fn try_subsets(
        &self,
        x: usize,
        y: usize,
        pools: &[Vec<usize>; 2],
        size: usize,
        tests: &mut [usize; 2],
        worthwhile: impl Fn(&[usize]) -> bool,
    ) -> Outcome {
        let mut outcome = Outcome::Dependent;
        let mut given = Vec::with_capacity(size);
        for (side, pool) in pools.iter().enumerate().filter(|(_, pool)| pool.len() >= size) {
            let mut places: Vec<usize> = (0..size).collect();
            loop {
                if tests[side] == 0 {
                    outcome = Outcome::OutOfTests;
                    break;
                }
                tests[side] -= 1;
                given.clear();
                given.extend(places.iter().map(|&place| pool[place]));
                let tried = side == 1 && tests[0] > 0 && given.iter().all(|z| pools[0].contains(z));
                let independent = |p| p > self.settings.alpha;
                if !tried
                    && worthwhile(&given)
                    && self.test.p_value(x, y, &given).is_some_and(independent)
                {
                    return Outcome::Separated(given);
                } else if !advance(&mut places, pool.len()) {
                    break;
                }
            }
        }
        outcome
    }

    pub(super) fn apply(&mut self, pairs: &[(usize, usize)], outcomes: Vec<Outcome>, bound: Bound) {
        for (&(x, y), outcome) in pairs.iter().zip(outcomes) {
            match outcome {
                Outcome::Separated(given) => {
                    self.graph.separate(x, y);
                    self.separators.record(x, y, given);
                }
                Outcome::OutOfTests => drop(self.bounds.insert(bound)),
                Outcome::Dependent => {}
            }
        }
    }
}

/// Steps to the next subset in colexicographic order, which uses up early members first.
fn advance(places: &mut [usize], pool: usize) -> bool {
    for index in 0..places.len() {
        if places[index] + 1 < places.get(index + 1).copied().unwrap_or(pool) {
            places[index] += 1;
            return true;
        }
        places[index] = index;
    }
    false
}
