//! Reads the evidence: the repair, its causes, and how sure they are.

use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::attribution::{Gain, core, effects, influences, on_any_scale, thawed};
use super::one_at_a_time::{Screening, screen};
use super::pruning::{self, prune};
use super::search::Search;
use super::surrogate::{Effort, Learner, Surrogate, spread};
use super::{explanation, noise};
use crate::space::Point;
use crate::standings::{Entry, Standings, distance};
use crate::{Cause, Diagnosis, Error, Evidence, Warning};

/// The best configuration is predicted for each number of changes up to this, and for any number.
const PREDICTED_CHANGES: usize = 8;

pub(super) fn diagnose(evidence: &Evidence, seed: u64) -> Result<Diagnosis, Error> {
    let mut standings = Standings::new(evidence).ok_or(Error::NoFault)?;
    // Fresh chains make the answer depend on the measurements alone, not on how they were chosen.
    let Some(surrogate) = Learner::new(seed).fit(evidence, &[], Effort::Thorough) else {
        return Diagnosis::new(evidence);
    };
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let structured = |k: &usize| surrogate.beats_noise(*k);
    let structured = (0..evidence.objectives.len()).filter(structured).collect_vec();
    noise::discount_luck(&mut standings, &surrogate);
    if let Some(screening) = screen(evidence)
        && let Some(repairs) = screening.repairs(&standings, &evidence.space)
    {
        let mut diagnosis = combine(&screening, repairs, &surrogate, standings);
        diagnosis.influential = influences(&surrogate, &structured, rng);
        explanation::explain(&mut diagnosis, evidence, seed)?;
        return Ok(diagnosis);
    }

    let predicted =
        if structured.is_empty() { vec![] } else { predict(&surrogate, &standings, rng) };
    // Once there have been runs, only a measured configuration is recommended.
    let (rivals, hints) =
        if evidence.history.is_empty() { (predicted, vec![]) } else { (vec![], predicted) };
    standings.entries.extend(rivals);
    let mut chosen = standings.smallest().cloned();
    if evidence.history.is_empty() && !structured.is_empty() {
        chosen = chosen.map(|entry| prune(&surrogate, &standings, &entry));
        let new = chosen.clone().filter(|entry| standings.entry(&entry.point).is_none());
        standings.entries.extend(new);
    }
    let repair = chosen.as_ref().map_or(&standings.fault, |entry| &entry.point).clone();
    if standings.noise.is_none() {
        let shown = standings.by_changes().into_iter().chain(&chosen);
        let shown =
            shown.filter(|entry| entry.measurements > 0).map(|e| e.point.clone()).collect_vec();
        for entry in standings.entries.iter_mut().filter(|entry| shown.contains(&entry.point)) {
            noise::widen(entry, &surrogate);
        }
    }
    let mut diagnosis = Diagnosis::from_standings(evidence, &standings, standings.entry(&repair));
    standings
        .entries
        .extend(hints.into_iter().filter(|hint| hint.changes < diagnosis.repair.changes.len()));
    let by_changes = standings.by_changes().into_iter().chain(standings.entry(&repair));
    // Where whatever seemed to help was noise, so is its list.
    let all_noise = repair == standings.fault && standings.targets().is_none();
    let by_changes = by_changes
        .filter(|entry| entry.changes > 0 && !all_noise)
        .sorted_by_key(|entry| entry.changes);
    let by_changes = by_changes.dedup_by(|a, b| a.changes == b.changes);
    diagnosis.by_changes = by_changes.map(|entry| standings.repair(evidence, entry)).collect();

    if !structured.is_empty() {
        diagnosis.influential = influences(&surrogate, &structured, rng);
        attribute(&mut diagnosis, &surrogate, &standings, &structured, &repair, rng);
    }
    if diagnosis.causes.is_empty() {
        blame_the_changes(&mut diagnosis, &surrogate, &standings, &structured, &repair);
    }
    if structured.is_empty() && diagnosis.causes.is_empty() && diagnosis.suspects.is_empty() {
        diagnosis.warnings.push(Warning::NoStructure);
    }
    explanation::explain(&mut diagnosis, evidence, seed)?;
    Ok(diagnosis)
}

/// Chooses among the `repairs` that samples of one change a run suggest. Each change is a cause.
fn combine(
    screening: &Screening,
    repairs: Vec<Entry>,
    surrogate: &Surrogate,
    mut standings: Standings,
) -> Diagnosis {
    let (evidence, measured) = (surrogate.evidence, standings.clone());
    standings.entries.retain(|entry| entry.changes == 0);
    standings.entries.extend(repairs);
    let runs = standings.entries.iter_mut().filter(|entry| entry.measurements > 0);
    runs.for_each(|entry| noise::widen(entry, surrogate));
    let chosen = standings.smallest();
    let mut diagnosis = Diagnosis::from_standings(evidence, &standings, chosen);
    diagnosis.by_changes.retain(|repair| !repair.changes.is_empty());
    let effects =
        chosen.map(|entry| screening.effects(&measured, &entry.point)).unwrap_or_default();
    let (objective, mut parts) = (&evidence.objectives[0].name, vec![0.0; standings.fault.len()]);
    for (option, effect) in effects {
        parts[option] = effect.value;
        let (option, objective) = (evidence.space.options()[option].clone(), objective.clone());
        diagnosis.causes.push(Cause { option, objective, effect });
    }
    share_out(&mut diagnosis, evidence.space.options(), &parts);
    diagnosis
}

/// The unmeasured configurations that the model favours, by number of changes.
fn predict(surrogate: &Surrogate, standings: &Standings, rng: &mut impl Rng) -> Vec<Entry> {
    let evidence = surrogate.evidence;
    let bars = standings.targets().unwrap_or_else(|| standings.limits());
    // Half a standard deviation of caution keeps the search from what is merely unknown.
    let merit = |point: &Point| {
        let inputs = surrogate.inputs(point);
        let costs = surrogate.costs.iter().zip(&bars).map(|(process, &bar)| {
            let members = process.predict(0, &inputs).map(|b| b.unwarp(b.mean + 0.5 * spread(&b)));
            let cost = members.iter().sum::<f64>() / members.len() as f64;
            cost + 10.0 * (cost - bar).max(0.0)
        });
        standings.gain(costs) - f64::from(surrogate.success(&inputs) < 0.5) * 1e3
    };
    let options = surrogate.options().len();
    let search = Search::new(surrogate, &standings.fault, 48);
    let mut starts = vec![standings.fault.clone()];
    let mut entries = Vec::new();
    let measured_changes = standings.smallest().map_or(options, |entry| entry.changes);
    let most =
        if evidence.history.is_empty() { options } else { measured_changes.saturating_sub(1) };
    for changes in (1..=most).filter(|&changes| changes <= PREDICTED_CHANGES || changes == options)
    {
        let wanted = |point: &Point| distance(point, &standings.fault) <= changes;
        let leader = standings.best().map(|entry| entry.point.clone());
        let found = search.maximise(&starts, leader.as_slice(), wanted, merit, rng);
        let Some((_, point)) = found.into_iter().next() else { continue };
        if !evidence.knows(&point) && !starts.contains(&point) {
            entries.push(pruning::predicted(surrogate, &standings.fault, &point));
        }
        starts = vec![point];
    }
    entries
}

/// Where no change has a sure part but their gain is sure, a lone change is the cause and several
/// are suspects. Measurements can show that for a cliff which the model takes for an oddity.
fn blame_the_changes(
    diagnosis: &mut Diagnosis,
    surrogate: &Surrogate,
    standings: &Standings,
    structured: &[usize],
    repair: &Point,
) {
    let measured = |k: usize| {
        let gain = noise::clear_gain(standings, surrogate, k, standings.entry(repair)?)?;
        Some((diagnosis.objectives[k].name.clone(), gain))
    };
    let measured = (0..diagnosis.objectives.len()).find_map(measured);
    let modelled = |&k: &usize| Gain::between(surrogate, k, &standings.fault, repair).is_sure();
    match (&diagnosis.repair.changes[..], measured) {
        ([only], Some((objective, effect))) => {
            diagnosis.causes.push(Cause { option: only.option.clone(), objective, effect });
        }
        (all @ [_, _, ..], measured) if measured.is_some() || structured.iter().any(modelled) => {
            diagnosis.suspects = all.iter().map(|change| change.option.clone()).collect();
        }
        _ => {}
    }
}

/// Shares the repair's gain among its changes, and names as causes those that surely have a part.
fn attribute(
    diagnosis: &mut Diagnosis,
    surrogate: &Surrogate,
    standings: &Standings,
    structured: &[usize],
    repair: &Point,
    rng: &mut impl Rng,
) {
    let options = surrogate.evidence.space.options();
    let mut parts = vec![0.0; options.len()];
    let mut causes = Vec::new();
    for &k in structured {
        let whole = thawed(surrogate, k, repair);
        let effects = effects(surrogate, k, &standings.fault, &whole, rng);
        let core = core(surrogate, k, &standings.fault, &whole, &effects);
        for (option, effect) in effects {
            let size = effect.value / standings.scales[k];
            parts[option] += if repair[option] == standings.fault[option] { 0.0 } else { size };
            // A change that runs have failed to do without needs less support from the model.
            let least =
                if surrogate.evidence.history.is_empty() { 0.0 } else { -effect.value.max(0.0) };
            if effect.value > 0.0 && effect.low > least && core[option] != standings.fault[option] {
                let objective = diagnosis.objectives[k].name.clone();
                let effect = on_any_scale(surrogate, k, (&standings.fault, &whole), option, effect);
                causes.push((size, Cause { option: options[option].clone(), objective, effect }));
            }
        }
    }
    let causes = causes.into_iter().sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, cause)| cause);
    diagnosis.causes = causes.unique_by(|cause| cause.option.clone()).collect();
    share_out(diagnosis, options, &parts);
}

/// Gives each change its share of the options' `parts` in the gain, and puts the greatest first.
fn share_out(diagnosis: &mut Diagnosis, options: &[String], parts: &[f64]) {
    let total: f64 = parts.iter().map(|part| part.max(0.0)).sum();
    let changes = &mut diagnosis.repair.changes;
    for change in changes.iter_mut().filter(|_| total > 0.0 && total.is_finite()) {
        let option = options.iter().position(|option| *option == change.option);
        change.share = option.map(|option| parts[option].max(0.0) / total);
    }
    changes.sort_by(|a, b| b.share.unwrap_or(0.0).total_cmp(&a.share.unwrap_or(0.0)));
}
