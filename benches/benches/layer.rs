//! What the tracing layer adds to a request of five spans.

use criterion::{Criterion, criterion_group, criterion_main};
use etiology_tracing::Recorder;
use tracing::{Dispatch, info_span};
use tracing_subscriber::prelude::*;

fn request() {
    let _request = info_span!("request", route = "/home", status = 200).entered();
    for size in 0..4 {
        info_span!("step", size).in_scope(|| ());
    }
}

fn layer(criterion: &mut Criterion) {
    let (registry, recorder) = (tracing_subscriber::registry, Recorder::new());
    let dispatches: [(_, Dispatch); 2] = [
        ("bare registry", registry().into()),
        ("with the layer", registry().with(recorder.layer()).into()),
    ];
    let mut group = criterion.benchmark_group("layer");
    for (name, dispatch) in dispatches {
        let _default = tracing::dispatcher::set_default(&dispatch);
        group.bench_function(name, |bencher| bencher.iter(request));
    }
    group.bench_function("spectrum of a full recorder", |bencher| {
        bencher.iter(|| recorder.snapshot().spectrum())
    });
}

criterion_group! { name = benches; config = etiology_benches::brief(); targets = layer }
criterion_main!(benches);
