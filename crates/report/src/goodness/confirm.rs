//! The result of `confirm`.

use etiology_bayes_rank::{Confirmation, GoodnessModels};
use itertools::Itertools;
use serde::Serialize;

use super::summary::{Summary, describe};
use crate::wording::{count, list, number};
use crate::{Document, View};

/// What a solved case has taught, and the culprits' models after it.
#[derive(Debug, Serialize)]
pub struct ConfirmView<'a> {
    added: Vec<Added<'a>>,
    replaced: &'a [String],
    models: Vec<Summary<'a>>,
    warnings: Vec<String>,
    #[serde(skip)]
    file: String,
}

#[derive(Debug, Serialize)]
struct Added<'a> {
    component: &'a str,
    activations: usize,
    failures: f64,
}

impl<'a> ConfirmView<'a> {
    /// Describes a `confirmation` that `models` made, which are kept in `file`.
    pub fn new(models: &'a GoodnessModels, confirmation: &'a Confirmation, file: &str) -> Self {
        let added = confirmation.feedback.components().map(|(component, feedback)| Added {
            component,
            activations: feedback.len(),
            failures: feedback.failures(),
        });
        let added = added.collect_vec();
        let repeated = &confirmation.repeated;
        let culprits =
            added.iter().map(|added| added.component).chain(repeated.iter().map(String::as_str));
        let mut warnings = Vec::new();
        if !repeated.is_empty() {
            warnings.push(format!(
                "this case was confirmed for {} before, and is not counted twice",
                list(repeated, 5)
            ));
        }
        if confirmation.unexplained > 0 {
            let failures = count(confirmation.unexplained, "failed transaction");
            warnings
                .push(format!("{failures} went through no culprit, so something else failed too"));
        }
        let models = culprits.filter_map(|component| Summary::new(models, component)).collect();
        Self { added, replaced: &confirmation.replaced, models, warnings, file: file.to_owned() }
    }
}

impl View for ConfirmView<'_> {
    fn document(&self) -> Document {
        let activations =
            count(self.added.iter().map(|added| added.activations).sum(), "activation");
        let culprits = list(&self.added.iter().map(|added| added.component).collect_vec(), 3);
        let mut document = if self.added.is_empty() {
            Document::new("confirm", "The models had this case already.")
        } else {
            let failures = number(self.added.iter().map(|added| added.failures).sum());
            Document::new("confirm", format!("Learned from {activations} of {culprits}."))
                .fact("Blame", format!("{failures} of them count as failures. Those in one failed transaction share it, by how likely each was to fail."))
        };
        if !self.replaced.is_empty() {
            let earlier = list(self.replaced, 5);
            document = document.fact("Replaces", format!("This case was confirmed for {earlier} before. What was learned then is taken back."));
        }
        if let Some(first) = self.models.first() {
            document = document.fact(
                "Now",
                format!(
                    "The goodness of {}, its chance to pass, {}.",
                    first.component,
                    first.trend()
                ),
            );
        }
        let next =
            format!("Diagnose the next case with: etiology locate INPUT --models {}", self.file);
        describe(document.fact("Next", next), &self.models.iter().collect_vec())
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
