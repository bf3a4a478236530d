//! From a GZoltar report to a ranking, step by step, at a usual size and at ten times its hits.

use std::fs;

use criterion::{Criterion, criterion_group, criterion_main};
use etiology_bayes_rank::{Barinel, Diagnoser, NoisyOr, Observations, Similarity};
use etiology_evidence::priors::{Changes, Priors};
use etiology_formats::gzoltar;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tempfile::TempDir;

const LINES: usize = 5_000;
/// Lines that run together.
const BLOCK: usize = 5;

/// The first three blocks are faulty, and break in half their runs.
fn report(tests: usize) -> TempDir {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut matrix = String::new();
    for _ in 0..tests {
        let mut failed = false;
        for block in 0..LINES / BLOCK {
            let runs = random.random_bool(0.03);
            failed |= runs && block < 3 && random.random_bool(0.5);
            matrix += &if runs { "1 " } else { "0 " }.repeat(BLOCK);
        }
        matrix += if failed { "-\n" } else { "+\n" };
    }
    let names: String =
        (0..LINES).map(|line| format!("demo$C{}#run():{}\n", line / 100, line % 100 + 1)).collect();
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("matrix.txt"), matrix).unwrap();
    fs::write(folder.path().join("spectra.csv"), names).unwrap();
    folder
}

fn steps(criterion: &mut Criterion) {
    for tests in [300, 3_000] {
        let folder = report(tests);
        let run = gzoltar::read(folder.path()).unwrap();
        let mut group = criterion.benchmark_group(format!("ranking/{tests}_tests"));
        group.bench_function("read", |bencher| {
            bencher.iter(|| gzoltar::read(folder.path()).unwrap())
        });
        group.bench_function("groups", |bencher| bencher.iter(|| run.spectrum.groups()));
        group.bench_function("priors", |bencher| {
            bencher.iter(|| Priors::new(&run, &Changes::default()))
        });
        let observations = Observations::from_hits(&run.spectrum);
        let diagnosers: [(_, &dyn Diagnoser); 3] = [
            ("noisy_or", &NoisyOr::default()),
            ("barinel", &Barinel::default()),
            ("ochiai", &Similarity::Ochiai),
        ];
        for (name, diagnoser) in diagnosers {
            group.bench_function(name, |bencher| {
                bencher.iter(|| diagnoser.diagnose(&observations).unwrap())
            });
        }
        group.finish();
    }
}

criterion_group! { name = benches; config = etiology_benches::brief(); targets = steps }
criterion_main!(benches);
