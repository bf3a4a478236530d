//! Marks the ends of a skeleton's edges: first from knowledge, then at unshielded colliders.

use foldhash::HashMap;
use itertools::Itertools;

use crate::Mark::{Arrow, Circle, Tail};
use crate::{Admg, Knowledge, Mark, Pag};

/// For each pair without an edge, a set that makes it independent.
#[derive(Default)]
pub(crate) struct Separators {
    recorded: HashMap<(usize, usize), Vec<usize>>,
    /// A DAG and each variable's place in its order. The later one's parents separate a pair.
    dag: Option<(Admg, Vec<usize>)>,
}

impl Separators {
    /// The separators that a DAG implies.
    pub(crate) fn of_dag(dag: &Admg) -> Self {
        let mut places = vec![0; dag.variables()];
        dag.topological_order()
            .into_iter()
            .enumerate()
            .for_each(|(place, node)| places[node] = place);
        Self { recorded: HashMap::default(), dag: Some((dag.clone(), places)) }
    }

    pub(crate) fn record(&mut self, x: usize, y: usize, given: Vec<usize>) {
        self.recorded.insert((x.min(y), x.max(y)), given);
    }

    pub(super) fn holds(&self, x: usize, y: usize, member: usize) -> bool {
        match (self.recorded.get(&(x.min(y), x.max(y))), &self.dag) {
            (Some(given), _) => given.contains(&member),
            (None, Some((dag, places))) => {
                dag.parents(if places[x] < places[y] { y } else { x }).contains(&member)
            }
            (None, None) => false,
        }
    }
}

/// A graph whose circles are being decided. No other mark ever changes, and no cycle is made,
/// even where errors of the tests make the rules disagree.
pub(crate) struct Orientation<'a> {
    pub(super) graph: Pag,
    pub(super) separators: &'a Separators,
    knowledge: &'a Knowledge,
    pub(super) changed: bool,
}

impl<'a> Orientation<'a> {
    /// Starts from a `skeleton` of circles.
    pub(crate) fn new(
        skeleton: &Pag,
        separators: &'a Separators,
        knowledge: &'a Knowledge,
    ) -> Self {
        let mut this = Self { graph: skeleton.clone(), separators, knowledge, changed: false };
        knowledge.required().for_each(|(from, to)| this.graph.join(from, Tail, to, Arrow));
        for (a, b) in skeleton.pairs().flat_map(|(a, b)| [(a, b), (b, a)]) {
            if !knowledge.allows(a, b) {
                this.decide(b, a, Arrow);
            } else if knowledge.is_option(a) {
                this.direct(a, b);
            }
        }
        for b in 0..skeleton.variables() {
            for (&a, &c) in skeleton.neighbours(b).iter().tuple_combinations() {
                if this.apart(a, c) && !separators.holds(a, c, b) {
                    this.decide(a, b, Arrow);
                    this.decide(c, b, Arrow);
                }
            }
        }
        this
    }

    pub(super) fn into_graph(self) -> Pag {
        self.graph
    }

    /// Whether the data, and not knowledge, separated two variables.
    pub(super) fn apart(&self, a: usize, b: usize) -> bool {
        !self.graph.adjacent(a, b) && self.knowledge.allows_adjacency(a, b)
    }

    /// Whether the mark at `at`, on its edge with `other`, is `mark`.
    pub(super) fn is(&self, other: usize, at: usize, mark: Mark) -> bool {
        self.graph.mark(other, at) == Some(mark)
    }

    /// Replaces the circle at `at`, if there is one, on its edge with `other`.
    pub(super) fn decide(&mut self, other: usize, at: usize, mark: Mark) {
        if !self.is(other, at, Circle) {
            return;
        }
        let mark = match (self.graph.mark(at, other), mark) {
            // A descendant is not an ancestor.
            (Some(Arrow), Tail) if self.leads(other, at) => Arrow,
            (Some(Tail), Arrow) if self.leads(at, other) => return,
            _ => mark,
        };
        self.graph.set_mark(other, at, mark);
        self.changed = true;
    }

    /// Decides the circles of an edge for `from --> to`.
    pub(super) fn direct(&mut self, from: usize, to: usize) {
        self.decide(from, to, Arrow);
        if self.is(from, to, Arrow) {
            self.decide(to, from, Tail);
        }
    }

    /// Whether directed edges lead from `from` to `to`.
    fn leads(&self, from: usize, to: usize) -> bool {
        let mut seen = vec![false; self.graph.variables()];
        let mut pending = vec![from];
        while let Some(node) = pending.pop() {
            let children = self
                .graph
                .neighbours(node)
                .iter()
                .filter(|&&next| self.graph.is_parent(node, next));
            pending.extend(children.filter(|&&child| !std::mem::replace(&mut seen[child], true)));
        }
        seen[to]
    }
}
