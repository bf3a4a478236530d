//! The causal graph, its best paths, and the root causes on them.

use etiology_causal::effect::{Ace, CausalPath, EdgeEffects, average_causal_effect};
use etiology_causal::{Admg, Discovery, EdgeKind, Knowledge, Method};
use etiology_table::Table;
use itertools::Itertools;
use rayon::prelude::*;

use crate::{Cause, Diagnosis, Edge, Error, Estimate, Evidence, Influence, Path, Warning};

/// The chance of naming a cause in pure noise.
const FALSE_ALARM: f64 = 0.05;

pub(super) struct Ranking {
    /// The options, the events and the objectives, in that order.
    pub(super) table: Table,
    pub(super) graph: Admg,
    pub(super) objectives: Vec<usize>,
    options: usize,
    totals: Vec<Total>,
    /// Strongest first.
    paths: Vec<CausalPath>,
    notes: Vec<String>,
}

/// An option's effect on an objective, by whatever path.
struct Total {
    option: usize,
    objective: usize,
    ace: Ace,
    /// Whether it stands out from all that were tried.
    sure: bool,
}

/// Largest first. An option is set from outside, so unless `learned` says otherwise, its effect
/// needs adjusting for the other options alone.
fn total_effects(
    table: &Table,
    learned: &Admg,
    options: usize,
    objectives: &[usize],
) -> Vec<Total> {
    let varying = (0..options).filter(|&option| !table.columns()[option].is_constant());
    let pairs = varying.cartesian_product(objectives.iter().copied()).collect_vec();
    let direct = Admg::from_directed(learned.variables(), pairs.iter().copied())
        .expect("edges from options to objectives close no cycle");
    let total = |&(option, objective): &(usize, usize)| {
        let graph = if learned.parents(option).is_empty() { &direct } else { learned };
        let ace = average_causal_effect(table, graph, option, objective).ok()?;
        Some(Total {
            option,
            objective,
            sure: ace.p_value * (pairs.len() as f64) < FALSE_ALARM,
            ace,
        })
    };
    let mut totals: Vec<_> = pairs.par_iter().filter_map(total).collect();
    totals.sort_by(|a, b| b.ace.strength.total_cmp(&a.ace.strength));
    totals
}

impl Ranking {
    pub(super) fn learn(evidence: &Evidence, count: usize, seed: u64) -> Result<Self, Error> {
        let (table, roles) = evidence.table()?;
        let (variables, options) = (table.columns().len(), evidence.space.options().len());
        let objectives = (variables - evidence.objectives.len()..variables).collect_vec();
        let failed = |error: etiology_causal::Error| Error::Model(error.into());
        let knowledge = Knowledge::from_roles(&table, &roles).map_err(failed)?;
        let (mut graph, notes) = match Discovery::new(Method::Cadet)
            .seed(seed)
            .run(&table, &knowledge)
        {
            Ok(found) => {
                (found.admg().clone(), found.notes().iter().map(ToString::to_string).collect())
            }
            Err(etiology_causal::Error::TooFewRows { .. }) => (Admg::new(variables), Vec::new()),
            Err(error) => return Err(failed(error)),
        };

        // An event that follows from the objective, as most counters follow from run time, screens
        // options from it. An option that surely moves an objective has a path, found or not.
        let totals = total_effects(&table, &graph, options, &objectives);
        for Total { option, objective, .. } in totals.iter().filter(|total| total.sure) {
            if !graph.ancestors(&[*objective])[*option]
                && knowledge.allows(*option, *objective)
                && !graph.ancestors(&[*option])[*objective]
            {
                graph.add_directed(*option, *objective).map_err(failed)?;
            }
        }

        // Paths also start at events without parents. Nobody can change those, so they are not
        // allowed to crowd out the paths from options.
        let effects = EdgeEffects::estimate(&table, &graph, &objectives);
        let roots = (0..variables).filter(|&v| v < options || graph.parents(v).is_empty());
        let roots = roots.collect_vec();
        let best = objectives.iter().flat_map(|&objective| {
            let from = |starts| effects.strongest_paths(starts, objective, count);
            from(&roots[..options]).into_iter().chain(from(&roots))
        });
        let paths = best.unique_by(|path| path.nodes.clone());
        let paths = paths.sorted_by(|a, b| b.strength.total_cmp(&a.strength)).collect();
        Ok(Self { table, graph, objectives, options, totals, paths, notes })
    }

    /// The options on the paths that were kept.
    pub(super) fn root_causes(&self) -> Vec<usize> {
        let nodes = self.paths.iter().flat_map(|path| path.nodes.iter().copied());
        nodes.filter(|&node| node < self.options).unique().collect()
    }

    pub(super) fn name(&self, variable: usize) -> &str {
        self.table.columns()[variable].name()
    }

    /// Adds the graph, the paths and the causes, and says whether the data supports any cause.
    pub(super) fn explain(&self, diagnosis: &mut Diagnosis) -> bool {
        diagnosis.warnings.extend(self.notes.iter().cloned().map(Warning::Other));
        // Among dozens of columns, FCI joins some option to an objective by chance alone.
        if !self.totals.iter().any(|total| total.sure) {
            diagnosis.warnings.push(Warning::NoStructure);
            return false;
        }
        let effects = self.totals.iter().filter(|total| {
            total.ace.low > 0.0 && self.graph.ancestors(&[total.objective])[total.option]
        });
        let effects = effects.unique_by(|total| total.option).collect_vec();
        let total: f64 = effects.iter().map(|total| total.ace.strength.powi(2)).sum();
        let (roots, name) = (self.root_causes(), |variable| self.name(variable).to_owned());
        for &Total { option, objective, ref ace, .. } in effects {
            let share = ace.strength.powi(2) / total;
            diagnosis.influential.push(Influence { option: name(option), share });
            if roots.contains(&option) {
                let effect = Estimate { value: ace.value, low: ace.low, high: ace.high };
                diagnosis.causes.push(Cause {
                    option: name(option),
                    objective: name(objective),
                    effect,
                });
            }
        }
        let path = |path: &CausalPath| Path {
            nodes: path.nodes.iter().copied().map(name).collect(),
            pace: path.pace,
        };
        diagnosis.paths = self.paths.iter().map(path).collect();
        let edges = self.graph.edges().map(|edge| Edge {
            from: name(edge.from),
            to: name(edge.to),
            bidirected: edge.kind == EdgeKind::Bidirected,
        });
        diagnosis.edges = edges.collect();
        let unknown = self.paths.iter().filter(|path| !path.complete).count();
        diagnosis.warnings.extend((unknown > 0).then(|| {
            Warning::Other(format!(
                "paths with an edge whose effect the data does not determine, counted as 0: {unknown}"
            ))
        }));
        true
    }
}
