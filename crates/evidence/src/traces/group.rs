//! Findings gathered into pieces of evidence that can be taken as independent.
//!
//! A service's operations drift together, so ten slightly slower ones are not ten witnesses. The
//! findings of one family, in one service or on one link, are averaged: one of them is real.

use std::collections::BTreeMap;

use etiology_numeric::{ln_sum_exp, softmax_in_place};
use itertools::Itertools;
use rayon::prelude::*;

use super::Window;
use super::contrast::{Contrast, DECISIVE, Lead};
use super::finding::{Family, Finding, Suspect, Symptom};
use super::forest::Forest;
use super::selection::Selection;

/// How many of the strongest groups have their requests contrasted.
const CONTRASTED: usize = 48;
/// The weight shared by the services below an error's origin, whose answers it may have refused.
const DOWNSTREAM: f64 = 0.04;
/// The share of blame that a contrast cannot move, since what sets failing requests apart may be
/// an effect of failing, such as a rollback.
const UNMOVED: f64 = 0.05;
/// How many further causes of one symptom are looked for.
const FURTHER: usize = 3;

#[derive(Clone, Debug)]
pub(super) struct Group {
    pub(super) family: Family,
    pub(super) service: usize,
    /// For a link, the service at its other end.
    pub(super) callee: Option<usize>,
    /// The log Bayes factor of one finding being real.
    pub(super) ln_factor: f64,
    /// The one that names the suspects comes first. Each factor is its part of the group's.
    pub(super) findings: Vec<Finding>,
    /// One for each service, in order of service.
    pub(super) suspects: Vec<Suspect>,
}

pub(super) fn gather(forest: &Forest, selection: &Selection, findings: Vec<Finding>) -> Vec<Group> {
    let place = |site: usize| {
        let site = &forest.sites[site];
        (site.service, site.callee.map(|callee| callee.service))
    };
    let is_incident = |node| selection.role(forest, node).window == Some(Window::Incident);
    let active =
        (0..forest.sites.len()).filter(|&site| forest.sites[site].nodes().any(is_incident));
    let has_steps = |&site: &usize| forest.sites[site].nodes().any(|n| forest.subtree(n).len() > 1);
    let (sites, with_steps) =
        (active.clone().map(place).counts(), active.filter(has_steps).map(place).counts());
    let mut gathered = BTreeMap::<_, Vec<Finding>>::new();
    for finding in findings {
        gathered.entry((finding.symptom.family(), place(finding.site))).or_default().push(finding);
    }
    let groups = gathered.into_iter().map(|((family, place), findings)| {
        let sites = if family == Family::Steps { &with_steps } else { &sites };
        Group::new(family, place, findings, sites.get(&place).copied().unwrap_or(1))
    });
    let mut groups = groups.sorted_by(|a, b| b.ln_factor.total_cmp(&a.ln_factor)).collect_vec();
    let strong = groups.iter().take(CONTRASTED).take_while(|group| group.ln_factor > 0.0).count();
    let further: Vec<_> = groups[..strong]
        .par_iter_mut()
        .flat_map_iter(|group| group.refine(forest, selection))
        .collect();
    groups.extend(further);
    groups
}

impl Group {
    fn new(
        family: Family,
        (service, callee): (usize, Option<usize>),
        mut findings: Vec<Finding>,
        sites: usize,
    ) -> Self {
        // Times are found for every site that can be compared; the rest only where they rose.
        let rivals = if family == Family::Time { findings.len() } else { sites };
        findings.iter_mut().for_each(|finding| finding.ln_factor -= (rivals as f64).ln());
        // A skipped step says where things went wrong; an added one is often just the handler.
        let leads = |f: &Finding| matches!(f.symptom, Symptom::Skips { .. }) && f.ln_factor > 0.0;
        findings.sort_by(|a, b| leads(b).cmp(&leads(a)).then(b.ln_factor.total_cmp(&a.ln_factor)));
        let mut ln_factor = ln_sum_exp(&findings.iter().map(|f| f.ln_factor).collect_vec());
        if family != Family::Time {
            // A service that shows no such symptom has no group, and is not cleared by that.
            ln_factor = etiology_numeric::ln_1p_exp(ln_factor);
        }
        let suspects = merged(findings[0].suspects.clone());
        Self { family, service, callee, ln_factor, findings, suspects }
    }

    /// Moves blame to the services whose presence or state goes with the symptom, and returns a
    /// group for each further service that accounts for requests which the first does not.
    fn refine(&mut self, forest: &Forest, selection: &Selection) -> Vec<Self> {
        let mut contrast = self.contrast(forest, selection);
        let mut leads = contrast.leads();
        for suspect in &mut self.suspects {
            suspect.condition = lead_on(&leads, suspect).and_then(|lead| lead.condition.clone());
        }
        // A slow span is its own witness, and a step that is added reaches services by definition.
        if self.family != Family::Errors
            && !matches!(self.findings[0].symptom, Symptom::Skips { .. })
        {
            return Vec::new();
        }
        let unrefined = self.suspects.clone();
        self.suspects = self.blame(&unrefined, &leads);
        let mut further = Vec::new();
        while let Some(best) = decisive(&leads).filter(|_| further.len() < FURTHER) {
            contrast.set_aside(best);
            leads = contrast.leads();
            if let Some(next) = decisive(&leads).filter(|next| next.target.service != self.service)
            {
                // Each further lead is one more look at the same requests.
                let ln_factor =
                    self.ln_factor.min(next.ln_factor) - (further.len() as f64 + 2.0).ln();
                further.push(Self {
                    ln_factor,
                    suspects: self.blame(&unrefined, &leads),
                    ..self.clone()
                });
            } else {
                break;
            }
        }
        further
    }

    /// Errors within a service are contrasted over all requests to it, since a bad answer from
    /// below can surface in any of its operations. Other symptoms are contrasted at their site.
    fn contrast<'a>(&self, forest: &'a Forest, selection: &Selection) -> Contrast<'a> {
        let is_incident =
            |&node: &usize| selection.role(forest, node).window == Some(Window::Incident);
        let first = &self.findings[0];
        if self.family != Family::Errors || self.callee.is_some() {
            let comparable =
                |&node: &usize| self.family != Family::Steps || !forest.nodes[node].error;
            let nodes = forest.sites[first.site].nodes().filter(is_incident).filter(comparable);
            return Contrast::new(forest, nodes, &first.affected);
        }
        let sites = forest.sites.iter().filter(|site| site.service == self.service);
        let entries = sites.flat_map(|site| site.nodes()).filter(|&node| forest.is_entry(node));
        let entries = entries.filter(is_incident).sorted_unstable().collect_vec();
        let alike = self.findings.iter().filter(|f| f.ln_factor > first.ln_factor.min(1.0) - 1.0);
        let origins = alike.flat_map(|finding| &finding.affected).sorted_unstable().collect_vec();
        let holds_origin = |&entry: &usize| {
            let next = origins.get(origins.partition_point(|&&origin| origin < entry));
            next.is_some_and(|origin| forest.subtree(entry).contains(origin))
        };
        let affected = entries.iter().copied().filter(holds_origin).collect_vec();
        Contrast::new(forest, entries.into_iter(), &affected)
    }

    /// Bayes's rule over the suspects and the services below them, with the leads as likelihoods.
    fn blame(&self, suspects: &[Suspect], leads: &[Lead]) -> Vec<Suspect> {
        let total: f64 = suspects.iter().map(|suspect| suspect.weight).sum();
        let share = DOWNSTREAM / leads.len() as f64;
        let below = leads.iter().map(|lead| Suspect::new(lead.target, share * lead.coverage));
        let mut suspects = merged(suspects.iter().cloned().chain(below).collect());
        let ln_factor = |suspect: &Suspect| {
            suspect.weight.ln() + lead_on(leads, suspect).map_or(0.0, |lead| lead.ln_factor)
        };
        let mut shares = suspects.iter().map(ln_factor).collect_vec();
        softmax_in_place(&mut shares);
        for (suspect, share) in suspects.iter_mut().zip(shares) {
            suspect.weight = UNMOVED * suspect.weight + (1.0 - UNMOVED) * total * share;
            suspect.condition = lead_on(leads, suspect).and_then(|lead| lead.condition.clone());
        }
        suspects
    }
}

fn lead_on<'a>(leads: &'a [Lead], suspect: &Suspect) -> Option<&'a Lead> {
    let index = leads.binary_search_by_key(&suspect.target.service, |lead| lead.target.service);
    leads.get(index.ok()?)
}

fn decisive(leads: &[Lead]) -> Option<&Lead> {
    let best = leads.iter().max_by(|a, b| a.ln_factor.total_cmp(&b.ln_factor));
    best.filter(|lead| lead.ln_factor > DECISIVE)
}

/// One suspect for each service, with the operation of the weightiest.
fn merged(mut suspects: Vec<Suspect>) -> Vec<Suspect> {
    suspects.sort_by(|a, b| {
        a.target.service.cmp(&b.target.service).then(b.weight.total_cmp(&a.weight))
    });
    suspects.dedup_by(|later, first| {
        let same = later.target.service == first.target.service;
        first.weight += if same { later.weight } else { 0.0 };
        same
    });
    suspects
}
