//! The hypergraph whose edges are the failing runs.

use etiology_spectra::{Groups, HitSpectrum, Hits};
use foldhash::{HashMap, HashSet};

/// Sets of components, each known to hold a fault. In other words, a hypergraph.
#[derive(Clone, Debug, PartialEq)]
pub struct Conflicts {
    /// Over the vertices `0..labels.len()`.
    pub(crate) edges: Vec<Hits>,
    /// The caller's number for each vertex, ascending.
    pub(crate) labels: Vec<usize>,
    /// The passing runs through each vertex, which guide a heuristic search.
    pub(crate) passed: Vec<usize>,
}

impl Conflicts {
    /// The hypergraph with these edges. With no edge, the empty set is its one minimal hitting set; with
    /// an empty edge, it has none.
    pub fn new(edges: impl IntoIterator<Item = impl AsRef<[usize]>>) -> Self {
        let edges: Vec<_> = edges.into_iter().collect();
        let distinct: HashSet<usize> =
            edges.iter().flat_map(|edge| edge.as_ref()).copied().collect();
        let mut labels = Vec::from_iter(distinct);
        labels.sort_unstable();
        let vertex: HashMap<usize, usize> = labels.iter().copied().zip(0..).collect();
        let edges =
            edges.iter().map(|edge| edge.as_ref().iter().map(|label| vertex[label]).collect());
        Self { edges: edges.collect(), passed: vec![0; labels.len()], labels }
    }

    /// The failing runs of a spectrum, less those that went through nothing.
    pub fn from_spectrum(spectrum: &HitSpectrum) -> Self {
        let edges = spectrum.failing_runs().map(|run| run.hits()).filter(|hits| !hits.is_empty());
        let passed = spectrum.tallies().iter().map(|tally| tally.passed).collect();
        Self::numbered(edges.cloned().collect(), passed)
    }

    pub(crate) fn numbered(edges: Vec<Hits>, passed: Vec<usize>) -> Self {
        Self { edges, labels: (0..passed.len()).collect(), passed }
    }

    /// The numbers that a hitting set may hold, ascending.
    pub fn members(&self) -> &[usize] {
        &self.labels
    }

    /// The members of each conflict, ascending.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = impl Iterator<Item = usize>> {
        self.edges.iter().map(|edge| edge.iter().map(|vertex| self.labels[vertex]))
    }

    /// The hypergraph with one vertex for those in the same edges, and the labels that each stands for.
    pub(crate) fn grouped(&self) -> (Self, Vec<Vec<usize>>) {
        let groups = Groups::by_rows(self.labels.len(), &self.edges);
        let edges = self
            .edges
            .iter()
            .map(|edge| edge.iter().map(|vertex| groups.group_of(vertex)).collect());
        let fewest = |members: &[usize]| {
            members.iter().map(|&vertex| self.passed[vertex]).min().unwrap_or(0)
        };
        let labels =
            |members: &[usize]| members.iter().map(|&vertex| self.labels[vertex]).collect();
        (
            Self::numbered(edges.collect(), groups.iter().map(fewest).collect()),
            groups.iter().map(labels).collect(),
        )
    }
}
