//! Blame across calls that have no client span. The way to the callee is then part of the caller's
//! self time, and a callee that is down leaves an error in its caller and nothing else.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Window;
use super::finding::{CONVINCING, EXAMINED, Finding, Suspect, Symptom};
use super::forest::Forest;
use super::selection::Selection;
use super::sites::{Site, Target};

pub(super) fn add_suspects(forest: &Forest, selection: &Selection, findings: &mut [Finding]) {
    if findings.iter().any(|finding| finding.ln_factor > CONVINCING) {
        slow_ways(forest, findings);
        vanished_callees(forest, selection, findings);
    }
}

fn examined(site: &Site) -> impl Iterator<Item = usize> {
    site.nodes().step_by(site.nodes.len().div_ceil(EXAMINED).max(1))
}

/// Suspects the services all of whose callers have slowed: strongly if those are several.
fn slow_ways(forest: &Forest, findings: &mut [Finding]) {
    let mut callers = BTreeMap::<usize, Vec<usize>>::new();
    for (index, finding) in findings.iter().enumerate() {
        let site = &forest.sites[finding.site];
        if matches!(finding.symptom, Symptom::Slow { .. }) && site.callee.is_none() {
            let children = examined(site).flat_map(|node| forest.children(node));
            let callees = children.map(|child| forest.service_of(child));
            for callee in callees.filter(|&callee| callee != site.service).unique() {
                callers.entry(callee).or_default().push(index);
            }
        }
    }
    for (service, callers) in callers {
        if callers.iter().all(|&caller| findings[caller].ln_factor > CONVINCING) {
            let mut services = callers.iter().map(|&c| forest.sites[findings[c].site].service);
            let weight = if services.all_equal() { 0.02 } else { 0.3 };
            for caller in callers {
                let callee = Target { service, operation: None };
                findings[caller].suspects.push(Suspect::new(callee, weight));
            }
        }
    }
}

/// Suspects the service that failing spans would have called next, if it has no spans any more.
fn vanished_callees(forest: &Forest, selection: &Selection, findings: &mut [Finding]) {
    let window = |node: usize| selection.role(forest, node).window;
    let mut alive = vec![false; forest.services.len()];
    for site in &forest.sites {
        alive[site.service] |= site.nodes().any(|node| window(node) == Some(Window::Incident));
    }
    for finding in findings.iter_mut().filter(|f| matches!(f.symptom, Symptom::Raises { .. })) {
        let site = &forest.sites[finding.site];
        let done = finding.affected.iter().take(EXAMINED).map(|&n| forest.children(n).count());
        let Some(done) = commonest(done).filter(|_| site.callee.is_none()) else { continue };
        let healthy = site.nodes().filter(|&node| window(node) == Some(Window::Baseline));
        let next = healthy.take(EXAMINED).filter_map(|node| forest.children(node).nth(done));
        if let Some(next) = commonest(next.map(|child| forest.target(child)))
            && !alive[next.service]
        {
            // A service that fails at once silences its callees too; one that fails midway, just
            // where the callee is due, is less of a coincidence if the callee is the cause.
            finding.suspects.push(Suspect::new(next, if done == 0 { 0.2 } else { 0.7 }));
        }
    }
}

fn commonest<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    values.sorted().dedup_with_count().max().map(|(_, value)| value)
}
