//! A diagnosis in the shape of its JSON.

use std::collections::BTreeMap;

use etiology_repair::{Configuration, Diagnosis, Objective, Repair, Stop};
use etiology_table::{Direction, Value};
use serde::Serialize;

use super::interval::Interval;
use super::{answer, sections};
use crate::{Document, View};

pub(super) type Settings = BTreeMap<String, Value>;

/// The causes of a fault and its repair.
///
/// ```
/// use etiology_repair::{Auto, Problem, Session};
/// use etiology_report::repair::RepairView;
/// use etiology_report::{Terminal, View};
/// use etiology_table::{Column, Roles, Table};
///
/// let samples = Table::new(vec![
///     Column::categorical("journal", [Some("delete"), Some("wal")]),
///     Column::numeric("seconds", vec![3.0, 0.2]),
/// ])?;
/// let problem = Problem::from_samples(samples, Roles::new().minimize("seconds"))?;
/// let view = RepairView::new(&Session::new(problem, Auto::new(0))?.diagnose()?);
/// assert!(Terminal::default().render(&view.document()).contains("+ journal = wal"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize)]
pub struct RepairView {
    pub(super) causes: Vec<Cause>,
    pub(super) suspects: Vec<String>,
    pub(super) influential: Vec<Influence>,
    pub(super) paths: Vec<Path>,
    pub(super) repair: Proposal,
    pub(super) fault: Fault,
    pub(super) by_changes: Vec<Proposal>,
    pub(super) front: Vec<Proposal>,
    pub(super) edges: Vec<Edge>,
    pub(super) samples: usize,
    pub(super) runs: usize,
    pub(super) history: Vec<Run>,
    pub(super) stopped: Option<String>,
    #[serde(skip)]
    pub(super) objectives: Vec<Objective>,
    #[serde(skip)]
    pub(super) stop: Option<Stop>,
    #[serde(skip)]
    pub(super) averaged: bool,
    pub(super) warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Cause {
    pub(super) option: String,
    pub(super) effect: f64,
    pub(super) low: f64,
    pub(super) high: f64,
    pub(super) objective: String,
    pub(super) frozen: bool,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Influence {
    pub(super) option: String,
    pub(super) share: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Path {
    pub(super) nodes: Vec<String>,
    pub(super) pace: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Edge {
    pub(super) from: String,
    pub(super) to: String,
    pub(super) kind: &'static str,
}

pub(super) const DIRECTED: &str = "-->";

#[derive(Clone, Debug, Serialize)]
pub(super) struct Proposal {
    pub(super) configuration: Settings,
    pub(super) changes: Vec<Change>,
    pub(super) measured: bool,
    pub(super) measurements: usize,
    pub(super) objectives: BTreeMap<String, Interval>,
    pub(super) meets_targets: Option<bool>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Change {
    pub(super) option: String,
    pub(super) from: Value,
    pub(super) to: Value,
    pub(super) share: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Fault {
    /// Counted from 1.
    pub(super) row: Option<usize>,
    pub(super) configuration: Settings,
    pub(super) objectives: BTreeMap<String, f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) fails_with: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Run {
    pub(super) configuration: Settings,
    pub(super) objectives: BTreeMap<String, f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) failed: Option<String>,
}

pub(super) fn settings(configuration: &Configuration) -> Settings {
    configuration.iter().map(|(name, value)| (name.to_owned(), value.clone())).collect()
}

impl RepairView {
    /// The view of a diagnosis.
    pub fn new(diagnosis: &Diagnosis) -> Self {
        let names = || diagnosis.objectives.iter().map(|objective| objective.name.clone());
        let named = |values: Option<&Vec<f64>>| {
            names().zip(values.into_iter().flatten().copied()).collect()
        };
        let proposal = |repair: &Repair| Proposal {
            configuration: settings(&repair.configuration),
            changes: (repair.changes.iter().cloned())
                .map(|c| Change { option: c.option, from: c.from, to: c.to, share: c.share })
                .collect(),
            measured: repair.measurements > 0,
            measurements: repair.measurements,
            objectives: names().zip(repair.objectives.iter().map(|&e| e.into())).collect(),
            meets_targets: repair.meets_targets,
        };
        let causes = diagnosis.causes.iter().cloned().map(|cause| Cause {
            frozen: diagnosis.frozen.contains(&cause.option),
            option: cause.option,
            effect: cause.effect.value,
            low: cause.effect.low,
            high: cause.effect.high,
            objective: cause.objective,
        });
        let edges = diagnosis.edges.iter().cloned().map(|edge| Edge {
            from: edge.from,
            to: edge.to,
            kind: if edge.bidirected { "<->" } else { DIRECTED },
        });
        let history = diagnosis.history.iter().map(|run| Run {
            configuration: settings(&run.configuration),
            objectives: named(run.objectives.as_ref().ok()),
            failed: run.objectives.as_ref().err().cloned(),
        });
        let (influential, paths) = (diagnosis.influential.iter(), diagnosis.paths.iter());
        Self {
            causes: causes.collect(),
            suspects: diagnosis.suspects.clone(),
            influential: (influential.cloned())
                .map(|each| Influence { option: each.option, share: each.share })
                .collect(),
            paths: paths.cloned().map(|path| Path { nodes: path.nodes, pace: path.pace }).collect(),
            repair: proposal(&diagnosis.repair),
            fault: Fault {
                row: diagnosis.fault.row.map(|row| row + 1),
                configuration: settings(&diagnosis.fault.configuration),
                objectives: named(diagnosis.fault.objectives.as_ref()),
                fails_with: diagnosis.fault.fails_with.clone(),
            },
            by_changes: diagnosis.by_changes.iter().map(proposal).collect(),
            front: diagnosis.front.iter().map(proposal).collect(),
            edges: edges.collect(),
            samples: diagnosis.samples,
            runs: diagnosis.history.len(),
            history: history.collect(),
            stopped: diagnosis.stop.map(|stop| stop.to_string()),
            objectives: diagnosis.objectives.clone(),
            stop: diagnosis.stop,
            averaged: false,
            warnings: diagnosis.warnings.iter().map(ToString::to_string).collect(),
        }
    }

    /// Gives the number of runs made, where that includes warm-ups that the diagnosis never saw.
    pub fn runs(self, runs: usize) -> Self {
        Self { runs, ..self }
    }

    /// Says that the causes' effects are averages over their values, as CADET's are, and not the
    /// harm of their values in this fault.
    pub fn averaged(self, averaged: bool) -> Self {
        Self { averaged, ..self }
    }

    /// Adds warnings from outside the diagnosis.
    pub fn warn(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        self.warnings.extend(warnings);
        self
    }
}

impl View for RepairView {
    fn document(&self) -> Document {
        sections::all(self).fold(answer::opening(self), Document::section)
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// An objective as the title of an axis.
pub(super) fn axis_title(objective: &Objective) -> String {
    let better = if objective.direction == Direction::Minimize { "lower" } else { "higher" };
    format!("{} ({better} is better)", objective.name)
}
