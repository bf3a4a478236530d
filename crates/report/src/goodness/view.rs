//! The result of `goodness`.

use etiology_bayes_rank::GoodnessModels;
use etiology_spectra::{StateSpectrum, Value};
use itertools::Itertools;
use serde::Serialize;

use super::caveats;
use super::profile::{interval, text};
use super::summary::{Summary, describe};
use crate::wording::{count, list, percent};
use crate::{Cell, Document, Section, Table, View};

/// The most states that the table lists. The JSON has them all.
const MAX_LISTED: usize = 500;

/// Models, and their goodness in some states.
#[derive(Debug, Serialize)]
pub struct GoodnessView<'a> {
    goodness: Vec<f64>,
    /// The 90% interval of each goodness.
    intervals: Vec<[f64; 2]>,
    models: Vec<Summary<'a>>,
    warnings: Vec<String>,
    #[serde(skip)]
    source: &'a GoodnessModels,
    #[serde(skip)]
    listed: Vec<[Cell; 4]>,
}

impl<'a> GoodnessView<'a> {
    /// The models alone.
    pub fn new(models: &'a GoodnessModels) -> Self {
        Self {
            goodness: Vec::new(),
            intervals: Vec::new(),
            models: models
                .iter()
                .filter_map(|(component, _)| Summary::new(models, component))
                .collect(),
            warnings: super::caveats::one_off_labels(models),
            source: models,
            listed: Vec::new(),
        }
    }

    /// Adds warnings.
    pub fn warn(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        self.warnings.extend(warnings);
        self
    }

    /// Adds the goodness of each activation in `states` that has a model, in the order of the transactions.
    pub fn at(mut self, states: &StateSpectrum) -> Self {
        let mut rows = Vec::new();
        for (component, activations) in states.components() {
            let Some(model) = self.source.get(component) else { continue };
            let estimates =
                activations.transactions().iter().zip(model.estimates(activations.states()));
            rows.extend(
                estimates
                    .enumerate()
                    .map(|(row, (&index, estimate))| (index, component, row, estimate)),
            );
        }
        rows.sort_by_key(|row| row.0);
        self.goodness = rows.iter().map(|row| row.3.goodness).collect();
        self.intervals = rows.iter().map(|row| [row.3.low, row.3.high]).collect();
        let cells = |&(_, component, row, estimate): &(u32, &str, usize, _)| {
            let given = states.activations(component).map(|ran| ran.states());
            let past = self.source.feedback().feedback(component).map(|past| past.states());
            let names = past.iter().flat_map(|past| past.columns()).map(|(name, _)| name).sorted();
            let state = names.filter_map(|name| Some((name, given?.value(row, name))));
            let known = state.filter(|(_, value)| *value != Value::Missing);
            let state = known.map(|(name, value)| format!("{name} {}", text(value))).join(", ");
            let range = interval(estimate);
            [component.into(), state.into(), Cell::Share(estimate.goodness), range.into()]
        };
        self.listed = rows.iter().take(MAX_LISTED).map(cells).collect();
        self.warnings.extend(caveats(self.source, states));
        self
    }

    fn answer(&self, dependent: &[&Summary<'_>]) -> Document {
        let Some((first, profile)) =
            dependent.first().and_then(|first| Some((first, first.profiles().next()?)))
        else {
            let activations = self.models.iter().map(|summary| summary.feedback.len()).sum();
            return Document::new("goodness", "The feedback shows no clear effect of state on any component's health.")
                .fact("Why", format!("In {}, no variable clearly predicts failures better than the overall rate does.", count(activations, "activation")))
                .fact("Next", "Record more failures and passes, or other state variables.");
        };
        let others = match dependent.len() - 1 {
            0 => String::new(),
            more => format!(" State matters for {} too.", count(more, "other component")),
        };
        let [(state, worst), _] = profile.extremes();
        let sure = format!(
            "At its worst, where {} is {}, goodness is {} (90% interval: {}), from {} in all.",
            first.variables[0],
            text(state),
            percent(worst.goodness),
            interval(worst),
            count(first.feedback.len(), "activation"),
        );
        let next = match dependent.iter().find_map(|summary| Some((summary.component, summary.indistinguishable.first()?))) {
            Some((component, group)) => format!(
                "{} cannot be told apart for {component}. Add feedback from another workload, in which they do not move together.",
                list(group, 4)
            ),
            None => "Diagnose with these models: give etiology locate the same file as --feedback, or saved models as --models.".to_owned(),
        };
        Document::new(
            "goodness",
            format!("The health of {} depends on {}.{others}", first.component, first.dependence()),
        )
        .fact(
            "Why",
            format!("Its goodness, the chance that one activation passes, {}.", profile.trend()),
        )
        .fact("How sure", sure)
        .fact("Next", next)
    }
}

impl View for GoodnessView<'_> {
    fn document(&self) -> Document {
        let swings = self.models.iter().map(|summary| (summary.swing(), summary));
        let ordered = swings.sorted_by(|a, b| b.0.total_cmp(&a.0)).collect_vec();
        let dependent = ordered.iter().take_while(|(swing, _)| *swing > 0.0).map(|one| one.1);
        let mut document = self.answer(&dependent.collect_vec());
        if !self.listed.is_empty() {
            let mut table = Table::new()
                .name("component")
                .text("state")
                .share("goodness")
                .number("90% interval");
            self.listed.iter().for_each(|row| table.push(row.clone()));
            let table = table.omitting(self.goodness.len() - self.listed.len());
            document = document.section(Section::new("In the given states").table(table));
        }
        describe(document, &ordered.iter().map(|one| one.1).collect_vec())
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
