//! Recognises what kind of evidence the inputs hold, and reads it.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use etiology_evidence::traces::Analysis;
use etiology_formats::{Error, Hints, coverage, gzoltar, spans, states, text};
use etiology_spectra::{StateSpectrum, SuiteRun};
use itertools::Itertools;

use crate::cli::hints::HintArgs;
use crate::cli::output::usage;
use crate::cli::traces::TraceArgs;

pub(crate) enum Input {
    Tests(SuiteRun),
    States(StateSpectrum),
    Traces(Box<Analysis>),
}

/// The flags that say how to read the inputs.
#[derive(clap::Args, Debug)]
pub(crate) struct InputArgs {
    /// The tests' outcomes as JUnit XML, for coverage.py or LCOV; a file or a folder, and may repeat
    #[arg(long, value_name = "FILE", help_heading = "Reading coverage")]
    junit: Vec<PathBuf>,
    #[command(flatten)]
    traces: TraceArgs,
    #[command(flatten)]
    hints: HintArgs,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Gzoltar,
    Coverage,
    Spans,
    States,
}

impl Kind {
    fn of(path: &Path, expects_traces: bool) -> Result<Self, Error> {
        path.metadata().map_err(|error| Error::io(path, error))?;
        let name = text::plain_name(path);
        Ok(match path {
            _ if gzoltar::recognises(path) => Self::Gzoltar,
            _ if spans::recognises(path) => Self::Spans,
            _ if coverage::recognises(path) => Self::Coverage,
            _ if states::recognises(path) => Self::States,
            // What is left is read as the likeliest kind, whose reader says what is wrong with it.
            _ if expects_traces => Self::Spans,
            _ if name.ends_with(".csv") || name.ends_with(".tsv") => Self::States,
            _ => Self::Coverage,
        })
    }

    fn words(self) -> &'static str {
        match self {
            Self::Gzoltar => "a GZoltar report",
            Self::Coverage => "test coverage",
            Self::Spans => "traces",
            Self::States => "a state spectrum",
        }
    }
}

impl InputArgs {
    pub(crate) fn hints(&self) -> Hints {
        self.hints.hints()
    }

    /// Reads `paths`, which are at least one and all of one kind, as parts of one recording.
    pub(crate) fn load(&self, paths: &[PathBuf]) -> anyhow::Result<Input> {
        let paths = &distinct(paths).cloned().collect_vec();
        let kinds: Vec<Kind> =
            paths.iter().map(|path| Kind::of(path, self.traces.any_given())).try_collect()?;
        let kind = *kinds.first().ok_or_else(|| usage("give an INPUT"))?;
        if let Some((path, other)) = paths.iter().zip(kinds).find(|(_, other)| *other != kind) {
            let (first, path) = (paths[0].display(), path.display());
            bail!(
                "{first} is read as {}, but {path} as {}; give inputs of one kind",
                kind.words(),
                other.words()
            );
        }
        self.refuse_unless(Some(kind))?;
        let does_not_fit =
            |path: &Path| format!("{} does not fit the inputs before it", path.display());
        Ok(match kind {
            Kind::Coverage => Input::Tests(coverage::read(paths, &self.junit)?),
            Kind::Spans => Input::Traces(Box::new(self.traces.analyse(paths, &self.hints())?)),
            Kind::Gzoltar => {
                let mut reports = paths
                    .iter()
                    .unique_by(|path| {
                        gzoltar::folder(path).map(|folder| identity(&folder.join(".")))
                    })
                    .skip(1);
                let mut run = gzoltar::read(&paths[0])?;
                reports.try_for_each(|path| {
                    run.merge(gzoltar::read(path)?).with_context(|| does_not_fit(path))
                })?;
                Input::Tests(run)
            }
            Kind::States => {
                let mut all = states::read_spectrum(&paths[0], &self.hints())?;
                for path in &paths[1..] {
                    all.merge(&states::read_spectrum(path, &self.hints())?)
                        .with_context(|| does_not_fit(path))?;
                }
                Input::States(all)
            }
        })
    }

    /// Refuses the flags for kinds of file, where no such file is read.
    pub(crate) fn refuse_all(&self) -> anyhow::Result<()> {
        self.refuse_unless(None)
    }

    fn refuse_unless(&self, kind: Option<Kind>) -> anyhow::Result<()> {
        if self.traces.any_given() && kind != Some(Kind::Spans) {
            return Err(usage("--baseline and the other flags for traces need traces as INPUT"));
        }
        if !self.junit.is_empty() && kind != Some(Kind::Coverage) {
            return Err(usage("--junit needs coverage.py's JSON or LCOV as INPUT"));
        }
        Ok(())
    }
}

/// Each file once, however often and by whatever names it is given, as overlapping globs do.
pub(crate) fn distinct<P: AsRef<Path>>(paths: &[P]) -> impl Iterator<Item = &P> {
    paths.iter().unique_by(|path| identity(path.as_ref()))
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
