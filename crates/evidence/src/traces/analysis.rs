//! The result: services, their operations and the calls between them.

use etiology_numeric::{ln_1p_exp, ln_sum_exp};
use itertools::Itertools;
use serde::Serialize;

use super::finding::{Finding, Suspect};
use super::forest::Forest;
use super::group::{self, Group};
use super::posterior::{Cause, Posterior};
use super::selection::Selection;
use super::spectra::Transactions;
use super::warnings::warnings;
use super::{Options, Spans, TraceError, Window, direct, raised, shape, timing, wording};

/// How many findings and operations a service lists, and how many diagnoses there are.
const LISTED: usize = 10;

/// Who is at fault in a period of traces.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    /// Every service, the most suspect first.
    pub services: Vec<Service>,
    /// The likeliest sets of services to be at fault together.
    pub diagnoses: Vec<Diagnosis>,
    /// The service map.
    pub calls: Vec<Call>,
    /// How many traces were diagnosed.
    pub traces: usize,
    /// How many of them have an error, are over the limit, or differ from the baseline.
    pub failing: usize,
    /// How many traces the baseline has.
    pub baseline_traces: usize,
    /// Whether there is a baseline, and most likely no service differs from it by more than drift.
    pub is_unchanged: bool,
    /// The id of a trace that shows the first service's strongest finding.
    pub example_trace: Option<String>,
    /// What the reader should know about the input.
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub(super) transactions: Transactions,
    #[serde(skip)]
    groups: Vec<Group>,
    #[serde(skip)]
    slowdown: f64,
}

/// A service and the case against it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Service {
    /// Its name.
    pub name: String,
    /// Its place, from 1. Services that the evidence cannot separate share one.
    pub rank: usize,
    /// The probability that it is at fault.
    pub probability: f64,
    /// How many failing traces go through it.
    pub failing: usize,
    /// How many passing traces go through it.
    pub passing: usize,
    /// The evidence in words, the strongest first.
    pub findings: Vec<String>,
    /// Its most suspect operations, in order.
    pub operations: Vec<Operation>,
}

/// An operation within a service.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Operation {
    /// Its name.
    pub name: String,
    /// The probability that the service is at fault and that this is where it shows most.
    pub probability: f64,
    /// Its strongest finding, in words.
    pub finding: Option<String>,
}

/// Services that are at fault together.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// Indices into [`Analysis::services`].
    pub services: Vec<usize>,
    /// The probability that these and no others are at fault.
    pub probability: f64,
}

/// The calls from one service to another in the diagnosed traces.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Call {
    /// The caller, as an index into [`Analysis::services`].
    pub from: usize,
    /// The callee, likewise.
    pub to: usize,
    /// How many calls there are.
    pub count: usize,
    /// How many of them ended in an error.
    pub errors: usize,
    /// Whether the time between the two services has grown.
    pub slow: bool,
}

/// A finding as it counts against one service.
struct Charge<'a> {
    finding: &'a Finding,
    suspect: Suspect,
    ln_strength: f64,
}

impl Spans {
    /// Finds the services and operations at fault.
    ///
    /// # Errors
    /// If no trace is left to diagnose, a split leaves one side empty, or a sampling rate is not a
    /// share.
    pub fn analyse(self, options: &Options) -> Result<Analysis, TraceError> {
        let forest = Forest::assemble(self);
        let selection = Selection::new(&forest, options)?;
        let flows = raised::flows(&forest, &selection);
        let (mut findings, slowdown) = timing::findings(&forest, &selection);
        findings.extend(raised::findings(&forest, &selection, &flows));
        findings.extend(shape::findings(&forest, &selection, &flows));
        direct::add_suspects(&forest, &selection, &mut findings);
        let groups = group::gather(&forest, &selection, findings);
        let origins = flows.iter().map(|flow| flow.origin).collect();
        let transactions = Transactions::judge(forest, selection, &groups, origins);
        Ok(Analysis::new(transactions, groups, slowdown, |_| 1.0))
    }
}

impl Analysis {
    /// Weighs the same findings again, with the prior of each service multiplied by the `support`
    /// that its goodness model gives it. A factor is taken to be from 1 to 10¹².
    #[must_use]
    pub fn with_models(self, support: impl Fn(&str) -> f64) -> Self {
        let bounded =
            |name: &str| Some(support(name)).filter(|&f| f > 1.0).map_or(1.0, |f| f.min(1e12));
        Self::new(self.transactions, self.groups, self.slowdown, bounded)
    }

    fn new(
        transactions: Transactions,
        groups: Vec<Group>,
        slowdown: f64,
        prior: impl Fn(&str) -> f64,
    ) -> Self {
        let Transactions { forest, selection, failed, .. } = &transactions;
        let failing = selection.incident().filter(|&trace| failed[trace]).count();
        let tallies = transactions.tallies();
        let present = tallies.iter().map(Option::is_some).collect_vec();
        let priors = forest.services.iter().map(|name| prior(name)).collect_vec();
        let posterior =
            Posterior::new(&groups, &present, &priors, failing > 0 && !selection.has_baseline);
        let is_unchanged = selection.has_baseline
            && posterior.diagnoses.iter().any(|(set, share)| set.is_empty() && *share > 0.5);
        let log_odds = &posterior.log_odds;
        let order = present.iter().positions(|&present| present).sorted_by(|&a, &b| {
            // Rounded, so that sums in another order cannot break a tie.
            let [x, y] = [a, b].map(|service| (log_odds[service] * 1e6).round());
            y.total_cmp(&x).then_with(|| forest.services[a].cmp(&forest.services[b]))
        });
        let mut places = vec![0; present.len()];
        let (mut services, mut example_trace) = (Vec::<Service>::new(), None);
        let mut leader = (f64::NAN, 0);
        for (place, service) in order.enumerate() {
            places[service] = place;
            if (leader.0 - log_odds[service]).abs() >= 1e-6 || place == 0 {
                leader = (log_odds[service], place + 1);
            }
            let charges = charges(forest, &groups, &posterior.causes, service);
            if place == 0 && failing > 0 {
                let node = charges.first().and_then(|charge| charge.finding.affected.first());
                example_trace = node.map(|&node| forest.trace_id(forest.trace_of(node)).to_owned());
            }
            let probability = (-ln_1p_exp(-log_odds[service])).exp();
            let [passing, failing] = tallies[service].unwrap_or_default();
            services.push(Service {
                name: forest.services[service].clone(),
                rank: leader.1,
                probability,
                failing,
                passing,
                findings: charges
                    .iter()
                    .filter_map(|c| c.words(forest))
                    .unique()
                    .take(LISTED)
                    .chain(wording::support(priors[service]))
                    .collect(),
                operations: operations(forest, &charges, probability),
            });
        }
        let faulty = posterior.diagnoses.iter().filter(|(set, _)| !set.is_empty());
        let diagnoses = faulty.take(LISTED).map(|(set, probability)| Diagnosis {
            services: set.iter().map(|&service| places[service]).sorted().collect(),
            probability: *probability,
        });
        let baseline = selection.roles.iter().filter(|role| role.window == Some(Window::Baseline));
        Self {
            services,
            diagnoses: diagnoses.collect(),
            calls: transactions.calls(&groups, &places),
            traces: selection.incident().count(),
            failing,
            baseline_traces: baseline.count(),
            example_trace,
            is_unchanged,
            warnings: warnings(&transactions, is_unchanged, failing, slowdown),
            transactions,
            groups,
            slowdown,
        }
    }
}

impl Charge<'_> {
    /// The finding as a sentence, if it speaks against the service.
    fn words(&self, forest: &Forest) -> Option<String> {
        let speaks = self.ln_strength > -1.0 && !self.finding.affected.is_empty();
        speaks.then(|| wording::sentence(forest, self.finding, &self.suspect))
    }
}

/// What counts against a service, the strongest first.
fn charges<'a>(
    forest: &Forest,
    groups: &'a [Group],
    causes: &[Cause],
    service: usize,
) -> Vec<Charge<'a>> {
    let own = &causes[causes.partition_point(|cause| cause.service < service)..];
    let links =
        own.iter().take_while(|cause| cause.service == service).flat_map(|cause| &cause.links);
    let links = links.sorted_by(|a, b| b.1.total_cmp(&a.1)).unique_by(|link| link.0);
    let mut charges = Vec::new();
    for &(group, weight) in links {
        let group = &groups[group];
        let Ok(named) = group.suspects.binary_search_by_key(&service, |s| s.target.service) else {
            continue;
        };
        for (place, finding) in group.findings.iter().enumerate() {
            let site = &forest.sites[finding.site];
            let mut ends = [Some(site.own()), site.callee].into_iter().flatten();
            let suspect = match ends.find(|end| end.service == service) {
                Some(target) if place > 0 => Suspect::new(target, weight),
                None if place > 0 => continue,
                _ => group.suspects[named].clone(),
            };
            charges.push(Charge { finding, suspect, ln_strength: weight.ln() + finding.ln_factor });
        }
    }
    charges.sort_by(|a, b| b.ln_strength.total_cmp(&a.ln_strength));
    charges
}

fn operations(forest: &Forest, charges: &[Charge], service_probability: f64) -> Vec<Operation> {
    let strongest =
        charges.iter().filter_map(|charge| Some((charge.suspect.target.operation?, charge)));
    let strongest = strongest.unique_by(|(operation, _)| *operation).collect_vec();
    // What is left over is a fault that shows in no operation.
    let total = ln_1p_exp(ln_sum_exp(&strongest.iter().map(|(_, c)| c.ln_strength).collect_vec()));
    let listed = strongest.into_iter().take(LISTED).map(|(operation, charge)| Operation {
        name: forest.operations[operation].name.to_string(),
        probability: service_probability * (charge.ln_strength - total).exp(),
        finding: charge.words(forest),
    });
    listed.collect()
}
