//! Enumerating minimal hitting sets.

use criterion::{Criterion, criterion_group, criterion_main};
use etiology_bayes_rank::{CandidateGenerator, Conflicts, Mmcs, Staccato};
use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

fn search(criterion: &mut Criterion) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut group = criterion.benchmark_group("hitting_sets");
    for (name, edges, density) in [("sparse", 40, 0.2), ("dense", 400, 0.6)] {
        let edge = |first: usize| {
            (0..24)
                .filter(|&vertex| vertex == first % 24 || random.random_bool(density))
                .collect_vec()
        };
        let conflicts = Conflicts::new((0..edges).map(edge));
        let generators: [(_, &dyn CandidateGenerator); 3] = [
            ("mmcs", &Mmcs::default()),
            ("staccato", &Staccato::exhaustive()),
            ("staccato_100", &Staccato::default().limit(100)),
        ];
        for (method, generator) in generators {
            group.bench_function(format!("{method}/{name}"), |bencher| {
                bencher.iter(|| generator.sets(&conflicts).unwrap())
            });
        }
    }
    group.finish();
}

criterion_group! { name = benches; config = etiology_benches::brief(); targets = search }
criterion_main!(benches);
