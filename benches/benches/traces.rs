//! Reading and analysing spans.

use std::hint::black_box;
use std::path::Path;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use etiology_evidence::traces::{Options, Spans, Split, Window};
use etiology_formats::{Hints, spans};

fn read(name: &str) -> Spans {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/samples/traces").join(name);
    let mut all = Spans::new();
    spans::read(&path, &Hints::default(), Window::Incident, &mut all).unwrap();
    all
}

fn traces(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("traces");
    for name in ["slow.csv", "canary.jsonl.gz"] {
        group.throughput(Throughput::Elements(read(name).len() as u64));
        group.bench_function(format!("read {name}"), |b| b.iter(|| read(black_box(name))));
    }
    let options = Options::new().split(Split::After(std::time::Duration::from_secs(300)));
    group.bench_function("analyse", |b| {
        let analyse = |spans: Spans| spans.analyse(&options).unwrap();
        b.iter_batched(|| read("canary.jsonl.gz"), analyse, BatchSize::SmallInput);
    });
    group.finish();
}

criterion_group! { name = benches; config = etiology_benches::brief(); targets = traces }
criterion_main!(benches);
