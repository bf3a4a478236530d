//! Which traces failed, and their counts by service and by call.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::finding::{CONVINCING, Family};
use super::forest::Forest;
use super::group::Group;
use super::selection::Selection;
use super::spectra::Transactions;
use super::{Call, Window};

impl Transactions {
    pub(super) fn judge(
        forest: Forest,
        selection: Selection,
        groups: &[Group],
        mut blamed: Vec<bool>,
    ) -> Self {
        let mut failed =
            selection.roles.iter().map(|role| role.error || role.over_limit).collect_vec();
        // Where no error reaches a root and there is no baseline, any error is the complaint.
        let any_error =
            !(selection.has_baseline || selection.incident().any(|trace| failed[trace]));
        for finding in groups.iter().flat_map(|group| &group.findings) {
            if any_error || selection.has_baseline && finding.ln_factor > CONVINCING {
                finding.affected.iter().for_each(|&node| failed[forest.trace_of(node)] = true);
            }
            if finding.ln_factor > CONVINCING {
                finding.affected.iter().for_each(|&node| blamed[node] = true);
            }
        }
        Self { forest, selection, failed, blamed }
    }

    /// For each service, its passing and failing traces; none if only left-out traces have it.
    pub(super) fn tallies(&self) -> Vec<Option<[usize; 2]>> {
        let mut tallies = vec![None; self.forest.services.len()];
        let mut last_seen = vec![usize::MAX; tallies.len()];
        for (trace, role) in self.selection.roles.iter().enumerate() {
            let Some(window) = role.window else { continue };
            for service in self.forest.services_in(trace) {
                if std::mem::replace(&mut last_seen[service], trace) != trace {
                    let tally: &mut [usize; 2] = tallies[service].get_or_insert_default();
                    tally[usize::from(self.failed[trace])] +=
                        usize::from(window == Window::Incident);
                }
            }
        }
        tallies
    }

    pub(super) fn calls(&self, groups: &[Group], places: &[usize]) -> Vec<Call> {
        let forest = &self.forest;
        let mut calls = BTreeMap::<_, Call>::new();
        for node in self.selection.incident().flat_map(|trace| forest.traces[trace].nodes.clone()) {
            let site = forest.site_of(node);
            let direct = forest.parent(node).map(|parent| forest.site_of(parent));
            let direct = direct.filter(|caller| {
                caller.service != site.service
                    && caller.callee.is_none_or(|to| to.service != site.service)
            });
            let inward = direct.map(|caller| (caller.service, site.service));
            for (from, to) in
                inward.into_iter().chain(site.callee.map(|to| (site.service, to.service)))
            {
                let (from, to) = (places[from], places[to]);
                let call = calls.entry((from, to)).or_insert(Call { from, to, ..Call::default() });
                call.count += 1;
                call.errors += usize::from(forest.nodes[node].error);
            }
        }
        for group in groups.iter().filter(|g| g.family == Family::Time && g.ln_factor > CONVINCING)
        {
            let link = group.callee.map(|callee| (places[group.service], places[callee]));
            if let Some(call) = link.and_then(|link| calls.get_mut(&link)) {
                call.slow = true;
            }
        }
        calls.into_values().collect()
    }
}
