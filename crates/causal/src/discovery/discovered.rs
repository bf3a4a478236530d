//! The answer of a discovery.

use std::collections::{BTreeMap, BTreeSet};

use super::{Frequency, Method, Note, Reason};
use crate::merge::may_direct;
use crate::{Admg, Pag};

/// How the rows were read, which decides the test and the score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Model {
    /// Linear in the numbers as they are, and in indicators of categories: Fisher's z and BIC.
    Linear,
    /// The same, with some columns replaced by functions of their ranks.
    Ranks,
    /// Tables of counts: G² or Fisher's exact test, and BDeu.
    Counts,
}

/// A graph over all the columns of a table, numbered as in the table.
#[derive(Clone, Debug)]
pub struct Discovered {
    pub(super) graph: Pag,
    pub(super) admg: Admg,
    pub(super) notes: Vec<Note>,
    pub(super) set_aside: Vec<(usize, Reason)>,
    /// By the lower and then the higher end.
    pub(super) frequencies: BTreeMap<(usize, usize), Frequency>,
    pub(super) resamples: usize,
    pub(super) method: Method,
    pub(super) model: Model,
    pub(super) rows: usize,
    pub(super) configurations: Option<usize>,
}

impl Discovered {
    /// The graph, with circles or `---` where the data leave a direction open.
    pub fn graph(&self) -> &Pag {
        &self.graph
    }

    /// One graph without open directions that agrees with [`graph`](Self::graph). Where that has
    /// any, others agree just as well.
    pub fn admg(&self) -> &Admg {
        &self.admg
    }

    /// Whether every way in which `cause` might act on `effect` starts with a `-->` edge. If not,
    /// the graphs that fit the data disagree about that effect (Perković and others 2018), and an
    /// estimate from [`admg`](Self::admg) rests on an arbitrary choice.
    pub fn settles_effect(&self, cause: usize, effect: usize) -> bool {
        let onwards = |from: usize| {
            self.graph
                .neighbours(from)
                .iter()
                .copied()
                .filter(move |&to| may_direct(&self.graph, from, to))
        };
        let mut pending: Vec<usize> =
            onwards(cause).filter(|&next| !self.graph.is_parent(cause, next)).collect();
        let mut seen = BTreeSet::from([cause]);
        while let Some(node) = pending.pop() {
            if seen.insert(node) {
                pending.extend(onwards(node));
            }
        }
        cause == effect || !seen.contains(&effect)
    }

    /// What was set aside, and what limits the answer.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The columns that were left out, other than the ignored ones, and why.
    pub fn set_aside(&self) -> &[(usize, Reason)] {
        &self.set_aside
    }

    /// How sure the edge between two columns is, if there is one and there were resamples.
    pub fn frequency(&self, a: usize, b: usize) -> Option<Frequency> {
        self.frequencies.get(&(a.min(b), a.max(b))).copied()
    }

    /// The number of bootstrap resamples.
    pub fn resamples(&self) -> usize {
        self.resamples
    }

    /// The method that was used.
    pub fn method(&self) -> Method {
        self.method
    }

    /// How the rows were read.
    pub fn model(&self) -> Model {
        self.model
    }

    /// The number of rows used.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of different configurations, if options are known and some rows share theirs.
    pub fn configurations(&self) -> Option<usize> {
        self.configurations
    }
}
