//! Prefers a path through an event to a direct edge that explains no more.

use itertools::Itertools;

use super::mechanism::{Fitter, Mechanism};
use crate::Admg;

/// An input is worth a trial if it matters to this share of the members.
const PLAUSIBLE: f64 = 0.25;
/// A direct edge must be worth this much log likelihood, beyond its mediators.
const DIRECT: f64 = 3.0;

/// The parents of `variable` in `graph`, with mediators in place of the causes that they screen off.
pub(super) fn parents(
    fitter: &Fitter,
    graph: &Admg,
    variable: usize,
    mechanism: &Mechanism,
) -> Vec<usize> {
    let mut shown = graph.parents(variable).to_vec();
    let plausible =
        |&input: &usize| shown.contains(&input) || mechanism.inclusion(input) >= PLAUSIBLE;
    let plausible = mechanism.parents.iter().copied().filter(plausible).collect_vec();
    let mediators = |cause: usize| {
        let children = graph.children(cause).iter().copied();
        children.filter(|child| mechanism.parents.contains(child)).collect_vec()
    };
    let is_root = |&input: &usize| graph.parents(input).is_empty();
    let causes =
        plausible.iter().copied().filter(|c| is_root(c) && !mediators(*c).is_empty()).collect_vec();
    let inputs = causes.iter().flat_map(|&cause| mediators(cause)).chain(plausible);
    let mut inputs = inputs.sorted().dedup().collect_vec();
    let Some(full) = causes.first().and_then(|_| fitter.fit(variable, &inputs)) else {
        return shown;
    };
    for cause in causes {
        let others = inputs.iter().copied().filter(|&input| input != cause).collect_vec();
        let without =
            fitter.fit(variable, &others).filter(|m| m.evidence() > full.evidence() - DIRECT);
        if let Some(mediator) = without.and_then(|mechanism| mechanism.strongest(&mediators(cause)))
        {
            // An input that was in doubt may have had no effect to mediate.
            if shown.contains(&cause) || mechanism.inclusion(mediator) >= PLAUSIBLE {
                shown.retain(|&parent| parent != cause);
                shown.push(mediator);
            }
            inputs = others;
        }
    }
    shown
}
