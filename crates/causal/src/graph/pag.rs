//! Partial ancestral graphs.

use super::{Edge, Mark, insert_sorted};

/// A partial ancestral graph (Zhang 2008): at most one edge for each pair of variables, with a
/// [`Mark`] at each end. It also holds the answers of the methods that leave no circles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pag {
    /// Row `a`, column `b` holds the mark at `b` on the edge between them.
    marks: Vec<Option<Mark>>,
    neighbours: Vec<Vec<usize>>,
}

impl Pag {
    /// A graph of `variables` variables and no edges.
    pub(crate) fn new(variables: usize) -> Self {
        Self { marks: vec![None; variables * variables], neighbours: vec![Vec::new(); variables] }
    }

    /// The number of variables.
    pub fn variables(&self) -> usize {
        self.neighbours.len()
    }

    /// The mark at `at` on its edge with `other`, if they have an edge.
    pub fn mark(&self, other: usize, at: usize) -> Option<Mark> {
        let n = self.variables();
        if other < n && at < n { self.marks[other * n + at] } else { None }
    }

    /// Whether an edge joins `a` and `b`.
    pub fn adjacent(&self, a: usize, b: usize) -> bool {
        self.mark(a, b).is_some()
    }

    /// The variables that share an edge with `node`, ascending.
    pub fn neighbours(&self, node: usize) -> &[usize] {
        self.neighbours.get(node).map_or(&[], Vec::as_slice)
    }

    /// The edge between `a` and `b`, if there is one.
    pub fn edge(&self, a: usize, b: usize) -> Option<Edge> {
        Some(Edge::between((a, self.mark(b, a)?), (b, self.mark(a, b)?)))
    }

    /// Every edge, in order of its lower and then its higher variable.
    pub fn edges(&self) -> impl Iterator<Item = Edge> + '_ {
        self.pairs().filter_map(|(a, b)| self.edge(a, b))
    }

    /// Every adjacent pair, lower variable first.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let lists = self.neighbours.iter().enumerate();
        lists.flat_map(|(a, list)| list.iter().filter(move |&&b| a < b).map(move |&b| (a, b)))
    }

    /// Whether the edge is `from --> to`.
    pub(crate) fn is_parent(&self, from: usize, to: usize) -> bool {
        self.mark(from, to) == Some(Mark::Arrow) && self.mark(to, from) == Some(Mark::Tail)
    }

    /// Adds or replaces the edge between `a` and `b`.
    pub(crate) fn join(&mut self, a: usize, at_a: Mark, b: usize, at_b: Mark) {
        insert_sorted(&mut self.neighbours[a], b);
        insert_sorted(&mut self.neighbours[b], a);
        self.set_mark(b, a, at_a);
        self.set_mark(a, b, at_b);
    }

    /// Changes the mark at `at` on its edge with `other`.
    pub(crate) fn set_mark(&mut self, other: usize, at: usize, mark: Mark) {
        let n = self.variables();
        self.marks[other * n + at] = Some(mark);
    }

    /// The same edges among `count` variables, of which these are the ones at `places`.
    pub(crate) fn embedded(&self, count: usize, places: &[usize]) -> Self {
        let mut larger = Self::new(count);
        for edge in self.edges() {
            let (at_from, at_to) = edge.kind.marks();
            larger.join(places[edge.from], at_from, places[edge.to], at_to);
        }
        larger
    }

    /// Removes the edge between `a` and `b`.
    pub(crate) fn separate(&mut self, a: usize, b: usize) {
        let n = self.variables();
        for (one, other) in [(a, b), (b, a)] {
            self.marks[one * n + other] = None;
            self.neighbours[one].retain(|&node| node != other);
        }
    }
}
