//! An order of the variables, the DAG that it implies, and the moves that improve it.
//!
//! When two neighbours in the order change places, nothing happens unless an edge joins them. If
//! one does, their new parents are among their old ones and each other. So a variable's slide to
//! any place is scored from the few edges that it reverses, however many variables there are.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::families::{Families, Id};
use super::tree::Tree;
use crate::score::{Family, MAX_PARENTS, TOLERANCE};
use crate::{Admg, Knowledge, LocalScore};

/// A slide is not followed further once it has added this many edges.
const SLACK: isize = 3;

/// One edge that a sliding variable reverses, and both ends' families after that.
#[derive(Clone, Copy)]
struct Step {
    passed: usize,
    of_passed: Id,
    own: Id,
}

pub(super) struct Order<'a> {
    knowledge: &'a Knowledge,
    trees: Vec<Tree<'a>>,
    families: Families<'a>,
    sequence: Vec<usize>,
    places: Vec<usize>,
    family_of: Vec<Id>,
    children: Vec<Vec<usize>>,
    /// The variables that may have a better place.
    unsettled: VecDeque<usize>,
    queued: Vec<bool>,
    /// The families that were replaced since the last checkpoint, and the score that this gained.
    replaced: Vec<(usize, Id)>,
    gained: f64,
    effort: usize,
}

impl<'a> Order<'a> {
    /// An order that awaits [`restart`](Self::restart).
    pub(super) fn new(score: &'a dyn LocalScore, knowledge: &'a Knowledge, effort: usize) -> Self {
        let count = score.variables();
        let tree = |to| {
            let allowed = (0..count).filter(|&from| knowledge.allows(from, to));
            let (required, others): (Vec<_>, Vec<_>) =
                allowed.partition(|&from| knowledge.requires(from, to));
            Tree::new(score, to, required, others.into_iter().map(|from| from as u32).collect())
        };
        let mut families = Families::new(score, knowledge);
        let unknown = families.add(Family::UNKNOWN);
        Self {
            knowledge,
            trees: (0..count).into_par_iter().map(tree).collect(),
            families,
            sequence: Vec::new(),
            places: vec![0; count],
            family_of: vec![unknown; count],
            children: vec![Vec::new(); count],
            unsettled: VecDeque::new(),
            queued: vec![false; count],
            replaced: Vec::new(),
            gained: 0.0,
            effort,
        }
    }

    /// Starts from `sequence`, in which every required edge points forwards.
    pub(super) fn restart(&mut self, sequence: Vec<usize>) {
        let unknown = self.families.add(Family::UNKNOWN);
        self.family_of.fill(unknown);
        self.children.iter_mut().for_each(Vec::clear);
        self.sequence = sequence;
        self.renumber(0, self.sequence.len());
        self.regrow();
    }

    /// Lets every variable choose among all its predecessors. Returns whether any did better.
    pub(super) fn regrow(&mut self) -> bool {
        let (places, families, family_of) = (&self.places, &self.families, &self.family_of);
        let effort = self.effort / places.len().max(1);
        let grow = |(node, tree): (usize, &mut Tree)| {
            let (grown, old) = (
                tree.family(|other| places[other] < places[node], effort),
                &families[family_of[node]],
            );
            (old.score == f64::NEG_INFINITY
                || grown.parents.iter().any(|parent| !old.parents.contains(parent)))
            .then(|| (node, grown.clone()))
        };
        let grown: Vec<_> = self.trees.par_iter_mut().enumerate().filter_map(grow).collect();
        self.families.work +=
            self.trees.iter_mut().map(|tree| std::mem::take(&mut tree.work)).sum::<usize>();
        let mut improved = false;
        for (node, family) in grown {
            let (old, grown) = (self.family_of[node], self.families.add(family));
            let pooled = self.families.select(node, [old, grown], None, node);
            for new in [grown, pooled] {
                let current = self.families[self.family_of[node]].score;
                if self.families[new].score > current + TOLERANCE || current == f64::NEG_INFINITY {
                    improved |= self.families[new].score > current;
                    self.replace(node, new);
                }
            }
        }
        improved
    }

    /// Moves unsettled variables until none has a better place.
    pub(super) fn settle(&mut self) {
        let mut steps = [Vec::new(), Vec::new()];
        while let Some(node) = self.unsettled.pop_front() {
            if !self.is_out_of_work() {
                let [back, forth] =
                    [0, 1].map(|way| self.best_slide(node, way == 1, &mut steps[way]));
                self.slide(node, &steps[usize::from(forth > back + TOLERANCE)]);
            }
            self.queued[node] = false;
        }
    }

    /// Leaves in `steps` the slide one way that gains most, if any gains, and returns the gain.
    fn best_slide(&mut self, node: usize, forwards: bool, steps: &mut Vec<Step>) -> f64 {
        steps.clear();
        let (mut own, mut place) = (self.family_of[node], self.places[node]);
        let (mut gain, mut added, mut best) = (0.0, 0, (0.0, 0));
        while added < SLACK {
            let next = match forwards {
                true => self.children[node]
                    .iter()
                    .filter(|&&c| self.places[c] > place)
                    .min_by_key(|&&c| self.places[c]),
                false => {
                    self.families[own].parents.iter().max_by_key(|&&parent| self.places[parent])
                }
            };
            let Some(step) =
                next.copied().and_then(|passed| self.step(node, own, passed, forwards))
            else {
                break;
            };
            for (old, new) in [(own, step.own), (self.family_of[step.passed], step.of_passed)] {
                gain += self.families[new].score - self.families[old].score;
                added += self.families[new].parents.len() as isize
                    - self.families[old].parents.len() as isize;
            }
            (own, place) = (step.own, self.places[step.passed]);
            steps.push(step);
            if gain > best.0 + TOLERANCE {
                best = (gain, steps.len());
            }
        }
        steps.truncate(best.1);
        best.0
    }

    /// Reverses the edge between `node`, whose family is `own`, and `passed`, unless it is required
    /// or a family is full.
    fn step(&mut self, node: usize, own: Id, passed: usize, forwards: bool) -> Option<Step> {
        let (first, second) = if forwards { (node, passed) } else { (passed, node) };
        let sources = [own, self.family_of[passed]];
        let full = sources.iter().any(|&id| self.families[id].parents.len() >= MAX_PARENTS);
        (!full && !self.knowledge.requires(first, second)).then(|| {
            let of_first = self.families.select(first, sources, Some(second), first);
            let of_second = self.families.select(second, sources, None, first);
            let (own, of_passed) =
                if forwards { (of_first, of_second) } else { (of_second, of_first) };
            Step { passed, of_passed, own }
        })
    }

    fn slide(&mut self, node: usize, steps: &[Step]) {
        let Some(last) = steps.last() else { return };
        steps.iter().for_each(|step| self.replace(step.passed, step.of_passed));
        self.replace(node, last.own);
        let (from, to) = (self.places[node], self.places[last.passed]);
        let (low, high) = (from.min(to), from.max(to) + 1);
        if from < to {
            self.sequence[low..high].rotate_left(1)
        } else {
            self.sequence[low..high].rotate_right(1)
        }
        self.renumber(low, high);
    }

    /// Reverses the edge `parent --> child` by a tuck (Lam, Andrews and Ramsey 2022), settles the
    /// order, and undoes it all if the score fell. Returns whether it rose.
    pub(super) fn try_reversal(&mut self, parent: usize, child: usize) -> bool {
        if !self.children[parent].contains(&child)
            || !self.knowledge.allows(child, parent)
            || self.is_out_of_work()
        {
            return false;
        }
        // The child goes before the parent together with its ancestors between the two.
        let (low, high) = (self.places[parent], self.places[child] + 1);
        let (mut tucked, mut next) = (vec![child], 0);
        while let Some(&node) = tucked.get(next) {
            next += 1;
            for &ancestor in &self.families[self.family_of[node]].parents {
                if self.places[ancestor] > low && !tucked.contains(&ancestor) {
                    tucked.push(ancestor);
                }
            }
        }
        tucked.sort_unstable_by_key(|&node| self.places[node]);
        let (mut own, mut steps) = (self.family_of[parent], Vec::new());
        for &passed in &tucked {
            if self.children[parent].contains(&passed) {
                let Some(step) = self.step(parent, own, passed, true) else { return false };
                own = step.own;
                steps.push(step);
            }
        }
        let checkpoint = self.sequence.clone();
        (self.gained, self.families.work) = (0.0, self.families.work + checkpoint.len());
        self.replaced.clear();
        let rest = checkpoint[low..high].iter().filter(|&&node| {
            tucked.binary_search_by_key(&self.places[node], |&t| self.places[t]).is_err()
        });
        self.sequence[low..high]
            .iter_mut()
            .zip(tucked.iter().chain(rest))
            .for_each(|(place, &node)| *place = node);
        self.renumber(low, high);
        steps.iter().for_each(|step| self.replace(step.passed, step.of_passed));
        self.replace(parent, own);
        // The two ends go last, or their first move would be straight back.
        self.unsettled.make_contiguous().sort_by_key(|&node| node == parent || node == child);
        self.settle();
        if self.gained >= -TOLERANCE {
            return self.gained > TOLERANCE;
        }
        while let Some((node, old)) = self.replaced.pop() {
            self.assign(node, old);
        }
        self.sequence = checkpoint;
        self.renumber(0, self.sequence.len());
        false
    }

    /// Gives a variable new parents, and unsettles those concerned.
    fn replace(&mut self, node: usize, new: Id) {
        let old = self.assign(node, new);
        self.replaced.push((node, old));
        let (old, new) = (&self.families[old], &self.families[new]);
        self.gained += new.score - old.score;
        for &other in
            old.parents.iter().chain(&new.parents).chain(&self.children[node]).chain([&node])
        {
            if !std::mem::replace(&mut self.queued[other], true) {
                self.unsettled.push_back(other);
            }
        }
    }

    fn assign(&mut self, node: usize, new: Id) -> Id {
        let old = std::mem::replace(&mut self.family_of[node], new);
        self.families[old]
            .parents
            .iter()
            .for_each(|&parent| self.children[parent].retain(|&child| child != node));
        self.families[new].parents.iter().for_each(|&parent| self.children[parent].push(node));
        old
    }

    fn renumber(&mut self, low: usize, high: usize) {
        self.sequence[low..high]
            .iter()
            .zip(low..)
            .for_each(|(&node, place)| self.places[node] = place);
    }

    /// Every (parent, child) pair.
    pub(super) fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.family_of.iter().zip(0..).flat_map(|(&id, child)| {
            self.families[id].parents.iter().map(move |&parent| (parent, child))
        })
    }

    pub(super) fn dag(&self) -> Admg {
        let mut dag = Admg::new(self.sequence.len());
        self.edges().for_each(|(parent, child)| dag.add_acyclic(parent, child));
        dag
    }

    pub(super) fn total(&self) -> f64 {
        self.family_of.iter().map(|&id| self.families[id].score).sum()
    }

    pub(super) fn work(&self) -> usize {
        self.families.work
    }

    pub(super) fn is_out_of_work(&self) -> bool {
        self.families.work >= self.effort
    }

    pub(super) fn has_cut_family(&self) -> bool {
        self.trees.iter().any(|tree| tree.cut)
            || self.family_of.iter().any(|&id| self.families[id].parents.len() >= MAX_PARENTS)
    }
}
