//! State spectra: merging, diagnosis with models, and learning from a solved case.

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use etiology_bayes_rank::{Diagnoser, GoodnessModels, GoodnessParams, NoisyOr, Observations};
use etiology_spectra::{FeedbackSpectrum, Outcome, StateSpectrum};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;

/// Transactions through four of ten components, the first of which fails when old.
fn recorded(transactions: usize) -> (StateSpectrum, FeedbackSpectrum) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let (mut spectrum, mut feedback) = (StateSpectrum::new(), FeedbackSpectrum::new());
    for number in 0..transactions {
        let ran = [(); 4].map(|()| (rng.random_range(0..10), rng.random::<f64>()));
        let broke = |&(component, age): &(u8, f64)| component == 0 && age > 0.7;
        let outcome = Outcome::from_failed(ran.iter().any(broke));
        let index = spectrum.add_transaction(&number.to_string(), outcome).unwrap();
        for one in &ran {
            let (name, state) = (format!("c{}", one.0), [("age", one.1.into())]);
            spectrum.add_activation(index, &name, state).unwrap();
            feedback.push(&name, state, broke(one).into()).unwrap();
        }
    }
    (spectrum, feedback)
}

fn states(criterion: &mut Criterion) {
    for transactions in [10_000, 100_000] {
        let mut group = criterion.benchmark_group(format!("states/{transactions}_transactions"));
        let (spectrum, feedback) = recorded(transactions);
        let fit = || GoodnessModels::fit(feedback.clone(), GoodnessParams::new()).unwrap();
        let models = fit();
        group.bench_function("record", |bencher| bencher.iter(|| recorded(transactions)));
        group.bench_function("merge", |bencher| {
            let merge = |mut all: StateSpectrum| all.merge(&spectrum).unwrap();
            bencher.iter_batched(|| spectrum.clone(), merge, BatchSize::LargeInput)
        });
        group.bench_function("fit", |bencher| bencher.iter(fit));
        group.bench_function("diagnose", |bencher| {
            let observe = || Observations::from_states(&spectrum, &models).unwrap();
            bencher.iter(|| NoisyOr::default().diagnose(&observe()).unwrap())
        });
        group.bench_function("confirm", |bencher| {
            let confirm = |mut models: GoodnessModels| models.confirm(&spectrum, &["c0"]).unwrap();
            bencher.iter_batched(|| models.clone(), confirm, BatchSize::LargeInput)
        });
    }
}

criterion_group! { name = benches; config = etiology_benches::brief(); targets = states }
criterion_main!(benches);
