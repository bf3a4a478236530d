//! Grow-shrink trees (Andrews and others 2023): a cache of one variable's best parents for any
//! set of predecessors.

use crate::LocalScore;

/// Growth stops at this many parents.
pub(super) const MAX_PARENTS: usize = 64;
/// Scores closer than this are equal, so that rounding decides nothing.
pub(super) const TOLERANCE: f64 = 1e-3;

/// A variable's parents and their score.
#[derive(Clone, Debug, Default)]
pub(super) struct Family {
    pub(super) score: f64,
    pub(super) parents: Vec<usize>,
}

struct Node {
    grown: Vec<usize>,
    /// The candidates that may still be added below this node.
    open: Vec<usize>,
    /// The candidates that raise the score, best first, each with its node if it was visited.
    branches: Vec<(usize, Option<usize>)>,
    shrunk: Option<Family>,
}

pub(super) struct Tree<'a> {
    score: &'a dyn LocalScore,
    target: usize,
    required: Vec<usize>,
    candidates: Vec<usize>,
    nodes: Vec<Node>,
    /// About how many multiplications a linear score has spent here.
    pub(super) work: usize,
}

impl<'a> Tree<'a> {
    pub(super) fn new(score: &'a dyn LocalScore, target: usize, required: Vec<usize>) -> Self {
        Self { score, target, required, candidates: Vec::new(), nodes: Vec::new(), work: 0 }
    }

    /// Allows one more parent. Returns whether it is new.
    pub(super) fn admit(&mut self, candidate: usize) -> bool {
        let new = !self.candidates.contains(&candidate) && !self.required.contains(&candidate);
        if new {
            self.candidates.push(candidate);
            self.nodes.clear();
        }
        new
    }

    /// Forgets the nodes if there are more than `limit`.
    pub(super) fn trim(&mut self, limit: usize) {
        if self.nodes.len() > limit {
            self.nodes = Vec::new();
        }
    }

    /// The best parents among the candidates that are `available`.
    pub(super) fn family(&mut self, available: impl Fn(usize) -> bool) -> &Family {
        if self.nodes.is_empty() {
            self.add_node(self.required.clone(), self.candidates.clone());
        }
        let mut at = 0;
        while let Some(index) =
            self.nodes[at].branches.iter().position(|&(next, _)| available(next))
        {
            at = self.nodes[at].branches[index].1.unwrap_or_else(|| self.add_child(at, index));
        }
        let Node { grown, shrunk, .. } = &mut self.nodes[at];
        shrunk.get_or_insert_with(|| {
            self.work += (grown.len() + 3).pow(4) / 2;
            shrink(self.score, self.target, grown, self.required.len())
        })
    }

    /// The parents that growth adds when it may choose from all of `pool`.
    pub(super) fn grow_from(&self, mut pool: Vec<usize>) -> Vec<usize> {
        let mut grown = self.required.clone();
        pool.retain(|candidate| !grown.contains(candidate));
        while let Some(&best) = improving(self.score, self.target, &grown, &pool).first() {
            grown.push(best);
            pool.retain(|&candidate| candidate != best);
        }
        grown
    }

    fn add_child(&mut self, at: usize, index: usize) -> usize {
        let node = &self.nodes[at];
        // A walk takes this branch only when the better ones are not available.
        let closed = &node.branches[..=index];
        let open =
            node.open.iter().filter(|&&candidate| closed.iter().all(|&(c, _)| c != candidate));
        self.add_node([&node.grown[..], &[closed[index].0]].concat(), open.copied().collect());
        self.nodes[at].branches[index].1 = Some(self.nodes.len() - 1);
        self.nodes.len() - 1
    }

    fn add_node(&mut self, grown: Vec<usize>, open: Vec<usize>) {
        self.work += (grown.len() + 6).pow(2) * (grown.len() + open.len());
        let branches =
            improving(self.score, self.target, &grown, &open).into_iter().map(|next| (next, None));
        self.nodes.push(Node { branches: branches.collect(), grown, open, shrunk: None });
    }
}

/// The candidates that raise the score, best first.
fn improving(
    score: &dyn LocalScore,
    target: usize,
    parents: &[usize],
    candidates: &[usize],
) -> Vec<usize> {
    if parents.len() >= MAX_PARENTS || candidates.is_empty() {
        return Vec::new();
    }
    let mut gains = score.gains(target, parents, candidates);
    gains.sort_unstable_by_key(|&(candidate, gain)| ((-gain / TOLERANCE) as i64, candidate));
    gains.into_iter().map(|(candidate, _)| candidate).collect()
}

/// Drops parents, other than the first `fixed`, for as long as that raises the score.
fn shrink(score: &dyn LocalScore, target: usize, grown: &[usize], fixed: usize) -> Family {
    let mut best = Family { score: score.score(target, grown), parents: grown.to_vec() };
    let mut trial = Vec::with_capacity(grown.len());
    // The last parent was added because it helped, so it cannot be the first to go.
    let mut droppable = fixed..grown.len().saturating_sub(1);
    loop {
        let mut worst = None;
        for index in droppable {
            trial.clone_from(&best.parents);
            trial.remove(index);
            let without = score.score(target, &trial);
            if without > best.score + TOLERANCE {
                (best.score, worst) = (without, Some(index));
            }
        }
        let Some(index) = worst else { return best };
        best.parents.remove(index);
        droppable = fixed..best.parents.len();
    }
}
