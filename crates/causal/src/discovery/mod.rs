//! From a table as it was measured to a graph, by any of the methods.

mod bootstrap;
mod discovered;
mod evidence;
mod note;
mod prepare;
mod redundancy;
mod screen;

pub use bootstrap::Frequency;
pub use discovered::{Discovered, Model};
use etiology_table::Table;
use itertools::Itertools;
pub use note::{Note, Reason};
use screen::Screened;
pub use screen::identifies_rows;

use crate::fci::{DEFAULT_ALPHA, check_alpha};
use crate::{Error, Knowledge};

const MAX_COLUMNS: usize = 20_000;
const MAX_RESAMPLES: usize = 10_000;

/// A way to search for the graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// BOSS, and then FCI's reasoning about hidden causes. The most accurate.
    #[default]
    BossFci,
    /// The best-scoring DAGs, assuming that no cause is hidden.
    Boss,
    /// Tests of independence alone.
    Fci,
    /// A linear DAG by continuous optimisation. Numbers only.
    Notears,
    /// FCI, with its circles decided by NOTEARS.
    Cadet,
}

impl Method {
    /// Its name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::BossFci => "boss-fci",
            Self::Boss => "boss",
            Self::Fci => "fci",
            Self::Notears => "notears",
            Self::Cadet => "cadet",
        }
    }
}

/// A test of independence, and with it the family of the score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Test {
    /// Chosen from the columns' types and shapes.
    #[default]
    Auto,
    /// Fisher's z on the numbers as they are, with BIC.
    FisherZ,
    /// G² on every column as categories, with BDeu.
    GSquared,
    /// Fisher's exact test on every column as categories, with BDeu.
    FisherExact,
}

/// The settings of a discovery. The answer does not depend on the order of rows or columns, on
/// units (without [`raw_scale`](Self::raw_scale)), or on the number of threads.
#[derive(Clone, Copy, Debug)]
pub struct Discovery {
    method: Method,
    test: Test,
    alpha: f64,
    raw_scale: bool,
    seed: u64,
    resamples: Option<usize>,
}

impl Default for Discovery {
    fn default() -> Self {
        Self::new(Method::default())
    }
}

impl Discovery {
    /// A method with the automatic test at level 0.01, seed 0, and no bootstrap.
    pub fn new(method: Method) -> Self {
        Self {
            method,
            test: Test::Auto,
            alpha: DEFAULT_ALPHA,
            raw_scale: false,
            seed: 0,
            resamples: Some(0),
        }
    }

    /// Sets the test.
    pub fn test(self, test: Test) -> Self {
        Self { test, ..self }
    }

    /// Sets the level of the tests.
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// Sets whether NOTEARS sees the columns in their own units, and not standardised.
    pub fn raw_scale(self, raw_scale: bool) -> Self {
        Self { raw_scale, ..self }
    }

    /// Sets the seed of the search and of the bootstrap.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the number of bootstrap resamples. `None` takes 50 or 20 if the table and the graph are
    /// small enough for that to be quick, and otherwise none.
    pub fn resamples(self, resamples: Option<usize>) -> Self {
        Self { resamples, ..self }
    }

    /// Learns the graph of `table`. Columns and rows that no search could use are set aside, and
    /// the answer names them.
    pub fn run(&self, table: &Table, knowledge: &Knowledge) -> Result<Discovered, Error> {
        check_alpha(self.alpha)?;
        knowledge.expect_variables(table.columns().len())?;
        Error::check_limit("bootstrap resamples", self.resamples.unwrap_or(0), MAX_RESAMPLES)?;
        Error::check_limit("columns", table.columns().len(), MAX_COLUMNS)?;
        let mut screened = Screened::new(table, knowledge)?;
        self.check_columns(&screened)?;
        if !screened.columns.iter().any(|&column| knowledge.is_option(column)) {
            screened.drop_duplicate_rows();
        }
        // Setting a column aside changes how the rest are best read, so it starts the reading anew.
        let mut found = loop {
            match self.attempt(&screened, &knowledge.select(&screened.columns))? {
                Ok(found) => break found,
                Err(redundant) => screened.remove(redundant),
            }
        };
        let (count, columns) = (table.columns().len(), &screened.columns);
        found.graph = found.graph.embedded(count, columns);
        found.admg = found.admg.embedded(count, columns);
        let ends =
            |(a, b): (usize, usize)| (columns[a].min(columns[b]), columns[a].max(columns[b]));
        found.frequencies =
            found.frequencies.into_iter().map(|(pair, shares)| (ends(pair), shares)).collect();
        // What is required holds even for a column that the data say nothing about.
        for (from, to) in knowledge.required() {
            if !found.graph.adjacent(from, to) && found.admg.add_directed(from, to).is_ok() {
                found.graph.join(from, crate::Mark::Tail, to, crate::Mark::Arrow);
            }
        }
        found.set_aside = screened.set_aside.into_iter().sorted().collect();
        found.notes = set_aside_notes(table, &found.set_aside)
            .chain(screened.notes)
            .chain(found.notes)
            .collect();
        Ok(found)
    }
}

/// One note for each kind of reason.
fn set_aside_notes(
    table: &Table,
    set_aside: &[(usize, Reason)],
) -> impl Iterator<Item = Note> + use<> {
    let name = |column: usize| match table.columns()[column].name() {
        "" => format!("number {}", column + 1),
        name => name.to_owned(),
    };
    let sorted = set_aside.iter().sorted_by_key(|(_, reason)| reason).collect_vec();
    let kinds =
        sorted.chunk_by(|a, b| std::mem::discriminant(&a.1) == std::mem::discriminant(&b.1));
    let note = |kind: &[&(usize, Reason)]| {
        Note::SetAside(
            kind.iter().map(|(column, reason)| (name(*column), reason.clone())).collect(),
        )
    };
    kinds.map(note).collect_vec().into_iter()
}
