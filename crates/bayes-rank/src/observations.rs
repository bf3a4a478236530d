//! Everything that a diagnoser is told.

use std::borrow::Cow;

use etiology_spectra::{Activations, HitSpectrum, StateSpectrum};
use rayon::prelude::*;

use crate::{Goodness, GoodnessModels, RankError};

/// What one component did in one run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Activity {
    pub(crate) run: u32,
    pub(crate) activations: u32,
    /// The sum over the activations; zero for a component without a model.
    pub(crate) ln_goodness: f64,
}

/// What one component did in each run that went through it, in the order of the runs.
#[derive(Clone, Debug)]
pub(crate) struct History {
    pub(crate) is_modelled: bool,
    pub(crate) runs: Vec<Activity>,
}

impl History {
    fn new(activations: &Activations, model: Option<&dyn Goodness>) -> Result<Self, RankError> {
        let runs = activations.transactions();
        let ln_goodness = match model {
            Some(model) => model.ln_goodness(activations.states()),
            None => vec![0.0; runs.len()],
        };
        if ln_goodness.len() != runs.len() {
            let (given, expected) = (ln_goodness.len(), runs.len());
            return Err(RankError::Length { what: "goodness values", given, expected });
        }
        for &value in &ln_goodness {
            RankError::check("the logarithm of a goodness", value, value <= 0.0, "at most 0")?;
        }
        // Sorting the values too makes their sums independent of the order of the input.
        let mut sorted: Vec<_> = runs.iter().copied().zip(ln_goodness).collect();
        sorted.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let runs = sorted.chunk_by(|a, b| a.0 == b.0).map(|same| Activity {
            run: same[0].0,
            activations: same.len() as u32,
            ln_goodness: same.iter().map(|activation| activation.1).sum(),
        });
        Ok(Self { is_modelled: model.is_some(), runs: runs.collect() })
    }
}

/// A spectrum, with what else is known of its components: goodness in each state, and priors.
#[derive(Clone, Debug)]
pub struct Observations<'a> {
    spectrum: Cow<'a, HitSpectrum>,
    histories: Option<Vec<History>>,
    priors: Option<Vec<f64>>,
}

impl<'a> Observations<'a> {
    /// Hits alone: each component's goodness is an unknown constant.
    pub fn from_hits(spectrum: &'a HitSpectrum) -> Self {
        Self { spectrum: Cow::Borrowed(spectrum), histories: None, priors: None }
    }

    /// Activations with their states. A component that `models` lacks has an unknown constant goodness.
    pub fn from_states(
        spectrum: &StateSpectrum,
        models: &GoodnessModels,
    ) -> Result<Self, RankError> {
        Self::from_goodness(spectrum, |name| models.get(name).map(|model| model as &dyn Goodness))
    }

    /// As [`from_states`](Self::from_states), with any [`Goodness`] for the component of each name.
    pub fn from_goodness<'m>(
        spectrum: &StateSpectrum,
        model_of: impl Fn(&str) -> Option<&'m dyn Goodness>,
    ) -> Result<Self, RankError> {
        let modelled: Vec<_> =
            spectrum.components().map(|(name, all)| (all, model_of(name))).collect();
        let histories: Vec<_> =
            modelled.into_par_iter().map(|(all, model)| History::new(all, model)).collect();
        let histories = Some(histories.into_iter().collect::<Result<_, _>>()?);
        Ok(Self { spectrum: Cow::Owned(spectrum.hits()?), histories, priors: None })
    }

    /// Sets how suspect each component is beforehand, as a factor on the odds of an ordinary one: 10 for
    /// a line that was just changed, say. Each factor is between 10⁻¹² and 10¹².
    pub fn with_priors(mut self, factors: Vec<f64>) -> Result<Self, RankError> {
        let (given, expected) = (factors.len(), self.spectrum.component_count());
        if given != expected {
            return Err(RankError::Length { what: "prior factors", given, expected });
        }
        for &factor in &factors {
            let is_valid = (1e-12..=1e12).contains(&factor);
            RankError::check("a prior factor", factor, is_valid, "between 1e-12 and 1e12")?;
        }
        self.priors = Some(factors);
        Ok(self)
    }

    /// The hits, whose indices a [`Ranking`](crate::Ranking) refers to.
    pub fn spectrum(&self) -> &HitSpectrum {
        &self.spectrum
    }

    pub(crate) fn prior(&self, component: usize) -> f64 {
        self.priors.as_ref().map_or(1.0, |priors| priors[component])
    }

    pub(crate) fn has_states(&self) -> bool {
        self.histories.is_some()
    }

    pub(crate) fn history(&self, component: usize) -> Option<&History> {
        self.histories.as_ref().map(|histories| &histories[component])
    }
}
