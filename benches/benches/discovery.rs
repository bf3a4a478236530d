//! Causal discovery on linear data with twice as many edges as columns.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use etiology_causal::{Discovery, Knowledge, Method};
use etiology_table::{Column, Table};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

fn linear(variables: usize, rows: usize, finish: fn(f64) -> f64) -> Table {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut columns: Vec<Vec<f64>> = Vec::new();
    for _ in 0..variables {
        let mut values: Vec<f64> = (0..rows).map(|_| rng.sample(StandardNormal)).collect();
        for parent in &columns {
            if rng.random_bool(4.0 / variables as f64) {
                let weight = rng.random_range(0.5..1.5) * if rng.random() { 1.0 } else { -1.0 };
                values.iter_mut().zip(parent).for_each(|(value, cause)| *value += weight * cause);
            }
        }
        columns.push(values);
    }
    let column = |(index, values): (usize, Vec<f64>)| {
        Column::numeric(format!("x{index}"), values.into_iter().map(finish).collect())
    };
    Table::new(columns.into_iter().enumerate().map(column).collect()).unwrap()
}

fn discovery(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("discovery");
    let default = Discovery::default();
    let cases = [
        ("boss-fci", default, linear(20, 2000, |v| v)),
        ("boss-fci", default, linear(100, 2000, |v| v)),
        ("boss-fci, 200,000 rows", default, linear(20, 200_000, |v| v)),
        ("boss-fci, skewed", default, linear(50, 2000, |v| v.powi(3))),
        ("boss-fci, binary", default, linear(30, 2000, f64::signum)),
        ("boss-fci, 50 resamples", default.resamples(Some(50)), linear(20, 2000, |v| v)),
        ("fci", Discovery::new(Method::Fci), linear(100, 2000, |v| v)),
        ("cadet", Discovery::new(Method::Cadet), linear(50, 2000, |v| v)),
        ("notears", Discovery::new(Method::Notears), linear(50, 2000, |v| v)),
    ];
    for (name, settings, table) in cases {
        let knowledge = Knowledge::none(table.columns().len());
        group.bench_function(BenchmarkId::new(name, table.columns().len()), |bencher| {
            bencher.iter(|| settings.run(&table, &knowledge).unwrap());
        });
    }
    group.finish();
}

criterion_group! { name = benches; config = etiology_benches::brief(); targets = discovery }
criterion_main!(benches);
