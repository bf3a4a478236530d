//! The effects that a view reports.

use etiology_causal::Discovered;
use etiology_causal::effect::average_causal_effect;
use etiology_table::{Role, Table};
use itertools::Itertools;
use serde::Serialize;

use super::view::{Link, Variable};

/// Unasked, the edges' effects are estimated only up to this many edges.
const FEW_EDGES: usize = 30;
/// Unasked, effects are estimated only up to this many rows times effects.
const QUICK_ROWS: usize = 2_000_000;

#[derive(Clone, Debug, Serialize)]
pub(super) struct Effect {
    pub(super) from: String,
    pub(super) to: String,
    #[serde(flatten)]
    pub(super) outcome: Outcome,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(super) enum Outcome {
    Estimate { ace: f64, low: f64, high: f64, strength: f64, adjusted_for: Vec<String> },
    Unknown { no_estimate: String },
}

/// The effects asked for, or else the usual ones, the strongest first.
pub(super) fn estimate(
    table: &Table,
    found: &Discovered,
    columns: &[Variable],
    edges: &[Link],
    asked: &[(usize, usize)],
) -> Vec<Effect> {
    let pairs = if asked.is_empty() { usual_pairs(found, columns, edges) } else { asked.to_vec() };
    let name = |column: usize| columns[column].name.clone();
    let outcome = |cause: usize, effect: usize| {
        if let Some(&unused) = [cause, effect].iter().find(|&&column| !columns[column].used) {
            return Err(format!("{} was left out", name(unused)));
        } else if !found.settles_effect(cause, effect) {
            return Err(
                "not identifiable: the data leave its direction or a hidden cause open".into()
            );
        } else if !found.admg().descendants(&[cause])[effect] {
            return Err("no causal path was found".into());
        }
        let ace = average_causal_effect(table, found.admg(), cause, effect)
            .map_err(|why| why.to_string())?;
        let adjusted_for = ace.adjusted_for.into_iter().map(name).sorted().collect();
        Ok(Outcome::Estimate {
            ace: ace.value,
            low: ace.low,
            high: ace.high,
            strength: ace.strength,
            adjusted_for,
        })
    };
    let effect = |&(from, to): &(usize, usize)| {
        let outcome =
            outcome(from, to).unwrap_or_else(|no_estimate| Outcome::Unknown { no_estimate });
        Effect { from: name(from), to: name(to), outcome }
    };
    let mut effects: Vec<Effect> = pairs.iter().map(effect).collect();
    effects.sort_by(|a, b| {
        b.strength().total_cmp(&a.strength()).then_with(|| (&a.from, &a.to).cmp(&(&b.from, &b.to)))
    });
    effects
}

fn usual_pairs(found: &Discovered, columns: &[Variable], edges: &[Link]) -> Vec<(usize, usize)> {
    let with_role = |wanted: fn(Role) -> bool| {
        columns.iter().positions(move |column| column.used && wanted(column.role))
    };
    let objectives = with_role(|role| matches!(role, Role::Objective(_))).collect_vec();
    let mut pairs =
        with_role(|role| role == Role::Option).cartesian_product(objectives).collect_vec();
    if pairs.is_empty() && edges.len() <= FEW_EDGES {
        pairs.extend(edges.iter().map(|link| (link.edge.from, link.edge.to)));
    }
    if pairs.len() * found.rows() <= QUICK_ROWS { pairs } else { Vec::new() }
}

impl Effect {
    /// In standard deviations of the effect; below zero without an estimate.
    fn strength(&self) -> f64 {
        match self.outcome {
            Outcome::Estimate { strength, .. } => strength,
            Outcome::Unknown { .. } => -1.0,
        }
    }
}
