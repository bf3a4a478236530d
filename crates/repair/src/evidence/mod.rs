mod event;
mod samples;

use etiology_table::{Column, Kind, Roles, Table, Value, position_of};
use foldhash::HashMap;
use itertools::Itertools;

use self::event::{Event, events};
use self::samples::{Sample, complete_rows, configuration_in, find_row, objectives};
use crate::failures::failed_rows;
use crate::problem::{Start, worst};
use crate::space::Point;
use crate::{Configuration, Error, Objective, Outcome, Problem, Run, Space, Warning};

/// Everything known about a problem so far: what a [`Method`](crate::Method) decides from.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub(crate) space: Space,
    pub(crate) objectives: Vec<Objective>,
    /// The usable samples, then the successful runs.
    pub(crate) rows: Vec<Row>,
    /// Each configuration met, in the order in which it was first met.
    pub(crate) trials: Vec<Trial>,
    pub(crate) fault: Option<Point>,
    /// The options that keep their value in the fault.
    pub(crate) frozen: Vec<usize>,
    pub(crate) history: Vec<Run>,
    pub(crate) pending: Vec<Point>,
    pub(crate) warnings: Vec<Warning>,
    /// How many configurations the whole budget allows, and how many are left.
    pub(crate) planned: Option<usize>,
    pub(crate) remaining: Option<usize>,
    /// The fault's place among the samples as given, and among `rows`.
    pub(crate) fault_sample: Option<(usize, usize)>,
    fault_is_the_worst_run: bool,
    trial_of: HashMap<Point, usize>,
    events: Vec<Event>,
    roles: Roles,
}

/// One successful measurement.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub(crate) trial: usize,
    /// The objectives, signed so that lower is better.
    pub(crate) costs: Vec<f64>,
}

/// One configuration and its measurements.
#[derive(Clone, Debug)]
pub(crate) struct Trial {
    pub(crate) point: Point,
    pub(crate) rows: Vec<usize>,
    pub(crate) failures: usize,
    pub(crate) allowed: bool,
}

impl Evidence {
    pub(crate) fn new(problem: Problem) -> Result<Self, Error> {
        let Problem { samples, roles, mut space, fault, targets, frozen, mut warnings } = problem;
        let objectives = objectives(&roles, &samples, &space, &targets)?;
        let mut spoken_for = roles.clone();
        spoken_for.options.extend_from_slice(space.options());
        let failed = failed_rows(&samples, &spoken_for);
        let mut usable = complete_rows(&samples, &space, &objectives)?;
        usable.retain(|row| failed.binary_search(&row.sample).is_err());
        let fault = match fault {
            Start::Row(row) if failed.contains(&row) => {
                configuration_in(&samples, &space, row).map_or(fault, Start::Configuration)
            }
            fault => fault,
        };
        let fault_row = match &fault {
            Start::Worst => worst(&usable.iter().map(|row| &row.costs[..]).collect_vec()),
            Start::Row(row) => Some(find_row(*row, &usable, &samples, &space, &objectives)?),
            Start::Configuration(_) => None,
        };
        let fault = match (fault, fault_row) {
            (Start::Configuration(given), _) => Some(conform(&space, &given)?),
            (_, Some(row)) => {
                let names = space.options().iter().map(String::as_str);
                Some(space.configuration(names.zip(usable[row].values.iter().cloned()))?)
            }
            _ => None,
        };
        let frozen: Vec<_> = frozen.iter().map(|name| space.position(name)).try_collect()?;
        let frozen = frozen.into_iter().sorted().dedup().collect_vec();
        // A row that only differs in a frozen option is still in the space that the user gave.
        let mut unfrozen = (!frozen.is_empty()).then(|| space.clone());
        for &option in &frozen {
            space.freeze(option, fault.as_ref().ok_or(Error::NoFault)?);
        }
        let skipped = samples.rows() - usable.len() - failed.len();
        warnings.extend((skipped > 0).then_some(Warning::IncompleteRows(skipped)));
        let mut evidence = Self {
            events: events(&samples, &roles, &space, &usable),
            fault_is_the_worst_run: fault.is_none(),
            fault: fault.map(|fault| space.intern(fault.values())),
            fault_sample: fault_row.map(|row| (usable[row].sample, row)),
            warnings,
            space,
            objectives,
            roles,
            frozen,
            rows: Vec::new(),
            trials: Vec::new(),
            history: Vec::new(),
            pending: Vec::new(),
            planned: None,
            remaining: None,
            trial_of: HashMap::default(),
        };
        let mut outside = 0;
        for Sample { values, costs, .. } in usable {
            let point = evidence.add(&values, Some(costs));
            let inside = match &mut unfrozen {
                Some(space) => {
                    let point = space.intern(&values);
                    space.admits(&point)
                }
                None => evidence.trial(&point).is_some_and(|trial| trial.allowed),
            };
            outside += usize::from(!inside);
        }
        for &row in &failed {
            if let Some(configuration) = configuration_in(&samples, &evidence.space, row) {
                evidence.add(configuration.values(), None);
            }
        }
        evidence.warnings.extend((!failed.is_empty()).then_some(Warning::FailedSamples(failed)));
        evidence.warnings.extend((outside > 0).then_some(Warning::RowsOutsideSpace(outside)));
        Ok(evidence)
    }

    /// The space, in which a frozen option has one value.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// What should improve.
    pub fn objectives(&self) -> &[Objective] {
        &self.objectives
    }

    /// The faulty configuration, unless there is none yet.
    pub fn fault(&self) -> Option<Configuration> {
        self.fault.as_ref().map(|point| self.space.decode(point))
    }

    /// The fault's row in [`table`](Self::table), unless it has not been measured or failed.
    pub fn fault_row(&self) -> Option<usize> {
        let first = || self.trial(self.fault.as_ref()?)?.rows.first().copied();
        self.fault_sample.map(|(_, row)| row).or_else(first)
    }

    /// The runs told so far, in order.
    pub fn history(&self) -> &[Run] {
        &self.history
    }

    /// How many more configurations the budget allows, if there is a budget.
    pub fn remaining(&self) -> Option<usize> {
        self.remaining
    }

    /// Whether a configuration is among the samples, has been run, or is asked for and not told.
    pub fn is_known(&self, configuration: &Configuration) -> bool {
        self.space.point(configuration).is_some_and(|point| self.knows(&point))
    }

    /// All successful measurements, a row each, samples first. The columns are the options, the
    /// events and the objectives, in that order; the roles name them all.
    pub fn table(&self) -> Result<(Table, Roles), Error> {
        let mut columns = Vec::new();
        for (option, name) in self.space.options().iter().enumerate() {
            let levels = &self.space.levels()[option];
            let value = |row: &Row| levels.value(self.trials[row.trial].point[option]).clone();
            let cells = self.rows.iter().map(|row| Some(value(row))).collect_vec();
            let column = Column::from_values(name, &cells);
            let order = levels.searched().iter().map(Value::to_string);
            let ordered = (levels.kind() == Kind::Ordered).then(|| column.ordered(order).ok());
            columns.push(ordered.flatten().unwrap_or(column));
        }
        columns.extend(self.events.iter().map(|event| event.column(self.rows.len())));
        for (k, Objective { name, direction, .. }) in self.objectives.iter().enumerate() {
            let values = self.rows.iter().map(|row| direction.sign() * row.costs[k]);
            columns.push(Column::numeric(name, values.collect()));
        }
        let table = Table::new(columns)?;

        // Knowledge may speak of an event that no run has reported yet.
        let mut roles = self.roles.clone();
        let present = |name: &String| table.position(name).is_ok();
        roles.options = self.space.options().to_vec();
        roles.events = self.events.iter().map(|event| event.name.clone()).collect();
        roles.objectives = self.objectives.iter().map(|o| (o.name.clone(), o.direction)).collect();
        roles.ignore.clear();
        roles.forbid.retain(|(from, to)| present(from) && present(to));
        roles.require.retain(|(from, to)| present(from) && present(to));
        roles.tiers.iter_mut().for_each(|tier| tier.retain(present));
        Ok((table, roles))
    }

    /// The events that are known to move an option, and so confound its effect.
    pub(crate) fn confounders(&self) -> Vec<Column> {
        let moves_an_option = |event: &&Event| {
            self.roles.require.iter().any(|(from, to)| {
                position_of(from, [event.name.as_str()]).is_ok() && self.space.position(to).is_ok()
            })
        };
        self.events.iter().filter(moves_an_option).map(|e| e.column(self.rows.len())).collect()
    }

    /// If the fault has only ever failed: the options whose faulty value no successful run has,
    /// and of those the ones that most failed configurations share.
    pub(crate) fn fatal_options(&self) -> Option<Vec<usize>> {
        let fault = self.fault.as_ref()?;
        self.trial(fault).filter(|trial| trial.rows.is_empty())?;
        let sharing = |o: usize| self.trials.iter().filter(move |trial| trial.point[o] == fault[o]);
        let fatal = (0..fault.len()).filter(|&option| sharing(option).all(|t| t.rows.is_empty()));
        let fatal = fatal.max_set_by_key(|&option| sharing(option).count());
        // One failure, the fault's own, says nothing of which untried value made it.
        let shown = |&option: &usize| fatal.len() == 1 || sharing(option).count() > 1;
        Some(fatal.iter().copied().filter(|o| shown(o) && !self.rows.is_empty()).collect())
    }

    pub(crate) fn trial(&self, point: &Point) -> Option<&Trial> {
        self.trial_index(point).map(|trial| &self.trials[trial])
    }

    pub(crate) fn trial_index(&self, point: &Point) -> Option<usize> {
        self.trial_of.get(point).copied()
    }

    pub(crate) fn knows(&self, point: &Point) -> bool {
        self.trial_of.contains_key(point) || self.pending.contains(point)
    }

    pub(crate) fn tell(&mut self, given: &Configuration, outcome: Outcome) -> Result<(), Error> {
        let configuration = conform(&self.space, given)?;
        let objectives = match outcome {
            Outcome::Measured(values) => self.read(values),
            Outcome::Failed(reason) => Err(reason),
        };
        let signed = |values: &Vec<f64>| {
            values.iter().zip(&self.objectives).map(|(v, o)| o.direction.sign() * v).collect()
        };
        let point = self.add(configuration.values(), objectives.as_ref().ok().map(signed));
        self.pending.retain(|asked| *asked != point);
        self.history.push(Run { configuration, objectives });
        if self.fault_is_the_worst_run {
            let row = worst(&self.rows.iter().map(|row| &row.costs[..]).collect_vec());
            self.fault = row.map(|row| self.trials[self.rows[row].trial].point.clone());
        }
        Ok(())
    }

    /// The objectives of a run. If all are there, its events are kept for the next row.
    fn read(&mut self, values: Vec<(String, Value)>) -> Result<Vec<f64>, String> {
        let number = |Objective { name, .. }: &Objective| {
            let names = values.iter().map(|(name, _)| name.as_str());
            let position = position_of(name, names).map_err(|_| format!("it gave no {name:?}"))?;
            let value = &values[position].1;
            let number = value.as_number().filter(|number| number.is_finite());
            number.ok_or_else(|| format!("it gave {name:?} as {value}, not as a finite number"))
        };
        let objectives: Vec<f64> = self.objectives.iter().map(number).try_collect()?;
        for (name, value) in values {
            let taken = (self.space.options().iter().chain(&self.roles.ignore))
                .chain(self.objectives.iter().map(|objective| &objective.name));
            if position_of(&name, taken.map(String::as_str)).is_ok() {
                continue;
            }
            let known = position_of(&name, self.events.iter().map(|event| event.name.as_str()));
            let event = known.unwrap_or_else(|_| {
                self.events.push(Event { name, sampled: None, told: Vec::new() });
                self.events.len() - 1
            });
            self.events[event].told.push((self.rows.len(), value));
        }
        Ok(objectives)
    }

    fn add(&mut self, values: &[Value], costs: Option<Vec<f64>>) -> Point {
        let point = self.space.intern(values);
        let trial = *self.trial_of.entry(point.clone()).or_insert_with(|| {
            let allowed = self.space.admits(&point);
            self.trials.push(Trial { point: point.clone(), rows: vec![], failures: 0, allowed });
            self.trials.len() - 1
        });
        if let Some(costs) = costs {
            self.trials[trial].rows.push(self.rows.len());
            self.rows.push(Row { trial, costs });
        } else {
            self.trials[trial].failures += 1;
        }
        point
    }
}

/// The same values under the space's own names and forms.
fn conform(space: &Space, configuration: &Configuration) -> Result<Configuration, Error> {
    space.configuration(configuration.iter().map(|(name, value)| (name, value.clone())))
}
