//! Zhang's (2008) orientation rules. In the comments, `*` stands for any mark.

use itertools::Itertools;

use super::Orientation;
use crate::Mark::{Arrow, Circle, Tail};
use crate::Pag;

/// A rule tries to decide the circle at its first variable, on the edge to its second.
type Rule<'a> = fn(&mut Orientation<'a>, usize, usize);

impl<'a> Orientation<'a> {
    /// Applies the rules until none changes anything. R5 to R7 matter only under `selection`.
    pub(crate) fn complete(mut self, selection: bool) -> Pag {
        let local: &[Rule<'a>] = &[Self::r1, Self::r2, Self::r3];
        let for_selection: &[Rule<'a>] =
            if selection { &[Self::r5, Self::r6, Self::r7] } else { &[] };
        let stages = [local, &[Self::r4], for_selection, &[Self::r8, Self::r9, Self::r10]];
        while stages.iter().any(|rules| self.apply(rules)) {}
        self.graph
    }

    fn apply(&mut self, rules: &[Rule<'a>]) -> bool {
        self.changed = false;
        let ends: Vec<_> = self.graph.pairs().flat_map(|(a, b)| [(a, b), (b, a)]).collect();
        for (rule, &(at, other)) in rules.iter().cartesian_product(&ends) {
            if self.is(other, at, Circle) {
                rule(self, at, other);
            }
        }
        self.changed
    }

    fn around(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        self.graph.neighbours(node).iter().copied()
    }

    /// `a *-> b o-* c`, unshielded: `b --> c`.
    fn r1(&mut self, b: usize, c: usize) {
        if self
            .around(b)
            .any(|a| self.is(a, b, Arrow) && self.apart(a, c) && self.separators.holds(a, c, b))
        {
            self.direct(b, c);
        }
    }

    /// `a --> b *-> c` or `a *-> b --> c`, and `a *-o c`: `a *-> c`.
    fn r2(&mut self, c: usize, a: usize) {
        let chain = |b| {
            self.is(a, b, Arrow)
                && self.is(b, c, Arrow)
                && (self.is(b, a, Tail) || self.is(c, b, Tail))
        };
        if self.around(c).any(chain) {
            self.decide(a, c, Arrow);
        }
    }

    /// `a *-> b <-* c` and `a *-o d o-* c`, unshielded, and `d *-o b`: `d *-> b`.
    fn r3(&mut self, b: usize, d: usize) {
        let sides = self.around(b).filter(|&a| self.is(a, b, Arrow) && self.is(a, d, Circle));
        if sides.collect_vec().into_iter().tuple_combinations().any(|(a, c)| self.apart(a, c)) {
            self.decide(d, b, Arrow);
        }
    }

    /// A discriminating path `d, …, a, b, c`, and `b o-* c`: `b --> c` if `b` helps to separate
    /// `d` from `c`, and otherwise `a <-> b <-> c`.
    fn r4(&mut self, b: usize, c: usize) {
        let found =
            (self.around(b).filter(|&a| self.is(b, a, Arrow) && self.graph.is_parent(a, c)))
                .find_map(|a| Some((a, self.discriminating_end(a, b, c)?)));
        match found {
            Some((_, d)) if self.separators.holds(d, c, b) => self.direct(b, c),
            Some((a, _)) => [(a, b), (c, b), (b, c)]
                .into_iter()
                .for_each(|(other, at)| self.decide(other, at, Arrow)),
            None => {}
        }
    }

    /// `a o-o b` closes an uncovered cycle of `o-o` edges: all of them are `---`.
    fn r5(&mut self, a: usize, b: usize) {
        if !self.is_undecided(a, b) {
            return;
        }
        let cycle =
            self.around(a).filter(|&c| self.is_undecided(a, c) && self.apart(b, c)).find_map(|c| {
                let walks =
                    self.uncovered_walks(a, c, |from, to| from != b && self.is_undecided(from, to));
                walks
                    .edges
                    .iter()
                    .find(|&&(d, end)| end == b && self.apart(a, d))
                    .map(|&last| walks.to(last))
            });
        for (one, other) in cycle.into_iter().flat_map(|edges| edges.into_iter().chain([(a, b)])) {
            self.decide(one, other, Tail);
            self.decide(other, one, Tail);
        }
    }

    /// `a --- b o-* c`: `b --* c`.
    fn r6(&mut self, b: usize, c: usize) {
        if self.around(b).any(|a| self.is(a, b, Tail) && self.is(b, a, Tail)) {
            self.decide(c, b, Tail);
        }
    }

    /// `a --o b o-* c`, unshielded: `b --* c`.
    fn r7(&mut self, b: usize, c: usize) {
        if self.around(b).any(|a| self.is(a, b, Circle) && self.is(b, a, Tail) && self.apart(a, c))
        {
            self.decide(c, b, Tail);
        }
    }

    /// `a --> b --> c` or `a --o b --> c`, and `a o-> c`: `a --> c`.
    fn r8(&mut self, a: usize, c: usize) {
        let chain = |b| self.is(b, a, Tail) && !self.is(a, b, Tail) && self.graph.is_parent(b, c);
        if self.is(a, c, Arrow) && self.around(a).any(chain) {
            self.decide(c, a, Tail);
        }
    }

    /// `a o-> c`, and an uncovered, potentially directed path `a, b, …, c` with `b` apart from
    /// `c`: `a --> c`.
    fn r9(&mut self, a: usize, c: usize) {
        let leads_to_c =
            |b| self.may_direct(a, b) && self.apart(b, c) && self.reached(a, b).contains(&c);
        if self.is(a, c, Arrow) && self.around(a).any(leads_to_c) {
            self.decide(c, a, Tail);
        }
    }

    /// `a o-> c`, `b --> c <-- d`, and uncovered, potentially directed paths from `a` to `b` and to
    /// `d` whose second variables are apart: `a --> c`.
    fn r10(&mut self, a: usize, c: usize) {
        let parents = self.around(c).filter(|&b| self.graph.is_parent(b, c)).collect_vec();
        if !self.is(a, c, Arrow) || parents.len() < 2 {
            return;
        }
        let parents_reached = |second| {
            let reached = self.reached(a, second);
            (second, parents.iter().filter(|parent| reached.contains(parent)).collect_vec())
        };
        let starts = self
            .around(a)
            .filter(|&b| b != c && self.may_direct(a, b))
            .map(parents_reached)
            .collect_vec();
        let two_ways = starts.iter().tuple_combinations().any(|((one, first), (other, second))| {
            self.apart(*one, *other) && first.iter().any(|b| second.iter().any(|d| b != d))
        });
        if two_ways {
            self.decide(c, a, Tail);
        }
    }

    /// The ends of the uncovered, potentially directed paths that start `start, second`.
    fn reached(&self, start: usize, second: usize) -> Vec<usize> {
        let walks = self.uncovered_walks(start, second, |from, to| self.may_direct(from, to));
        walks.edges.iter().map(|&(_, end)| end).collect()
    }
}
