//! `etiology what-if`.

use std::path::PathBuf;

use anyhow::Context;
use etiology_collect::measure::read_space;
use etiology_formats::table;
use etiology_repair::{Auto, Diagnosis, Problem, Session, what_if};
use etiology_report::repair::WhatIfView;
use etiology_table::{Column, Kind, Roles, Table, Value};
use itertools::Itertools;

use super::hints::HintArgs;
use super::output::{Output, usage};
use super::repair::{by_name, data_row, hints_for, with_an_objective};
use super::roles::RoleArgs;

const EXAMPLES: &str = "Examples:
  etiology what-if runs.csv --events swap --minimize latency --set gpu_growth=0.2
  etiology what-if runs.csv --events swap --minimize latency --set gpu_growth=0.2 --hold swap";

#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Measurements as CSV, one run a row
    samples: PathBuf,
    /// Options or events, and the values that they would have had
    #[arg(long, value_name = "COLUMN=VALUE", required = true, num_args = 1.., value_parser = setting)]
    set: Vec<(String, String)>,
    /// Events that stay as they were observed
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    hold: Vec<String>,
    /// The data row asked about, counted from 1 [default: the worst]
    #[arg(long, value_name = "ROW", value_parser = data_row)]
    fault: Option<usize>,
    /// A space file, to say which columns are the options
    #[arg(long, value_name = "FILE")]
    space: Option<PathBuf>,
    #[command(flatten)]
    roles: RoleArgs,
    #[command(flatten)]
    hints: HintArgs,
    #[command(flatten)]
    output: Output,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as COLUMN=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let mut roles = with_an_objective(args.roles.roles()?)?;
    let space = args.space.as_deref().map(read_space).transpose()?.map(|(space, _)| space);
    roles.options.extend(space.iter().flat_map(|space| space.options()).cloned());
    let samples = table::read(&args.samples, &roles, &hints_for(&args.hints, space.as_ref()))?;
    let samples = by_name(samples)?;
    let view =
        answer(args, &samples, &roles).with_context(|| args.samples.display().to_string())?;
    args.output.emit(&view)
}

fn answer(args: &Args, samples: &Table, roles: &Roles) -> anyhow::Result<WhatIfView> {
    let mut changes: Vec<_> = args.set.iter().map(|(n, v)| change(samples, n, v)).try_collect()?;
    let mut row = args.fault;
    if !args.hold.is_empty() {
        let problem = Problem::from_samples(samples.clone(), roles.clone())?;
        let problem = row.into_iter().fold(problem, Problem::fault_row);
        row = Diagnosis::new(Session::new(problem, Auto::new(0))?.evidence())?.fault.row;
    }
    for name in &args.hold {
        let column = samples.column(name)?;
        let observed = row.and_then(|row| column.get(row));
        let observed = observed.with_context(|| format!("that run has no {name:?} to hold"))?;
        changes.push((column.name(), observed));
    }
    if let Some(name) = changes.iter().map(|(name, _)| name).duplicates().next() {
        return Err(usage(format!("{name:?} is set or held twice; give it one value")));
    }
    let answer = what_if(samples, roles, row, &changes, args.output.seed)?;
    Ok(WhatIfView::new(&answer, samples, roles, &changes))
}

/// The column and its new value. Either may hold `=`, so later signs are tried as the divide too.
fn change<'t>(samples: &'t Table, name: &str, value: &str) -> anyhow::Result<(&'t str, Value)> {
    match (samples.column(name), value.split_once('=')) {
        (Err(_), Some((more, value))) => change(samples, &format!("{name}={more}"), value),
        (column, _) => Ok(column.map(|column| (column.name(), typed(column, value.trim())))?),
    }
}

fn typed(column: &Column, text: &str) -> Value {
    match text.parse() {
        Ok(number) if column.kind() == Kind::Numeric => Value::Number(number),
        _ => {
            let level =
                etiology_table::position_of(text, column.levels().iter().map(String::as_str));
            level.map_or(text, |level| &column.levels()[level]).into()
        }
    }
}
