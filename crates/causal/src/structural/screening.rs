//! Picks the few events, of perhaps hundreds, that bear on the objectives.

use etiology_numeric::dot;
use etiology_table::{Column, Role, Table};
use itertools::Itertools;

use crate::Knowledge;

/// A model has at most this many events, besides those that the caller needs.
const MOST_EVENTS: usize = 8;
/// Correlations are taken over at most this many rows, evenly spaced.
const MOST_ROWS: usize = 4096;
/// An event that more of the rows lack would cost every mechanism those rows.
const MOST_MISSING: f64 = 0.34;

/// The events to model: those `needed`, those in a required edge, and the most telling others.
pub(super) fn screen(table: &Table, knowledge: &Knowledge, needed: &[usize]) -> Vec<usize> {
    let (columns, roles) = (table.columns(), knowledge.roles());
    let with_role = |wanted: fn(&Role) -> bool| roles.iter().positions(wanted).collect_vec();
    let required = knowledge.required().flat_map(|(from, to)| [from, to]);
    let is_event = |&column: &usize| roles[column] == Role::Event && !columns[column].is_constant();
    let mut chosen = needed.iter().copied().chain(required).filter(is_event).unique().collect_vec();

    let usable = |column: &usize| {
        let missing = columns[*column].values().iter().filter(|value| value.is_nan()).count();
        is_event(column)
            && !chosen.contains(column)
            && missing as f64 <= MOST_MISSING * table.rows() as f64
    };
    let others = (0..columns.len()).filter(usable).collect_vec();
    let room = MOST_EVENTS.min(table.rows() / 5);
    if others.len() <= room {
        chosen.extend(others);
        return chosen;
    }

    let limit = chosen.len() + room;
    let features =
        |columns_of: &[usize]| columns_of.iter().map(|&c| ranks(&columns[c])).collect_vec();
    let (options, candidates) =
        (features(&with_role(|role| *role == Role::Option)), features(&others));
    let add = |chosen: &mut Vec<usize>, target: usize, given: &[Vec<f64>], most: usize| {
        let allowed = |candidate: usize| knowledge.allows(others[candidate], target);
        let found = forward(ranks(&columns[target]), given, &candidates, allowed, most);
        let new =
            found.into_iter().map(|candidate| others[candidate]).filter(|c| !chosen.contains(c));
        let new = new.take(limit - chosen.len()).collect_vec();
        chosen.extend(new);
    };
    // Without the options, their mediators stand out; with them, the other causes do.
    let objectives = with_role(|role| matches!(role, Role::Objective(_)));
    for given in [&[][..], &options] {
        for &objective in &objectives {
            add(&mut chosen, objective, given, (3 / objectives.len()).max(1));
        }
    }
    for place in 0..limit {
        if let Some(&event) = chosen.get(place) {
            add(&mut chosen, event, &options, 1);
        }
    }
    chosen
}

/// Centred ranks of unit length; a missing cell is in the middle.
fn ranks(column: &Column) -> Vec<f64> {
    let values = column.values().iter().step_by(column.values().len().div_ceil(MOST_ROWS).max(1));
    let sorted =
        values.clone().filter(|v| !v.is_nan()).sorted_by(|a, b| a.total_cmp(b)).collect_vec();
    let rank = |value: &f64| {
        let below =
            sorted.partition_point(|&v| v < value) + sorted.partition_point(|&v| v <= value);
        if value.is_nan() { 0.0 } else { below as f64 - sorted.len() as f64 }
    };
    let ranks = values.map(rank).collect_vec();
    let length = dot(&ranks, &ranks).sqrt().max(1.0);
    ranks.into_iter().map(|rank| rank / length).collect()
}

/// Forward selection by the extended BIC (Chen and Chen 2008), which allows for the number of
/// candidates.
fn forward(
    target: Vec<f64>,
    given: &[Vec<f64>],
    candidates: &[Vec<f64>],
    allowed: impl Fn(usize) -> bool,
    most: usize,
) -> Vec<usize> {
    // Less than this much of a unit vector is left of a copy.
    const COPY: f64 = 1e-4;
    let rows = target.len() as f64;
    let given = if given.len() as f64 <= rows / 3.0 { given } else { &[] };
    let mut left = [given, candidates, &[target]].concat();
    let remove = |left: &mut [Vec<f64>], pivot: usize| {
        let (basis, length) = (left[pivot].clone(), dot(&left[pivot], &left[pivot]));
        for vector in left.iter_mut().filter(|_| length > COPY) {
            let part = dot(vector, &basis) / length;
            vector.iter_mut().zip(&basis).for_each(|(entry, basis)| *entry -= part * basis);
        }
    };
    (0..given.len()).for_each(|pivot| remove(&mut left, pivot));
    let penalty = rows.ln() + 2.0 * (candidates.len() as f64).ln();
    let mut found = Vec::new();
    while found.len() < most {
        let residual = &left[left.len() - 1];
        let unexplained = dot(residual, residual);
        let explained = |candidate: usize| {
            let vector = &left[given.len() + candidate];
            let length = dot(vector, vector);
            let usable = length > COPY && unexplained > COPY && allowed(candidate);
            (
                candidate,
                if usable { dot(vector, residual).powi(2) / (length * unexplained) } else { 0.0 },
            )
        };
        match (0..candidates.len()).map(explained).min_by(|a, b| b.1.total_cmp(&a.1)) {
            Some((best, part)) if -rows * (1.0 - part.min(1.0)).ln() > penalty => {
                remove(&mut left, given.len() + best);
                found.push(best);
            }
            _ => break,
        }
    }
    found
}
