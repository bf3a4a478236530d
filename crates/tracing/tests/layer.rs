//! What the layer records from real spans, on threads and in async tasks.

use etiology_spectra::{Outcome, StateSpectrum, Value};
use etiology_tracing::{Recorder, Recording};
use tracing::field::Empty;
use tracing::instrument::WithSubscriber;
use tracing::{Dispatch, Instrument, dispatcher, error, info_span, warn};
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::prelude::*;

fn dispatch(recorder: &Recorder) -> Dispatch {
    tracing_subscriber::registry().with(recorder.layer()).into()
}

fn record_with(recorder: Recorder, program: impl FnOnce()) -> Recording {
    dispatcher::with_default(&dispatch(&recorder), program);
    recorder.take()
}

fn record(program: impl FnOnce()) -> Recording {
    record_with(Recorder::new(), program)
}

fn failed(recording: &Recording) -> Vec<bool> {
    recording.spectrum().outcomes().iter().map(|outcome| outcome.is_fail()).collect()
}

fn values<'a>(spectrum: &'a StateSpectrum, component: &str, variable: &str) -> Vec<Value<'a>> {
    let states = spectrum.activations(component).unwrap().states();
    (0..states.len()).map(|row| states.value(row, variable)).collect()
}

#[test]
fn errors_statuses_and_panics_fail_a_transaction() {
    let failures = record(|| {
        info_span!("a").in_scope(|| info_span!("b").in_scope(|| error!("broken")));
        info_span!("a", otel.status_code = "ERROR");
        info_span!("a", http.response.status_code = 503);
        info_span!("a", status = %"500 Internal Server Error");
        info_span!("a", status = ?Err::<(), _>("x".repeat(500)));
        info_span!("a", error = true);
        info_span!("a", status = Empty).record("status", "failed");
        std::panic::catch_unwind(|| info_span!("a").in_scope(|| panic!("on purpose"))).unwrap_err();
    });
    assert_eq!(failed(&failures), [true; 8]);
    let passes = record(|| {
        info_span!("a").in_scope(|| warn!("slow"));
        info_span!("a", status = 404, error = false, size = 500);
        info_span!("a", status = "error").record("status", "ok");
        error!("outside any span");
    });
    assert_eq!(failed(&passes), [false; 3]);
}

#[test]
fn fields_are_state_but_outcomes_secrets_and_payloads_are_not() {
    let spectrum = record(|| {
        let long = "x".repeat(65);
        let span = info_span!(
            "db", rows = Empty, zone = %"east", shown = %12, hot = true, tokens = 7, ratio = f64::NAN,
            status = 200, api_key = "abc", body = long, user = ?("ann", "hunter2"),
        );
        span.record("rows", 3);
    })
    .spectrum();
    let mut state: Vec<_> = spectrum.activations("db").unwrap().states().row(0).collect();
    state.retain(|(name, _)| *name != "age");
    let expected = [
        ("invocations", 0.0.into()),
        ("zone", "east".into()),
        ("shown", 12.0.into()),
        ("hot", "true".into()),
        ("tokens", 7.0.into()),
        ("rows", 3.0.into()),
    ];
    assert_eq!(state, expected);
}

#[test]
fn a_value_of_another_kind_is_missing_and_a_users_age_replaces_ours() {
    let spectrum = record(|| {
        info_span!("a", size = 1, age = 70);
        info_span!("a", size = "large", age = 71);
    })
    .spectrum();
    assert_eq!(values(&spectrum, "a", "size"), [1.0.into(), Value::Missing]);
    assert_eq!(values(&spectrum, "a", "age"), [70.0.into(), 71.0.into()]);
}

#[test]
fn a_users_rule_and_filter_replace_the_defaults() {
    let recorder = Recorder::builder()
        .fails_when(|request| request.root().field("status") == 404.0.into())
        .fields(|name| name == "cache_key")
        .build();
    let recording = record_with(recorder, || {
        info_span!("a", status = 404, cache_key = "home", size = 1);
        info_span!("a", status = 500);
    });
    assert_eq!(failed(&recording), [true, false]);
    assert_eq!(values(&recording.spectrum(), "a", "cache_key")[0], "home".into());
    assert_eq!(values(&recording.spectrum(), "a", "size")[0], Value::Missing);
}

#[test]
fn feedback_blames_the_innermost_error_and_never_guesses() {
    let request = |inner_fails: bool, status: u16| {
        info_span!("request", status).in_scope(|| {
            let _store = info_span!("store", error = inner_fails).entered();
            info_span!("disk", error = inner_fails);
        })
    };
    let feedback = record(|| {
        request(false, 200);
        request(true, 500);
        request(false, 500);
    })
    .feedback();
    assert_eq!(feedback.feedback("disk").unwrap().blame(), [0.0, 1.0]);
    assert_eq!(feedback.feedback("store").unwrap().blame(), [0.0]);
    assert_eq!(feedback.feedback("request").unwrap().blame(), [0.0]);
}

#[test]
fn memory_is_bounded_and_what_was_dropped_is_counted() {
    let recording = record_with(Recorder::builder().capacity(10).max_spans(5).build(), || {
        for spans in [1; 100].into_iter().chain([5]) {
            info_span!("request").in_scope(|| (0..spans).for_each(|_| drop(info_span!("step"))));
        }
    });
    assert_eq!((recording.evicted(), recording.oversized()), (95, 1));
    assert_eq!(
        values(&recording.spectrum(), "step", "invocations"),
        [95.0, 96.0, 97.0, 98.0, 99.0].map(Value::from)
    );
}

#[test]
fn a_filtered_out_span_is_not_a_root() {
    let recorder = Recorder::new();
    let layer = recorder.layer().with_filter(filter_fn(|metadata| metadata.name() != "server"));
    tracing::subscriber::with_default(tracing_subscriber::registry().with(layer), || {
        let _server = info_span!("server").entered();
        info_span!("request");
        info_span!("request").in_scope(|| error!("broken"));
        assert_eq!(failed(&recorder.snapshot()), [false, true]);
    });
}

/// Each step is in the transaction of its own request, which failed if its number is a multiple of 3.
fn assert_untangled(spectrum: &StateSpectrum, requests: usize) {
    let roots = values(spectrum, "request", "number");
    let steps = spectrum.activations("step").unwrap().transactions();
    assert_eq!((roots.len(), steps.len()), (requests, 2 * requests));
    for (&index, number) in steps.iter().zip(values(spectrum, "step", "number")) {
        assert_eq!(number, roots[index as usize]);
        let Value::Number(number) = number else { panic!("{number:?}") };
        assert_eq!(spectrum.outcomes()[index as usize], Outcome::from_failed(number % 3.0 == 0.0));
    }
    let counts = values(spectrum, "step", "invocations");
    assert!((0..2 * requests).all(|count| counts.contains(&(count as f64).into())));
}

#[test]
fn spans_on_other_threads_join_their_transaction() {
    let recorder = Recorder::new();
    let dispatch = dispatch(&recorder);
    std::thread::scope(|scope| {
        for number in 0..60 {
            let root = dispatcher::with_default(&dispatch, || info_span!("request", number));
            for part in 0..2 {
                let (root, dispatch) = (root.clone(), &dispatch);
                let step = move || {
                    let _step = info_span!(parent: &root, "step", number).entered();
                    if part == 0 && number % 3 == 0 {
                        error!("broken");
                    }
                };
                scope.spawn(move || dispatcher::with_default(dispatch, step));
            }
        }
    });
    assert_untangled(&recorder.take().spectrum(), 60);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn interleaved_tasks_keep_their_transactions_apart_even_when_they_outlive_the_root() {
    async fn step(fails: bool) {
        for _ in 0..3 {
            tokio::task::yield_now().await;
        }
        if fails {
            error!("broken");
        }
    }
    let recorder = Recorder::new();
    let dispatch = dispatch(&recorder);
    let request = |number: u32| async move {
        let work = async move {
            step(false).instrument(info_span!("step", number)).await;
            let late = step(number.is_multiple_of(3)).instrument(info_span!("step", number));
            #[expect(clippy::redundant_async_block, reason = "drops the span under our subscriber")]
            let late = async move { late.await };
            [tokio::spawn(late.with_current_subscriber())]
        };
        work.instrument(info_span!("request", number)).await
    };
    let requests: Vec<_> = (0..300)
        .map(|number| tokio::spawn(request(number).with_subscriber(dispatch.clone())))
        .collect();
    for request in requests {
        let [late] = request.await.unwrap();
        late.await.unwrap();
    }
    assert_untangled(&recorder.take().spectrum(), 300);
}
