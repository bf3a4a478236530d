//! The CADET paper's evaluation, repeated on recorded configuration spaces.
//!
//! ```text
//! cargo run --release -p etiology-benches --bin debuggers -- SPACES_DIR [FAULTS [SEED]]
//! ```
//!
//! `SPACES_DIR` holds a CSV file for each space, options first, and `index.csv` with the columns
//! `name`, `options` (their number) and `objectives` (such as `time:min throughput:max`).
//!
//! A fault is a row beyond the 99th percentile of the first objective, or of both. Each debugger
//! gets the fault, 24 random rows and up to 25 measurements. The four baselines are written here
//! from their papers' ideas, as the CADET paper adapts them to configurations.

mod bugdoc;
mod cbi;
mod delta;
mod encore;
mod lab;
mod methods;
mod score;
mod subject;

use std::path::Path;

use anyhow::Context;
use etiology_formats::{Hints, table};
use etiology_repair::Auto;
use etiology_repair::cadet::Cadet;
use etiology_table::Roles;
use itertools::Itertools;
use rayon::prelude::*;

use crate::lab::{Lab, Verdict};
use crate::score::{Figures, Goal, Truth, mean};
use crate::subject::Subject;

type Debugger = fn(&mut Lab) -> anyhow::Result<Verdict>;

const DEBUGGERS: [(&str, Debugger); 6] = [
    ("auto, by its causes", |lab| methods::debug(Auto::new(lab.seed), lab)),
    ("cadet", |lab| methods::debug(Cadet::new(lab.seed), lab)),
    ("Delta Debugging", |lab| Ok(delta::debug(lab))),
    ("CBI", |lab| Ok(cbi::debug(lab))),
    ("BugDoc", |lab| Ok(bugdoc::debug(lab))),
    ("EnCore", |lab| Ok(encore::debug(lab))),
];

fn main() -> anyhow::Result<()> {
    let arguments = std::env::args().skip(1).collect_vec();
    let folder =
        Path::new(arguments.first().context("usage: debuggers SPACES_DIR [FAULTS [SEED]]")?);
    let faults: u64 = arguments.get(1).map_or(Ok(5), |text| text.parse())?;
    let seed: u64 = arguments.get(2).map_or(Ok(0), |text| text.parse())?;
    let index = table::read(&folder.join("index.csv"), &Roles::new(), &Hints::default())?;

    let goals = [
        (Goal::NearBest, "is within 5% of the best"),
        (Goal::MostOfGain, "has 95% of the best gain"),
    ];
    let kinds = [(1, "One objective"), (2, "Two objectives")];
    for ((goal, fix), (objectives, title)) in goals.into_iter().cartesian_product(kinds) {
        let mut by_space = Vec::new();
        for row in 0..index.rows() {
            let Some(subject) = Subject::load(folder, &index, row, objectives)? else { continue };
            let seeds = (1000 * seed..1000 * seed + faults).into_par_iter();
            let trials: anyhow::Result<Vec<_>> =
                seeds.map(|seed| trial(&subject, goal, seed)).collect();
            by_space.push(by_debugger(&trials?));
        }
        println!("{title}, a fix {fix}: {} spaces, {faults} faults each\n", by_space.len());
        println!("| debugger | accuracy | precision | recall | gain | measurements |");
        println!("|---|---|---|---|---|---|");
        let names = ["auto, by its changes"].into_iter().chain(DEBUGGERS.map(|(name, _)| name));
        for (name, figures) in names.zip(by_debugger(&by_space)) {
            let shares =
                figures[..4].iter().map(|share| format!("{:.1}%", 100.0 * share)).join(" | ");
            println!("| {name} | {shares} | {:.1} |", figures[4]);
        }
        println!();
    }
    Ok(())
}

/// Every debugger on one fault, from the same samples. A baseline's causes are the changes that it
/// proposes; `auto` tells the two apart, so it is scored on each.
fn trial(subject: &Subject, goal: Goal, seed: u64) -> anyhow::Result<Vec<Figures>> {
    let start = Lab::new(subject, goal, seed);
    let truth = Truth::new(subject, start.fault(), goal);
    let mut rows = Vec::new();
    for (_, debug) in DEBUGGERS {
        let mut lab = start.clone();
        let Verdict { causes, repair } = debug(&mut lab)?;
        if rows.is_empty() {
            let causes = subject.changes(lab.fault(), repair);
            rows.push(truth.score(&Verdict { causes, repair }, lab.spent()));
        }
        rows.push(truth.score(&Verdict { causes, repair }, lab.spent()));
    }
    Ok(rows)
}

fn by_debugger(trials: &[Vec<Figures>]) -> Vec<Figures> {
    (0..=DEBUGGERS.len()).map(|row| mean(trials.iter().map(|trial| trial[row]))).collect()
}
