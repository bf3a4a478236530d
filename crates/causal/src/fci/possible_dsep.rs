//! With hidden causes, a separating set may lie beyond the neighbours of both ends.

use std::collections::VecDeque;

use foldhash::HashSet;
use rayon::prelude::*;

use super::skeleton::{MAX_DEPTH, Outcome, Skeleton};
use super::{Bound, Orientation};
use crate::{Mark, Pag};

/// In a bounded search, an edge's share of the effort here.
const SHARE_OF_EFFORT: usize = 2000;
/// A bounded search follows this many pairs of consecutive edges from each variable.
const MAX_STEPS: usize = 100_000;

impl Skeleton<'_> {
    pub(super) fn prune_by_possible_dsep(&mut self) {
        let colliders =
            Orientation::new(&self.graph, &self.separators, self.knowledge).into_graph();
        let bounded = self.settings.effort.is_some();
        let steps = if bounded { MAX_STEPS } else { usize::MAX };
        let reach: Vec<_> = (0..colliders.variables())
            .into_par_iter()
            .map(|x| possible_dsep(&colliders, x, steps))
            .collect();
        let pairs: Vec<_> = self.removable_pairs().collect();
        let allowance = self
            .settings
            .effort
            .map_or(usize::MAX, |effort| (effort / SHARE_OF_EFFORT.max(pairs.len())).max(2));
        let blocks = blocks(&colliders);
        let outcomes = pairs.par_iter().map(|&(x, y)| {
            // Only what lies on a path between the ends can matter (Colombo and others 2012).
            let block = blocks[x].iter().find(|block| blocks[y].contains(block));
            let on_path = |&z: &usize| {
                z != x && z != y && block.is_some_and(|block| blocks[z].contains(block))
            };
            let pools =
                [x, y].map(|end| reach[end].iter().copied().filter(on_path).collect::<Vec<_>>());
            let is_new = |given: &[usize]| {
                [x, y].iter().all(|&end| given.iter().any(|&z| !colliders.adjacent(end, z)))
            };
            let mut tests = [allowance / 2; 2];
            for size in 1..=pools[0].len().max(pools[1].len()) {
                if bounded && size > MAX_DEPTH {
                    return Outcome::OutOfTests;
                }
                match self.try_subsets(x, y, &pools, size, &mut tests, is_new) {
                    Outcome::Dependent => {}
                    ended => return ended,
                }
            }
            Outcome::Dependent
        });
        let outcomes = outcomes.collect();
        self.apply(&pairs, outcomes, Bound::PossibleDsep);
    }
}

/// The variables, nearest first, on paths from `start` whose every inner variable is a collider or
/// in a triangle.
fn possible_dsep(graph: &Pag, start: usize, mut steps: usize) -> Vec<usize> {
    let mut pending: VecDeque<_> =
        graph.neighbours(start).iter().map(|&next| (start, next)).collect();
    let mut walked: HashSet<_> = pending.iter().copied().collect();
    let (mut found, mut listed) = (Vec::new(), vec![false; graph.variables()]);
    while let Some((a, b)) = pending.pop_front() {
        if !std::mem::replace(&mut listed[b], true) {
            found.push(b);
        }
        for &c in graph.neighbours(b).iter().take(steps).filter(|&&c| c != a && c != start) {
            let collider =
                graph.mark(a, b) == Some(Mark::Arrow) && graph.mark(c, b) == Some(Mark::Arrow);
            if (collider || graph.adjacent(a, c)) && walked.insert((b, c)) {
                pending.push_back((b, c));
            }
        }
        steps = steps.saturating_sub(graph.neighbours(b).len());
    }
    found
}

/// For each variable, the biconnected components that hold it (Hopcroft and Tarjan 1973).
fn blocks(graph: &Pag) -> Vec<Vec<usize>> {
    let count = graph.variables();
    let mut blocks = vec![Vec::new(); count];
    let (mut entered, mut low) = (vec![0; count], vec![0; count]);
    let (mut clock, mut open) = (0, Vec::new());
    for root in 0..count {
        let mut path = if entered[root] == 0 { vec![(root, 0)] } else { Vec::new() };
        while let Some((node, next)) = path.pop() {
            if next == 0 {
                clock += 1;
                (entered[node], low[node]) = (clock, clock);
                open.push(node);
            }
            if let Some(&other) = graph.neighbours(node).get(next) {
                path.push((node, next + 1));
                match entered[other] {
                    0 => path.push((other, 0)),
                    time => low[node] = low[node].min(time),
                }
            } else if let Some(&(parent, _)) = path.last() {
                low[parent] = low[parent].min(low[node]);
                if low[node] >= entered[parent] {
                    let first = open.iter().rposition(|&member| member == node).unwrap_or(0);
                    open.drain(first..)
                        .chain([parent])
                        .for_each(|member| blocks[member].push(node));
                }
            }
        }
    }
    blocks
}
