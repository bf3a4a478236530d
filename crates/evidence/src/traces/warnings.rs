//! What weakens a diagnosis of traces.

use super::Window;
use super::sites::Site;
use super::spectra::Transactions;

pub(super) fn warnings(
    transactions: &Transactions,
    is_unchanged: bool,
    failing: usize,
    slowdown: f64,
) -> Vec<String> {
    let Transactions { forest, selection, .. } = transactions;
    let mut warnings = selection.warnings.clone();
    if forest.orphans > 0 {
        warnings.push(format!(
            "the parent is missing for {} of {} spans; each is placed under a span that was \
             running at the time, if there is one",
            forest.orphans,
            forest.nodes.len()
        ));
    }
    let in_window = |site: &Site, window| {
        site.nodes().filter(|&node| selection.role(forest, node).window == Some(window)).count()
    };
    let new = forest.sites.iter().filter(|site| in_window(site, Window::Baseline) == 0);
    let new: usize = new.map(|site| in_window(site, Window::Incident)).sum();
    let all: usize = selection.incident().map(|trace| forest.traces[trace].nodes.len()).sum();
    if selection.has_baseline && 4 * new > all {
        warnings.push(format!(
            "{new} of {all} spans are of operations that the baseline lacks, so their times cannot \
             be judged; give a longer baseline of the same system"
        ));
    }
    if selection.has_baseline && slowdown > 1.3 {
        warnings.push(format!(
            "most services are about {slowdown:.1} times slower than in the baseline, which points \
             to load or a shared host; only what stands out from that is ranked"
        ));
    } else if is_unchanged {
        warnings.push("no service differs from the baseline by more than drift".to_owned());
    } else if failing == 0 && !selection.has_baseline {
        warnings.push(
            "no trace fails; to find what is slow, give a baseline, a time to split at, or a \
             latency limit that some traces exceed"
                .to_owned(),
        );
    }
    warnings
}
