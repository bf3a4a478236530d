//! Causal effects and the search for the strongest paths.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use etiology_causal::Admg;
use etiology_causal::effect::{EdgeEffects, average_causal_effect, identify};
use etiology_table::{Column, Table};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;

/// A linear system in which each variable has the three before it as parents.
fn system(variables: usize, rows: usize) -> (Table, Admg) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let parents = |to: usize| to.saturating_sub(3)..to;
    let mut columns: Vec<Column> = Vec::new();
    for to in 0..variables {
        let caused =
            |row: usize| parents(to).map(|from| 0.3 * columns[from].values()[row]).sum::<f64>();
        let values = (0..rows).map(|row| caused(row) + rng.random::<f64>()).collect();
        columns.push(Column::numeric(to.to_string(), values));
    }
    let edges = (0..variables).flat_map(|to| parents(to).map(move |from| (from, to)));
    (Table::new(columns).unwrap(), Admg::from_directed(variables, edges).unwrap())
}

fn effects(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("effects");
    for rows in [1_000, 100_000] {
        let (table, graph) = system(10, rows);
        group.bench_function(BenchmarkId::new("ace_by_rows", rows), |bencher| {
            bencher.iter(|| average_causal_effect(black_box(&table), &graph, 5, 9));
        });
    }
    for variables in [20, 200] {
        let ((table, graph), last) = (system(variables, 500), variables - 1);
        group.bench_function(BenchmarkId::new("identify", variables), |bencher| {
            bencher.iter(|| identify(black_box(&graph), variables / 2, last));
        });
        group.bench_function(BenchmarkId::new("edge_effects", variables), |bencher| {
            bencher.iter(|| EdgeEffects::estimate(black_box(&table), &graph, &[last]));
        });
        let effects = EdgeEffects::estimate(&table, &graph, &[last]);
        group.bench_function(BenchmarkId::new("best_25_paths", variables), |bencher| {
            bencher.iter(|| effects.strongest_paths(black_box(&[0]), last, 25));
        });
    }
    group.finish();
}

criterion_group! { name = benches; config = etiology_benches::brief(); targets = effects }
criterion_main!(benches);
