//! `etiology discover`: what causes what in a table?

use std::path::PathBuf;

use anyhow::Context;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use etiology_causal::{Discovery, Knowledge, Method, Test};
use etiology_formats::{atomic, table};
use etiology_report::discover::DiscoverView;
use etiology_table::{Roles, Table};
use itertools::Itertools;

use super::hints::HintArgs;
use super::output::Output;
use super::roles::RoleArgs;

const METHODS: [(Method, &str); 5] = [
    (Method::BossFci, "The most accurate; allows for hidden causes"),
    (Method::Boss, "Assumes that no cause is hidden"),
    (Method::Fci, "Tests of independence alone"),
    (Method::Notears, "A linear model; numbers only"),
    (Method::Cadet, "FCI, with NOTEARS deciding what it leaves open"),
];

#[derive(clap::Args, Debug)]
#[command(
    after_help = "Example:\n  etiology discover docs/samples/service.csv --options workers,cache_mb,compression,log_level --minimize latency_ms"
)]
pub(crate) struct Args {
    /// A table with a row for each measurement
    #[arg(value_name = "DATA.csv")]
    data: PathBuf,
    /// How to search
    #[arg(long, default_value = Method::default().name(), value_parser = methods())]
    method: Method,
    /// The test of independence; BOSS takes the matching score
    #[arg(long, default_value = "auto")]
    test: TestName,
    /// The level of the tests
    #[arg(long, value_name = "A", default_value_t = 0.01, value_parser = level)]
    alpha: f64,
    /// Let NOTEARS see the columns in their own units
    #[arg(long)]
    raw_scale: bool,
    /// Resamples that measure how sure each edge is [default: up to 50, if that is quick]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(..=10_000))]
    bootstrap: Option<u16>,
    /// Estimate how far FROM moves TO [default: each option on each objective]
    #[arg(long, num_args = 2, value_names = ["FROM", "TO"])]
    effect: Vec<String>,
    /// Rows to show of each table; the JSON has all
    #[arg(long, value_name = "N", default_value_t = 15)]
    top: usize,
    /// Also write the graph for Graphviz
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
    #[command(flatten)]
    roles: RoleArgs,
    #[command(flatten)]
    hints: HintArgs,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum TestName {
    /// Chosen from the columns' types and shapes
    Auto,
    /// Linear relations between the numbers as they are
    FisherZ,
    /// Every column as categories
    G2,
    /// The same, exact for small counts
    FisherExact,
}

fn methods() -> impl TypedValueParser<Value = Method> {
    let named = |name: String| {
        METHODS.iter().map(|(method, _)| *method).find(|method| method.name() == name)
    };
    PossibleValuesParser::new(
        METHODS.map(|(method, help)| PossibleValue::new(method.name()).help(help)),
    )
    .map(move |name| named(name).unwrap_or_default())
}

fn level(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|alpha| 0.0 < *alpha && *alpha < 1.0)
        .ok_or("give a number above 0 and below 1")
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let roles = args.roles.roles()?;
    let table = table::read(&args.data, &roles, &args.hints.hints())?;
    let view = discover(args, &table, &roles).with_context(|| args.data.display().to_string())?;
    args.output.emit(&view)?;
    if let Some(path) = &args.dot {
        atomic::write(path, |out| out.write_all(view.dot().as_bytes()))?;
    }
    Ok(())
}

fn discover(args: &Args, table: &Table, roles: &Roles) -> anyhow::Result<DiscoverView> {
    let knowledge = Knowledge::from_roles(table, roles)?;
    let asked: Vec<usize> = args.effect.iter().map(|name| table.position(name)).try_collect()?;
    let test = match args.test {
        TestName::Auto => Test::Auto,
        TestName::FisherZ => Test::FisherZ,
        TestName::G2 => Test::GSquared,
        TestName::FisherExact => Test::FisherExact,
    };
    let found = Discovery::new(args.method)
        .test(test)
        .alpha(args.alpha)
        .raw_scale(args.raw_scale)
        .seed(args.output.seed)
        .resamples(args.bootstrap.map(usize::from))
        .run(table, &knowledge)?;
    Ok(DiscoverView::new(table, &knowledge, &found, &asked.into_iter().tuples().collect_vec())
        .options_assumed(roles.options.is_empty())
        .top(args.top))
}
