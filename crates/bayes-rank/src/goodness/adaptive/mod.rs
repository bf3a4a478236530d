//! The default estimator: kernel estimates over the likeliest sets of variables, averaged.
//!
//! Each variable is put on an [`axis`] without a unit, and a set of them spans a [`lattice`]. On it,
//! [`smoothers`] of many widths are scored by leaving observations out, and pooled into a [`surface`].
//! The same scores drive the [`selection`] of variables.

mod axis;
mod lattice;
mod selection;
mod smoothers;
mod surface;

use etiology_spectra::{Column, Value};
use itertools::Itertools;

use super::Estimate;
use axis::Axis;
pub(super) use axis::number;
use lattice::MAX_DIMENSIONS;
pub use selection::Relevance;
use selection::Search;
pub(super) use selection::strongest_numeric;
use surface::Surface;

/// A set of variables whose ln weight is this far below the best is left out.
const NEGLIGIBLE: f64 = 3.5;

/// The most sets that are averaged, besides those that stand in for missing values.
const MAX_TERMS: usize = 8;

/// Far from all feedback, neither outcome is less likely than this.
const DOUBT: f64 = 0.1;

#[derive(Clone, Debug)]
pub(super) struct Adaptive {
    axes: Vec<Axis>,
    /// By falling ln weight. One of them has no variables.
    terms: Vec<(f64, Surface)>,
}

impl Adaptive {
    pub(super) fn fit(columns: &[(&str, &Column)], blame: &[f64]) -> (Self, Vec<Relevance>) {
        let mut search = Search::new(columns, blame);
        search.run();
        let relevance = search.conclude(columns);

        let ranked = search.ranked(|_| true);
        let least = search.candidates[ranked[0]].ln_weight - NEGLIGIBLE;
        let likely = ranked.iter().take(MAX_TERMS).map(|&index| &search.candidates[index]);
        let likely = likely.filter(|candidate| candidate.ln_weight >= least);
        let subsets = likely.flat_map(|candidate| candidate.variables.iter().copied().powerset());
        let subsets: Vec<Vec<usize>> = subsets.unique().collect();
        let kept: Vec<usize> =
            subsets.iter().filter_map(|variables| search.ensure(variables)).collect();

        let kept = search.ranked(|_| true).into_iter().filter(|index| kept.contains(index));
        let terms =
            kept.map(|index| (search.candidates[index].ln_weight, search.surface(index))).collect();
        (Self { axes: search.axes, terms }, relevance)
    }

    /// The average over the sets whose variables all have a value. Its interval spans those of the
    /// sets that carry weight, so it is wide where they disagree.
    pub(super) fn estimate<'a>(&self, value: impl Fn(usize) -> Value<'a>) -> Estimate {
        let mut pooled = Estimate { goodness: 0.0, low: 1.0, high: 0.0 };
        let (mut best, mut total) = (None, 0.0);
        // A label that the feedback lacks is as far out as a state can be.
        let mut least_beyond = 0.0;
        for (ln_weight, surface) in &self.terms {
            if best.is_some_and(|best| best - ln_weight > NEGLIGIBLE) {
                break;
            }
            let Some(estimate) = self.estimate_on(surface, &value, least_beyond) else {
                let is_unknown =
                    |variable: usize| self.axes[variable].is_unknown_label(value(variable));
                if best.is_none() && surface.lattice.variables().any(is_unknown) {
                    least_beyond = f64::INFINITY;
                }
                continue;
            };
            let weight = best.map_or(1.0, |best: f64| (ln_weight - best).exp());
            best.get_or_insert(*ln_weight);
            total += weight;
            pooled.goodness += weight * estimate.goodness;
            if weight > 0.1 {
                (pooled.low, pooled.high) =
                    (pooled.low.min(estimate.low), pooled.high.max(estimate.high));
            }
        }
        let goodness = pooled.goodness / total;
        Estimate { goodness, low: pooled.low.min(goodness), high: pooled.high.max(goodness) }
    }

    fn estimate_on<'a>(
        &self,
        surface: &Surface,
        value: &impl Fn(usize) -> Value<'a>,
        mut beyond: f64,
    ) -> Option<Estimate> {
        let mut positions = [0.0; MAX_DIMENSIONS];
        for (position, variable) in positions.iter_mut().zip(surface.lattice.variables()) {
            let place = self.axes[variable].place(value(variable))?;
            (*position, beyond) = (place.position, place.beyond.max(beyond));
        }
        if surface.lattice.variables().len() == 0 {
            // That nothing mattered within the feedback's range says nothing of what lies outside it.
            let places = self
                .axes
                .iter()
                .enumerate()
                .filter_map(|(variable, axis)| axis.place(value(variable)));
            beyond = places.fold(beyond, |beyond, place| place.beyond.max(beyond));
        }
        let (goodness, support) = surface.at(&positions);
        // Half a range away, the feedback counts for no more than one observation.
        let distance = (2.0 * beyond).powi(2);
        let doubt = DOUBT / (1.0 + distance.recip());
        Some(Estimate::new(
            goodness.clamp(doubt, 1.0 - doubt),
            (support.recip() + distance).recip(),
        ))
    }
}
