//! The goodness models of a whole system.

use std::collections::BTreeMap;

use etiology_spectra::{Column, Feedback, FeedbackSpectrum, StateSpectrum};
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
    /// By the fingerprint of confirmed activations, their component and their first row in its feedback.
    pub(super) confirmed: BTreeMap<u64, (String, usize)>,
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

    /// Takes back the `rows` observations of `component` that were confirmed under `fingerprint`.
    pub(super) fn retract(
        &mut self,
        component: &str,
        fingerprint: u64,
        rows: usize,
    ) -> Result<(), GoodnessError> {
        let held = self.feedback.feedback(component).map_or(0, Feedback::len);
        let place = self.confirmed.remove(&fingerprint);
        let (_, first) = place
            .filter(|(name, first)| name == component && first.saturating_add(rows) <= held)
            .ok_or_else(|| GoodnessError::Irrevocable(component.to_owned()))?;
        self.feedback.remove(component, first..first + rows)?;
        for (name, later) in self.confirmed.values_mut() {
            if name == component && *later > first {
                *later = later.saturating_sub(rows);
            }
        }
        self.refit_one(component)
    }

    fn refit_one(&mut self, component: &str) -> Result<(), GoodnessError> {
        self.models.remove(component);
        let own = self.feedback.components().filter(|(name, _)| *name == component);
        self.models.extend(fit_each(own, &self.params)?);
        Ok(())
    }

    /// Turns the numbers in the feedback of `component` into labels wherever `spectrum` has labels.
    /// An attribute of traces may show only in a later case that it is no quantity.
    pub fn label_like(
        &mut self,
        component: &str,
        spectrum: &StateSpectrum,
    ) -> Result<(), GoodnessError> {
        if self.feedback.label_like(component, spectrum) {
            self.refit_one(component)?;
        }
        Ok(())
    }

    /// The variables that the model of `component` may read, and takes for numbers.
    pub fn numeric_variables(&self, component: &str) -> impl Iterator<Item = &str> {
        let columns = self.feedback.feedback(component).into_iter();
        columns
            .flat_map(|feedback| feedback.states().columns())
            .filter(|(name, column)| {
                matches!(column, Column::Numeric(_)) && self.params.allows(name)
            })
            .map(|(name, _)| name)
    }

    /// Prepares `spectrum` for a look-up: its numbers become labels where the feedback has labels.
    ///
    /// # Errors
    /// If it has labels where the feedback has numbers, which a look-up would take as missing.
    pub fn align(&self, spectrum: &mut StateSpectrum) -> Result<(), GoodnessError> {
        spectrum.label_like(&self.feedback);
        for (component, activations) in spectrum.components() {
            for (variable, column) in activations.states().columns() {
                if let Column::Categorical(labels) = column
                    && self
                        .numeric_variables(component)
                        .any(|name| name.eq_ignore_ascii_case(variable))
                {
                    let label = labels.labels().find(|label| label.parse::<f64>().is_err());
                    return Err(GoodnessError::NotANumber {
                        component: component.to_owned(),
                        variable: variable.to_owned(),
                        label: label.or(labels.labels().next()).unwrap_or_default().to_owned(),
                    });
                }
            }
        }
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
        other.confirmed.keys().all(|case| self.confirmed.contains_key(case))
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
