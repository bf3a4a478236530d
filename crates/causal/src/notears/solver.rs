//! Orthant-wise L-BFGS (Andrew and Gao 2007) for a smooth function plus a lasso penalty.
//!
//! Almost all of the problem's ill conditioning is on the Hessian's diagonal, and almost all
//! weights are zero. So the diagonal preconditions each step, which touches only the free weights.

use std::collections::VecDeque;

use etiology_numeric::dot;

use super::objective::{Evaluation, Objective};

const MEMORY: usize = 8;
const MAX_STEPS: usize = 500;
const MAX_HALVINGS: usize = 40;
/// The search stops when this many steps in a row each gain less than [`STALL`] a weight.
const PATIENCE: usize = 3;
const STALL: f64 = 1e-7;

/// How the weights and the gradient changed in one step.
type Change = (Vec<f64>, Vec<f64>);

/// Moves `weights` to a local minimum, and returns the constraint's value there.
pub(super) fn minimize(objective: &Objective, lasso: &[f64], weights: &mut Vec<f64>) -> f64 {
    let total = |at: &Evaluation, weights: &[f64]| {
        at.value + weights.iter().zip(lasso).map(|(w, l)| w.abs() * l).sum::<f64>()
    };
    let mut here = objective.at(weights);
    let mut value = total(&here, weights);
    let mut history = VecDeque::new();
    let mut stalled = 0;
    for _ in 0..MAX_STEPS {
        let slope_at = |i: usize| match weights[i] {
            0.0 => (here.gradient[i].abs() - lasso[i]).max(0.0).copysign(here.gradient[i]),
            weight => here.gradient[i] + lasso[i].copysign(weight),
        };
        let free: Vec<usize> = (0..weights.len())
            .filter(|&i| weights[i] != 0.0 || here.gradient[i].abs() > lasso[i])
            .collect();
        let slope: Vec<f64> = free.iter().map(|&i| slope_at(i)).collect();
        let step = newton_step(&free, &slope, &here.curvature, &history);
        let accepted = (0..MAX_HALVINGS).find_map(|halvings| {
            let (mut moved, mut expected) = (weights.clone(), 0.0);
            for ((&i, slope), step) in free.iter().zip(&slope).zip(&step) {
                // A weight stops at zero, and leaves zero only downhill.
                let side = if weights[i] == 0.0 { -slope } else { weights[i] };
                let next = weights[i] - step * 0.5f64.powi(halvings as i32);
                moved[i] = if next * side > 0.0 { next } else { 0.0 };
                expected += slope * (moved[i] - weights[i]);
            }
            let there = objective.at(&moved);
            let reached = total(&there, &moved);
            (reached <= value + 1e-4 * expected.min(0.0)).then_some((moved, there, reached))
        });
        let Some((moved, there, reached)) = accepted else { break };
        let difference =
            |after: &[f64], before: &[f64]| after.iter().zip(before).map(|(a, b)| a - b).collect();
        history.truncate(MEMORY - 1);
        history
            .push_front((difference(&moved, weights), difference(&there.gradient, &here.gradient)));
        stalled = if value - reached <= STALL * free.len() as f64 { stalled + 1 } else { 0 };
        (*weights, here, value) = (moved, there, reached);
        if stalled == PATIENCE {
            break;
        }
    }
    here.violation
}

/// The two-loop recursion, on the free weights. `history` has the latest change first.
fn newton_step(
    free: &[usize],
    slope: &[f64],
    curvature: &[f64],
    history: &VecDeque<Change>,
) -> Vec<f64> {
    let gather = |all: &[f64]| -> Vec<f64> { free.iter().map(|&i| all[i]).collect() };
    let add = |to: &mut [f64], factor: f64, vector: &[f64]| {
        to.iter_mut().zip(vector).for_each(|(t, v)| *t += factor * v)
    };
    let curvature = gather(curvature);
    let mut step = slope.to_vec();
    let mut pairs = Vec::with_capacity(history.len());
    for (moved, turned) in history.iter().map(|(moved, turned)| (gather(moved), gather(turned))) {
        let bend = dot(&moved, &turned);
        if bend > 1e-16 {
            let along = dot(&moved, &step) / bend;
            add(&mut step, -along, &turned);
            pairs.push((moved, turned, bend, along));
        }
    }
    let scale = pairs.first().map_or(1.0, |(_, turned, bend, _)| {
        bend / turned.iter().zip(&curvature).map(|(t, c)| t * t / c).sum::<f64>()
    });
    step.iter_mut().zip(&curvature).for_each(|(step, curvature)| *step *= scale / curvature);
    for (moved, turned, bend, along) in pairs.iter().rev() {
        let correction = along - dot(turned, &step) / bend;
        add(&mut step, correction, moved);
    }
    step
}
