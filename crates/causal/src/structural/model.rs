use etiology_table::{Column, Kind, Role, Roles, Table, Value};
use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use super::mechanism::{Fitter, Mechanism, seed_for};
use super::process::LANES;
use super::{Counterfactual, Error, mediation, order, screening};
use crate::{Admg, Knowledge};

/// A counterfactual has this many sets of draws.
const ROUNDS: usize = 32;

/// Each variable as a function of its parents, plus noise of its own.
///
/// The functions are non-linear, with interactions, and uncertain: each is a mixture of Gaussian
/// processes. The noise is additive on a scale that is learned too, such as the logarithm.
#[derive(Clone, Debug)]
pub struct StructuralModel {
    table: Table,
    graph: Admg,
    /// The variables modelled, causes first.
    equations: Vec<(usize, Option<Mechanism>)>,
    /// The variables that are never guessed where a row lacks them.
    essential: Vec<usize>,
    seed: u64,
}

impl StructuralModel {
    /// Fits a mechanism to each variable that has parents in `graph`, whose variables are the
    /// table's columns.
    pub fn fit(table: &Table, graph: &Admg, seed: u64) -> Result<Self, Error> {
        let (expected, found) = (table.columns().len(), graph.variables());
        if expected != found {
            return Err(crate::Error::Mismatch { what: "variables", expected, found }.into());
        }
        let caused = (0..found).filter(|&variable| !graph.parents(variable).is_empty());
        let fitter = Fitter::new(table, caused.count(), seed);
        let fit = |variable: usize| (variable, fitter.fit(variable, graph.parents(variable)));
        let equations = graph.topological_order().into_par_iter().map(fit).collect();
        Ok(Self { table: table.clone(), graph: graph.clone(), equations, essential: vec![], seed })
    }

    /// Learns the graph as well. Of many events, the model keeps the few that bear most on the
    /// objectives, and those that are `needed` because they will be set or read.
    pub fn learn(table: &Table, roles: &Roles, needed: &[&str], seed: u64) -> Result<Self, Error> {
        let knowledge = Knowledge::from_roles(table, roles)?.with_roles(&roles.assign(table)?)?;
        let needed: Vec<usize> = needed.iter().map(|name| table.position(name)).try_collect()?;
        let events = screening::screen(table, &knowledge, &needed);
        let role = |column: usize| knowledge.roles()[column];
        let named = |&column: &usize| matches!(role(column), Role::Option | Role::Objective(_));
        let essential = (0..table.columns().len()).filter(named).collect_vec();
        let (constant, varying): (Vec<usize>, Vec<usize>) = (essential.iter().chain(&needed))
            .filter(|&&column| role(column) != Role::Ignored)
            .chain(&events)
            .unique()
            .partition(|&&column| table.columns()[column].is_constant());
        // By name, so that the order of the columns decides nothing.
        let varying =
            varying.into_iter().sorted_by_key(|&c| table.columns()[c].name()).collect_vec();

        let mut equations = order::learn(table, &knowledge, &varying, seed)?;
        let mut graph = Admg::new(table.columns().len());
        for (variable, mechanism) in &mut equations {
            let required = |parent: &usize| knowledge.requires(*parent, *variable);
            // An event that its inputs explain no better than chance is background: it stays as it was.
            mechanism.take_if(|m| {
                role(*variable) == Role::Event
                    && m.evidence() <= 0.0
                    && !m.parents.iter().any(required)
            });
            if let Some(mechanism) = mechanism {
                let required = mechanism.parents.iter().copied().filter(required);
                for parent in mechanism.sure_parents().chain(required) {
                    graph.add_acyclic(parent, *variable);
                }
                // Setting an event apart from its cause asks how the two share their effect. A
                // prior that favours either one alone would answer in place of the data.
                let set = mechanism.parents.iter().filter(|p| needed.contains(p)).collect_vec();
                let feeds = |(&&a, &&b): (&&usize, &&usize)| graph.ancestors(&[b])[a] && a != b;
                if set.iter().cartesian_product(&set).any(feeds)
                    && let Some(dense) =
                        Fitter::dense(table, seed).fit(*variable, &mechanism.parents)
                {
                    *mechanism = dense;
                }
            }
        }
        equations.extend(constant.into_iter().map(|variable| (variable, None)));
        Ok(Self { table: table.clone(), graph, equations, essential, seed })
    }

    /// The edges that were given, or that the data leaves no doubt of. A learned model's
    /// counterfactuals also allow for the doubtful ones.
    pub fn graph(&self) -> &Admg {
        &self.graph
    }

    /// As [`graph`](Self::graph), cut down to what leads to `effects`, for explaining to people.
    ///
    /// Where an event follows its cause so closely that either explains an effect, the data cannot
    /// choose. This graph then takes the path through the event, which says more.
    pub fn explanation(&self, effects: &[usize]) -> Admg {
        let fitter = Fitter::hasty(&self.table, self.seed);
        let mut graph = Admg::new(self.graph.variables());
        for (variable, mechanism) in self.equations.iter().rev() {
            let leads = effects.contains(variable) || !graph.children(*variable).is_empty();
            if let Some(mechanism) = mechanism.as_ref().filter(|_| leads) {
                for parent in mediation::parents(&fitter, &self.graph, *variable, mechanism) {
                    graph.add_acyclic(parent, *variable);
                }
            }
        }
        graph
    }

    /// Whether the data shows that anything in the model moves this column.
    pub fn explains(&self, name: &str) -> bool {
        let column = self.table.position(name).ok();
        let mut mechanisms =
            self.equations.iter().filter(|(variable, _)| Some(*variable) == column);
        mechanisms.any(|(_, mechanism)| mechanism.as_ref().is_some_and(Mechanism::beats_noise))
    }

    /// What would have been measured in `row` had the named columns been set to these values.
    ///
    /// The row keeps its own noise, so with nothing changed the answer is what was observed. To
    /// hold an event fixed, set it to its observed value.
    pub fn counterfactual(
        &self,
        row: usize,
        changes: &[(&str, Value)],
    ) -> Result<Counterfactual, Error> {
        let factual = self.abduce(row)?;
        let mut draws = vec![None; factual.len()];
        let mut held = vec![false; factual.len()];
        for (name, value) in changes {
            let (variable, code) = self.intervention(name, value)?;
            held[variable] = true;
            draws[variable] = (code != factual[variable]).then(|| vec![[code; LANES]; ROUNDS]);
        }
        for (variable, mechanism) in self.equations.iter().filter(|(variable, _)| !held[*variable])
        {
            let moved = |m: &&Mechanism| m.parents.iter().any(|&parent| draws[parent].is_some());
            let Some(mechanism) = mechanism.as_ref().filter(moved) else { continue };
            let deviations = deviations(seed_for(self.seed, &self.table.columns()[*variable]));
            let round = |(round, deviations): (usize, &[f64; LANES])| {
                let value_of = |parent: usize| {
                    draws[parent].as_ref().map_or([factual[parent]; LANES], |d: &Vec<_>| d[round])
                };
                mechanism.respond(round, &factual, factual[*variable], value_of, deviations)
            };
            draws[*variable] =
                Some(deviations.as_chunks().0.par_iter().enumerate().map(round).collect());
        }
        let named = self.equations.iter().map(|&(variable, _)| {
            let unmoved = || vec![factual[variable]; ROUNDS * LANES];
            let draws = draws[variable].take().map_or_else(unmoved, Vec::into_flattened);
            (self.table.columns()[variable].name().to_owned(), draws)
        });
        Ok(Counterfactual::new(named.collect()))
    }

    /// The row's values, with a guess for each event that it lacks.
    fn abduce(&self, row: usize) -> Result<Vec<f64>, Error> {
        if row >= self.table.rows() {
            return Err(Error::Row { row, rows: self.table.rows() });
        }
        let mut factual = self.table.columns().iter().map(|c| c.values()[row]).collect_vec();
        for (variable, mechanism) in &self.equations {
            let column = &self.table.columns()[*variable];
            if factual[*variable].is_nan() {
                if self.essential.contains(variable) && !column.is_constant() {
                    return Err(Error::Missing { row, name: column.name().into() });
                }
                let expected = mechanism.as_ref().and_then(|mechanism| mechanism.expect(&factual));
                factual[*variable] = expected.unwrap_or_else(|| middle(column));
            }
        }
        Ok(factual)
    }

    fn intervention(&self, name: &str, value: &Value) -> Result<(usize, f64), Error> {
        let variable = self.table.position(name)?;
        let column = &self.table.columns()[variable];
        let name = column.name().to_owned();
        if !self.equations.iter().any(|(modelled, _)| *modelled == variable) {
            return Err(Error::NotModelled { name });
        }
        let Some(code) = column.encode(value) else {
            let expected = match column.kind() {
                Kind::Numeric => "it takes numbers".into(),
                _ => format!("the data has only {}", column.levels().iter().take(12).join(", ")),
            };
            return Err(Error::Value { name, value: value.to_string(), expected });
        };
        if column.is_constant() && column.distinct() != [code] {
            return Err(Error::Constant { name });
        }
        Ok((variable, code))
    }
}

fn middle(column: &Column) -> f64 {
    super::Estimate::from_draws(column.values()).map_or(0.0, |estimate| estimate.value)
}

/// The quantiles of the standard normal in random order: a Latin hypercube over the mechanisms.
fn deviations(seed: u64) -> Vec<f64> {
    let count = ROUNDS * LANES;
    let quantile = |k: usize| Normal::standard().inverse_cdf((k as f64 + 0.5) / count as f64);
    let mut deviations = (0..count).map(quantile).collect_vec();
    deviations.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    deviations
}
