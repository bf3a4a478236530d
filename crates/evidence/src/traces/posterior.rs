//! Which sets of faults explain the evidence: a noisy-OR over groups of findings.
//!
//! A set of causes makes a group real with probability q = 1 − Π(1 − weight), and the group then
//! multiplies the set's likelihood by 1 − q + q·B, with B its Bayes factor. A second cause gains
//! next to nothing from a symptom that the first explains.

use std::collections::{BTreeMap, BTreeSet};

use etiology_numeric::{ln_add_exp, ln_sum_exp};
use itertools::Itertools;

use super::finding::Family;
use super::group::Group;

/// The prior shares of a service's faults that are its own, and that are its network's.
const MODES: [f64; 2] = [0.75, 0.25];
/// The chance that a slow network at a service shows on a link into it, and on one out of it.
const NETWORK: [f64; 2] = [0.8, 0.4];
/// The prior odds of one more fault, given one.
const ANOTHER: f64 = 0.2;
/// The search adds each of the `CANDIDATES` best causes to the `BEAM` best sets of each size.
const BEAM: usize = 24;
const CANDIDATES: usize = 48;
const MAX_FAULTS: usize = 12;

/// One way for one service to be at fault.
pub(super) struct Cause {
    pub(super) service: usize,
    ln_prior: f64,
    /// The groups that it can make real, each with the chance that it does.
    pub(super) links: Vec<(usize, f64)>,
}

pub(super) struct Posterior {
    pub(super) causes: Vec<Cause>,
    /// The log odds that each service is at fault.
    pub(super) log_odds: Vec<f64>,
    /// Sets of services with their probabilities, the likeliest first. One may be empty.
    pub(super) diagnoses: Vec<(Vec<usize>, f64)>,
}

fn causes(groups: &[Group], present: &[bool], priors: &[f64]) -> Vec<Cause> {
    let total: f64 = present.iter().positions(|&present| present).map(|at| priors[at]).sum();
    let of_service = |service: usize| {
        MODES.map(|share| Cause {
            service,
            ln_prior: (share * priors[service] / total).ln(),
            links: Vec::new(),
        })
    };
    let mut causes = (0..present.len()).map(of_service).collect_vec();
    for (index, group) in groups.iter().enumerate() {
        for suspect in &group.suspects {
            let ([own, network], link) =
                (&mut causes[suspect.target.service], (index, suspect.weight.min(0.95)));
            own.links.push(link);
            // Callers that wait too long time out, and then fail or give up.
            if group.family != Family::Time && suspect.target.service != group.service {
                network.links.push(link);
            }
        }
        if let (Family::Time, Some(callee)) = (group.family, group.callee) {
            causes[callee][1].links.push((index, NETWORK[0]));
            causes[group.service][1].links.push((index, NETWORK[1]));
        }
    }
    // A slow network that no time could show is no hypothesis of its own.
    let is_timed =
        |cause: &Cause| cause.links.iter().any(|link| groups[link.0].family == Family::Time);
    for [own, network] in causes.iter_mut().filter(|[_, network]| !is_timed(network)) {
        own.ln_prior = ln_add_exp(own.ln_prior, network.ln_prior);
        network.ln_prior = f64::NEG_INFINITY;
    }
    let possible = |cause: &Cause| present[cause.service] && cause.ln_prior.is_finite();
    causes.into_iter().flatten().filter(possible).collect()
}

/// The log of prior times likelihood, relative to no fault.
fn ln_weight(set: &[usize], causes: &[Cause], groups: &[Group]) -> f64 {
    let links = set.iter().map(|&cause| &causes[cause].links).kmerge_by(|a, b| a.0 < b.0);
    let silent = links.map(|&(group, weight)| (group, 1.0 - weight));
    let silent =
        silent.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 * b.1)) } else { Err((a, b)) });
    let evidence = silent.map(|(group, silent)| {
        ln_add_exp(silent.ln(), (1.0 - silent).ln() + groups[group].ln_factor)
    });
    let prior: f64 = set.iter().map(|&cause| causes[cause].ln_prior).sum();
    prior + ANOTHER.ln() * set.len().saturating_sub(1) as f64 + evidence.sum::<f64>()
}

/// Beam search. The best set of each size is extended by every cause, so that every service is
/// weighed beside the best explanation.
fn search(causes: &[Cause], groups: &[Group]) -> Vec<(Vec<usize>, f64)> {
    let best_first = |sets: BTreeSet<Vec<usize>>| {
        let weighed = sets.into_iter().map(|set| (ln_weight(&set, causes, groups), set));
        weighed
            .sorted_by(|a, b| b.0.total_cmp(&a.0))
            .map(|(weight, set)| (set, weight))
            .collect_vec()
    };
    let mut level = best_first((0..causes.len()).map(|cause| vec![cause]).collect());
    let order = level.iter().map(|(set, _)| set[0]).collect_vec();
    let mut visited = Vec::new();
    let mut best = f64::NEG_INFINITY;
    for size in 1..=MAX_FAULTS {
        let Some(&(_, top)) = level.first() else { break };
        let mut larger = BTreeSet::new();
        let beam = if size < MAX_FAULTS && top > best - 5.0 { BEAM } else { 0 };
        for (place, (set, _)) in level.iter().take(beam).enumerate() {
            let candidates = order.iter().take(if place == 0 { order.len() } else { CANDIDATES });
            for cause in candidates.filter(|cause| !set.contains(cause)) {
                larger.insert(set.iter().chain([cause]).copied().sorted_unstable().collect());
            }
        }
        best = best.max(top);
        visited.append(&mut level);
        level = best_first(larger);
    }
    visited
}

/// The search visits more sets of some services than of others. Those that the evidence cannot
/// tell apart all get the odds of the best explored.
fn equalise(causes: &[Cause], priors: &[f64], log_odds: &mut [f64]) {
    let by_service = causes.chunk_by(|a, b| a.service == b.service).map(|own| {
        let links =
            |cause: &Cause| cause.links.iter().map(|link| (link.0, link.1.to_bits())).collect_vec();
        let service = own[0].service;
        ((own.iter().map(links).collect_vec(), priors[service].to_bits()), service)
    });
    for alike in by_service.into_group_map().into_values() {
        let best = alike.iter().map(|&service| log_odds[service]).fold(f64::NEG_INFINITY, f64::max);
        alike.into_iter().for_each(|service| log_odds[service] = best);
    }
}

impl Posterior {
    /// `certain` says that something is known to be wrong, which rules out the empty diagnosis.
    /// The services share the prior in proportion to `priors`.
    pub(super) fn new(groups: &[Group], present: &[bool], priors: &[f64], certain: bool) -> Self {
        let causes = causes(groups, present, priors);
        let mut by_services = BTreeMap::<Vec<usize>, f64>::new();
        if !certain {
            by_services.insert(Vec::new(), 0.0);
        }
        for (set, weight) in search(&causes, groups) {
            let services = set.iter().map(|&cause| causes[cause].service).dedup().collect();
            let sum = by_services.entry(services).or_insert(f64::NEG_INFINITY);
            *sum = ln_add_exp(*sum, weight);
        }
        let sets = by_services.into_iter().sorted_by(|a, b| b.1.total_cmp(&a.1)).collect_vec();
        let total = ln_sum_exp(&sets.iter().map(|set| set.1).collect_vec());
        let mut with = vec![f64::NEG_INFINITY; present.len()];
        for (services, weight) in &sets {
            services.iter().for_each(|&s| with[s] = ln_add_exp(with[s], *weight));
        }
        let log_odds = with.iter().enumerate().map(|(service, &with)| {
            if with - total < -0.7 {
                return with - total - etiology_numeric::ln_1m_exp(with - total);
            }
            // Summed directly, so that services which are all but certain still have an order.
            let others = sets.iter().filter(|(services, _)| !services.contains(&service));
            with - ln_sum_exp(&others.map(|set| set.1).collect_vec())
        });
        let mut log_odds = log_odds.collect_vec();
        equalise(&causes, priors, &mut log_odds);
        let diagnoses =
            sets.into_iter().map(|(set, weight)| (set, (weight - total).exp())).collect();
        Self { causes, log_odds, diagnoses }
    }
}
