//! The paths by which the causes reach the objectives.

use etiology_causal::effect::EdgeEffects;
use etiology_causal::structural::{self, StructuralModel};
use etiology_causal::{Admg, Knowledge};
use itertools::Itertools;

use crate::{Diagnosis, Edge, Error, Evidence, Path, Warning};

/// So many paths are shown from each cause to each objective.
const PATHS: usize = 3;

pub(super) fn explain(
    diagnosis: &mut Diagnosis,
    evidence: &Evidence,
    seed: u64,
) -> Result<(), Error> {
    if diagnosis.causes.is_empty() {
        return Ok(());
    }
    let (table, roles) = evidence.table()?;
    let objectives: Vec<_> =
        roles.objectives.iter().map(|(o, _)| table.position(o)).try_collect()?;
    let mut graph = if roles.events.is_empty() {
        Admg::new(table.columns().len())
    } else {
        StructuralModel::learn(&table, &roles, &[], seed)?.explanation(&objectives)
    };
    let knowledge = Knowledge::from_roles(&table, &roles).map_err(structural::Error::from)?;
    let mut causes = Vec::new();
    for cause in &diagnosis.causes {
        let (option, objective) =
            (table.position(&cause.option)?, table.position(&cause.objective)?);
        // An effect that no event is sure to carry is shown as direct.
        if !graph.descendants(&[option])[objective] {
            if knowledge.allows(option, objective) {
                graph.add_directed(option, objective).map_err(structural::Error::from)?;
            } else {
                let (option, objective) = (cause.option.clone(), cause.objective.clone());
                diagnosis.warnings.push(Warning::ForbiddenEffect { option, objective });
            }
        }
        causes.push(option);
    }
    let effects = EdgeEffects::estimate(&table, &graph, &objectives);
    let name = |&variable: &usize| table.columns()[variable].name().to_owned();
    let pairs = causes.iter().cartesian_product(&objectives);
    let paths =
        pairs.flat_map(|(&cause, &objective)| effects.strongest_paths(&[cause], objective, PATHS));
    let paths =
        paths.map(|path| Path { nodes: path.nodes.iter().map(name).collect(), pace: path.pace });
    diagnosis.paths = paths.collect();
    let leads = graph.ancestors(&objectives);
    for to in (0..leads.len()).filter(|&to| leads[to]) {
        let edge = |from| Edge { from: name(from), to: name(&to), bidirected: false };
        diagnosis.edges.extend(graph.parents(to).iter().map(edge));
    }
    Ok(())
}
