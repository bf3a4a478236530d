//! The kinds of path that the orientation rules look for.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::Orientation;
use crate::Mark::{Arrow, Circle, Tail};

/// Uncovered walks with one first edge: each edge reached, and the variable before it.
pub(super) struct Walks {
    before: HashMap<(usize, usize), Option<usize>>,
    /// The edges in the order in which they were reached.
    pub(super) edges: Vec<(usize, usize)>,
}

impl Walks {
    /// The edges of a shortest walk that ends with `last`.
    pub(super) fn to(&self, last: (usize, usize)) -> Vec<(usize, usize)> {
        std::iter::successors(Some(last), |edge| self.before[edge].map(|before| (before, edge.0)))
            .collect()
    }
}

impl Orientation<'_> {
    /// Whether the edge could be `from --> to`.
    pub(super) fn may_direct(&self, from: usize, to: usize) -> bool {
        !self.is(to, from, Arrow) && !self.is(from, to, Tail)
    }

    pub(super) fn is_undecided(&self, a: usize, b: usize) -> bool {
        self.is(a, b, Circle) && self.is(b, a, Circle)
    }

    /// The walks from `start` through `second`, along `usable` edges, on which every three
    /// consecutive variables are unshielded. Walks stand in for Zhang's paths: each rule's argument
    /// holds for them too, and they are found in polynomial time.
    pub(super) fn uncovered_walks(
        &self,
        start: usize,
        second: usize,
        usable: impl Fn(usize, usize) -> bool,
    ) -> Walks {
        let mut walks = Walks {
            before: HashMap::from_iter([((start, second), None)]),
            edges: vec![(start, second)],
        };
        let mut next = 0;
        while let Some(&(a, b)) = walks.edges.get(next) {
            next += 1;
            for &c in self.graph.neighbours(b) {
                if c != start
                    && usable(b, c)
                    && self.apart(a, c)
                    && !walks.before.contains_key(&(b, c))
                {
                    walks.before.insert((b, c), Some(a));
                    walks.edges.push((b, c));
                }
            }
        }
        walks
    }

    /// The far end of a shortest discriminating path `…, a, b, c` for `b`.
    pub(super) fn discriminating_end(&self, a: usize, b: usize, c: usize) -> Option<usize> {
        let mut seen = vec![a, b, c];
        let mut pending = VecDeque::from([a]);
        while let Some(collider) = pending.pop_front() {
            for &d in self.graph.neighbours(collider) {
                if !self.is(d, collider, Arrow) || seen.contains(&d) {
                    continue;
                } else if self.apart(d, c) {
                    return Some(d);
                } else if self.graph.is_parent(d, c) && self.is(collider, d, Arrow) {
                    seen.push(d);
                    pending.push_back(d);
                }
            }
        }
        None
    }
}
