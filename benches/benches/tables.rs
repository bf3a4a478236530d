//! Reading and writing tables.

use criterion::{Criterion, criterion_group, criterion_main};
use etiology_formats::{Hints, atomic, table};
use etiology_table::{Column, Roles, Table};

fn measurements(rows: usize, columns: usize) -> Table {
    let cell =
        |row: usize, column: usize| (1e6 * ((row * columns + column) as f64).sin()).round() / 1e3;
    let column = |c| Column::numeric(format!("x{c}"), (0..rows).map(|row| cell(row, c)).collect());
    Table::new((0..columns).map(column).collect()).unwrap()
}

fn tables(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("tables");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("runs.csv");
    for rows in [2_000, 20_000] {
        let measured = measurements(rows, 50);
        atomic::write(&path, |out| table::write(&measured, out)).unwrap();
        group.bench_function(format!("read {rows} rows by 50"), |bencher| {
            bencher.iter(|| table::read(&path, &Roles::new(), &Hints::default()).unwrap())
        });
        group.bench_function(format!("write {rows} rows by 50"), |bencher| {
            bencher.iter(|| table::write(&measured, &mut std::io::sink()).unwrap())
        });
        group.bench_function(format!("distinct values of {rows}"), |bencher| {
            bencher.iter(|| measured.columns()[0].distinct())
        });
    }
}

criterion_group! { name = benches; config = etiology_benches::brief(); targets = tables }
criterion_main!(benches);
