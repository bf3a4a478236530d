//! Finds the columns that others determine exactly. Left in, they would hide each other's edges.

use etiology_numeric::dot;
use etiology_table::Kind;
use foldhash::HashMap;
use itertools::Itertools;

use super::{Note, Reason};
use crate::sample::{EXACT_FIT, MAX_LEVELS, Variable};
use crate::{Correlations, Knowledge};

/// With fewer rows than this to spare, an exact fit may be chance.
const SPARE_ROWS: usize = 5;
/// A standardised coefficient below this is rounding error.
const NEGLIGIBLE: f64 = 1e-5;

/// Which variables to set aside. Of those that say the same, it keeps the one that knowledge
/// singles out, or else the first by name.
pub(super) struct Redundancy<'a> {
    variables: &'a [Variable<'a>],
    knowledge: &'a Knowledge,
    pub(super) removed: Vec<(usize, Reason)>,
    pub(super) notes: Vec<Note>,
}

impl<'a> Redundancy<'a> {
    pub(super) fn new(variables: &'a [Variable], knowledge: &'a Knowledge) -> Self {
        Self { variables, knowledge, removed: Vec::new(), notes: Vec::new() }
    }

    /// The variables still in, those that most deserve to stay first.
    fn remaining(&self) -> Vec<usize> {
        let kept = (0..self.variables.len())
            .filter(|&at| self.removed.iter().all(|(gone, _)| *gone != at));
        kept.sorted_by_key(|&at| !self.knowledge.singles_out(at)).collect()
    }

    fn names(&self, variables: impl IntoIterator<Item = usize>) -> Vec<String> {
        variables.into_iter().sorted().map(|at| self.variables[at].name.to_owned()).collect()
    }

    fn found_copy(&mut self, copy: usize, original: usize) {
        let twins = self.knowledge.is_option(copy) == self.knowledge.is_option(original);
        let required = self.knowledge.required().any(|(from, to)| from == copy || to == copy);
        if self.knowledge.singles_out(copy) && (required || !twins) {
            self.notes.push(Note::Collinear(self.names([copy, original])));
        } else {
            self.removed.push((copy, Reason::CopyOf(self.variables[original].name.into())));
        }
    }

    /// Finds categories that split the rows in the same way as others.
    pub(super) fn find_relabelled(&mut self, numbers_too: bool) {
        let mut seen = HashMap::default();
        for at in self.remaining() {
            let variable = &self.variables[at];
            let binary = variable.levels.as_ref().is_some_and(|levels| levels.len() == 2);
            let counted = numbers_too || binary || variable.kind == Kind::Categorical;
            let Some(mut codes) = counted.then(|| variable.codes().ok()).flatten() else {
                continue;
            };
            let (mut labels, mut next) = ([None; MAX_LEVELS], 0..);
            for code in &mut codes {
                *code = *labels[usize::from(*code)].get_or_insert_with(|| next.next().unwrap_or(0));
            }
            let original = *seen.entry(codes).or_insert(at);
            if original != at {
                self.found_copy(at, original);
            }
        }
    }

    /// Finds numbers that are linear functions of one other, and then of several.
    pub(super) fn find_linear(&mut self, data: &Correlations) {
        let r = |a: usize, b: usize| data.row(data.block(a).start)[data.block(b).start];
        let mut singles = Vec::new();
        for at in self.remaining().into_iter().filter(|&at| data.block(at).len() == 1) {
            match singles.iter().find(|&&original| 1.0 - r(at, original).powi(2) <= EXACT_FIT) {
                Some(&original) => self.found_copy(at, original),
                None => singles.push(at),
            }
        }
        // A Cholesky factor, grown one variable at a time.
        let (mut basis, mut lower): (Vec<usize>, Vec<Vec<f64>>) = (Vec::new(), Vec::new());
        singles.reverse();
        while let Some(at) = singles.pop().filter(|_| basis.len() + SPARE_ROWS < data.rows()) {
            let mut row = Vec::with_capacity(basis.len() + 1);
            for (&other, above) in basis.iter().zip(&lower) {
                row.push((r(at, other) - dot(&row, above)) / above[row.len()]);
            }
            let left = 1.0 - dot(&row, &row);
            if left > EXACT_FIT {
                row.push(left.sqrt());
                basis.push(at);
                lower.push(row);
            } else if let Some(place) = self.found_sum(at, &basis, &coefficients(&lower, row)) {
                singles.push(at);
                singles.extend(basis.drain(place..).skip(1).rev());
                lower.truncate(place);
            }
        }
    }

    /// Sets aside one variable of an exact relation: the one with the largest standardised
    /// coefficient, as a total has. Returns its place in the basis, if it is there.
    fn found_sum(&mut self, at: usize, basis: &[usize], coefficients: &[f64]) -> Option<usize> {
        let terms =
            basis.iter().copied().zip(coefficients.iter().map(|c| c.abs())).chain([(at, 1.0)]);
        let terms = terms.filter(|&(_, size)| size > NEGLIGIBLE).collect_vec();
        let members = || terms.iter().map(|&(member, _)| member);
        let droppable = terms.iter().filter(|&&(member, _)| !self.knowledge.singles_out(member));
        let Some(&(dropped, _)) =
            droppable.max_by_key(|&&(member, size)| ((size / NEGLIGIBLE).round() as u64, member))
        else {
            // Options may depend on each other freely, since none is ever regressed on another.
            if !members().all(|member| self.knowledge.is_option(member)) {
                self.notes.push(Note::Collinear(self.names(members())));
            }
            return None;
        };
        self.removed.push((
            dropped,
            Reason::FunctionOf(self.names(members().filter(|&member| member != dropped))),
        ));
        basis.iter().position(|&member| member == dropped)
    }
}

/// Solves `Lᵀ x = row`.
fn coefficients(lower: &[Vec<f64>], mut row: Vec<f64>) -> Vec<f64> {
    for (index, above) in lower.iter().enumerate().rev() {
        row[index] /= above[index];
        let solved = row[index];
        row[..index].iter_mut().zip(above).for_each(|(cell, factor)| *cell -= solved * factor);
    }
    row
}
