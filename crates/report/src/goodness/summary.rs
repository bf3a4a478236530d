//! One component's model, summed up.

use std::collections::BTreeMap;

use etiology_bayes_rank::{GoodnessModel, GoodnessModels};
use etiology_spectra::Feedback;

use itertools::Itertools;
use serde::Serialize;

use super::profile::{Profile, interval};
use crate::wording::{count, list, number, percent};
use crate::{Cell, Document, Section, Table};

/// The most components that get pictures.
const MAX_PICTURED: usize = 24;

#[derive(Debug, Serialize)]
pub(super) struct Summary<'a> {
    pub(super) component: &'a str,
    pub(super) variables: Vec<&'a str>,
    /// Groups of variables that the feedback cannot tell apart.
    pub(super) indistinguishable: Vec<Vec<&'a str>>,
    relevance: BTreeMap<&'a str, f64>,
    passes: f64,
    failures: f64,
    /// Under the paper's rule, that of the passes and that of the failures.
    #[serde(skip_serializing_if = "Option::is_none")]
    bandwidths: Option<[Option<f64>; 2]>,
    #[serde(skip)]
    model: &'a GoodnessModel,
    #[serde(skip)]
    pub(super) feedback: &'a Feedback,
}

pub(super) fn rival_groups(model: &GoodnessModel) -> Vec<Vec<&str>> {
    let with_rivals = model.relevance().iter().filter(|one| !one.indistinguishable_from.is_empty());
    let groups = with_rivals.map(|one| one.indistinguishable_from.iter().chain([&one.variable]));
    groups.map(|group| group.map(String::as_str).sorted().collect_vec()).unique().collect()
}

impl<'a> Summary<'a> {
    pub(super) fn new(models: &'a GoodnessModels, component: &'a str) -> Option<Self> {
        let (model, feedback) = (models.get(component)?, models.feedback().feedback(component)?);
        Some(Self {
            component,
            variables: model.variables().collect(),
            indistinguishable: rival_groups(model),
            relevance: model
                .relevance()
                .iter()
                .map(|one| (one.variable.as_str(), one.weight))
                .collect(),
            passes: feedback.passes(),
            failures: feedback.failures(),
            bandwidths: model.densities().map(|densities| densities.bandwidths()),
            model,
            feedback,
        })
    }

    /// The profile along each variable that matters.
    pub(super) fn profiles(&self) -> impl Iterator<Item = Profile<'a>> {
        self.variables
            .iter()
            .filter_map(|variable| Profile::new(self.model, self.feedback, variable))
    }

    /// The variables in words: `age or invocations, and zone`.
    pub(super) fn dependence(&self) -> String {
        let rivals = |variable: &'a str| {
            let group = self.indistinguishable.iter().find(|group| group.contains(&variable));
            group.map_or(variable.to_owned(), |group| group.join(" or "))
        };
        list(&self.variables.iter().map(|variable| rivals(variable)).unique().collect_vec(), 4)
    }

    /// How its goodness behaves, to follow the word `goodness`.
    pub(super) fn trend(&self) -> String {
        let overall = self.model.estimate(&[]);
        let flat = || format!("is {} overall ({})", percent(overall.goodness), interval(overall));
        self.profiles().next().map_or_else(flat, |profile| profile.trend())
    }

    /// How much the first variable changes goodness.
    pub(super) fn swing(&self) -> f64 {
        let extremes = self.profiles().next().map(|profile| profile.extremes());
        extremes.map_or(0.0, |[worst, best]| best.1.goodness - worst.1.goodness)
    }

    fn pictures(&self) -> Section {
        let mut text = format!(
            "{}, of which {} failed.",
            count(self.feedback.len(), "activation"),
            number(self.failures)
        );
        let others =
            self.relevance.keys().filter(|name| !self.variables.contains(name)).collect_vec();
        if !others.is_empty() {
            text += &format!(" The feedback shows no clear effect of {}.", list(&others, 6));
        }
        for group in &self.indistinguishable {
            text += &format!(" It cannot tell {} apart.", list(group, 6));
        }
        let mut profiles = self.profiles().take(4).collect_vec();
        if profiles.is_empty() {
            let closest = self.model.relevance().first().map(|one| &one.variable);
            profiles.extend(
                closest.and_then(|variable| Profile::new(self.model, self.feedback, variable)),
            );
        }
        let section = Section::new(self.component).page_only().text(text);
        profiles.iter().fold(section, |section, profile| profile.draw(section))
    }
}

/// Adds a table of the models, in the given order, and the pictures of the first of them.
pub(super) fn describe(document: Document, summaries: &[&Summary<'_>]) -> Document {
    let mut table =
        Table::new().name("component").number("passed").number("failed").text("goodness");
    for summary in summaries {
        let mut trend = summary.trend();
        if summary.variables.len() > 1 {
            trend += &format!("; depends on {}", summary.dependence());
        }
        table.push([
            Cell::from(summary.component),
            summary.passes.into(),
            summary.failures.into(),
            trend.into(),
        ]);
    }
    let mut models = Section::new("Models").table(table);
    if summaries.len() > MAX_PICTURED {
        models = models.legend(format!("The first {MAX_PICTURED} components are drawn below."));
    }
    let pictured = summaries.iter().take(MAX_PICTURED);
    pictured
        .fold(document.section(models), |document, summary| document.section(summary.pictures()))
}
