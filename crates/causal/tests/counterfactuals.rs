//! Counterfactuals against generated systems whose mechanisms and noise are known.

use etiology_causal::Admg;
use etiology_causal::structural::{Error, Estimate, StructuralModel};
use etiology_table::{Column, Roles, Table, Value};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

type Rng = Xoshiro256PlusPlus;

/// What a run draws: four uniform numbers for its options and three normal ones for its noise.
#[derive(Clone, Copy)]
struct Run {
    uniform: [f64; 4],
    noise: [f64; 3],
}

const NAMES: [&str; 7] = ["a", "b", "flag", "idle", "load", "misses", "time"];

/// A family of systems. Each has its own coefficients, between 0.5 and 1.5.
#[derive(Clone, Copy, Debug)]
enum Family {
    /// Curves and an interaction, with a noisy mediator.
    Additive,
    /// Factors, noise included.
    Multiplicative,
    /// The options act through an event with much noise of its own, on a bent response.
    Mediated,
    /// The load moves option `a`, as an autoscaler would, and the objective too.
    Confounded,
}

impl Family {
    const ALL: [Self; 4] = [Self::Additive, Self::Multiplicative, Self::Mediated, Self::Confounded];

    /// The values of [`NAMES`], with one of them `set`.
    fn simulate(self, c: &[f64; 5], run: Run, set: Option<(usize, f64)>) -> [f64; 7] {
        let or_set = |variable, value| set.filter(|s| s.0 == variable).map_or(value, |s| s.1);
        let ([u, v, w, idle], [load, e, f]) = (run.uniform, run.noise);
        let a = or_set(0, if let Self::Confounded = self { 0.5 * u + 0.2 * load } else { u });
        let (b, flag) = (or_set(1, (1.0 + 6.0 * v).floor()), or_set(2, w.round()));
        let misses = or_set(
            5,
            match self {
                Self::Additive => c[0] * (3.0 * a).sin() + c[1] / b + 0.2 * e,
                Self::Multiplicative => (c[0] * a - 0.5 * c[1] * flag + 0.15 * e).exp(),
                Self::Mediated => 2.0 * c[0] * a - c[1] * flag + 0.7 * e,
                Self::Confounded => c[0] * a + 0.3 * c[1] * b + 0.2 * e,
            },
        );
        let time = match self {
            Self::Additive => 5.0 + c[2] * misses + c[3] * flag * a + 0.3 * c[4] * load + 0.1 * f,
            Self::Multiplicative => (c[2] + misses) * (1.0 + 2.0 * c[3] / b) * (0.05 * f).exp(),
            Self::Mediated => 3.0 + 2.0 * c[2] * (misses - 0.5).max(0.0) + 0.1 * c[3] * b + 0.1 * f,
            Self::Confounded => 8.0 + c[2] * misses - 2.0 * c[3] * a + c[4] * load + 0.1 * f,
        };
        [a, b, flag, idle, load, misses, time]
    }

    fn roles(self) -> Roles {
        let mut roles = Roles::new().options(NAMES[..4].iter().copied()).minimize("time");
        if let Self::Confounded = self {
            roles.require.push(("load".into(), "a".into()));
        }
        roles
    }
}

fn table<const N: usize>(names: [&str; N], rows: &[[f64; N]]) -> Table {
    let column = |j: usize| Column::numeric(names[j], rows.iter().map(|row| row[j]).collect());
    Table::new((0..N).map(column).collect()).unwrap()
}

fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

/// Estimates beside their truths, for random rows with one of `variables` set to another row's
/// value.
fn trial(
    family: Family,
    rows: usize,
    variables: &[usize],
    events: bool,
    seed: u64,
) -> Vec<(Estimate, f64)> {
    let rng = &mut Rng::seed_from_u64(seed);
    let c = [(); 5].map(|()| rng.random_range(0.5..1.5));
    let mut run = || Run { uniform: rng.random(), noise: [(); 3].map(|()| normal(rng)) };
    let runs: Vec<Run> = (0..rows).map(|_| run()).collect();
    let values: Vec<_> = runs.iter().map(|&run| family.simulate(&c, run, None)).collect();
    let blind = Roles::new().ignore(["load", "misses"]).minimize("time");
    let roles = if events { family.roles() } else { blind };
    let model = StructuralModel::learn(&table(NAMES, &values), &roles, &[], seed).unwrap();
    let ask = |row: usize| {
        let variable = variables[row % variables.len()];
        let mut others = values[row..].iter().chain(&values).map(|other| other[variable]);
        let value = others.find(|&value| value != values[row][variable]).unwrap();
        let answer = model.counterfactual(row, &[(NAMES[variable], value.into())]).unwrap();
        let truth = family.simulate(&c, runs[row], Some((variable, value)))[6];
        (answer.estimate("time").unwrap(), truth)
    };
    (0..20).map(ask).collect()
}

fn coverage(answers: &[(Estimate, f64)]) -> f64 {
    let covered = answers.iter().filter(|(e, truth)| (e.low..=e.high).contains(truth));
    covered.count() as f64 / answers.len() as f64
}

fn error(answers: &[(Estimate, f64)]) -> f64 {
    answers.iter().map(|(e, truth)| (e.value - truth).abs()).sum::<f64>() / answers.len() as f64
}

#[test]
fn intervals_hold_nine_true_counterfactuals_in_ten() {
    let mut all = Vec::new();
    for rows in [24, 60] {
        for family in Family::ALL {
            let trials = (0..10).flat_map(|seed| trial(family, rows, &[0, 1, 2, 5], true, seed));
            let answers: Vec<_> = trials.collect();
            println!("{family:?}, {rows} rows: coverage {:.3}", coverage(&answers));
            all.extend(answers);
        }
    }
    println!("all: coverage {:.3}", coverage(&all));
    assert!((0.85..=0.95).contains(&coverage(&all)));
}

#[test]
fn events_that_mediate_or_confound_halve_the_error() {
    for (family, variables) in [(Family::Mediated, &[0, 2][..]), (Family::Confounded, &[0])] {
        let [with, without] = [true, false].map(|events| {
            let trials = (100..112).flat_map(|seed| trial(family, 60, variables, events, seed));
            error(&trials.collect::<Vec<_>>())
        });
        println!("{family:?}: error {with:.3} with events, {without:.3} without");
        assert!(with < without / 2.0);
    }
}

/// Figure 1 of the CADET paper as equations. The first row has no growth.
fn figure_1(rows: usize) -> Table {
    let rng = &mut Rng::seed_from_u64(1);
    let row = |row: usize| {
        let (growth, pressure) = (if row == 0 { 0.0 } else { rng.random() }, normal(rng));
        let swap = 4.0 - 3.0 * growth - 0.5 * pressure + 0.05 * normal(rng);
        [growth, pressure, swap, 10.0 - 2.0 * swap - 2.0 * growth + 0.05 * normal(rng)]
    };
    table(["growth", "pressure", "swap", "latency"], &(0..rows).map(row).collect::<Vec<_>>())
}

fn figure_1_roles() -> Roles {
    Roles::new().options(["growth"]).minimize("latency")
}

#[test]
fn growth_adds_four_to_latency_and_with_swap_held_takes_two_off() {
    let table = figure_1(300);
    let first = |name| table.column(name).unwrap().values()[0];
    let graph = Admg::from_directed(4, [(0, 2), (1, 2), (0, 3), (2, 3)]).unwrap();
    let given = StructuralModel::fit(&table, &graph, 1).unwrap();
    let learned = StructuralModel::learn(&table, &figure_1_roles(), &[], 1).unwrap();
    for model in [given, learned] {
        let shift = |changes: &[(&str, Value)]| {
            let latency = model.counterfactual(0, changes).unwrap().estimate("latency").unwrap();
            latency.value - first("latency")
        };
        let (free, held) = (("growth", 1.into()), ("swap", first("swap").into()));
        assert!((shift(std::slice::from_ref(&free)) - 4.0).abs() < 0.1);
        assert!((shift(&[free, held]) + 2.0).abs() < 0.1);
        assert_eq!(model.graph(), &graph);
    }
}

#[test]
fn unchanged_configuration_predicts_the_observed_value() {
    let table = figure_1(30);
    let model = StructuralModel::learn(&table, &figure_1_roles(), &[], 1).unwrap();
    let observed = Estimate::exact(table.column("latency").unwrap().values()[0]);
    for changes in [&[][..], &[("growth", 0.into())]] {
        assert_eq!(model.counterfactual(0, changes).unwrap().estimate("latency"), Some(observed));
    }
}

#[test]
fn text_options_act_through_text_events() {
    let journal = |row: usize| ["wal", "delete", "memory"][row % 3];
    let store = |row: usize| if journal(row) == "delete" { "disk" } else { "cache" };
    let time =
        |row: usize| if store(row) == "disk" { 9.0 } else { 2.0 } + 0.01 * (row as f64).sin();
    let table = Table::new(vec![
        Column::categorical("journal", (0..24).map(|row| Some(journal(row)))),
        Column::categorical("store", (0..24).map(|row| Some(store(row)))),
        Column::numeric("time", (0..24).map(time).collect()),
    ]);
    let graph = Admg::from_directed(3, [(0, 1), (1, 2)]).unwrap();
    let model = StructuralModel::fit(&table.unwrap(), &graph, 1).unwrap();
    let answer = model.counterfactual(1, &[("journal", "wal".into())]).unwrap();
    assert_eq!(answer.estimate("store"), Some(Estimate::exact(0.0)));
    assert!((answer.estimate("time").unwrap().value - 2.0).abs() < 0.05);
    let unknown = model.counterfactual(1, &[("journal", "off".into())]);
    assert!(matches!(unknown, Err(Error::Value { .. })));
}

#[test]
fn questions_that_the_data_cannot_answer_are_refused() {
    let rows: Vec<_> = (0..12).map(|row| [f64::from(row), 1.0, f64::from(row * row)]).collect();
    let table = table(["x", "fixed", "y"], &[&rows[..], &[[f64::NAN, 1.0, 3.0]]].concat());
    let model = StructuralModel::learn(&table, &Roles::new().minimize("y"), &[], 1).unwrap();
    let refusal = |row, name, value: f64| model.counterfactual(row, &[(name, value.into())]).err();
    assert!(matches!(refusal(0, "fixed", 2.0), Some(Error::Constant { .. })));
    assert!(matches!(refusal(0, "x", f64::NAN), Some(Error::Value { .. })));
    assert!(matches!(refusal(12, "x", 2.0), Some(Error::Missing { .. })));
    assert!(matches!(refusal(13, "x", 2.0), Some(Error::Row { .. })));
}
