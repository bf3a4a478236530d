//! What one run would have measured with other values.

use std::collections::BTreeMap;

use etiology_repair::{Shift, WhatIf};
use etiology_table::{Direction, Roles, Table as Samples, Value};
use itertools::Itertools;
use serde::Serialize;

use super::interval::{Interval, movement};
use crate::picture::{Intervals, Tone};
use crate::wording::{count, list, number};
use crate::{Change, Document, Section, Table, View};

/// A counterfactual.
#[derive(Clone, Debug, Serialize)]
pub struct WhatIfView {
    objectives: BTreeMap<String, Moved>,
    events: BTreeMap<String, Moved>,
    set: Vec<Setting>,
    /// Counted from 1.
    row: usize,
    samples: usize,
    #[serde(skip)]
    directions: Vec<(String, Direction)>,
    warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Moved {
    #[serde(flatten)]
    estimate: Interval,
    observed: f64,
    change: f64,
}

#[derive(Clone, Debug, Serialize)]
struct Setting {
    column: String,
    from: Option<Value>,
    to: Value,
}

impl Setting {
    fn is_held(&self) -> bool {
        self.from.as_ref() == Some(&self.to)
    }
}

impl WhatIfView {
    /// The view of an answer, with the question that it answers.
    pub fn new(
        answer: &WhatIf,
        samples: &Samples,
        roles: &Roles,
        changes: &[(&str, Value)],
    ) -> Self {
        let moved = |&Shift { ref name, observed, estimate, .. }: &Shift| {
            let change = estimate.value - observed;
            (name.clone(), Moved { estimate: estimate.into(), observed, change })
        };
        let setting = |(name, to): &(&str, Value)| Setting {
            column: (*name).to_owned(),
            from: samples.column(name).ok().and_then(|column| column.get(answer.row)),
            to: to.clone(),
        };
        let direction = |shift: &Shift| {
            let own = |name| samples.column(name).is_ok_and(|column| column.name() == shift.name);
            Some((shift.name.clone(), roles.objectives.iter().find(|(name, _)| own(name))?.1))
        };
        Self {
            objectives: answer.objectives.iter().map(moved).collect(),
            events: answer.events.iter().map(moved).collect(),
            set: changes.iter().map(setting).collect(),
            row: answer.row + 1,
            samples: samples.rows(),
            directions: answer
                .objectives
                .iter()
                .filter_map(direction)
                .unique_by(|d| d.0.clone())
                .collect(),
            warnings: answer.warnings.iter().map(ToString::to_string).collect(),
        }
    }

    fn results(&self) -> impl Iterator<Item = (&str, Direction, Moved)> {
        let each = self.directions.iter();
        each.map(|(name, direction)| (name.as_str(), *direction, self.objectives[name]))
    }

    fn headline(&self) -> String {
        let worded = |setting: &Setting| match setting {
            Setting { column, .. } if setting.is_held() => format!("{column} held"),
            Setting { column, to, .. } => format!("{column} = {to}"),
        };
        let question = list(&self.set.iter().map(worded).collect_vec(), 4);
        let results = (self.results())
            .map(|(name, direction, m)| movement(name, direction, m.observed, m.estimate.value));
        format!("With {question}, this run would take {}.", list(&results.collect_vec(), 4))
    }

    fn sureness(&self) -> String {
        let mut each = self.results().map(|(name, _, moved)| match moved.estimate.range() {
            Some(range) if moved.estimate.holds(moved.observed) => {
                format!("{name} {range}, which includes no change")
            }
            Some(range) => format!("{name} {range}"),
            None => format!("{name} {}", number(moved.estimate.value)),
        });
        format!("This is a prediction. Its 90% interval: {}.", each.join("; "))
    }

    fn question(&self) -> Section {
        let changes = self.set.iter().filter(|setting| !setting.is_held()).map(|setting| Change {
            name: setting.column.clone(),
            from: setting.from.as_ref().map_or("unknown".into(), Value::to_string),
            to: setting.to.to_string(),
            remark: String::new(),
        });
        Section::new("The change").diff(changes.collect())
    }

    fn answer(&self) -> Section {
        let mut table = Table::new()
            .name("column")
            .number("observed")
            .number("would be")
            .number("90% interval");
        for (name, moved) in self.objectives.iter().chain(&self.events) {
            let range = moved.estimate.range().unwrap_or_default();
            let (observed, value) = (moved.observed.into(), moved.estimate.value.into());
            table.push([name.as_str().into(), observed, value, range.into()]);
        }
        let caption =
            "What it would be, with its 90% interval. The upright line is what was observed.";
        self.results().fold(Section::new("What would move").table(table), |section, result| {
            let (name, direction, Moved { estimate, observed, change }) = result;
            let tone = if direction.sign() * change > 0.0 { Tone::Bad } else { Tone::Good };
            let picture = Intervals::new(name, observed)
                .row("observed", Tone::Ink, observed, (observed, observed))
                .row("would be", tone, estimate.value, (estimate.low, estimate.high));
            section.picture(picture.draw(), caption)
        })
    }
}

impl View for WhatIfView {
    fn document(&self) -> Document {
        let mut document =
            Document::new("what-if", self.headline()).fact("How sure", self.sureness());
        if !self.events.is_empty() {
            let events = list(&self.events.keys().collect_vec(), 4);
            document = document.fact("Why", format!("It would also move {events}."));
        }
        let basis = format!("{}; the run is data row {}.", count(self.samples, "sample"), self.row);
        document =
            document.fact("Next", "Measure it before you rely on it.").fact("Based on", basis);
        if !self.set.iter().all(Setting::is_held) {
            document = document.section(self.question());
        }
        document.section(self.answer())
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
