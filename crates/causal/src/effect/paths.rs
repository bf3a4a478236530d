//! Causal paths, ranked by the mean effect of their edges.

use std::collections::BTreeMap;

use etiology_table::Table;
use rayon::prelude::*;

use super::{Ace, NoEstimate, average_causal_effect};
use crate::Admg;

/// A directed path from a cause to an objective.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CausalPath {
    /// Its variables, the cause first.
    pub nodes: Vec<usize>,
    /// The path's average causal effect: the mean of its edges' ACE, each in its own units.
    pub pace: f64,
    /// The same mean in standard deviations, so that an event counted in billions does not
    /// outweigh the rest. Paths are ranked by it.
    pub strength: f64,
    /// Whether every edge has an estimate. One that has none counts as zero.
    pub complete: bool,
}

/// The ACE of each edge that leads to an objective.
#[derive(Clone, Debug)]
pub struct EdgeEffects {
    graph: Admg,
    effects: BTreeMap<(usize, usize), Result<Ace, NoEstimate>>,
}

/// One of the best paths of some length from a variable to the objective.
#[derive(Clone, Copy)]
struct Tail {
    sum: f64,
    /// The next variable, and which of its tails goes on from there.
    next: (usize, usize),
}

impl EdgeEffects {
    /// Estimates, in parallel, the edges on the directed paths to `objectives`.
    pub fn estimate(table: &Table, graph: &Admg, objectives: &[usize]) -> Self {
        let leads = graph.ancestors(objectives);
        let edges: Vec<_> = (0..graph.variables())
            .filter(|&to| leads[to])
            .flat_map(|to| graph.parents(to).iter().map(move |&from| (from, to)))
            .collect();
        let estimate = |(from, to)| ((from, to), average_causal_effect(table, graph, from, to));
        Self { graph: graph.clone(), effects: edges.into_par_iter().map(estimate).collect() }
    }

    /// The ACE of an edge's tail on its head, if the edge leads to an objective.
    pub fn get(&self, from: usize, to: usize) -> Option<&Result<Ace, NoEstimate>> {
        self.effects.get(&(from, to))
    }

    fn known(&self, from: usize, to: usize) -> Option<&Ace> {
        self.get(from, to)?.as_ref().ok()
    }

    /// The `count` strongest paths from any of `starts` to `objective`, strongest first.
    ///
    /// The search is exact without listing the paths, of which there can be exponentially many:
    /// it keeps the `count` best of each length from each variable.
    pub fn strongest_paths(
        &self,
        starts: &[usize],
        objective: usize,
        count: usize,
    ) -> Vec<CausalPath> {
        let tails = self.best_tails(objective, count);
        let mut found = Vec::new();
        for start in (0..tails.len()).filter(|start| starts.contains(start)) {
            for (length, tails) in tails[start].iter().enumerate().skip(1) {
                let mean = |(at, tail): (_, &Tail)| (tail.sum / length as f64, length, start, at);
                found.extend(tails.iter().enumerate().map(mean));
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        found.truncate(count);
        let path = |(strength, length, start, at): (f64, usize, usize, usize)| {
            let (mut nodes, mut place) = (vec![start], (start, at));
            for left in (1..=length).rev() {
                place = tails[place.0][left][place.1].next;
                nodes.push(place.0);
            }
            let known: Vec<_> = nodes.windows(2).filter_map(|e| self.known(e[0], e[1])).collect();
            let pace = known.iter().fold(0.0, |mean, ace| mean + ace.value / length as f64);
            CausalPath { pace, strength, complete: known.len() == length, nodes }
        };
        found.into_iter().map(path).collect()
    }

    /// For each variable and each number of edges, its best paths to the objective.
    fn best_tails(&self, objective: usize, count: usize) -> Vec<Vec<Vec<Tail>>> {
        let mut tails: Vec<Vec<Vec<Tail>>> = vec![Vec::new(); self.graph.variables()];
        for from in self.graph.topological_order().into_iter().rev() {
            let end = Tail { sum: 0.0, next: (objective, 0) };
            let mut own = vec![if from == objective { vec![end] } else { Vec::new() }];
            for &to in self.graph.children(from) {
                let weight = self.known(from, to).map_or(0.0, |ace| ace.strength);
                for (length, theirs) in tails[to].iter().enumerate() {
                    own.resize(own.len().max(length + 2), Vec::new());
                    let longer =
                        |(at, tail): (_, &Tail)| Tail { sum: tail.sum + weight, next: (to, at) };
                    own[length + 1].extend(theirs.iter().enumerate().map(longer));
                }
            }
            for tails in &mut own {
                tails.sort_by(|a, b| b.sum.total_cmp(&a.sum));
                tails.truncate(count);
                tails.shrink_to_fit();
            }
            tails[from] = own;
        }
        tails
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::prelude::*;

    use super::*;

    /// Every pair of `size` variables joined, with random weights.
    fn complete_graph(size: usize) -> EdgeEffects {
        let mut rng = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(3);
        let edges = (0..size).tuple_combinations();
        let effect = |edge| (edge, Ok(Ace { strength: rng.random(), ..Ace::default() }));
        let graph = Admg::from_directed(size, edges.clone()).unwrap();
        EdgeEffects { graph, effects: edges.map(effect).collect() }
    }

    #[test]
    fn the_search_equals_listing_every_path() {
        let effects = complete_graph(10);
        let strength = |nodes: &Vec<usize>| {
            let edges = nodes.windows(2).map(|e| effects.known(e[0], e[1]).unwrap().strength);
            edges.sum::<f64>() / (nodes.len() - 1) as f64
        };
        let all = (0..9).powerset().filter(|nodes| nodes.first().is_some_and(|&first| first < 2));
        let all = all.map(|nodes| [nodes, vec![9]].concat());
        let best = all.sorted_by(|a, b| strength(b).total_cmp(&strength(a))).take(25);
        let found = effects.strongest_paths(&[0, 1], 9, 25);
        assert_eq!(found.into_iter().map(|path| path.nodes).collect_vec(), best.collect_vec());
    }

    #[test]
    fn a_graph_with_more_paths_than_could_be_listed_is_searched() {
        assert_eq!(complete_graph(80).strongest_paths(&[0], 79, 25).len(), 25);
    }
}
