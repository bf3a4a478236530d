//! Acyclic directed mixed graphs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Edge, EdgeKind, Pag, insert_sorted};
use crate::Error;

/// An acyclic directed mixed graph: direct causes (`-->`) without a cycle, and hidden common
/// causes (`<->`). A DAG is one without the latter.
///
/// ```
/// use etiology_causal::Admg;
///
/// let mut graph = Admg::from_directed(3, [(2, 1), (1, 0)])?;
/// graph.add_bidirected(0, 1)?;
/// assert_eq!(graph.topological_order(), [2, 1, 0]);
/// assert_eq!(graph.spouses(0), [1]);
/// assert!(graph.add_directed(0, 2).is_err());
/// # Ok::<(), etiology_causal::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Admg {
    parents: Vec<Vec<usize>>,
    children: Vec<Vec<usize>>,
    spouses: Vec<Vec<usize>>,
}

impl Admg {
    /// A graph of `variables` variables and no edges.
    pub fn new(variables: usize) -> Self {
        let empty = vec![Vec::new(); variables];
        Self { parents: empty.clone(), children: empty.clone(), spouses: empty }
    }

    /// The DAG with the given (cause, effect) pairs.
    pub fn from_directed(
        variables: usize,
        edges: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Self, Error> {
        let mut graph = Self::new(variables);
        edges.into_iter().try_for_each(|(from, to)| graph.add_directed(from, to))?;
        Ok(graph)
    }

    /// Adds `from --> to`, unless it would close a cycle.
    pub fn add_directed(&mut self, from: usize, to: usize) -> Result<(), Error> {
        self.check_ends(from, to)?;
        if self.descendants(&[to])[from] {
            return Err(Error::Cycle { from, to });
        }
        self.add_acyclic(from, to);
        Ok(())
    }

    /// Adds `from --> to`, which the caller knows to close no cycle.
    pub(crate) fn add_acyclic(&mut self, from: usize, to: usize) {
        insert_sorted(&mut self.children[from], to);
        insert_sorted(&mut self.parents[to], from);
    }

    /// Adds `a <-> b`.
    pub fn add_bidirected(&mut self, a: usize, b: usize) -> Result<(), Error> {
        self.check_ends(a, b)?;
        self.add_confounded(a, b);
        Ok(())
    }

    /// Adds `a <-> b` between two variables that the caller knows to exist.
    pub(crate) fn add_confounded(&mut self, a: usize, b: usize) {
        insert_sorted(&mut self.spouses[a], b);
        insert_sorted(&mut self.spouses[b], a);
    }

    /// The same edges among `count` variables, of which these are the ones at `places`.
    pub(crate) fn embedded(&self, count: usize, places: &[usize]) -> Self {
        let mut larger = Self::new(count);
        for Edge { from, to, kind } in self.edges() {
            match kind {
                EdgeKind::Directed => larger.add_acyclic(places[from], places[to]),
                _ => larger.add_confounded(places[from], places[to]),
            }
        }
        larger
    }

    /// The same edges as marks. No pair may have two.
    pub(crate) fn marked(&self) -> Pag {
        let mut graph = Pag::new(self.variables());
        for Edge { from, to, kind } in self.edges() {
            graph.join(from, kind.marks().0, to, kind.marks().1);
        }
        graph
    }

    fn check_ends(&self, from: usize, to: usize) -> Result<(), Error> {
        let (index, count) = (from.max(to), self.variables());
        if index >= count {
            Err(Error::NoSuchVariable { index, count })
        } else if from == to {
            Err(Error::Cycle { from, to })
        } else {
            Ok(())
        }
    }

    /// The number of variables.
    pub fn variables(&self) -> usize {
        self.parents.len()
    }

    /// The direct causes of `node`, ascending.
    pub fn parents(&self, node: usize) -> &[usize] {
        self.parents.get(node).map_or(&[], Vec::as_slice)
    }

    /// The direct effects of `node`, ascending.
    pub fn children(&self, node: usize) -> &[usize] {
        self.children.get(node).map_or(&[], Vec::as_slice)
    }

    /// The variables that share a hidden cause with `node`, ascending.
    pub fn spouses(&self, node: usize) -> &[usize] {
        self.spouses.get(node).map_or(&[], Vec::as_slice)
    }

    /// For each variable, whether it is one of `nodes` or an ancestor of one.
    pub fn ancestors(&self, nodes: &[usize]) -> Vec<bool> {
        reachable(&self.parents, nodes)
    }

    /// For each variable, whether it is one of `nodes` or a descendant of one.
    pub fn descendants(&self, nodes: &[usize]) -> Vec<bool> {
        reachable(&self.children, nodes)
    }

    /// Every variable, causes before their effects, and otherwise the lowest first.
    pub fn topological_order(&self) -> Vec<usize> {
        let mut waiting: Vec<usize> = self.parents.iter().map(Vec::len).collect();
        let roots = (0..self.variables()).filter(|&node| waiting[node] == 0);
        let mut ready: BinaryHeap<_> = roots.map(Reverse).collect();
        let mut order = Vec::with_capacity(self.variables());
        while let Some(Reverse(node)) = ready.pop() {
            order.push(node);
            for &child in &self.children[node] {
                waiting[child] -= 1;
                if waiting[child] == 0 {
                    ready.push(Reverse(child));
                }
            }
        }
        order
    }

    /// Whether `given` blocks every path between `x` and `y` (m-separation, which in a DAG is
    /// d-separation).
    pub fn separated(&self, x: usize, y: usize, given: &[usize]) -> bool {
        if x.max(y) >= self.variables() {
            return true;
        }
        let opens_collider = self.ancestors(given);
        // A state is a variable and whether the walk entered it at an arrowhead.
        let mut seen = vec![[false; 2]; self.variables()];
        let mut pending = vec![(x, false)];
        while let Some((node, at_arrow)) = pending.pop() {
            if node == y {
                return false;
            }
            if std::mem::replace(&mut seen[node][usize::from(at_arrow)], true) {
                continue;
            }
            let passes = node == x || !given.contains(&node);
            if passes {
                pending.extend(self.children[node].iter().map(|&next| (next, true)));
            }
            if if at_arrow { opens_collider[node] } else { passes } {
                pending.extend(self.parents[node].iter().map(|&next| (next, false)));
                pending.extend(self.spouses[node].iter().map(|&next| (next, true)));
            }
        }
        true
    }

    /// Every edge, in order of its first end.
    pub fn edges(&self) -> impl Iterator<Item = Edge> + '_ {
        (0..self.variables()).flat_map(move |from| {
            let edge = move |kind| move |&to| Edge { from, to, kind };
            let later_spouses = self.spouses[from].iter().filter(move |&&to| from < to);
            let directed = self.children[from].iter().map(edge(EdgeKind::Directed));
            directed.chain(later_spouses.map(edge(EdgeKind::Bidirected)))
        })
    }
}

fn reachable(next: &[Vec<usize>], start: &[usize]) -> Vec<bool> {
    let mut seen = vec![false; next.len()];
    let mut pending: Vec<usize> = start.iter().copied().filter(|&n| n < next.len()).collect();
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut seen[node], true) {
            pending.extend(&next[node]);
        }
    }
    seen
}
