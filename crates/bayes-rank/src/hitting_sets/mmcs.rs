//! Exact enumeration (Murakami and Uno 2014, MMCS).

use std::ops::ControlFlow;

use super::cover::{Cover, MAX_SIZE, ones};
use super::{CandidateGenerator, Conflicts, Found, Stop};
use crate::RankError;

/// Finds every minimal hitting set, in no useful order.
#[derive(Clone, Copy, Debug)]
pub struct Mmcs {
    max_size: usize,
    effort: u64,
}

impl Default for Mmcs {
    /// Sets of up to 2,000 members, and [`EFFORT`](Self::EFFORT) steps.
    fn default() -> Self {
        Self { max_size: MAX_SIZE, effort: Self::EFFORT }
    }
}

impl Mmcs {
    /// The steps after which a search ends by default.
    pub const EFFORT: u64 = 20_000_000_000;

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

impl CandidateGenerator for Mmcs {
    fn search(&self, conflicts: &Conflicts, found: Found) -> Result<Stop, RankError> {
        let cover = Cover::new(conflicts, self.max_size, self.effort)?;
        let vertices: Vec<usize> = cover.vertices().collect();
        let width = vertices.len().div_ceil(64).max(1);
        let mut edges = vec![0; width * cover.edges.len()];
        for (place, &vertex) in vertices.iter().enumerate() {
            for (at, &bits) in cover.edges_of(vertex).iter().enumerate() {
                ones(bits).for_each(|bit| {
                    edges[(64 * at + bit) * width + place / 64] |= 1 << (place % 64)
                });
            }
        }
        let allowed = vec![u64::MAX; width];
        let mut search = Search { cover, vertices, edges, allowed, branches: Vec::new() };
        let flow = search.extend(found);
        Ok(search.cover.stop(flow))
    }
}

struct Search<'a> {
    cover: Cover<'a>,
    /// The vertex for each bit of `edges` and `allowed`.
    vertices: Vec<usize>,
    /// A bit set for each edge.
    edges: Vec<u64>,
    allowed: Vec<u64>,
    /// The vertices to try at each depth, as one stack.
    branches: Vec<usize>,
}

impl Search<'_> {
    fn extend(&mut self, found: Found) -> ControlFlow<Stop> {
        if self.cover.uncovered().is_empty() {
            return self.cover.emit(found);
        }
        let (edge, steps) = self.tightest_edge();
        self.cover.spend(steps)?;
        let (start, width) = (self.branches.len(), self.allowed.len());
        for (at, (allowed, edge)) in
            self.allowed.iter_mut().zip(&self.edges[edge * width..]).enumerate()
        {
            self.branches.extend(ones(*allowed & edge).map(|bit| 64 * at + bit));
            *allowed &= !edge;
        }
        let end = self.branches.len();
        let may_grow = start < end && self.cover.may_grow();
        for branch in start..end {
            let place = self.branches[branch];
            if may_grow && self.cover.push(self.vertices[place]) {
                self.extend(found)?;
                self.cover.pop();
            }
            self.allowed[place / 64] |= 1 << (place % 64);
        }
        self.branches.truncate(start);
        ControlFlow::Continue(())
    }

    /// Of the first uncovered edges, the one with the fewest allowed vertices; and the steps taken.
    fn tightest_edge(&self) -> (usize, usize) {
        /// Comparing more edges than this costs as much as the better choice saves.
        const COMPARED: usize = 64;
        let width = self.allowed.len();
        let (mut best, mut fewest, mut seen) = (0, u32::MAX, 0);

        for word in self.cover.uncovered() {
            for bit in ones(word.bits) {
                let edge = 64 * word.at + bit;
                let mut choices = 0;
                for at in 0..width {
                    choices += (self.edges[edge * width + at] & self.allowed[at]).count_ones();
                }
                seen += 1;
                (best, fewest) = if choices < fewest { (edge, choices) } else { (best, fewest) };
            }
            if fewest <= 1 || seen >= COMPARED {
                break;
            }
        }
        (best, seen * width)
    }
}
