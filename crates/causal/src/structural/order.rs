//! Puts the variables in causal order and fits each to those before it.

use etiology_table::{Role, Table};
use itertools::Itertools;
use rayon::prelude::*;

use super::Error;
use super::mechanism::{Fitter, Mechanism};
use crate::{Admg, Discovery, Knowledge, Method};

/// Two events change places only for this much more log likelihood.
const DECISIVE: f64 = 3.0;

/// The `variables` in causal order, each with its mechanism if anything may cause it.
///
/// Every earlier variable that knowledge allows is an input, so no test can drop a weak cause; the
/// process's prior switches the idle ones off.
pub(super) fn learn(
    table: &Table,
    knowledge: &Knowledge,
    variables: &[usize],
    seed: u64,
) -> Result<Vec<(usize, Option<Mechanism>)>, Error> {
    let mut order = first_order(table, knowledge, variables, seed)?;
    let caused = variables.iter().filter(|&&variable| !knowledge.is_option(variable));
    let fitter = Fitter::new(table, caused.count(), seed);
    let fit = |order: &[usize], place: usize| {
        let allowed = order[..place].iter().filter(|&&from| knowledge.allows(from, order[place]));
        fitter.fit(order[place], &allowed.copied().sorted().collect_vec())
    };
    let mut mechanisms: Vec<_> =
        (0..order.len()).into_par_iter().map(|at| fit(&order, at)).collect();

    // Independences leave some edges undirected. A non-linear mechanism with additive noise fits
    // better one way round (Hoyer and others 2009), so try each linked pair of neighbours reversed.
    let evidence =
        |pair: &[Option<Mechanism>]| pair.iter().flatten().map(Mechanism::evidence).sum::<f64>();
    for at in 1..order.len() {
        let (from, to) = (order[at - 1], order[at]);
        let linked = mechanisms[at].as_ref().is_some_and(|m| m.sure_parents().contains(&from));
        if linked && knowledge.allows(to, from) {
            order.swap(at - 1, at);
            let reversed = rayon::join(|| fit(&order, at - 1), || fit(&order, at));
            let reversed = <[_; 2]>::from(reversed);
            if evidence(&reversed) > evidence(&mechanisms[at - 1..=at]) + DECISIVE {
                mechanisms.splice(at - 1..=at, reversed);
            } else {
                order.swap(at - 1, at);
            }
        }
    }
    Ok(order.into_iter().zip(mechanisms).collect())
}

/// An order that agrees with knowledge and, where it can, with the graph that BOSS finds.
fn first_order(
    table: &Table,
    knowledge: &Knowledge,
    variables: &[usize],
    seed: u64,
) -> Result<Vec<usize>, Error> {
    let known = knowledge.select(variables);
    let mut graph = Admg::from_directed(variables.len(), known.required())?;
    let mut prefer = |(from, to): (usize, usize)| drop(graph.add_directed(from, to));
    let caused = (0..variables.len()).filter(|&variable| !known.is_option(variable));
    let pairs = (0..variables.len()).cartesian_product(caused);
    pairs.filter(|&(a, b)| known.allows(a, b) && !known.allows(b, a)).for_each(&mut prefer);
    if known.roles().iter().filter(|role| **role == Role::Event).count() > 1 {
        let part = Table::new(variables.iter().map(|&v| table.columns()[v].clone()).collect())?;
        // Where there are too few complete rows to search, any order that knowledge allows will do.
        if let Ok(found) = Discovery::new(Method::Boss).seed(seed).run(&part, &known) {
            let found = found.admg();
            let edges = (0..variables.len())
                .flat_map(|to| found.parents(to).iter().map(move |&from| (from, to)));
            edges.for_each(prefer);
        }
    }
    Ok(graph.topological_order().into_iter().map(|place| variables[place]).collect())
}
