//! Configurations to measure by hand.

use etiology_repair::Configuration;
use itertools::Itertools;
use serde::Serialize;

use super::view::{RepairView, Settings, settings};
use crate::wording::count;
use crate::{Document, Section, Table, View};

/// What to measure next. Its JSON also holds the diagnosis so far.
#[derive(Clone, Debug, Serialize)]
pub struct SuggestionsView {
    suggestions: Vec<Settings>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Rest {
    Diagnosis(Box<RepairView>),
    Nothing { warnings: [String; 0] },
}

impl SuggestionsView {
    /// The suggestions, and what is known so far, if there is a fault yet.
    pub fn new(suggestions: &[Configuration], so_far: Option<RepairView>) -> Self {
        let rest = so_far.map_or(Rest::Nothing { warnings: [] }, |v| Rest::Diagnosis(Box::new(v)));
        Self { suggestions: suggestions.iter().map(settings).collect(), rest }
    }
}

impl View for SuggestionsView {
    fn document(&self) -> Document {
        let fault = match &self.rest {
            Rest::Diagnosis(view) if self.suggestions.is_empty() => return view.document(),
            Rest::Diagnosis(view) => Some(&view.fault.configuration),
            Rest::Nothing { .. } => None,
        };
        let heading = if fault.is_some() { "the fault, with these changes" } else { "set" };
        let mut table = Table::new().number("run").text(heading).top(self.suggestions.len());
        for (suggestion, at) in self.suggestions.iter().zip(1_usize..) {
            let changed =
                suggestion.iter().filter(|(n, v)| fault.and_then(|f| f.get(*n)) != Some(v));
            let set = changed.map(|(name, value)| format!("{name}={value}")).join(" ");
            table.push([at.into(), if set.is_empty() { "(none)".into() } else { set.into() }]);
        }
        let next = "Add a row for each to the samples, and run this again; without --suggest it \
                    gives the diagnosis. --save FILE writes these rows for you to fill in.";
        let amount = count(self.suggestions.len(), "configuration");
        Document::new("repair", format!("Measure {amount} next."))
            .fact("Next", next)
            .section(Section::new("Suggestions").table(table))
    }

    fn warnings(&self) -> &[String] {
        match &self.rest {
            Rest::Diagnosis(view) => view.warnings(),
            Rest::Nothing { warnings } => warnings,
        }
    }
}
