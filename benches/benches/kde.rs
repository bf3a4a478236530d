//! Densities at points and on a grid, and bandwidth rules.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use etiology_kde::{
    Bandwidth, BandwidthRule, Epanechnikov, Gaussian, Kde, SheatherJones, Silverman,
};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Distribution, StandardNormal};

fn normal(count: usize) -> Vec<f64> {
    StandardNormal
        .sample_iter(Xoshiro256PlusPlus::seed_from_u64(count as u64))
        .take(count)
        .collect()
}

fn kde(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("kde");
    let (small, large, width) = (normal(10_000), normal(1_000_000), Bandwidth::new(0.1).unwrap());
    let gaussian = |sample| Kde::new(sample, Gaussian, width).unwrap();
    group.bench_function("exp, 10,000 values", |bencher| {
        bencher.iter(|| etiology_numeric::exp_in_place(black_box(&mut small.clone())))
    });
    group.bench_function("exact, 10,000 at 10,000", |bencher| {
        bencher.iter(|| gaussian(&small).exact_densities(&small))
    });
    group.bench_function("points, 10,000 at 10,000", |bencher| {
        bencher.iter(|| gaussian(&small).densities(&small))
    });
    group.bench_function("points, 1,000,000 at 10,000", |bencher| {
        bencher.iter(|| gaussian(&large).densities(&small))
    });
    group.bench_function("Epanechnikov, 10,000 at 10,000", |bencher| {
        bencher.iter(|| Kde::new(&small, Epanechnikov, width).unwrap().densities(&small))
    });
    group.bench_function("grid, 1,000,000 on 1,024", |bencher| {
        bencher.iter(|| gaussian(&large).grid(-6.0, 6.0, 1024))
    });
    group.bench_function("Silverman, 1,000,000", |bencher| {
        bencher.iter(|| Silverman.bandwidth(&large))
    });
    group.bench_function("Sheather-Jones, 10,000", |bencher| {
        bencher.iter(|| SheatherJones.bandwidth(&small))
    });
}

criterion_group! { name = benches; config = etiology_benches::brief(); targets = kde }
criterion_main!(benches);
