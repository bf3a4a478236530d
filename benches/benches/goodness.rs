//! Fitting goodness models and looking states up, as the feedback grows.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use etiology_bayes_rank::GoodnessModel;
use etiology_spectra::Feedback;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Failures grow likelier with the first of the variables.
fn feedback(count: usize, variables: &[&str]) -> Feedback {
    let (mut random, mut feedback) = (Xoshiro256PlusPlus::seed_from_u64(1), Feedback::new());
    for _ in 0..count {
        let state: [f64; 4] = random.random();
        let failed = random.random_bool(state[0] * state[0]);
        feedback.push(variables.iter().copied().zip(state.map(Into::into)), failed.into()).unwrap();
    }
    feedback
}

fn goodness(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("goodness");
    for count in [100, 100_000, 1_000_000] {
        let (one, four) = (feedback(count, &["a"]), feedback(count, &["a", "b", "c", "d"]));
        for (name, feedback) in [("fit", &one), ("fit four variables", &four)] {
            group.bench_function(BenchmarkId::new(name, count), |bencher| {
                bencher.iter(|| GoodnessModel::fit(feedback))
            });
        }
        let (model, mut state) = (GoodnessModel::fit(&one).unwrap(), 0f64);
        group.bench_function(BenchmarkId::new("look up", count), |bencher| {
            bencher.iter(|| {
                state = (state + 0.618_034).fract();
                model.goodness(black_box(state))
            })
        });
    }
}

criterion_group! { name = benches; config = etiology_benches::brief(); targets = goodness }
criterion_main!(benches);
