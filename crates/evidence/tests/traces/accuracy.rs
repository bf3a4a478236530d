//! The faulty service comes first in random systems.

use std::time::Duration;

use etiology_evidence::traces::{Analysis, Options, Spans, Split, Window};
use rand::RngExt;

use crate::simulation::{Fault, System, name, push};

const SERVICES: usize = 10;
const SYSTEMS: u64 = 12;
const TRACES: u64 = 120;

/// For each random system, the analysis of its faults and the names of the culprits.
fn incidents(faults: &[Fault], baseline: bool, options: &Options) -> Vec<(Analysis, Vec<String>)> {
    let incident = |seed| {
        let mut system = System::new(SERVICES, 1000 + seed);
        let first = system.random.random_range(0..SERVICES);
        let culprits = (first..).step_by(4).map(|service| 1 + service % (SERVICES - 1));
        let faults: Vec<_> = culprits.zip(faults.iter().copied()).collect();
        let mut spans = Spans::new();
        if baseline {
            push(&mut spans, Window::Baseline, &system.record(0, TRACES, &[]));
        }
        push(&mut spans, Window::Incident, &system.record(TRACES, TRACES, &faults));
        (spans.analyse(options).unwrap(), faults.iter().map(|fault| name(fault.0)).collect())
    };
    (0..SYSTEMS).map(incident).collect()
}

/// Whether all culprits are within the first `top` in all systems but at most one.
fn found(incidents: &[(Analysis, Vec<String>)], top: usize) -> bool {
    let missed = incidents.iter().filter(|(analysis, culprits)| {
        !culprits.iter().all(|name| analysis.services[..top].iter().any(|s| s.name == *name))
    });
    missed.count() <= 1
}

#[test]
fn a_fault_that_shows_in_its_own_service_or_link_comes_first() {
    for fault in [Fault::Slow, Fault::Delay, Fault::Errors, Fault::Down, Fault::Loop] {
        assert!(found(&incidents(&[fault], true, &Options::new()), 1), "{fault:?}");
    }
}

#[test]
fn a_trace_cut_short_puts_the_one_who_stopped_and_the_one_who_answered_on_top() {
    for fault in [Fault::EarlyReturn, Fault::WrongAnswer] {
        assert!(found(&incidents(&[fault], true, &Options::new()), 3), "{fault:?}");
    }
}

#[test]
fn errors_need_no_baseline() {
    for fault in [Fault::Errors, Fault::Down] {
        assert!(found(&incidents(&[fault], false, &Options::new()), 1), "{fault:?}");
    }
}

#[test]
fn state_finds_the_service_behind_errors_that_only_the_root_reports() {
    let incidents = incidents(&[Fault::HiddenErrors], false, &Options::new());
    assert!(found(&incidents, 2));
    let explained = incidents.iter().filter(|(analysis, culprits)| {
        analysis.services[0].findings[0].contains(&format!("{}'s queue is 7", culprits[0]))
    });
    assert!(explained.count() >= 8);
}

#[test]
fn a_latency_limit_needs_no_baseline() {
    let options = Options::new().latency_limit(Duration::from_millis(300));
    assert!(found(&incidents(&[Fault::Pauses], false, &options), 1));
}

#[test]
fn two_faults_are_both_found() {
    assert!(found(&incidents(&[Fault::Slow, Fault::Errors], true, &Options::new()), 2));
}

#[test]
fn drift_and_another_mix_of_requests_accuse_nobody() {
    for (analysis, _) in incidents(&[], true, &Options::new()) {
        assert!(analysis.services[0].probability < 0.5, "{:?}", analysis.services[0]);
    }
}

#[test]
fn a_split_equals_a_baseline() {
    let mut system = System::new(SERVICES, 1);
    let (before, after) = (system.record(0, 50, &[]), system.record(50, 50, &[(3, Fault::Slow)]));
    let analyse = |window, options: Options| {
        let mut spans = Spans::new();
        push(&mut spans, window, &before);
        push(&mut spans, Window::Incident, &after);
        spans.analyse(&options).unwrap().services
    };
    let expected = analyse(Window::Baseline, Options::new());
    for split in [Split::At(50_500_000_000), Split::After(Duration::from_millis(49_500))] {
        assert_eq!(analyse(Window::Incident, Options::new().split(split)), expected);
    }
}

#[test]
fn lost_spans_do_not_move_the_blame() {
    for (seed, fault) in (0..).zip([Fault::Slow, Fault::Errors, Fault::Delay]) {
        let (mut system, mut spans) = (System::new(SERVICES, seed), Spans::new());
        push(&mut spans, Window::Baseline, &system.record(0, 200, &[]));
        let mut recorded = system.record(200, 200, &[(5, fault)]);
        recorded.retain(|_| system.random.random_bool(0.97));
        push(&mut spans, Window::Incident, &recorded);
        let analysis = spans.analyse(&Options::new()).unwrap();
        assert_eq!(analysis.services[0].name, name(5), "{fault:?}");
        assert!(analysis.services[1].probability < 0.6, "{:?}", analysis.services[1]);
        assert!(analysis.warnings[0].contains("the parent is missing"));
    }
}
