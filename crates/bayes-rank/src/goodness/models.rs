//! The goodness models of a whole system.

use std::collections::BTreeMap;

use etiology_spectra::{Feedback, FeedbackSpectrum};
use rayon::prelude::*;

use super::{GoodnessError, GoodnessModel, GoodnessParams};

/// A [`GoodnessModel`] for each component that has feedback. It keeps the feedback, so that it can
/// learn more. With the feature `serde`, that is also its stored form, and reading one fits it anew.
///
/// ```
/// use etiology_bayes_rank::{GoodnessModels, GoodnessParams};
///
/// let mut feedback = etiology_spectra::FeedbackSpectrum::new();
/// feedback.push("cache", [("age", 2.0.into())], 0.0)?;
/// let mut models = GoodnessModels::fit(feedback.clone(), GoodnessParams::new())?;
/// let before = models.get("cache").unwrap().goodness(2.0);
/// models.learn(&feedback)?;
/// assert!(models.get("cache").unwrap().goodness(2.0) > before);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct GoodnessModels {
    params: GoodnessParams,
    feedback: FeedbackSpectrum,
    models: BTreeMap<String, GoodnessModel>,
    /// The fingerprints of the activations that were confirmed.
    pub(super) confirmed: Vec<u64>,
}

impl GoodnessModels {
    /// Fits each component's model, on all threads.
    pub fn fit(feedback: FeedbackSpectrum, params: GoodnessParams) -> Result<Self, GoodnessError> {
        Self { feedback, ..Self::default() }.refit(params)
    }

    /// The models that the same feedback gives under other options.
    pub fn refit(self, params: GoodnessParams) -> Result<Self, GoodnessError> {
        let models = fit_each(self.feedback.components(), &params)?.into_iter().collect();
        Ok(Self { params, models, ..self })
    }

    /// Adds feedback, and fits the components that it is about again.
    pub fn learn(&mut self, more: &FeedbackSpectrum) -> Result<(), GoodnessError> {
        self.feedback.merge(more)?;
        let changed = self.feedback.components().filter(|(name, _)| more.feedback(name).is_some());
        self.models.extend(fit_each(changed, &self.params)?);
        Ok(())
    }

    /// One component's model.
    pub fn get(&self, component: &str) -> Option<&GoodnessModel> {
        self.models.get(component)
    }

    /// Each component's name and model, in the order of the names.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &GoodnessModel)> {
        self.models.iter().map(|(name, model)| (name.as_str(), model))
    }

    /// Everything that the models were fitted to.
    pub fn feedback(&self) -> &FeedbackSpectrum {
        &self.feedback
    }

    /// Whether these models have learned every case that was confirmed to `other`.
    pub fn has_cases_of(&self, other: &Self) -> bool {
        other.confirmed.iter().all(|case| self.confirmed.contains(case))
    }

    /// The options that the models were fitted with.
    pub fn params(&self) -> &GoodnessParams {
        &self.params
    }
}

fn fit_each<'a>(
    components: impl Iterator<Item = (&'a str, &'a Feedback)>,
    params: &GoodnessParams,
) -> Result<Vec<(String, GoodnessModel)>, GoodnessError> {
    let components: Vec<_> = components.filter(|(_, feedback)| !feedback.is_empty()).collect();
    let fit = |(name, feedback): (&str, _)| {
        Ok((name.to_owned(), GoodnessModel::fit_with(feedback, params)?))
    };
    components.into_par_iter().map(fit).collect()
}
