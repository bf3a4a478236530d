//! `etiology repair`.

mod measuring;
mod problem;
mod tables;

use std::num::NonZeroU8;
use std::path::{Path, PathBuf};

use etiology_formats::{Hints, atomic, table};
use etiology_repair::cadet::Cadet;
use etiology_repair::{Auto, Error, Method, Session};
use etiology_report::repair::{RepairView, SuggestionsView};
use etiology_table::{Column, Roles, Table};
use itertools::Itertools;

use self::measuring::MeasuringArgs;
use self::problem::ProblemArgs;
pub(super) use self::problem::{data_row, with_an_objective};
pub(super) use self::tables::{by_name, hints_for};
use super::output::{Output, usage};

const EXAMPLES: &str = "Examples:
  etiology repair runs.csv --events page_faults --minimize latency
  etiology repair --space space.toml --minimize wall_seconds --run ./bench.sh --budget 60";

#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// How to find the causes and choose measurements
    #[arg(long, value_enum, default_value_t = MethodName::Auto)]
    method: MethodName,
    /// For cadet: the causal paths to keep for each objective [default: 25]
    #[arg(long, value_name = "K")]
    paths: Option<NonZeroU8>,
    /// Name up to N configurations for you to measure
    #[arg(long, value_name = "N", conflicts_with = "run", value_parser = clap::value_parser!(u16).range(1..=1024))]
    suggest: Option<u16>,
    /// Write all measurements, or the suggestions, as CSV
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    problem: ProblemArgs,
    #[command(flatten)]
    measuring: MeasuringArgs,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum MethodName {
    /// A structural model with uncertainty, and the smallest repair
    Auto,
    /// CADET as published: ranked causal paths, and one change at a time
    Cadet,
}

type AnySession = Session<Box<dyn Method>>;

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let method: Box<dyn Method> = match args.method {
        MethodName::Auto if args.paths.is_some() => {
            return Err(usage("--paths needs --method cadet"));
        }
        MethodName::Auto => Box::new(Auto::new(args.output.seed)),
        MethodName::Cadet => {
            let cadet = Cadet::new(args.output.seed);
            Box::new(args.paths.into_iter().fold(cadet, |cadet, k| cadet.paths(k.get().into())))
        }
    };
    let roles = args.problem.roles()?;
    let (session, warnings) = args.problem.session(&roles, method, args.measuring.run.is_some())?;
    if let Some(count) = args.suggest {
        return suggest(args, session, warnings, count.into());
    }
    let mut measured = args.measuring.measure(session, &roles, args.problem.has_space_file())?;
    let averaged = matches!(args.method, MethodName::Cadet);
    let view =
        measured.view().map(|view| args.output.emit(&view.averaged(averaged).warn(warnings)));
    // The measurements are worth keeping even if they gave no diagnosis, or it could not be shown.
    if let Some(path) = &args.save {
        let (rows, _) = measured.session.evidence().table()?;
        atomic::write(path, |out| table::write(&rows, out))?;
    }
    measured.finish(view.flatten())
}

fn suggest(
    args: &Args,
    mut session: AnySession,
    warnings: Vec<String>,
    count: usize,
) -> anyhow::Result<()> {
    if let Some(path) = args.save.as_deref().filter(|path| holds_results(path, &session)) {
        let fix = "add them to the samples and delete it, or save to another file";
        return Err(usage(format!(
            "{} is not blank suggestions, and may hold results; {fix}",
            path.display()
        )));
    }
    let asked = session.ask(count)?;
    let (known, _) = session.evidence().table()?;
    let so_far = match session.diagnose() {
        Err(Error::NoFault) => None,
        diagnosis => Some(RepairView::new(&diagnosis?).warn(warnings)).filter(|_| known.rows() > 0),
    };
    args.output.emit(&SuggestionsView::new(&asked, so_far))?;
    let Some(path) = &args.save else { return Ok(()) };
    let cells = |name| asked.iter().map(|asked| asked.get(name).cloned()).collect_vec();
    let columns = known.names().map(|name| Column::from_values(name, &cells(name)));
    args.problem.save_for_samples(path, &Table::new(columns.collect())?)
}

/// Whether there is a file with more in it than suggestions that nobody has measured yet.
fn holds_results(path: &Path, session: &AnySession) -> bool {
    let is_blank = |rows: Table| {
        let mut objectives = session.evidence().objectives().iter();
        objectives
            .all(|each| rows.column(&each.name).is_ok_and(|cells| cells.distinct().is_empty()))
    };
    let mut as_written = Roles::new();
    as_written.categorical = session.evidence().space().options().to_vec();
    path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
        && !table::read(path, &as_written, &Hints::default()).is_ok_and(is_blank)
}
