//! The repair set, and each repair's individual treatment effect.

use etiology_causal::Admg;
use etiology_causal::structural::StructuralModel;
use itertools::Itertools;

use super::ranking::Ranking;
use super::rounds::Rounds;
use crate::{Configuration, Counterfactual, Error, Estimate, Evidence, Objective};

/// One change, as the model sees it.
pub(super) struct Treatment {
    pub(super) configuration: Configuration,
    /// P(good | fault) − P(bad | fault), had the change been made.
    pub(super) effect: f64,
    pub(super) objectives: Vec<Estimate>,
    /// The relative gain, summed over the objectives. It decides among changes that are all sure.
    gain: f64,
}

/// Every allowed change of one root cause, holding the rest: largest effect first.
pub(super) fn treatments(
    evidence: &Evidence,
    ranking: &Ranking,
    rounds: &Rounds,
    seed: u64,
) -> Result<Vec<Treatment>, Error> {
    let (space, current) = (&evidence.space, evidence.space.decode(rounds.current()));
    let mut repair_set = Vec::new();
    for option in ranking.root_causes() {
        let (name, column) = (ranking.name(option), &ranking.table.columns()[option]);
        // The model has nothing to say of a category that it has never seen.
        for value in space.values(name).iter().filter(|value| column.encode(value).is_some()) {
            let configuration = current.with(name, value.clone());
            if configuration != current && space.allows(&configuration) {
                repair_set.push((option, value.clone(), configuration));
            }
        }
    }
    if repair_set.is_empty() {
        return Ok(Vec::new());
    }
    let changed = repair_set.iter().map(|(option, ..)| *option).dedup().collect_vec();
    let model = StructuralModel::fit(&ranking.table, &between(ranking, &changed), seed)?;
    let observed = |&objective: &usize| ranking.table.columns()[objective].values()[rounds.row];
    let observed = ranking.objectives.iter().map(observed).collect_vec();
    let mut treatments = Vec::new();
    for (option, value, configuration) in repair_set {
        let outcome = model.counterfactual(rounds.row, &[(ranking.name(option), value)])?;
        treatments.extend(assess(configuration, &outcome, &evidence.objectives, &observed));
    }
    treatments.sort_by(|a, b| b.effect.total_cmp(&a.effect).then(b.gain.total_cmp(&a.gain)));
    Ok(treatments)
}

/// The edges into the variables that lie between `options` and the objectives. No other variable
/// needs a mechanism: it stays as observed, or does not matter.
fn between(ranking: &Ranking, options: &[usize]) -> Admg {
    let graph = &ranking.graph;
    let (below, above) = (graph.descendants(options), graph.ancestors(&ranking.objectives));
    let inside = (0..graph.variables()).filter(|&v| below[v] && above[v]);
    let edges = inside.flat_map(|to| graph.parents(to).iter().map(move |&from| (from, to)));
    Admg::from_directed(graph.variables(), edges).expect("part of an acyclic graph is acyclic")
}

/// An outcome is good if some objective is better than observed and none is worse, except within
/// its target. Otherwise it is bad.
fn assess(
    configuration: Configuration,
    outcome: &Counterfactual,
    objectives: &[Objective],
    observed: &[f64],
) -> Option<Treatment> {
    let draws: Vec<_> = objectives.iter().map(|o| outcome.draws(&o.name)).collect::<Option<_>>()?;
    let each = || objectives.iter().zip(observed).zip(&draws);
    let is_good = |&draw: &usize| {
        let (mut better, mut worse) = (false, false);
        for ((objective, observed), draws) in each() {
            let sign = objective.direction.sign();
            let (cost, before) = (sign * draws[draw], sign * observed);
            better |= cost < before && objective.target.is_none_or(|target| before > sign * target);
            worse |= cost > before && objective.target.is_none_or(|target| cost > sign * target);
        }
        better && !worse
    };
    let count = draws.iter().map(|draws| draws.len()).min()?;
    let good = (0..count).filter(is_good).count() as f64 / count as f64;
    let estimates: Vec<_> = draws.iter().map(|d| Estimate::from_draws(d)).collect::<Option<_>>()?;
    let gains = each().zip(&estimates).map(|(((objective, observed), _), estimate)| {
        let size = if *observed == 0.0 { 1.0 } else { observed.abs() };
        objective.direction.sign() * (observed - estimate.value) / size
    });
    Some(Treatment {
        configuration,
        effect: 2.0 * good - 1.0,
        gain: gains.sum(),
        objectives: estimates,
    })
}

#[cfg(test)]
mod tests {
    use etiology_table::Direction;

    use super::*;
    use crate::{Domain, Space};

    #[test]
    fn the_effect_is_twice_the_chance_of_a_good_outcome_less_one() {
        let space = Space::new([("a", Domain::choices([0]))]).unwrap();
        let configuration = space.configuration([("a", 0.into())]).unwrap();
        let outcome = Counterfactual::new(vec![
            ("time".into(), vec![1.0, 2.0, 3.0, 9.0]),
            ("quality".into(), vec![5.0, 6.0, 4.0, 6.0]),
        ]);
        let effect = |quality: &[Option<f64>]| {
            let time =
                Objective { name: "time".into(), direction: Direction::Minimize, target: None };
            let quality = quality.iter().map(|&target| Objective {
                name: "quality".into(),
                direction: Direction::Maximize,
                target,
            });
            let objectives = [time].into_iter().chain(quality).collect_vec();
            assess(configuration.clone(), &outcome, &objectives, &[5.0, 5.0]).unwrap().effect
        };
        assert_eq!([effect(&[]), effect(&[None]), effect(&[Some(4.0)])], [0.5, 0.0, 0.5]);
    }
}
