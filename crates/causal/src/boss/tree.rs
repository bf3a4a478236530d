//! Grow-shrink trees (Andrews and others 2023): a cache of one variable's parents for any set of
//! predecessors.

use crate::LocalScore;
use crate::score::{Family, improving};

struct Node {
    grown: Vec<usize>,
    /// The candidates that raise the score, best first, each with its node if it was visited.
    branches: Vec<(u32, Option<u32>)>,
    shrunk: Option<Family>,
}

pub(super) struct Tree<'a> {
    score: &'a dyn LocalScore,
    target: usize,
    required: Vec<usize>,
    candidates: Vec<u32>,
    nodes: Vec<Node>,
    /// About how many multiplications a linear score has spent here.
    pub(super) work: usize,
    /// Whether the last growth was stopped for lack of effort.
    pub(super) cut: bool,
}

impl<'a> Tree<'a> {
    pub(super) fn new(
        score: &'a dyn LocalScore,
        target: usize,
        required: Vec<usize>,
        candidates: Vec<u32>,
    ) -> Self {
        Self { score, target, required, candidates, nodes: Vec::new(), work: 0, cut: false }
    }

    /// The parents that growing and then shrinking chooses among the `available` candidates.
    pub(super) fn family(&mut self, available: impl Fn(usize) -> bool, effort: usize) -> &Family {
        self.cut = false;
        if self.nodes.is_empty() {
            self.add_node(self.required.clone());
        }
        let mut at = 0;
        while let Some(index) =
            self.nodes[at].branches.iter().position(|&(next, _)| available(next as usize))
        {
            self.cut = self.work > effort;
            if self.cut {
                break;
            }
            let (next, child) = self.nodes[at].branches[index];
            let child = child.unwrap_or_else(|| {
                self.add_node([&self.nodes[at].grown[..], &[next as usize]].concat())
            });
            self.nodes[at].branches[index].1 = Some(child);
            at = child as usize;
        }
        let Node { grown, shrunk, .. } = &mut self.nodes[at];
        shrunk.get_or_insert_with(|| self.score.select(self.target, grown, self.required.len()))
    }

    fn add_node(&mut self, grown: Vec<usize>) -> u32 {
        let open: Vec<usize> =
            self.candidates.iter().map(|&c| c as usize).filter(|c| !grown.contains(c)).collect();
        self.work += (grown.len() + 6).pow(2) * open.len() / 2;
        let branches = improving(self.score, self.target, &grown, &open)
            .into_iter()
            .map(|next| (next as u32, None));
        self.nodes.push(Node { branches: branches.collect(), grown, shrunk: None });
        self.nodes.len() as u32 - 1
    }
}
