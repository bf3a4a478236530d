use etiology_table::{Table, Value};
use foldhash::HashMap;
use itertools::Itertools;

use crate::{Configuration, Error, Space};

/// What one run of a configuration gave.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// Objectives and events by name. A run that lacks an objective, or gives one that is not a
    /// finite number, counts as failed.
    Measured(Vec<(String, Value)>),
    /// The run crashed or timed out, for this reason.
    Failed(String),
}

impl Outcome {
    /// A successful run's numbers.
    pub fn measured<'a>(values: impl IntoIterator<Item = (&'a str, f64)>) -> Self {
        Self::Measured(values.into_iter().map(|(name, v)| (name.into(), v.into())).collect())
    }
}

/// Something whose configurations can be measured. A closure is one.
pub trait System {
    /// Runs one configuration once.
    fn measure(&mut self, configuration: &Configuration) -> Outcome;

    /// Runs each of a batch once, and answers in the same order. Override it to run them at once.
    fn measure_batch(&mut self, batch: &[Configuration]) -> Vec<Outcome> {
        batch.iter().map(|configuration| self.measure(configuration)).collect()
    }
}

impl<F: FnMut(&Configuration) -> Outcome> System for F {
    fn measure(&mut self, configuration: &Configuration) -> Outcome {
        self(configuration)
    }
}

/// A table of measurements that stands in for the system it was recorded on.
///
/// A configuration recorded several times gives its rows in turn; one not recorded fails.
#[derive(Clone, Debug)]
pub struct Recorded {
    table: Table,
    results: Vec<usize>,
    rows: HashMap<Vec<String>, Vec<usize>>,
}

impl Recorded {
    /// Looks up the options of `space` in `table`, whose other columns are the results.
    pub fn new(table: Table, space: &Space) -> Result<Self, Error> {
        let options: Vec<_> = space.options().iter().map(|o| table.position(o)).try_collect()?;
        let mut rows = HashMap::<_, Vec<_>>::default();
        for row in 0..table.rows() {
            let cells = options.iter().map(|&o| Some(table.columns()[o].get(row)?.to_string()));
            if let Some(key) = cells.collect() {
                rows.entry(key).or_default().push(row);
            }
        }
        let results = (0..table.columns().len()).filter(|c| !options.contains(c)).collect();
        Ok(Self { table, results, rows })
    }
}

impl System for Recorded {
    fn measure(&mut self, configuration: &Configuration) -> Outcome {
        let key = configuration.values().iter().map(Value::to_string).collect_vec();
        let Some(rows) = self.rows.get_mut(&key) else {
            return Outcome::Failed("this configuration was not recorded".into());
        };
        let row = rows[0];
        rows.rotate_left(1);
        let columns = self.results.iter().map(|&column| &self.table.columns()[column]);
        Outcome::Measured(columns.filter_map(|c| Some((c.name().into(), c.get(row)?))).collect())
    }
}
