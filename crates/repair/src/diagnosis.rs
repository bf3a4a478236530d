use etiology_table::Value;

use crate::standings::{Entry, Standings};
use crate::{Configuration, Error, Estimate, Evidence, Objective, Stop, Warning};

/// The answer to a [`Problem`](crate::Problem). Every list of values by objective follows the
/// order of [`objectives`](Self::objectives).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// What should improve.
    pub objectives: Vec<Objective>,
    /// What was repaired.
    pub fault: Fault,
    /// The options whose values made this fault, largest first; none if the data shows none.
    pub causes: Vec<Cause>,
    /// Where no one option is a sure cause: those that surely made the fault between them.
    pub suspects: Vec<String>,
    /// The options that the repair had to leave alone. They may be among the causes.
    pub frozen: Vec<String>,
    /// The options that move the objectives anywhere in the space, largest first.
    pub influential: Vec<Influence>,
    /// How the causes reach the objectives: by cause, and for each its strongest first.
    pub paths: Vec<Path>,
    /// The causal graph that the paths run on.
    pub edges: Vec<Edge>,
    /// The recommendation. It has no changes if nothing better than the fault was found.
    pub repair: Repair,
    /// The best found with one change, two, and so on, wherever that beats fewer changes.
    pub by_changes: Vec<Repair>,
    /// With several objectives, the measured configurations that no other beats in all of them,
    /// best in the first objective first.
    pub front: Vec<Repair>,
    /// The runs of this session, in order.
    pub history: Vec<Run>,
    /// The number of earlier measurements used.
    pub samples: usize,
    /// Why measuring ended, if it did.
    pub stop: Option<Stop>,
    /// What a reader should know before trusting the rest.
    pub warnings: Vec<Warning>,
}

/// The configuration complained of.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// Its options.
    pub configuration: Configuration,
    /// Its row in the samples, counted from 0, if it came from there.
    pub row: Option<usize>,
    /// What it measured; none if it was not run or its runs failed.
    pub objectives: Option<Vec<f64>>,
    /// If all its runs failed: the options with whose faulty value every run failed, if any.
    pub fails_with: Option<Vec<String>>,
}

/// An option whose value made the fault.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    /// Its name.
    pub option: String,
    /// The objective that it harms most.
    pub objective: String,
    /// How much of the fault is owed to it, in that objective's units; harm is positive.
    pub effect: Estimate,
}

/// An option that moves the objectives.
#[derive(Clone, Debug, PartialEq)]
pub struct Influence {
    /// Its name.
    pub option: String,
    /// Its part of all options' total effects, from 0 to 1.
    pub share: f64,
}

/// A chain of causes from an option, through events, to an objective.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// The variables along it.
    pub nodes: Vec<String>,
    /// The mean of its edges' average causal effects.
    pub pace: f64,
}

/// One direct cause.
#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    /// The cause.
    pub from: String,
    /// Its effect.
    pub to: String,
    /// Whether the two share a hidden cause instead.
    pub bidirected: bool,
}

/// A configuration, seen as changes to the fault.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Repair {
    /// Every option's value.
    pub configuration: Configuration,
    /// Where it differs from the fault, largest share first.
    pub changes: Vec<Change>,
    /// How often it was measured. At 0 it is only a prediction.
    pub measurements: usize,
    /// What it gives, with 90% intervals; empty if nothing is known of it.
    pub objectives: Vec<Estimate>,
    /// Whether those values meet all the targets, if there are any.
    pub meets_targets: Option<bool>,
}

/// One option's new value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// Its name.
    pub option: String,
    /// Its value in the fault.
    pub from: Value,
    /// Its value in the repair.
    pub to: Value,
    /// Its part of the repair's gain, if that was estimated. A repair's shares sum to 1.
    pub share: Option<f64>,
}

/// One run of one configuration.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Run {
    /// What was run.
    pub configuration: Configuration,
    /// What it measured, or why it failed.
    pub objectives: Result<Vec<f64>, String>,
}

impl Diagnosis {
    /// What the measurements alone say: the fault, the smallest measured repair, the best by
    /// number of changes, the front and the history. A method adds causes and paths.
    pub fn new(evidence: &Evidence) -> Result<Self, Error> {
        let standings = Standings::new(evidence).ok_or(Error::NoFault)?;
        Ok(Self::from_standings(evidence, &standings, standings.smallest()))
    }

    pub(crate) fn from_standings(
        evidence: &Evidence,
        standings: &Standings,
        chosen: Option<&Entry>,
    ) -> Self {
        let names = |options: &[usize]| {
            options.iter().map(|&o| evidence.space.options()[o].clone()).collect()
        };
        let repair = |entry| standings.repair(evidence, entry);
        let fault = standings.fault_repair(evidence);
        let chosen =
            chosen.map_or_else(|| fault.clone(), |entry| standings.repair(evidence, entry));
        let front = if evidence.objectives.len() > 1 { standings.front() } else { Vec::new() };
        let failed = evidence.history.iter().filter(|run| run.objectives.is_err()).count();

        let mut warnings = evidence.warnings.clone();
        warnings.extend((failed > 0).then_some(Warning::FailedRuns(failed)));
        warnings.extend((fault.measurements == 0).then_some(Warning::FaultNotMeasured));
        for (k, objective) in evidence.objectives.iter().enumerate() {
            let mut costs = evidence.rows.iter().map(|row| row.costs[k]);
            if evidence.rows.len() > 1 && itertools::Itertools::all_equal(&mut costs) {
                warnings.push(Warning::ConstantObjective(objective.name.clone()));
            }
        }
        if chosen.meets_targets == Some(false) {
            warnings.push(Warning::TargetMissed);
        }
        if chosen.changes.is_empty() && chosen.meets_targets != Some(true) {
            let traded = front.len() > 1;
            warnings.push(if traded { Warning::OnlyTradeOffs } else { Warning::NothingBetter });
        }
        Self {
            objectives: evidence.objectives.clone(),
            fault: Fault {
                objectives: (fault.measurements > 0)
                    .then(|| fault.objectives.iter().map(|estimate| estimate.value).collect()),
                configuration: fault.configuration,
                fails_with: evidence.fatal_options().as_deref().map(names),
                row: evidence.fault_sample.map(|(sample, _)| sample),
            },
            causes: Vec::new(),
            suspects: Vec::new(),
            frozen: names(&evidence.frozen),
            influential: Vec::new(),
            paths: Vec::new(),
            edges: Vec::new(),
            repair: chosen,
            by_changes: standings.by_changes().into_iter().map(repair).collect(),
            front: front.into_iter().map(repair).collect(),
            history: evidence.history.clone(),
            samples: evidence.rows.len() + failed - evidence.history.len(),
            stop: None,
            warnings,
        }
    }
}

impl Repair {
    /// A configuration with what it measured, unless it has no successful measurement.
    pub fn measured(evidence: &Evidence, configuration: &Configuration) -> Option<Self> {
        let standings = Standings::new(evidence)?;
        let entry = standings.entry(&evidence.space.point(configuration)?)?;
        Some(standings.repair(evidence, entry))
    }

    /// A configuration with what a model expects of it.
    pub fn predicted(
        evidence: &Evidence,
        configuration: Configuration,
        objectives: Vec<Estimate>,
    ) -> Self {
        let fault = evidence.fault().unwrap_or_else(|| configuration.clone());
        let changes = (fault.iter().zip(configuration.values()))
            .filter(|((_, from), to)| from != to)
            .map(|((option, from), to)| Change {
                option: option.into(),
                from: from.clone(),
                to: to.clone(),
                share: None,
            });
        let met = evidence.objectives.iter().enumerate().filter_map(|(k, objective)| {
            let (sign, target) = (objective.direction.sign(), objective.target?);
            Some(objectives.get(k).is_some_and(|estimate| sign * estimate.value <= sign * target))
        });
        Self {
            meets_targets: met.reduce(|a, b| a && b),
            changes: changes.collect(),
            measurements: 0,
            configuration,
            objectives,
        }
    }
}
