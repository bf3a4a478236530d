//! NOTEARS (Zheng, Aragam, Ravikumar and Xing 2018): least squares under a smooth constraint that
//! holds only without cycles.

mod objective;
mod solver;

use ndarray::Array2;
use objective::Objective;

use crate::{Admg, Bound, Knowledge, Mark, Pag, Searched};

/// The paper's weight of the lasso penalty.
const LASSO: f64 = 0.1;
/// The paper's least size of an edge's weight.
const THRESHOLD: f64 = 0.3;
const ACYCLIC: f64 = 1e-8;
const MAX_PENALTY: f64 = 1e16;
/// Above this value of the constraint, cutting cycles changes the answer noticeably.
const CYCLIC: f64 = 1e-3;

/// One coefficient of the linear model.
#[derive(Clone, Copy)]
pub(crate) struct Arc {
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) weight: f64,
}

/// The DAG of the paper's method, and the same as a graph with marks.
pub(crate) fn search(covariance: &Array2<f64>, knowledge: &Knowledge) -> (Searched, Admg) {
    let count = covariance.nrows();
    let (mut arcs, bounds) = fit(covariance, knowledge, |from, to| knowledge.allows(from, to));
    arcs.retain(|arc| arc.weight.abs() >= THRESHOLD);
    let (mut dag, mut graph) = (Admg::new(count), Pag::new(count));
    for (from, to) in knowledge.required().chain(arcs.iter().map(|arc| (arc.from, arc.to))) {
        if dag.add_directed(from, to).is_ok() {
            graph.join(from, Mark::Tail, to, Mark::Arrow);
        }
    }
    (Searched { graph, bounds }, dag)
}

/// The coefficients that are not zero, largest first, when only the `allowed` ones may be.
pub(crate) fn fit(
    covariance: &Array2<f64>,
    knowledge: &Knowledge,
    allowed: impl Fn(usize, usize) -> bool,
) -> (Vec<Arc>, Vec<Bound>) {
    let count = covariance.nrows();
    let cells = (0..count).flat_map(|to| (0..count).map(move |from| (from, to)));
    let cells: Vec<_> = cells.filter(|&(from, to)| from != to && allowed(from, to)).collect();
    // Two standardised variables fit equally well either way round. Without the slight tilt they
    // would stay tied, and the constraint would squeeze out both directions.
    let lasso = |&(from, to): &(usize, usize)| match knowledge.requires(from, to) {
        true => 0.0,
        false => LASSO * if from < to { 1.0 } else { 1.01 },
    };
    let lasso: Vec<f64> = cells.iter().map(lasso).collect();
    let mut objective = Objective::new(covariance, &cells);
    let mut weights = vec![0.0; cells.len()];
    let mut violation = f64::INFINITY;
    // The augmented Lagrangian method, with the paper's schedule.
    while violation > ACYCLIC && objective.penalty < MAX_PENALTY {
        let after = solver::minimize(&objective, &lasso, &mut weights);
        if after > 0.25 * violation {
            objective.penalty *= 10.0;
        } else {
            objective.multiplier += objective.penalty * after;
            violation = after;
        }
        if !after.is_finite() {
            break;
        }
    }
    let arcs = cells.iter().zip(weights).map(|(&(from, to), weight)| Arc { from, to, weight });
    let mut arcs: Vec<_> = arcs.filter(|arc| arc.weight.abs() > 0.0).collect();
    arcs.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
    (arcs, (violation > CYCLIC).then_some(Bound::Acyclicity).into_iter().collect())
}

/// Rounds correlations to 14 binary digits. The problem is not convex, and the last
/// bits, which change with units and the order of rows, would lead to other local minima.
pub(crate) fn rounded(correlations: &Array2<f64>) -> Array2<f64> {
    const STEP: f64 = 1.0 / 16384.0;
    let ridge = STEP * (correlations.nrows() as f64).sqrt();
    correlations.mapv(|r| (r / STEP).round() * STEP)
        + Array2::<f64>::eye(correlations.nrows()) * ridge
}
