//! ACE and PACE against closed forms.

use etiology_causal::Admg;
use etiology_causal::effect::{EdgeEffects, NoEstimate, average_causal_effect};
use etiology_table::{Column, Table};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::StandardNormal;

const GROWTH: usize = 0;
const PRESSURE: usize = 1;
const SWAP: usize = 2;
const LATENCY: usize = 3;

fn table<const N: usize>(
    rows: usize,
    seed: u64,
    mut row: impl FnMut(f64, &mut dyn FnMut() -> f64) -> [f64; N],
) -> Table {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let rows: Vec<_> =
        (0..rows).map(|_| row(rng.random(), &mut || rng.sample(StandardNormal))).collect();
    let column = |j: usize| Column::numeric(j.to_string(), rows.iter().map(|row| row[j]).collect());
    Table::new((0..N).map(column).collect()).unwrap()
}

/// Figure 1 of the CADET paper.
fn figure_1(rows: usize, seed: u64, growth: fn(f64) -> f64) -> (Table, Admg) {
    let table = table(rows, seed, |uniform, normal| {
        let (growth, pressure) = (growth(uniform), normal());
        let swap = 4.0 - 3.0 * growth - 0.5 * pressure + 0.05 * normal();
        [growth, pressure, swap, 10.0 - 2.0 * swap - 2.0 * growth + 0.05 * normal()]
    });
    let edges = [(GROWTH, SWAP), (PRESSURE, SWAP), (SWAP, LATENCY), (GROWTH, LATENCY)];
    (table, Admg::from_directed(4, edges).unwrap())
}

fn assert_close(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 0.02, "{found} is not {expected}");
}

#[test]
fn ace_and_pace_on_figure_1_equal_their_closed_forms() {
    let (table, graph) = figure_1(10_000, 1, |uniform| uniform);
    let ace = |cause, effect| average_causal_effect(&table, &graph, cause, effect).unwrap();
    // E|a − b| is 1/3 for uniform draws and 2/√π for normal ones. For swap, a uniform of width 3
    // plus a normal of deviation 0.5025, it is 1.1471 by numerical integration.
    let (uniform, normal, swap) = (1.0 / 3.0, 2.0 / std::f64::consts::PI.sqrt(), 1.1471);
    assert_close(ace(GROWTH, SWAP).value, 3.0 * uniform);
    assert_close(ace(GROWTH, LATENCY).value, 4.0 * uniform);
    assert_close(ace(PRESSURE, SWAP).value, 0.5 * normal);
    assert_close(ace(SWAP, LATENCY).value, 2.0 * swap);
    assert_eq!(ace(SWAP, LATENCY).adjusted_for, [GROWTH]);
    assert_eq!(ace(LATENCY, GROWTH).value, 0.0);

    let effects = EdgeEffects::estimate(&table, &graph, &[LATENCY]);
    let paths = effects.strongest_paths(&[GROWTH, PRESSURE], LATENCY, 25);
    let expected = [
        (vec![GROWTH, SWAP, LATENCY], (3.0 * uniform + 2.0 * swap) / 2.0),
        (vec![PRESSURE, SWAP, LATENCY], (0.5 * normal + 2.0 * swap) / 2.0),
        (vec![GROWTH, LATENCY], 4.0 * uniform),
    ];
    assert_eq!(paths.len(), expected.len());
    for (path, (nodes, pace)) in paths.iter().zip(expected) {
        assert_eq!(path.nodes, nodes);
        assert_close(path.pace, pace);
    }
}

#[test]
fn intervals_cover_the_size_of_a_two_level_effect_nine_times_in_ten() {
    let covers = |&seed: &u64| {
        let (table, graph) = figure_1(40, seed, f64::round);
        let ace = average_causal_effect(&table, &graph, GROWTH, LATENCY).unwrap();
        (ace.low..=ace.high).contains(&4.0)
    };
    let covered = (0..400).filter(covers).count();
    assert!((340..=380).contains(&covered), "{covered} of 400");
}

#[test]
fn noise_seldom_has_an_interval_above_zero() {
    let graph = Admg::from_directed(2, [(0, 1)]).unwrap();
    let claims = |&seed: &u64| {
        let table = table(60, seed, |uniform, normal| [(8.0 * uniform).floor(), normal()]);
        average_causal_effect(&table, &graph, 0, 1).unwrap().low > 0.0
    };
    assert!((0..400).filter(claims).count() <= 52);
}

#[test]
fn an_effect_that_rises_and_falls_does_not_cancel_in_any_unit() {
    let graph = Admg::from_directed(2, [(0, 1)]).unwrap();
    for unit in [1.0, 1e200, 1e-200] {
        let table = table(300, 2, |uniform, normal| {
            let level = (3.0 * uniform).floor();
            [unit * level, unit * (3.0 * f64::from(level == 1.0) + 0.01 * normal())]
        });
        let ace = average_causal_effect(&table, &graph, 0, 1).unwrap();
        assert_close(ace.value, 2.0 * unit);
        assert_close(ace.high, 2.0 * unit);
    }
}

#[test]
fn an_effect_on_categories_is_the_probability_that_moves() {
    let plans = ["scan", "scan", "scan", "seek", "seek", "seek", "hash", "scan"];
    let table = Table::new(vec![
        Column::numeric("index", vec![0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]),
        Column::categorical("plan", plans.map(Some)),
    ]);
    let graph = Admg::from_directed(2, [(0, 1)]).unwrap();
    assert_close(average_causal_effect(&table.unwrap(), &graph, 0, 1).unwrap().value, 0.5);
}

#[test]
fn what_cannot_be_estimated_says_why() {
    let (data, mut graph) = figure_1(200, 1, |uniform| uniform);
    let why = |table: &Table, graph: &Admg| average_causal_effect(table, graph, SWAP, LATENCY);
    assert_eq!(why(&data.select_rows(&[0, 1]), &graph), Err(NoEstimate::TooFewRows));
    assert_eq!(why(&data, &Admg::new(2)), Err(NoEstimate::Mismatch));
    let copies = table(50, 1, |uniform, normal| [uniform, normal(), uniform, normal()]);
    assert_eq!(why(&copies, &graph), Err(NoEstimate::Inseparable));
    graph.add_bidirected(SWAP, LATENCY).unwrap();
    assert_eq!(why(&data, &graph), Err(NoEstimate::NotIdentifiable));
    let effects = EdgeEffects::estimate(&data, &graph, &[LATENCY]);
    assert!(!effects.strongest_paths(&[PRESSURE], LATENCY, 1)[0].complete);
}
