//! A discovered graph as text, JSON and a page.

use criterion::{Criterion, criterion_group, criterion_main};
use etiology_causal::{Discovery, Knowledge};
use etiology_report::discover::DiscoverView;
use etiology_report::{Terminal, View};
use etiology_table::{Column, Roles, Table};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;

/// Each variable is caused by the one with half its number.
fn tree(variables: usize) -> Table {
    let (mut rng, mut columns) = (Xoshiro256PlusPlus::seed_from_u64(0), Vec::<Column>::new());
    for to in 0..variables {
        let cause = |row: usize| columns.get(to / 2).map_or(0.0, |from| from.values()[row]);
        let values = (0..500).map(|row| 0.7 * cause(row) + rng.random::<f64>()).collect();
        columns.push(Column::numeric(format!("variable {to}"), values));
    }
    Table::new(columns).unwrap()
}

fn report(criterion: &mut Criterion) {
    for variables in [20, 200] {
        let mut group = criterion.benchmark_group(format!("report/{variables}_variables"));
        let table = tree(variables);
        let knowledge = Knowledge::from_roles(&table, &Roles::new()).unwrap();
        let found = Discovery::default().run(&table, &knowledge).unwrap();
        let view = DiscoverView::new(&table, &knowledge, &found, &[]);
        let document = view.document();
        group.bench_function("lay out", |bencher| bencher.iter(|| view.document()));
        group.bench_function("text", |b| b.iter(|| Terminal::default().render(&document)));
        group.bench_function("json", |bencher| bencher.iter(|| serde_json::to_vec(&view)));
        group.bench_function("page", |bencher| bencher.iter(|| document.html()));
    }
}

criterion_group! { name = benches; config = etiology_benches::brief(); targets = report }
criterion_main!(benches);
