//! An order of the variables, the DAG that it implies, and the moves that improve it.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::tree::{Family, MAX_PARENTS, TOLERANCE, Tree};
use crate::{Admg, Knowledge, LocalScore};

/// All trees together keep about this many nodes.
const CACHED_NODES: usize = 400_000;

/// Each variable takes its parents from a short list of candidates, so that a move costs time in
/// proportion to the graph's degree, not its size. [`widen`](Self::widen) checks the lists.
pub(super) struct Order<'a> {
    knowledge: &'a Knowledge,
    trees: Vec<Tree<'a>>,
    /// The variables whose order relative to each matters to some score.
    rivals: Vec<Vec<usize>>,
    sequence: Vec<usize>,
    places: Vec<usize>,
    families: Vec<Family>,
    /// The variables that may have a better place.
    unsettled: VecDeque<usize>,
    queued: Vec<bool>,
    /// The families that were replaced since the last checkpoint.
    replaced: Vec<(usize, Family)>,
    work_left: usize,
}

impl<'a> Order<'a> {
    /// Starts from `sequence`, in which every required edge points forwards. The first candidates
    /// are each variable's Markov blanket.
    pub(super) fn new(
        score: &'a dyn LocalScore,
        knowledge: &'a Knowledge,
        sequence: Vec<usize>,
        effort: usize,
    ) -> Self {
        let count = sequence.len();
        let required =
            |to| knowledge.required().filter(|edge| edge.1 == to).map(|edge| edge.0).collect();
        let mut order = Self {
            knowledge,
            trees: (0..count).map(|target| Tree::new(score, target, required(target))).collect(),
            rivals: vec![Vec::new(); count],
            sequence,
            places: vec![0; count],
            families: vec![Family::default(); count],
            unsettled: VecDeque::new(),
            queued: vec![false; count],
            replaced: Vec::new(),
            work_left: effort,
        };
        order.renumber(0, count);
        order.admit_grown(false);
        (0..count).for_each(|node| order.refit(node));
        order.unsettle_all();
        order
    }

    /// Admits the parents that the variables would choose among all their predecessors. Returns
    /// whether any was new.
    pub(super) fn widen(&mut self) -> bool {
        let widened = self.admit_grown(true);
        for &node in &widened {
            self.refit(node);
            self.unsettle(node);
        }
        !widened.is_empty()
    }

    fn admit_grown(&mut self, from_predecessors: bool) -> Vec<usize> {
        let (knowledge, count) = (self.knowledge, self.sequence.len());
        let grow = |(node, tree): (usize, &Tree)| {
            let pool = &self.sequence[..if from_predecessors { self.places[node] } else { count }];
            tree.grow_from(
                pool.iter().copied().filter(|&other| knowledge.allows(other, node)).collect(),
            )
        };
        let grown: Vec<_> = self.trees.par_iter().enumerate().map(grow).collect();
        let mut widened = Vec::new();
        for (node, parents) in grown.into_iter().enumerate() {
            self.work_left = self.work_left.saturating_sub((parents.len() + 3).pow(3) * count / 8);
            for (from, to) in
                parents.into_iter().flat_map(|parent| [(parent, node), (node, parent)])
            {
                if !self.rivals[to].contains(&from) {
                    self.rivals[to].push(from);
                }
                if knowledge.allows(from, to) && self.trees[to].admit(from) {
                    widened.push(to);
                }
            }
        }
        widened
    }

    pub(super) fn unsettle_all(&mut self) {
        (0..self.sequence.len()).for_each(|place| self.unsettle(self.sequence[place]));
    }

    fn unsettle(&mut self, node: usize) {
        if !std::mem::replace(&mut self.queued[node], true) {
            self.unsettled.push_back(node);
        }
    }

    /// Moves unsettled variables until none has a better place. Returns whether any moved.
    pub(super) fn settle(&mut self) -> bool {
        let mut moved = false;
        while let Some(node) = self.unsettled.pop_front() {
            moved |= self.work_left > 0 && self.move_to_best_place(node);
            self.queued[node] = false;
        }
        moved
    }

    fn move_to_best_place(&mut self, node: usize) -> bool {
        let mut rivals = std::mem::take(&mut self.rivals[node]);
        rivals.sort_unstable_by_key(|&rival| self.places[rival]);
        let current = rivals.partition_point(|&rival| self.places[rival] < self.places[node]);
        // Slot k is just after the first k rivals.
        let first = rivals
            .iter()
            .rposition(|&rival| self.knowledge.requires(rival, node))
            .map_or(0, |k| k + 1);
        let last = rivals
            .iter()
            .position(|&rival| self.knowledge.requires(node, rival))
            .unwrap_or(rivals.len());
        let mut best = (0.0, current);
        for forwards in [false, true] {
            let mut of_rivals = 0.0;
            for step in 1..=if forwards { last - current } else { current - first } {
                let slot = if forwards { current + step } else { current - step };
                let passed = rivals[slot - usize::from(forwards)];
                let places = &self.places;
                let before_passed =
                    |other| if other == node { !forwards } else { places[other] < places[passed] };
                of_rivals +=
                    self.trees[passed].family(before_passed).score - self.families[passed].score;
                let own = self.trees[node]
                    .family(|other| places[other] < places[passed] + usize::from(forwards));
                let gain = of_rivals + own.score - self.families[node].score;
                if gain > best.0 + TOLERANCE {
                    best = (gain, slot);
                }
            }
        }
        let slot = best.1;
        if slot != current {
            let (from, to) =
                (self.places[node], self.places[rivals[slot - usize::from(slot > current)]]);
            let (low, high) = (from.min(to), from.max(to) + 1);
            if from < to {
                self.sequence[low..high].rotate_left(1)
            } else {
                self.sequence[low..high].rotate_right(1)
            }
            self.renumber(low, high);
            rivals[slot.min(current)..slot.max(current)]
                .iter()
                .chain([&node])
                .for_each(|&other| self.refit(other));
        }
        for &other in rivals.iter().chain([&node]) {
            self.work_left =
                self.work_left.saturating_sub(std::mem::take(&mut self.trees[other].work) + 50);
            self.trees[other].trim(CACHED_NODES / self.sequence.len());
        }
        self.rivals[node] = rivals;
        slot != current
    }

    /// Reverses the edge `parent --> child` by a tuck (Lam, Andrews and Ramsey 2022), settles the
    /// order, and undoes it all if the score fell. Returns whether it rose.
    pub(super) fn try_reversal(&mut self, parent: usize, child: usize) -> bool {
        if !self.families[child].parents.contains(&parent)
            || !self.knowledge.allows(child, parent)
            || self.work_left == 0
        {
            return false;
        }
        let (low, high) = (self.places[parent], self.places[child] + 1);
        let mut tucked = vec![child];
        let mut next = 0;
        while let Some(&node) = tucked.get(next) {
            next += 1;
            for &ancestor in &self.families[node].parents {
                if self.knowledge.requires(parent, node) {
                    return false;
                } else if self.places[ancestor] > low && !tucked.contains(&ancestor) {
                    tucked.push(ancestor);
                }
            }
        }
        let checkpoint = self.sequence.clone();
        self.replaced.clear();
        self.sequence[low..high].sort_by_key(|node| !tucked.contains(node));
        self.renumber(low, high);
        for node in tucked {
            self.refit(node);
            for index in 0..self.rivals[node].len() {
                let rival = self.rivals[node][index];
                if (low..high).contains(&self.places[rival]) {
                    self.refit(rival);
                }
            }
        }
        // The two ends go last, or their first move would be straight back.
        self.unsettled.make_contiguous().sort_by_key(|&node| node == parent || node == child);
        self.settle();
        self.keep_unless_worse(checkpoint)
    }

    fn keep_unless_worse(&mut self, checkpoint: Vec<usize>) -> bool {
        self.replaced.sort_by_key(|(node, _)| *node);
        self.replaced.dedup_by_key(|(node, _)| *node);
        let gain: f64 =
            self.replaced.iter().map(|(node, old)| self.families[*node].score - old.score).sum();
        if gain < -TOLERANCE {
            self.replaced.drain(..).for_each(|(node, old)| self.families[node] = old);
            self.sequence = checkpoint;
            self.renumber(0, self.sequence.len());
        }
        gain > TOLERANCE
    }

    /// Chooses a variable's parents anew, and unsettles those concerned if they changed.
    fn refit(&mut self, node: usize) {
        let places = &self.places;
        let family = self.trees[node].family(|other| places[other] < places[node]);
        let old = &self.families[node];
        let same = family.parents.len() == old.parents.len()
            && family.parents.iter().all(|p| old.parents.contains(p));
        if same {
            self.families[node].score = family.score;
        } else {
            let concerned = [&family.parents[..], &old.parents, &[node]].concat();
            self.replaced.push((node, std::mem::replace(&mut self.families[node], family.clone())));
            concerned.into_iter().for_each(|other| self.unsettle(other));
        }
    }

    fn renumber(&mut self, low: usize, high: usize) {
        (low..high).for_each(|place| self.places[self.sequence[place]] = place);
    }

    /// Every (parent, child) pair.
    pub(super) fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.families
            .iter()
            .zip(0..)
            .flat_map(|(family, child)| family.parents.iter().map(move |&parent| (parent, child)))
    }

    pub(super) fn dag(&self) -> Admg {
        let mut dag = Admg::new(self.sequence.len());
        self.edges().for_each(|(parent, child)| dag.add_acyclic(parent, child));
        dag
    }

    pub(super) fn total(&self) -> f64 {
        self.families.iter().map(|family| family.score).sum()
    }

    pub(super) fn is_out_of_work(&self) -> bool {
        self.work_left == 0
    }

    pub(super) fn has_full_family(&self) -> bool {
        self.families.iter().any(|family| family.parents.len() >= MAX_PARENTS)
    }
}
