//! How often an edge comes back when the rows are drawn again.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::evidence::Evidence;
use super::{Discovery, Method, Test};
use crate::sample::Configurations;
use crate::{Bound, Edge, Error, Knowledge, Pag, Searched};

/// With fewer configurations than this, a draw of whole configurations would often lose a level
/// of some option, so rows are drawn within each.
const MIN_DRAWN_CONFIGURATIONS: usize = 20;

/// The shares of bootstrap resamples that agree with an edge.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frequency {
    /// The share in which its ends are joined.
    pub adjacent: f64,
    /// The share in which it has the same marks too.
    pub identical: f64,
}

impl Discovery {
    /// How many resamples take about a second at most, after a search that `found` this in rows
    /// that were, or were not, read as `counts`.
    pub(super) fn quick_resamples(&self, found: &Searched, rows: usize, counts: bool) -> usize {
        let variables = found.graph.variables();
        let small = match self.method {
            _ if self.test == Test::FisherExact => false,
            _ if counts => variables * variables * rows <= 3_000_000,
            Method::Notears => variables <= 25,
            Method::Fci | Method::Cadet => variables <= 50,
            Method::BossFci | Method::Boss => variables <= 80,
        };
        let dense = found.bounds.iter().any(|&bound| bound != Bound::PossibleDsep);
        match found.graph.edges().count() * if counts { 4 } else { 1 } {
            _ if !small || dense || variables * rows > 500_000 => 0,
            ..=130 => 50,
            131..=300 => 20,
            _ => 0,
        }
    }
}

/// The frequency of each edge of `graph`.
pub(super) fn frequencies(
    graph: &Pag,
    evidence: &Evidence,
    groups: &Configurations,
    settings: &Discovery,
    knowledge: &Knowledge,
    resamples: usize,
) -> Result<Vec<(Edge, Frequency)>, Error> {
    let edges: Vec<Edge> = graph.edges().collect();
    let agreement = |resample: usize| {
        let seed = settings.seed.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(resample as u64);
        let rows = draw(groups, &mut Xoshiro256PlusPlus::seed_from_u64(seed));
        let again = evidence.resampled(rows).search(&settings.seed(seed), knowledge)?.0.graph;
        let votes = |edge: &Edge| {
            [again.adjacent(edge.from, edge.to), again.edge(edge.from, edge.to) == Some(*edge)]
                .map(u32::from)
        };
        Ok::<Vec<_>, Error>(edges.iter().map(votes).collect())
    };
    let add = |a: Vec<[u32; 2]>, b: Vec<[u32; 2]>| {
        Ok(a.iter().zip(b).map(|(a, b)| [a[0] + b[0], a[1] + b[1]]).collect())
    };
    let wanted = if edges.is_empty() { 0 } else { resamples };
    let votes =
        (0..wanted).into_par_iter().map(agreement).try_reduce(|| vec![[0; 2]; edges.len()], add)?;
    let share = |votes: u32| f64::from(votes) / resamples as f64;
    let frequencies = votes.into_iter().map(|[adjacent, identical]| Frequency {
        adjacent: share(adjacent),
        identical: share(identical),
    });
    Ok(edges.into_iter().zip(frequencies).collect())
}

fn draw(groups: &Configurations, rng: &mut Xoshiro256PlusPlus) -> Vec<usize> {
    let mut rows = Vec::with_capacity(groups.rows.len());
    let whole = groups.len() >= MIN_DRAWN_CONFIGURATIONS || groups.rows.len() < 3 * groups.len();
    for group in groups.groups() {
        if whole {
            rows.extend(groups.group(rng.random_range(0..groups.len())));
        } else {
            rows.extend(group.iter().map(|_| group[rng.random_range(0..group.len())]));
        }
    }
    rows
}
