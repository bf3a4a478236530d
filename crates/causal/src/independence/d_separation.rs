//! The oracle that reads independence off a known graph.

use super::{IndependenceTest, in_range};
use crate::{Admg, Error};

/// d-separation in a known graph, as a test that never errs: its p-value is 1 or 0.
#[derive(Clone, Debug)]
pub struct DSeparation<'a> {
    graph: &'a Admg,
    observed: Vec<usize>,
    selection: Vec<usize>,
}

impl<'a> DSeparation<'a> {
    /// The test's variables are the graph's, in order, without the `latent` ones and without the
    /// `selection` ones, on which every question is conditioned.
    pub fn new(graph: &'a Admg, latent: &[usize], selection: &[usize]) -> Result<Self, Error> {
        let count = graph.variables();
        if let Some(&index) = latent.iter().chain(selection).find(|&&index| index >= count) {
            return Err(Error::NoSuchVariable { index, count });
        }
        let observed =
            (0..count).filter(|node| !latent.contains(node) && !selection.contains(node));
        Ok(Self { graph, observed: observed.collect(), selection: selection.to_vec() })
    }
}

impl IndependenceTest for DSeparation<'_> {
    fn variables(&self) -> usize {
        self.observed.len()
    }

    fn p_value(&self, x: usize, y: usize, given: &[usize]) -> Option<f64> {
        in_range(self.variables(), x, y, given).then(|| {
            let mut nodes = self.selection.clone();
            nodes.extend(given.iter().map(|&variable| self.observed[variable]));
            f64::from(self.graph.separated(self.observed[x], self.observed[y], &nodes))
        })
    }
}
