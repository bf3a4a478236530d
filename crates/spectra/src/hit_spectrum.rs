//! The activity matrix and the error vector (NFGE, definition 7).

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::{Groups, Hits, Outcome};

/// Why a spectrum refused a component or a run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SpectrumError {
    /// A run refers to a component that was never added.
    #[error(
        "run {run:?} hits component {index}, but the spectrum has only {count}; add components first"
    )]
    UnknownComponent {
        /// The run's name.
        run: String,
        /// The index that is out of range.
        index: usize,
        /// How many components there are.
        count: usize,
    },
    /// There are more than [`HitSpectrum::LIMIT`] components or runs.
    #[error("a spectrum holds at most {} {what}", HitSpectrum::LIMIT)]
    TooLarge {
        /// `"components"` or `"runs"`.
        what: &'static str,
    },
}

/// One test or transaction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    name: Box<str>,
    outcome: Outcome,
    hits: Hits,
}

impl Run {
    /// Its name, which other runs may share.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How it ended.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The components that it went through.
    pub fn hits(&self) -> &Hits {
        &self.hits
    }
}

/// A number of failing and of passing runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tally {
    /// Runs that failed.
    pub failed: usize,
    /// Runs that passed.
    pub passed: usize,
}

impl Tally {
    fn add(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Fail => self.failed += 1,
            Outcome::Pass => self.passed += 1,
        }
    }
}

/// Which components each run went through, and how it ended.
///
/// Components have distinct names, and are numbered from 0 in the order of their arrival. Runs may share
/// a name: a retried test is two runs.
///
/// ```
/// use etiology_spectra::{HitSpectrum, Outcome, Tally};
///
/// let mut spectrum = HitSpectrum::new();
/// let parse = spectrum.add_component("parse")?;
/// let print = spectrum.add_component("print")?;
/// spectrum.add_run("round_trip", Outcome::Fail, [parse, print].into_iter().collect())?;
/// spectrum.record("parses", Outcome::Pass, ["parse"])?;
/// assert_eq!(spectrum.tallies()[parse], Tally { failed: 1, passed: 1 });
/// # Ok::<(), etiology_spectra::SpectrumError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct HitSpectrum {
    components: IndexSet<Box<str>, RandomState>,
    runs: Vec<Run>,
}

impl HitSpectrum {
    /// The most components, and the most runs, that a spectrum holds.
    pub const LIMIT: usize = 1_000_000_000;

    /// A spectrum with no components and no runs.
    pub fn new() -> Self {
        Self::default()
    }

    /// The index of the component called `name`, which is added if it is new.
    pub fn add_component(&mut self, name: &str) -> Result<usize, SpectrumError> {
        match self.component_index(name) {
            Some(index) => Ok(index),
            None if self.components.len() < Self::LIMIT => {
                Ok(self.components.insert_full(name.into()).0)
            }
            None => Err(SpectrumError::TooLarge { what: "components" }),
        }
    }

    /// Adds a run through components given by index.
    pub fn add_run(
        &mut self,
        name: &str,
        outcome: Outcome,
        hits: Hits,
    ) -> Result<(), SpectrumError> {
        let count = self.components.len();
        if let Some(index) = hits.last().filter(|&last| last >= count) {
            let run = name.to_owned();
            return Err(SpectrumError::UnknownComponent { run, index, count });
        }
        if self.runs.len() >= Self::LIMIT {
            return Err(SpectrumError::TooLarge { what: "runs" });
        }
        let name = name.into();
        self.runs.push(Run { name, outcome, hits });
        Ok(())
    }

    /// Adds a run through components given by name, and any of them that are new.
    pub fn record(
        &mut self,
        name: &str,
        outcome: Outcome,
        components: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(), SpectrumError> {
        let hits = components
            .into_iter()
            .map(|component| self.add_component(component.as_ref()))
            .collect::<Result<_, _>>()?;
        self.add_run(name, outcome, hits)
    }

    /// Appends the runs of `other`, matching components by name.
    ///
    /// Merging is associative: the parts of a recording, merged in order, equal the whole.
    pub fn merge(&mut self, other: Self) -> Result<(), SpectrumError> {
        let here = other
            .components()
            .map(|name| self.add_component(name))
            .collect::<Result<Vec<_>, _>>()?;
        let same_numbering = here.iter().copied().eq(0..here.len());
        for Run { name, outcome, mut hits } in other.runs {
            if !same_numbering {
                hits = hits.iter().map(|there| here[there]).collect();
            }
            self.add_run(&name, outcome, hits)?;
        }
        Ok(())
    }

    /// How many components there are, whether or not a run went through them.
    pub fn component_count(&self) -> usize {
        self.components.len()
    }

    /// The components' names, in the order of their indices.
    pub fn components(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.components.iter().map(|name| &**name)
    }

    /// The name of a component.
    ///
    /// # Panics
    ///
    /// If `index` is not below [`component_count`](Self::component_count).
    pub fn component_name(&self, index: usize) -> &str {
        &self.components[index]
    }

    /// The index of the component called `name`.
    pub fn component_index(&self, name: &str) -> Option<usize> {
        self.components.get_index_of(name)
    }

    /// The runs, in the order of their arrival.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// The runs that failed.
    pub fn failing_runs(&self) -> impl Iterator<Item = &Run> + Clone {
        self.runs.iter().filter(|run| run.outcome.is_fail())
    }

    /// How many runs failed and passed in all.
    pub fn total(&self) -> Tally {
        let mut total = Tally::default();
        self.runs.iter().for_each(|run| total.add(run.outcome));
        total
    }

    /// For each component, how many failing and passing runs went through it.
    pub fn tallies(&self) -> Vec<Tally> {
        let mut tallies = vec![Tally::default(); self.components.len()];
        for run in &self.runs {
            run.hits.iter().for_each(|hit| tallies[hit].add(run.outcome));
        }
        tallies
    }

    /// The components, grouped by identical columns.
    pub fn groups(&self) -> Groups {
        Groups::by_rows(self.components.len(), self.runs.iter().map(Run::hits))
    }
}

impl PartialEq for HitSpectrum {
    /// The same components and runs, in the same order.
    fn eq(&self, other: &Self) -> bool {
        self.components().eq(other.components()) && self.runs == other.runs
    }
}

impl Eq for HitSpectrum {}
