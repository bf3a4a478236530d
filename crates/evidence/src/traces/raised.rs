//! Where errors start. A failing span's callers fail with it, and are not to blame for that.

use itertools::Itertools;
use rayon::prelude::*;

use super::Window;
use super::bayes_factor::Rate;
use super::finding::{Finding, Suspect, Symptom};
use super::forest::Forest;
use super::selection::Selection;

/// The drift of an error rate, in log odds.
const DRIFT: f64 = 0.25;
/// How many spans' worth of belief there is that a site fails no more often than the typical
/// service: without a baseline, and on top of a baseline in which it never failed.
const BELIEF: [f64; 2] = [1000.0, 100.0];
/// The highest error rate that can pass for background.
const MAX_BACKGROUND: f64 = 0.05;
/// The part of their evidence that handled errors keep while others reach the first caller.
const HANDLED: f64 = 0.3;

/// A span's part in an error.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Flow {
    /// An error that is not tolerated starts here or below.
    pub(super) carries: bool,
    /// It has an error that it got from no child.
    pub(super) origin: bool,
    /// Its error reaches a failed root.
    fatal: bool,
}

pub(super) fn flows(forest: &Forest, selection: &Selection) -> Vec<Flow> {
    // An error that traces mostly survive, like a cache miss, does not explain a parent's.
    let tolerated = forest.sites.iter().map(|site| {
        let mut fatal = Rate::default();
        for node in site.nodes().filter(|&node| forest.nodes[node].error) {
            fatal.add(selection.role(forest, node).error, 1.0);
        }
        fatal.share() < 0.5
    });
    let tolerated = tolerated.collect_vec();
    let mut flows = vec![Flow::default(); forest.nodes.len()];
    for (index, node) in forest.nodes.iter().enumerate().rev() {
        let inherits = flows[index].carries;
        flows[index].origin = node.error && !inherits;
        let parent = forest.parent(index);
        // Whatever came last may be the retry that used up the caller's patience.
        let survived = node.error
            && tolerated[node.site as usize]
            && (forest.next_sibling(index).is_some() || !selection.role(forest, index).error);
        flows[index].carries = (node.error || inherits) && !survived;
        if let (true, Some(parent)) = (flows[index].carries, parent) {
            flows[parent].carries = true;
        }
    }
    for (index, node) in forest.nodes.iter().enumerate() {
        let above = forest.parent(index).map_or(node.error, |parent| flows[parent].fatal);
        flows[index].fatal = above && flows[index].carries;
    }
    flows
}

pub(super) fn findings(forest: &Forest, selection: &Selection, flows: &[Flow]) -> Vec<Finding> {
    let background = background(forest, selection, flows);
    let any_fatal = selection.incident().any(|trace| selection.roles[trace].error);
    let raises = |index: usize, handled: bool| {
        let site = &forest.sites[index];
        let (mut rates, mut affected) = ([Rate::default(); 2], Vec::new());
        for node in site.nodes() {
            let role = selection.role(forest, node);
            let Some(window) = role.window else { continue };
            let raised = flows[node].origin && flows[node].fatal != handled;
            rates[usize::from(window == Window::Incident)].add(raised, role.weight);
            if raised && window == Window::Incident {
                affected.push(node);
            }
        }
        let mut expected = rates[0];
        if expected.events == 0.0 {
            let belief = BELIEF[usize::from(selection.has_baseline)];
            expected = Rate { events: background * belief, trials: expected.trials + belief };
        }
        let mut ln_factor = rates[1].ln_factor_above(expected, DRIFT);
        if !(selection.has_baseline || affected.is_empty()) {
            // Nothing says that these errors are normal, so they never count for nothing.
            ln_factor =
                Some(ln_factor.unwrap_or(0.0).max(0.0) + (affected.len() as f64).ln_1p() / 2.0);
        }
        let discount = if handled && any_fatal { HANDLED } else { 1.0 };
        let suspects = match site.callee {
            None => vec![Suspect::new(site.own(), 0.4)],
            Some(callee) => vec![Suspect::new(callee, 0.4), Suspect::new(site.own(), 0.04)],
        };
        let symptom = Symptom::Raises { handled, rates };
        Some(Finding { site: index, symptom, ln_factor: ln_factor? * discount, suspects, affected })
    };
    let sites = (0..forest.sites.len()).into_par_iter();
    let failing = sites.filter(|&site| forest.sites[site].nodes().any(|node| flows[node].origin));
    failing.flat_map_iter(|site| [raises(site, false), raises(site, true)]).flatten().collect()
}

/// The share of its requests in which the typical service raises an error: below the median, which
/// among few services may be a faulty one.
fn background(forest: &Forest, selection: &Selection, flows: &[Flow]) -> f64 {
    let window = if selection.has_baseline { Window::Baseline } else { Window::Incident };
    let mut rates = vec![Rate::default(); forest.services.len()];
    for (node, flow) in flows.iter().enumerate() {
        let role = selection.role(forest, node);
        if role.window == Some(window) {
            let rate = &mut rates[forest.service_of(node)];
            rate.events += if flow.origin { role.weight } else { 0.0 };
            rate.trials += if forest.is_entry(node) { role.weight } else { 0.0 };
        }
    }
    let shares = rates.iter().filter(|rate| rate.trials > 0.0).map(|rate| rate.share());
    let shares = shares.sorted_by(f64::total_cmp).collect_vec();
    shares.get(shares.len().saturating_sub(1) / 3).map_or(0.0, |share| share.min(MAX_BACKGROUND))
}
