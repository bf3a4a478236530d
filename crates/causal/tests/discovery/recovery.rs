//! The methods find the graph that made the data.

use etiology_causal::{Discovery, EdgeKind, Method, Model, Test};
use etiology_table::{Column, Roles};
use itertools::Itertools;
use rand::RngExt;

use crate::simulation::*;

#[test]
fn the_default_recovers_random_linear_graphs() {
    let f1 = |seed| {
        let mut world = World::new(seed, 2000);
        let arcs = world.arcs(30, 60);
        adjacency_f1(&by_default(&numbered(world.linear(30, &arcs))).1, &arcs)
    };
    assert!((0..5).map(f1).sum::<f64>() / 5.0 > 0.97);
}

#[test]
fn a_hidden_cause_fools_boss_but_not_boss_fci() {
    let mut world = World::new(1, 2000);
    let (a, d, hidden) = (world.sum(&[]), world.sum(&[]), world.sum(&[]));
    let (b, c) = (world.sum(&[(1.0, &a), (1.0, &hidden)]), world.sum(&[(1.0, &d), (1.0, &hidden)]));
    let columns = named("a b c d", [a, b, c, d]);
    let (edges, found) = by_default(&columns);
    assert_eq!(edges, ["a o-> b", "b <-> c", "d o-> c"]);
    assert!(!found.settles_effect(0, 1) && found.settles_effect(1, 2));
    let plain = discover(Discovery::new(Method::Boss), &columns, &Roles::new()).0;
    assert!(plain.iter().any(|edge| edge == "b --> c" || edge == "c --> b"));
}

#[test]
fn boss_leaves_equivalent_directions_open() {
    let columns = named("a b c", World::new(2, 500).linear(3, &[(0, 1), (1, 2)]));
    assert_eq!(
        discover(Discovery::new(Method::Boss), &columns, &Roles::new()).0,
        ["a --- b", "b --- c"]
    );
}

#[test]
fn monotone_distortions_are_undone_by_ranks() {
    let mut world = World::new(3, 1500);
    let arcs = world.arcs(12, 18);
    let distort = |values: Vec<f64>| values.iter().map(|v| v.exp()).collect();
    let found = by_default(&numbered(world.linear(12, &arcs).into_iter().map(distort).collect())).1;
    assert_eq!(found.model(), Model::Ranks);
    assert!(adjacency_f1(&found, &arcs) > 0.93);
}

#[test]
fn linear_relations_with_skewed_noise_stay_linear() {
    let mut world = World::new(4, 2000);
    let mut skewed = || world.sum(&[]).iter().map(|v| v * v).collect_vec();
    let plus = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a + b).collect_vec();
    let (a, b) = (skewed(), skewed());
    let c = plus(&plus(&a, &b), &skewed());
    let d = plus(&c, &skewed());
    let (edges, found) = by_default(&named("a b c d", [a, b, c, d]));
    assert_eq!((edges, found.model()), (CLEAN.map(String::from).into(), Model::Linear));
}

#[test]
fn categories_are_counted() {
    let mut rng = World::new(5, 0).rng;
    let rows = (0..1500).map(|_| {
        let (a, b) = (rng.random_range(0..3), rng.random_range(0..2));
        let c = if rng.random_bool(0.8) {
            [[0, 1], [1, 2], [0, 2]][a][b]
        } else {
            rng.random_range(0..3)
        };
        [a, b, c, usize::from((c == 1) == rng.random_bool(0.85))]
    });
    let rows = rows.collect_vec();
    let column = |(index, name)| {
        Column::categorical(
            name,
            rows.iter().map(|row: &[usize; 4]| Some(["red", "blue", "green"][row[index]])),
        )
    };
    let columns = ["a", "b", "c", "d"].into_iter().enumerate().map(column).collect_vec();
    let (edges, found) = by_default(&columns);
    assert_eq!((edges, found.model()), (CLEAN.map(String::from).into(), Model::Counts));
}

#[test]
fn mixed_tables_have_categories_as_causes_and_a_curved_effect_of_levels() {
    let mut world = World::new(6, 900);
    let a = (0..900).map(|row| ["mid", "high", "low"][row % 3]).collect_vec();
    let b = (0..900).map(|_| f64::from(world.rng.random_range(1..=5))).collect_vec();
    let of_a = (0..900).map(|row| [0.0, 2.0, -1.0][row % 3]).collect_vec();
    let c = world.sum(&[(1.0, &of_a), (1.0, &b.iter().map(|b| (b - 3.0).powi(2)).collect_vec())]);
    let d = world.sum(&[(1.0, &c)]);
    let mut columns = named("b c d", [b, c, d]);
    columns.push(Column::categorical("a", a.into_iter().map(Some)));
    for method in [Method::BossFci, Method::Fci] {
        assert_eq!(discover(Discovery::new(method), &columns, &Roles::new()).0, CLEAN);
    }
}

#[test]
fn notears_recovers_raw_data_with_equal_noise() {
    let errors = |seed| {
        let mut world = World::new(seed, 1000);
        let arcs = world.arcs(20, 40);
        let settings = Discovery::new(Method::Notears).raw_scale(true);
        let found = discover(settings, &numbered(world.linear(20, &arcs)), &Roles::new()).1;
        let found = found.graph().edges().map(|edge| (edge.from, edge.to)).collect_vec();
        let wrong =
            found.iter().chain(&arcs).filter(|arc| !(found.contains(arc) && arcs.contains(arc)));
        wrong.unique_by(|&&(a, b)| (a.min(b), a.max(b))).count()
    };
    assert!((0..4).map(errors).sum::<usize>() <= 4 * 10);
}

#[test]
fn the_merge_keeps_every_mark_of_fci_and_leaves_no_circle() {
    for seed in 0..12 {
        let mut world = World::new(seed, 300);
        let arcs = world.arcs(14, 26);
        let columns = numbered(world.linear(14, &arcs).split_off(2));
        let graph =
            |method| discover(Discovery::new(method), &columns, &Roles::new()).1.graph().clone();
        let (pag, merged) = (graph(Method::Fci), graph(Method::Cadet));
        assert_eq!(pag.edges().count(), merged.edges().count());
        assert!(
            merged
                .edges()
                .all(|edge| matches!(edge.kind, EdgeKind::Directed | EdgeKind::Bidirected))
        );
        for edge in pag.edges().filter(|edge| edge.kind != EdgeKind::Undirected) {
            for (a, b) in [(edge.from, edge.to), (edge.to, edge.from)] {
                assert!(
                    [merged.mark(a, b), Some(etiology_causal::Mark::Circle)]
                        .contains(&pag.mark(a, b))
                );
            }
        }
    }
}

/// Each of 40 configurations has noise of its own, and is measured 25 times.
fn repeated(seed: u64) -> Vec<Column> {
    let mut world = World::new(seed, 40);
    let mut columns = (0..6).map(|_| world.sum(&[])).collect_vec();
    columns.push(world.sum(&[(2.0, &columns[0])]));
    let mut columns = columns.iter().map(|values| values.repeat(25)).collect_vec();
    world.rows = 1000;
    columns[6] = world.sum(&[(3.0, &columns[6])]);
    named("a b c d e f y", columns)
}

#[test]
fn repeats_of_a_configuration_are_not_evidence_about_idle_options() {
    let roles = Roles::new().options(["a", "b", "c", "d", "e", "f"]);
    for settings in [Discovery::default(), Discovery::new(Method::Fci).alpha(0.001)] {
        for seed in 0..5 {
            let (edges, found) = discover(settings, &repeated(seed), &roles);
            assert_eq!((edges, found.configurations()), (vec!["a --> y".into()], Some(40)));
        }
    }
}

#[test]
fn repeats_do_not_hide_options_that_act_only_together() {
    let mut world = World::new(7, 640);
    let bit = |index: usize| (0..640).map(|row| f64::from((row >> index) & 1)).collect_vec();
    let both = bit(0).iter().zip(bit(1)).map(|(a, b)| a * b).collect_vec();
    let columns = named("a b c d y", [bit(0), bit(1), bit(2), bit(3), world.sum(&[(8.0, &both)])]);
    let roles = Roles::new().options(["a", "b", "c", "d"]);
    assert_eq!(discover(Discovery::default(), &columns, &roles).0, ["a --> y", "b --> y"]);
}

#[test]
fn strong_edges_are_frequent_and_marginal_ones_are_not() {
    let mut world = World::new(8, 200);
    let a = world.sum(&[]);
    let columns = named("a b c", [world.sum(&[(2.0, &a)]), world.sum(&[(0.22, &a)]), a]);
    let settings = Discovery::new(Method::Fci).test(Test::FisherZ).alpha(0.2).resamples(Some(100));
    let found = discover(settings, &columns, &Roles::new()).1;
    assert_eq!(found.frequency(0, 2).unwrap().adjacent, 1.0);
    let weak = found.frequency(1, 2).or(found.frequency(0, 1));
    assert!(weak.is_none_or(|weak| weak.adjacent < 0.9 && weak.identical <= weak.adjacent));
}
