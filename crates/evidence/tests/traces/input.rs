//! Traces as they really arrive, and cases small enough to work out by hand.

use etiology_evidence::traces::{
    Analysis, Kind, Options, Span, Spans, Split, TraceError, Value, Window,
};
use proptest::prelude::*;
use rand::seq::SliceRandom;

use crate::simulation::{Fault, Recorded, System, push};

/// Id, parent, `service:operation`, start and duration in milliseconds, and error.
type Step<'a> = (u8, u8, &'a str, i64, i64, bool);

fn add(spans: &mut Spans, window: Window, copies: usize, steps: &[Step]) {
    for _ in 0..copies {
        let trace = format!("{:x}", spans.len());
        for &(id, parent, name, start, duration, error) in steps {
            let (service, operation) = name.split_once(':').unwrap();
            let process = spans.process(service, &[]).unwrap();
            let [id, parent] = [id, parent].map(|id| id.to_string());
            let span =
                Span::new(&trace, &id, process, operation, start * 1_000_000, duration * 1_000_000);
            spans.push(window, &Span { parent: Some(&parent), error, ..span }).unwrap();
        }
    }
}

fn analyse(traces: &[(Window, usize, &[Step])], options: &Options) -> Analysis {
    let mut spans = Spans::new();
    traces.iter().for_each(|&(window, copies, steps)| add(&mut spans, window, copies, steps));
    spans.analyse(options).unwrap()
}

fn incident(traces: &[(usize, &[Step])], options: &Options) -> Analysis {
    analyse(
        &traces.iter().map(|&(n, steps)| (Window::Incident, n, steps)).collect::<Vec<_>>(),
        options,
    )
}

fn compare(before: &[&[Step]], after: &[&[Step]]) -> Analysis {
    let before = before.iter().map(|&steps| (Window::Baseline, 30, steps));
    let after = after.iter().map(|&steps| (Window::Incident, 30, steps));
    analyse(&before.chain(after).collect::<Vec<_>>(), &Options::new())
}

fn self_times(analysis: &Analysis, service: &str) -> Vec<f64> {
    let spectrum = analysis.state_spectrum().unwrap();
    let states = spectrum.activations(service).unwrap().states();
    let seconds = |row| match states.value(row, "self_time") {
        Value::Number(seconds) => seconds,
        other => panic!("{other:?}"),
    };
    (0..states.len()).map(seconds).collect()
}

#[test]
fn self_time_leaves_out_the_union_of_the_children() {
    let overlapping = [(2, 1, "b:x", 10, 30, false), (3, 1, "b:y", 20, 40, false)];
    let steps = [[(1, 0, "a:r", 0, 100, false), (4, 1, "b:late", 90, 50, false)], overlapping];
    let analysis = incident(&[(1, &steps.concat())], &Options::new());
    assert_eq!(self_times(&analysis, "a"), [0.04]);
}

#[test]
fn a_skewed_clock_does_not_lengthen_a_call() {
    let steps =
        [(1, 0, "a:r", 0, 30, false), (2, 1, "a:GET", 5, 20, false), (3, 2, "b:x", 900, 18, false)];
    assert_eq!(self_times(&incident(&[(1, &steps)], &Options::new()), "a"), [0.01, 0.002]);
}

#[test]
fn an_error_is_followed_across_a_missing_parent() {
    let analysis =
        incident(&[(5, &[(3, 2, "c:x", 2, 5, true), (1, 0, "a:r", 0, 9, true)])], &Options::new());
    assert_eq!((analysis.services[0].name.as_str(), analysis.failing), ("c", 5));
    assert!(analysis.warnings[0].starts_with("the parent is missing for 5 of 10 spans"));
}

#[test]
fn errors_that_callers_survive_come_after_those_that_they_do_not() {
    let steps = |fails| {
        [
            (1, 0, "web:r", 0, 9, fails),
            (2, 1, "cache:get", 1, 1, true),
            (3, 1, "db:get", 3, 5, fails),
        ]
    };
    let analysis = incident(&[(90, &steps(false)), (10, &steps(true))], &Options::new());
    assert_eq!((analysis.services[0].name.as_str(), analysis.failing), ("db", 10));
    let call = analysis.calls.iter().find(|call| call.to == 0).unwrap();
    assert_eq!(
        (analysis.services[call.from].name.as_str(), call.count, call.errors),
        ("web", 100, 10)
    );
}

#[test]
fn services_that_only_failing_traces_reach_are_blamed_for_the_roots_errors() {
    let via = |name, fails| [(1, 0, "web:r", 0, 9, fails), (2, 1, name, 1, 5, false)];
    let (a, b, c) = (via("a:x", true), via("b:x", false), via("c:x", true));
    let analysis = incident(&[(30, &a), (100, &b), (20, &c)], &Options::new());
    let mut first = [&analysis.services[0].name, &analysis.services[1].name];
    first.sort();
    assert_eq!(first, ["a", "c"]);
    assert_eq!(analysis.diagnoses[0].services, [0, 1]);
}

#[test]
fn without_client_spans_a_vanished_callee_is_blamed_for_its_callers_errors() {
    let first = (2, 1, "a:x", 1, 2, false);
    let healthy = [(1, 0, "web:r", 0, 9, false), first, (3, 1, "b:x", 4, 2, false)];
    assert_eq!(
        compare(&[&healthy], &[&[(1, 0, "web:r", 0, 5, true), first]]).services[0].name,
        "b"
    );
}

#[test]
fn without_client_spans_the_common_callee_of_slowed_callers_is_blamed() {
    let from = |name, time| [(1, 0, name, 0, time, false), (2, 1, "db:x", 1, 2, false)];
    let analysis =
        compare(&[&from("a:r", 5), &from("b:r", 5)], &[&from("a:r", 90), &from("b:r", 90)]);
    assert_eq!(analysis.services[0].name, "db");
}

#[test]
fn excluded_traces_are_neither_counted_nor_blamed() {
    let probe = [(1, 0, "web:GET /healthz", 0, 1, true)];
    let request = [(1, 0, "web:GET /", 0, 9, true), (2, 1, "db:get", 1, 5, true)];
    let traces: [(usize, &[Step]); 2] = [(100, &probe), (3, &request)];
    assert_eq!(incident(&traces, &Options::new()).services[0].name, "web");
    for options in [Options::new().skip_health_checks(), Options::new().exclude("HEALTH")] {
        let analysis = incident(&traces, &options);
        assert_eq!((analysis.services[0].name.as_str(), analysis.traces), ("db", 3));
    }
    assert!(incident(&traces, &Options::new().exclude("typo")).warnings[0].contains("\"typo\""));
}

#[test]
fn sampling_rates_restore_the_true_error_rate() {
    let [ok, bad] = [false, true].map(|error| [(1, 0, "web:r", 0, 9, error)]);
    let analysis = incident(&[(99, &ok), (100, &bad)], &Options::new().sampling(0.01, 1.0));
    assert_eq!(analysis.services[0].findings, ["errors start at `r` in 1.0% of its spans"]);
}

#[test]
fn when_nothing_fails_all_services_tie() {
    let names: Vec<_> = (1..=20).map(|service| format!("{service}:x")).collect();
    let chain: Vec<Step> =
        (1..).zip(&names).map(|(id, name)| (id, id - 1, &**name, 0, 9, false)).collect();
    let analysis = incident(&[(5, &chain)], &Options::new());
    assert!(analysis.services.iter().all(|service| service.rank == 1));
    assert_eq!((analysis.failing, analysis.example_trace), (0, None));
    assert!(analysis.warnings[0].starts_with("no trace fails"));
}

#[test]
fn a_baseline_of_another_system_is_pointed_out() {
    let analysis = compare(&[&[(1, 0, "a:r", 0, 9, false)]], &[&[(1, 0, "b:r", 0, 90, false)]]);
    assert!(
        analysis.warnings[0]
            .starts_with("30 of 30 spans are of operations that the baseline lacks")
    );
}

#[test]
fn spectra_and_feedback_have_the_baseline_as_passes() {
    let trace = |time| [(1, 0, "a:r", 0, time + 2, false), (2, 1, "b:x", 1, time, false)];
    let analysis = compare(&[&trace(5)], &[&trace(5), &trace(200)]);
    let hits = analysis.hit_spectrum().unwrap();
    assert_eq!(hits.components().collect::<Vec<_>>(), ["b", "a"]);
    assert_eq!((hits.runs().len(), hits.failing_runs().count()), (90, 30));
    let feedback = analysis.feedback().unwrap();
    let outcomes = |name| feedback.feedback(name).map(|f| (f.passes(), f.failures()));
    assert_eq!([outcomes("a"), outcomes("b")], [Some((30.0, 0.0)), Some((30.0, 30.0))]);
}

#[test]
fn options_that_leave_nothing_to_compare_are_refused() {
    let refusal = |options: Options| {
        let mut spans = Spans::new();
        add(&mut spans, Window::Incident, 2, &[(1, 0, "a:r", 0, 9, false)]);
        spans.analyse(&options).unwrap_err()
    };
    assert!(matches!(refusal(Options::new().exclude("r")), TraceError::NoTraces { excluded: 2 }));
    assert!(matches!(
        refusal(Options::new().split(Split::At(7))),
        TraceError::OneSidedSplit { .. }
    ));
    assert!(matches!(refusal(Options::new().sampling(0.0, 1.0)), TraceError::SamplingRate(_)));
}

#[test]
fn order_and_repeats_of_spans_do_not_matter() {
    let mut system = System::new(8, 3);
    let faults = [(2, Fault::Errors), (4, Fault::Delay)];
    let mut periods = [system.record(0, 60, &[]), system.record(60, 60, &faults)];
    let analyse = |[before, after]: &[Vec<Recorded>; 2]| {
        let mut spans = Spans::new();
        push(&mut spans, Window::Incident, after);
        push(&mut spans, Window::Baseline, before);
        let analysis = spans.analyse(&Options::new()).unwrap();
        (analysis.services, analysis.diagnoses, analysis.calls, analysis.example_trace)
    };
    let expected = analyse(&periods);
    for period in &mut periods {
        period.extend_from_within(..100);
        period.shuffle(&mut system.random);
    }
    assert_eq!(analyse(&periods), expected);
}

#[test]
fn a_very_deep_trace_is_followed_to_its_end() {
    let mut spans = Spans::new();
    let [upper, last] = ["upper", "last"].map(|name| spans.process(name, &[]).unwrap());
    for depth in 1..=100_000 {
        let [id, parent] = [depth, depth - 1].map(|id: i64| id.to_string());
        let process = if depth == 100_000 { last } else { upper };
        let span = Span::new("t", &id, process, "call", depth, 1_000_000 - 2 * depth);
        spans.push(Window::Incident, &Span { parent: Some(&parent), error: true, ..span }).unwrap();
    }
    assert_eq!(spans.analyse(&Options::new()).unwrap().services[0].name, "last");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn cycles_and_extreme_times_still_give_probabilities(
        rows in prop::collection::vec((0..4u64, 0..6u64, 0..6u64, 0..3usize, any::<(i64, i64, bool, bool)>()), 1..60),
    ) {
        let mut spans = Spans::new();
        for (index, (trace, id, parent, service, (start, duration, error, healthy))) in rows.into_iter().enumerate() {
            let (operation, kind) = ("x".to_owned(), Kind::Unspecified);
            let span = Recorded { trace, id, parent, service, operation, start, duration, kind, error, queue: None, host: None };
            push(&mut spans, if healthy && index > 0 { Window::Baseline } else { Window::Incident }, &[span]);
        }
        let analysis = spans.analyse(&Options::new()).unwrap();
        prop_assert!(analysis.services.iter().all(|service| (0.0..=1.0).contains(&service.probability)));
        prop_assert!(analysis.diagnoses.iter().map(|d| d.probability).sum::<f64>() < 1.0 + 1e-9);
    }
}

#[test]
fn recordings_that_reuse_their_ids_stay_apart() {
    let mut spans = Spans::new();
    for (start, error) in [(0, false), (1_000, true), (2_000, false)] {
        for (id, parent, service) in [("1", None, "web"), ("2", Some("1"), "db")] {
            let process = spans.process(service, &[]).unwrap();
            let span = Span::new("7", id, process, "x", start, 10);
            spans.push(Window::Incident, &Span { parent, error, ..span }).unwrap();
        }
    }
    let analysis = spans.analyse(&Options::new()).unwrap();
    assert_eq!((analysis.traces, analysis.failing, &*analysis.services[0].name), (3, 1, "db"));
}
