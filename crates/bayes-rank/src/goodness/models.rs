//! The goodness models of a whole system.

use std::collections::BTreeMap;

use etiology_spectra::{FeedbackSpectrum, StateSpectrum};

use super::{Goodness, GoodnessError, GoodnessModel};

/// A [`GoodnessModel`] for each component that has feedback.
#[derive(Clone, Debug, Default)]
pub struct GoodnessModels {
    models: BTreeMap<String, GoodnessModel>,
}

impl GoodnessModels {
    /// Fits each component's model with the defaults.
    pub fn fit(feedback: &FeedbackSpectrum) -> Result<Self, GoodnessError> {
        let fit =
            |(name, feedback): (&str, _)| Ok((name.to_owned(), GoodnessModel::fit(feedback)?));
        Ok(Self { models: feedback.components().map(fit).collect::<Result<_, _>>()? })
    }

    /// One component's model.
    pub fn get(&self, component: &str) -> Option<&GoodnessModel> {
        self.models.get(component)
    }

    /// For each of the spectrum's components, the ln goodness of each of its activations, or `None`
    /// if it has no model.
    pub fn ln_goodness(&self, spectrum: &StateSpectrum) -> Vec<Option<Vec<f64>>> {
        let components = spectrum.components();
        components.map(|(name, ran)| Some(self.get(name)?.ln_goodness(ran.states()))).collect()
    }
}
