//! From the best DAG to a partial ancestral graph, in the manner of GFCI (Ogarrio, Spirtes and
//! Ramsey 2016).
//!
//! A DAG imitates `x --> a <-> y` by `a --> y` and an extra edge between `x` and `y`. So an extra
//! edge lies in a triangle, and its ends are independent once the third corner is left out.

use itertools::Itertools;
use rayon::prelude::*;

use crate::fci::{Orientation, Separators};
use crate::{Admg, IndependenceTest, Knowledge, Mark, Pag};

/// How many sets are tried from each end of an edge.
const MAX_TESTS: usize = 64;

pub(super) fn pag(
    dag: &Admg,
    test: &dyn IndependenceTest,
    alpha: f64,
    knowledge: &Knowledge,
) -> Pag {
    let mut skeleton = Pag::new(dag.variables());
    dag.edges().for_each(|edge| skeleton.join(edge.from, Mark::Circle, edge.to, Mark::Circle));
    let mut separators = Separators::of_dag(dag);
    let pairs =
        skeleton.pairs().filter(|&(x, y)| !knowledge.requires_adjacency(x, y)).collect_vec();
    let search = |&(x, y): &(usize, usize)| {
        separator(dag, &skeleton, test, alpha, x, y).map(|given| (x, y, given))
    };
    for (x, y, given) in pairs.par_iter().filter_map(search).collect::<Vec<_>>() {
        skeleton.separate(x, y);
        separators.record(x, y, given);
    }
    Orientation::new(&skeleton, &separators, knowledge).complete(false)
}

/// A set that separates two variables which the DAG joins.
fn separator(
    dag: &Admg,
    skeleton: &Pag,
    test: &dyn IndependenceTest,
    alpha: f64,
    x: usize,
    y: usize,
) -> Option<Vec<usize>> {
    let corners =
        skeleton.neighbours(x).iter().copied().filter(|&z| skeleton.adjacent(z, y)).collect_vec();
    if corners.is_empty() {
        return None;
    }
    let mode = 3;
    let mut best: Option<(f64, Vec<usize>)> = None;
    for (end, other) in [(x, y), (y, x)] {
        if mode & 1 == 1 && !dag.parents(end).contains(&other) {
            continue;
        }
        let base = dag
            .parents(end)
            .iter()
            .copied()
            .filter(|z| *z != other && !corners.contains(z))
            .collect_vec();
        for left_out in corners.iter().powerset().skip(1).take(MAX_TESTS) {
            let given = base
                .iter()
                .chain(corners.iter().filter(|z| !left_out.contains(z)))
                .copied()
                .collect_vec();
            let Some(p) = test.p_value(x, y, &given).filter(|&p| p > alpha) else { continue };
            if mode & 2 == 2 {
                let bad = left_out
                    .iter()
                    .flat_map(|&&a| dag.parents(a))
                    .filter(|&&w| w != end && !skeleton.adjacent(w, end))
                    .any(|&w| test.p_value(w, end, &given).is_some_and(|p| p < alpha * 0.1));
                if bad {
                    continue;
                }
            }
            if best.as_ref().is_none_or(|b| p > b.0) {
                best = Some((p, given));
            }
        }
    }
    best.map(|b| b.1)
}
