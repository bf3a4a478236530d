//! The default repair method and the structural model, on a generated system.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use etiology_repair::{Auto, Configuration, Outcome, Problem, Session, what_if};
use etiology_table::{Column, Roles, Table};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const OPTIONS: usize = 10;

fn misses(options: &[f64]) -> f64 {
    40.0 / options[0] + options[1]
}

fn latency(options: &[f64]) -> f64 {
    5.0 + misses(options) * options[2].sqrt() + 0.2 * options[3]
}

fn samples(rows: usize) -> (Table, Roles) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut row = || [(); OPTIONS].map(|()| f64::from(rng.random_range(1..=6)));
    let rows: Vec<_> = (0..rows).map(|_| row()).collect();
    let column = |name: &str, value: &dyn Fn(&[f64]) -> f64| {
        Column::numeric(name, rows.iter().map(|row| value(row)).collect())
    };
    let options = (0..OPTIONS).map(|j| column(&format!("x{j}"), &|row| row[j]));
    let results = [column("misses", &misses), column("latency", &latency)];
    let table = Table::new(options.chain(results).collect()).unwrap();
    (table, Roles::new().events(["misses"]).minimize("latency"))
}

fn session(rows: usize) -> impl Fn() -> Session {
    let (table, roles) = samples(rows);
    let problem = Problem::from_samples(table, roles).unwrap();
    move || Session::new(problem.clone(), Auto::new(1)).unwrap().budget(25)
}

fn measure(configuration: &Configuration) -> Outcome {
    let options: Vec<f64> = configuration.values().iter().filter_map(|v| v.as_number()).collect();
    Outcome::measured([("latency", latency(&options))])
}

fn repair(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("repair");
    let start = session(25);
    group.bench_function("choose 25 measurements", |bencher| {
        bencher.iter(|| {
            let mut session = start();
            while let Some(asked) = session.ask(1).unwrap().pop() {
                session.tell(&asked, measure(&asked)).unwrap();
            }
        });
    });
    for rows in [25, 2500] {
        let (start, (table, roles)) = (session(rows), samples(rows));
        group.bench_function(BenchmarkId::new("diagnose", rows), |bencher| {
            bencher.iter(|| start().diagnose().unwrap());
        });
        group.bench_function(BenchmarkId::new("what-if", rows), |bencher| {
            bencher
                .iter(|| what_if(black_box(&table), &roles, None, &[("x0", 6.into())], 1).unwrap());
        });
    }
    group.finish();
}

criterion_group! { name = benches; config = etiology_benches::brief(); targets = repair }
criterion_main!(benches);
