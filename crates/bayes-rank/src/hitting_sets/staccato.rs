//! Heuristic enumeration (Abreu and van Gemund 2009, Staccato).

use std::ops::ControlFlow;

use super::cover::{Cover, MAX_SIZE};
use super::{CandidateGenerator, Conflicts, Found, Stop};
use crate::RankError;

/// Finds the promising minimal hitting sets first, and is cut off after a number of them.
///
/// At each step, the components that hit every remaining conflict complete a set. The others are tried in
/// the order of their Ochiai coefficient on those conflicts. The search widens in rounds, so that a
/// cut-off keeps the sets whose members came early in those orders. Every set is minimal, cut off or not.
///
/// ```
/// use etiology_bayes_rank::{CandidateGenerator, Conflicts, Staccato, Stop};
///
/// let conflicts = Conflicts::new([vec![1, 2], vec![1, 3]]);
/// assert_eq!(Staccato::default().limit(1).sets(&conflicts)?, (vec![vec![1]], Stop::Limit));
/// # Ok::<(), etiology_bayes_rank::RankError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Staccato {
    limit: usize,
    max_size: usize,
    effort: u64,
}

impl Default for Staccato {
    /// Cut off after 10,000 sets or 2·10⁸ steps.
    fn default() -> Self {
        Self { limit: 10_000, max_size: MAX_SIZE, effort: 200_000_000 }
    }
}

impl Staccato {
    /// With no cut-off, it finds the same sets as [`Mmcs`](super::Mmcs).
    pub fn exhaustive() -> Self {
        Self { limit: usize::MAX, max_size: MAX_SIZE, effort: u64::MAX }
    }

    /// Ends the search after `limit` sets. Those that differ only within groups count as one.
    #[must_use]
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Leaves out the sets of more than `max_size` members.
    #[must_use]
    pub fn max_size(self, max_size: usize) -> Self {
        Self { max_size, ..self }
    }

    /// Ends the search after `steps` operations on machine words.
    #[must_use]
    pub fn effort(self, steps: u64) -> Self {
        Self { effort: steps, ..self }
    }
}

impl CandidateGenerator for Staccato {
    fn search(&self, conflicts: &Conflicts, found: Found) -> Result<Stop, RankError> {
        let cover = Cover::new(conflicts, self.max_size, self.effort)?;
        let vertices: Vec<usize> = cover.vertices().collect();
        let mut wanted = self.limit;
        let mut limited = |set: &[usize]| match wanted.checked_sub(1) {
            Some(fewer) => {
                wanted = fewer;
                found(set)
            }
            None => ControlFlow::Break(()),
        };
        if cover.uncovered().is_empty() {
            return Ok(cover.stop(cover.emit(&mut limited)));
        }
        let is_cut_off = self.limit < usize::MAX || self.effort < u64::MAX;
        let bound = if is_cut_off { 1.0 } else { f64::INFINITY };
        let mut round =
            Round { cover, passed: &conflicts.passed, done: 0.0, bound, has_more: false };
        loop {
            let flow = round.extend(&vertices, 1.0, &mut limited);
            if flow.is_break() || !round.has_more {
                return Ok(round.cover.stop(flow));
            }
            (round.done, round.bound, round.has_more) = (round.bound, 4.0 * round.bound, false);
        }
    }
}

/// One pass over the sets whose cost, the product of their members' places, is in `(done, bound]`.
struct Round<'a> {
    cover: Cover<'a>,
    passed: &'a [usize],
    done: f64,
    bound: f64,
    has_more: bool,
}

impl Round<'_> {
    fn extend(&mut self, allowed: &[usize], cost: f64, found: Found) -> ControlFlow<Stop> {
        if !self.cover.may_grow() {
            return ControlFlow::Continue(());
        }
        self.cover.spend(allowed.len() * (self.cover.uncovered().len() + 8))?;
        let (finishers, ranked) = self.rank(allowed);
        for &vertex in finishers.iter().filter(|_| cost > self.done) {
            if self.cover.push(vertex) {
                self.cover.emit(found)?;
                self.cover.pop();
            }
        }
        // A branch leaves out the vertices ranked before it, so that no set is found twice.
        let mut cost_here = 0.0;
        for place in 0..self.viable_branches(&ranked) {
            if !self.cover.push(ranked[place]) {
                continue;
            }
            cost_here += cost;
            if cost_here > self.bound {
                self.has_more = true;
                self.cover.pop();
                break;
            }
            self.extend(&ranked[place + 1..], cost_here, found)?;
            self.cover.pop();
        }
        ControlFlow::Continue(())
    }

    /// The vertices that hit all the uncovered edges, and those that hit some, each best first.
    fn rank(&self, allowed: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let uncovered = self.cover.uncovered();
        let all: u32 = uncovered.iter().map(|word| word.bits.count_ones()).sum();
        let scored = allowed.iter().filter_map(|&vertex| {
            let edges = self.cover.edges_of(vertex);
            let hit: u32 =
                uncovered.iter().map(|word| (word.bits & edges[word.at]).count_ones()).sum();
            let failed = f64::from(hit);
            (hit > 0).then(|| {
                (failed * failed / (failed + self.passed[vertex] as f64), vertex, hit == all)
            })
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let those = |finishes: bool| {
            scored.iter().filter(|one| one.2 == finishes).map(|one| one.1).collect()
        };
        (those(true), those(false))
    }

    /// How many of the first vertices can, with those ranked after them, hit all the uncovered edges.
    fn viable_branches(&self, ranked: &[usize]) -> usize {
        let mut missed = self.cover.uncovered().to_vec();
        let last = ranked.iter().rposition(|&vertex| {
            let edges = self.cover.edges_of(vertex);
            missed.retain_mut(|word| {
                word.bits &= !edges[word.at];
                word.bits != 0
            });
            missed.is_empty()
        });
        last.map_or(0, |last| last + 1)
    }
}
