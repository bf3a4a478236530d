//! The cases that trip optimisers.

use etiology_repair::{Auto, Domain, Error, Outcome, Problem, Session, Space, Stop, Warning};
use etiology_table::{Column, Roles, Table, Value};
use itertools::Itertools;
use proptest::prelude::*;

use crate::server::*;

#[test]
fn a_first_run_that_crashes_is_recorded_and_its_region_avoided() {
    let diagnosis = run(problem(), 40, |c| match c.get("journal") == Some(&"wal".into()) {
        true => Outcome::Failed("crashed".into()),
        false => measure(c),
    });
    assert_eq!(diagnosis.history[0].objectives, Err("crashed".into()));
    assert_eq!(diagnosis.fault.objectives, None);
    assert_eq!(changed(&diagnosis), ["cache", "index", "journal"]);
    // At random, a third would crash.
    assert!(diagnosis.history.iter().filter(|run| run.objectives.is_err()).count() <= 8);
}

#[test]
fn a_region_that_promises_more_but_crashes_is_given_up() {
    let options = [("a", Domain::integers(1, 8)), ("b", Domain::integers(0, 3))];
    let space = Space::new(options.into_iter().chain([("c", Domain::choices(["x", "y", "z"]))]));
    for seed in 0..5 {
        let mut system = |c: &etiology_repair::Configuration| match c.number("b").unwrap() {
            ..2.0 => Outcome::Failed("crashed".into()),
            b => Outcome::measured([("latency", 95.0 - 10.0 * c.number("a").unwrap() + 5.0 * b)]),
        };
        let problem = Problem::new(space.clone().unwrap(), roles());
        let session = Session::new(problem, Auto::new(seed)).unwrap();
        let diagnosis = session.budget(30).run(&mut system).unwrap();
        let crashes = diagnosis.history.iter().filter(|run| run.objectives.is_err()).count();
        assert!(crashes <= 10, "{crashes} crashes, where chance gives 15");
        assert_eq!(diagnosis.repair.objectives[0].value, 25.0);
    }
}

#[test]
fn when_every_run_fails_nothing_is_recommended() {
    let diagnosis = run(problem(), 6, |_| Outcome::Failed("crashed".into()));
    assert!(diagnosis.repair.changes.is_empty() && diagnosis.causes.is_empty());
    assert!(diagnosis.warnings.contains(&Warning::FailedRuns(6)));
}

#[test]
fn rubbish_and_nan_count_as_failed_runs() {
    let mut runs = 0;
    let diagnosis = run(problem(), 45, |c| {
        runs += 1;
        match runs {
            3 => Outcome::measured([("latency", f64::NAN)]),
            5 => Outcome::measured([("latency", f64::NEG_INFINITY)]),
            7 => Outcome::Measured(vec![("latency".into(), "fast".into())]),
            9 => Outcome::measured([("other", 0.0)]),
            _ => measure(c),
        }
    });
    assert!(diagnosis.warnings.contains(&Warning::FailedRuns(4)));
    assert_eq!(changed(&diagnosis), ["cache", "index"]);
}

#[test]
fn a_tiny_space_runs_out() {
    let space = Space::new([("a", Domain::integers(0, 2)), ("b", Domain::integers(0, 1))]).unwrap();
    let space = space.forbid([("a", vec![2.into()]), ("b", vec![1.into()])]).unwrap();
    let diagnosis = run(Problem::new(space, roles()), 50, |c| {
        Outcome::measured([("latency", 9.0 - 4.0 * c.number("a").unwrap())])
    });
    assert_eq!(diagnosis.stop, Some(Stop::Exhausted));
    assert_eq!(diagnosis.history.iter().map(|r| r.configuration.to_string()).unique().count(), 5);
    assert_eq!((diagnosis.repair.objectives[0].value, causes(&diagnosis)), (1.0, vec!["a"]));
}

#[test]
fn no_run_goes_to_a_configuration_already_known() {
    let mut known = Vec::new();
    let table = samples(24, 4, ["latency"], |c| {
        known.push(c.clone());
        [latency(c)]
    });
    let diagnosis = run(problem().samples(table), 25, |c| {
        assert!(!known.contains(c), "{c} again");
        known.push(c.clone());
        measure(c)
    });
    assert_eq!(diagnosis.history.len(), 25);
}

#[test]
fn a_constant_objective_has_no_cause_and_needs_no_change() {
    for constant in [0.0, 7.5] {
        let diagnosis = run(problem(), 15, |_| Outcome::measured([("latency", constant)]));
        assert!(diagnosis.repair.changes.is_empty() && diagnosis.causes.is_empty());
        assert!(diagnosis.influential.is_empty());
        assert!(diagnosis.warnings.contains(&Warning::ConstantObjective("latency".into())));
    }
}

#[test]
fn zero_negative_tiny_and_huge_objectives_have_the_same_causes() {
    let ignoring_threads = |c: &_| latency(c) - 0.01 * c.number("threads").unwrap();
    for (offset, factor) in
        [(-10.03125, 1.0), (-20.0, 1.0), (-50.0, 1.0), (0.0, 1e-200), (0.0, 1e200)]
    {
        let system =
            |c: &_| Outcome::measured([("latency", (ignoring_threads(c) + offset) * factor)]);
        let diagnosis = run(problem(), 40, system);
        assert_eq!(causes(&diagnosis), ["index", "cache"], "{offset} {factor}");
        assert_eq!(changed(&diagnosis), ["cache", "index"], "{offset} {factor}");
    }
}

#[test]
fn rows_outside_the_space_are_learned_from_and_never_recommended() {
    let sizes = [1.0, 2.0, 3.0, 4.0, 50.0, 60.0, 70.0, 80.0, 90.0, 100.0];
    let table = Table::new(vec![
        Column::numeric("size", sizes.into()),
        Column::numeric("latency", sizes.map(|size| 200.0 - size).into()),
    ]);
    let space = Space::new([("size", Domain::choices([1, 10, 20, 30]))]).unwrap();
    let problem = Problem::new(space, roles()).samples(table.unwrap());
    let diagnosis = Session::new(problem, Auto::new(1)).unwrap().diagnose().unwrap();
    assert_eq!(diagnosis.repair.configuration.number("size"), Some(30.0));
    assert!((diagnosis.repair.objectives[0].value - 170.0).abs() < 2.0);
    assert!(diagnosis.warnings.contains(&Warning::RowsOutsideSpace(9)));
}

#[test]
fn a_fault_that_is_already_the_best_is_left_alone() {
    let best = fault().with("index", true).with("cache", 256).with("threads", 1);
    let diagnosis = run(problem().fault(best), 25, measure);
    assert!(diagnosis.repair.changes.is_empty() && diagnosis.causes.is_empty());
    assert!(diagnosis.warnings.contains(&Warning::NothingBetter));
}

#[test]
fn identical_calls_give_identical_answers_on_any_number_of_threads() {
    let answer = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let system = |c: &_| Outcome::measured([("latency", latency(c)), ("misses", misses(c))]);
        pool.install(|| run(problem(), 20, system))
    };
    assert_eq!(answer(1), answer(3));
}

#[test]
fn problems_that_make_no_sense_are_refused() {
    let error = |problem| Session::new(problem, Auto::new(1)).unwrap_err();
    assert_eq!(error(Problem::new(space(), Roles::new())), Error::NoObjective);
    assert_eq!(error(Problem::new(space(), roles()).freeze("index")), Error::NoFault);
    assert!(matches!(error(problem().fault_row(3)), Error::FaultRow { row: 3, rows: 0 }));
    assert!(matches!(error(problem().target("memory", 1.0)), Error::NotAnObjective { .. }));
    assert!(matches!(error(problem().target("latency", f64::NAN)), Error::Target { .. }));
    assert!(error(problem().freeze("fsnyc")).to_string().contains("did you mean \"fsync\""));
    assert!(matches!(Space::new([("a", Domain::Choices(vec![]))]), Err(Error::NoValues { .. })));
}

fn any_number() -> impl Strategy<Value = f64> {
    prop_oneof![(-2..3).prop_map(f64::from), prop::num::f64::ANY, Just(f64::MAX), Just(f64::MIN)]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_numbers_give_an_error_or_an_allowed_finite_repair(
        rows in prop::collection::vec(prop::array::uniform5(any_number()), 0..14),
        two in any::<bool>(),
    ) {
        let column = |(j, name)| Column::numeric(name, rows.iter().map(|row: &[f64; 5]| row[j]).collect());
        let table = Table::new(["a", "b", "e", "y", "z"].into_iter().enumerate().map(column).collect()).unwrap();
        let roles = Roles::new().options(["a", "b"]).minimize("y");
        let roles = if two { roles.maximize("z") } else { roles };
        let changes = [("a", Value::from(1)), ("e", Value::from(0))];
        if let Ok(answer) = etiology_repair::what_if(&table, &roles, None, &changes, 1) {
            prop_assert!(answer.objectives[0].estimate.value.is_finite());
        }
        let session = Problem::from_samples(table, roles).and_then(|p| Session::new(p, Auto::new(1)));
        if let Ok(mut session) = session {
            let asked = session.ask(2).unwrap();
            prop_assert!(asked.iter().all(|asked| session.evidence().space().allows(asked)));
            if let Ok(diagnosis) = session.diagnose() {
                prop_assert!(session.evidence().space().allows(&diagnosis.repair.configuration));
                prop_assert!(diagnosis.repair.objectives.iter().all(|o| o.value.is_finite()));
            }
        }
    }
}
