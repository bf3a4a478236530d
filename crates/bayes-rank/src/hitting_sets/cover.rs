//! A partial hitting set that stays minimal as it grows (Murakami and Uno 2014).

use std::ops::ControlFlow;

use etiology_spectra::Hits;
use foldhash::HashSet;

use super::{Conflicts, Found, Stop};
use crate::RankError;

/// The most bits in the incidence matrix.
const MAX_CELLS: u64 = 1 << 32;
/// The largest set searched for, which bounds the depth of recursion.
pub(super) const MAX_SIZE: usize = 2_000;

/// Sixty-four edges of a set of edges, at least one of them in it.
#[derive(Clone, Copy)]
pub(super) struct Word {
    pub(super) at: usize,
    pub(super) bits: u64,
}

/// The edges, as seen from one partial set.
#[derive(Default)]
struct Level {
    uncovered: Vec<Word>,
    /// For each member in turn, the edges that no other member hits.
    critical: Vec<Word>,
    ends: Vec<usize>,
    /// The last member, while `critical` is yet to be worked out. Most sets never grow, and never need it.
    pending: Option<usize>,
}

impl Level {
    /// Works out the critical edges, given those before a vertex that is in the edges `hit` was added.
    fn inherit(&mut self, before: &Self, hit: &[u64]) {
        self.critical.clear();
        self.ends.clear();
        let mut start = 0;
        for &end in &before.ends {
            keep(&before.critical[start..end], hit, MISSED, &mut self.critical);
            self.ends.push(self.critical.len());
            start = end;
        }
        keep(&before.uncovered, hit, HIT, &mut self.critical);
        self.ends.push(self.critical.len());
    }
}

pub(super) struct Cover<'a> {
    /// The distinct edges, the smallest first.
    pub(super) edges: Vec<&'a Hits>,
    /// For each vertex, a bit set of its edges; empty if it is in none.
    incidence: Vec<Vec<u64>>,
    labels: &'a [usize],
    members: Vec<usize>,
    /// One for each prefix of the members, and spare ones after them.
    levels: Vec<Level>,
    max_size: usize,
    is_cut_by_size: bool,
    effort_left: u64,
}

impl<'a> Cover<'a> {
    pub(super) fn new(
        conflicts: &'a Conflicts,
        max_size: usize,
        effort: u64,
    ) -> Result<Self, RankError> {
        let mut seen = HashSet::default();
        let mut edges: Vec<&Hits> =
            conflicts.edges.iter().filter(|&edge| seen.insert(edge)).collect();
        edges.sort_by_key(|edge| edge.len());
        let mut is_used = vec![false; conflicts.labels.len()];
        edges.iter().flat_map(|edge| edge.iter()).for_each(|vertex| is_used[vertex] = true);
        let components = is_used.iter().filter(|&&is_used| is_used).count();
        if edges.len() as u64 * components as u64 > MAX_CELLS {
            return Err(RankError::TooLarge { conflicts: edges.len(), components });
        }
        let width = edges.len().div_ceil(64);
        let mut incidence: Vec<_> =
            is_used.iter().map(|&is_used| vec![0; width * usize::from(is_used)]).collect();
        for (index, edge) in edges.iter().enumerate() {
            edge.iter().for_each(|vertex| incidence[vertex][index / 64] |= 1 << (index % 64));
        }
        let all = (0..width)
            .map(|at| Word { at, bits: u64::MAX >> (64 * (at + 1)).saturating_sub(edges.len()) });
        Ok(Self {
            levels: vec![Level { uncovered: all.collect(), ..Level::default() }],
            edges,
            incidence,
            labels: &conflicts.labels,
            members: Vec::new(),
            max_size: max_size.min(MAX_SIZE),
            is_cut_by_size: false,
            effort_left: effort,
        })
    }

    pub(super) fn uncovered(&self) -> &[Word] {
        &self.levels[self.members.len()].uncovered
    }

    /// The vertices that are in some edge.
    pub(super) fn vertices(&self) -> impl Iterator<Item = usize> {
        (0..self.incidence.len()).filter(|&vertex| !self.incidence[vertex].is_empty())
    }

    pub(super) fn edges_of(&self, vertex: usize) -> &[u64] {
        &self.incidence[vertex]
    }

    /// Whether the set may get another member. If not, the search is no longer complete.
    pub(super) fn may_grow(&mut self) -> bool {
        let may_grow = self.members.len() < self.max_size;
        self.is_cut_by_size |= !may_grow;
        may_grow
    }

    /// Charges the search for `steps` operations on words.
    pub(super) fn spend(&mut self, steps: usize) -> ControlFlow<Stop> {
        self.effort_left = self.effort_left.saturating_sub(steps as u64 + 1);
        if self.effort_left == 0 {
            ControlFlow::Break(Stop::Effort)
        } else {
            ControlFlow::Continue(())
        }
    }

    /// Adds `vertex`, unless that makes a member redundant.
    pub(super) fn push(&mut self, vertex: usize) -> bool {
        let depth = self.members.len();
        if self.levels.len() == depth + 1 {
            self.levels.push(Level::default());
        }
        if let Some(last) = self.levels[depth].pending.take() {
            let (before, here) = self.levels.split_at_mut(depth);
            here[0].inherit(&before[depth - 1], &self.incidence[last]);
        }
        let (before, after) = self.levels.split_at_mut(depth + 1);
        let (old, new, hit) = (&before[depth], &mut after[0], &self.incidence[vertex][..]);
        let steps = (old.critical.len() + old.uncovered.len()) as u64;
        self.effort_left = self.effort_left.saturating_sub(steps);

        let mut start = 0;
        for &end in &old.ends {
            while start < end && old.critical[start].bits & !hit[old.critical[start].at] == 0 {
                start += 1;
            }
            if std::mem::replace(&mut start, end) == end {
                return false;
            }
        }
        new.uncovered.clear();
        keep(&old.uncovered, hit, MISSED, &mut new.uncovered);
        new.pending = Some(vertex);
        self.members.push(self.labels[vertex]);
        true
    }

    pub(super) fn pop(&mut self) {
        self.members.pop();
    }

    pub(super) fn emit(&self, found: Found) -> ControlFlow<Stop> {
        found(&self.members).map_break(|()| Stop::Limit)
    }

    /// Why a search that ended in `flow` ended.
    pub(super) fn stop(&self, flow: ControlFlow<Stop>) -> Stop {
        flow.break_value().unwrap_or(if self.is_cut_by_size { Stop::Size } else { Stop::Complete })
    }
}

const HIT: u64 = 0;
const MISSED: u64 = u64::MAX;

/// Appends the edges of `words` that are [`HIT`] or [`MISSED`], without a branch that depends on them.
#[inline]
fn keep(words: &[Word], hit: &[u64], which: u64, into: &mut Vec<Word>) {
    let mut end = into.len();
    into.extend_from_slice(words);
    for &Word { at, bits } in words {
        let bits = bits & (hit[at] ^ which);
        into[end] = Word { at, bits };
        end += usize::from(bits != 0);
    }
    into.truncate(end);
}

/// The positions of the bits that are set.
#[inline]
pub(super) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(bit)
    })
}
