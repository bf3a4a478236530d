//! What is recommended, and what is blamed.

use etiology_repair::{
    Auto, Configuration, Domain, Outcome, Problem, Session, Space, Stop, Warning,
};
use etiology_table::{Column, Roles, Table};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::server::*;

#[test]
fn without_samples_the_planted_options_are_found_and_nothing_else_is_changed() {
    let diagnosis = run(problem(), 40, measure);
    assert_eq!(changed(&diagnosis), ["cache", "index"]);
    assert_eq!(causes(&diagnosis), ["index", "cache"]);
    assert!(diagnosis.repair.measurements > 0 && diagnosis.repair.objectives[0].value < 10.6);
    assert!(diagnosis.influential.iter().any(|influence| influence.option == "fsync"));

    // Effects add up in this system, so the index's Shapley value is its own 12.
    assert!((diagnosis.causes[0].effect.value - 12.0).abs() < 0.5);
    let shares: Vec<f64> = diagnosis.repair.changes.iter().map(|c| c.share.unwrap()).collect();
    assert!((shares[0] - 0.6).abs() < 0.03 && (shares[0] + shares[1] - 1.0).abs() < 1e-9);
    let one = &diagnosis.by_changes[0];
    assert_eq!((one.changes.len(), one.changes[0].option.as_str()), (1, "index"));
    assert_eq!(diagnosis.by_changes[1].configuration, diagnosis.repair.configuration);
}

#[test]
fn a_target_gets_the_fewest_changes_that_meet_it_and_ends_the_search() {
    let diagnosis = run(problem().target("latency", 19.0), 60, measure);
    assert_eq!(changed(&diagnosis), ["index"]);
    assert_eq!((diagnosis.repair.meets_targets, diagnosis.stop), (Some(true), Some(Stop::Fixed)));
    assert!(diagnosis.history.len() < 30);
}

#[test]
fn a_target_out_of_reach_is_said_to_be_missed() {
    let diagnosis = run(problem().target("latency", 1.0), 30, measure);
    assert_eq!(changed(&diagnosis), ["cache", "index"]);
    assert!(diagnosis.warnings.contains(&Warning::TargetMissed));
}

#[test]
fn a_frozen_option_is_never_run_with_another_value() {
    let table = samples(24, 1, ["latency"], |c| [latency(c)]);
    let diagnosis = run(problem().samples(table).freeze("index"), 12, measure);
    assert_eq!(changed(&diagnosis), ["cache"]);
    assert!(diagnosis.history.iter().all(|run| !is_on(&run.configuration, "index")));
}

#[test]
fn from_samples_alone_the_repair_is_a_prediction_whose_paths_pass_through_the_events() {
    let noise = &mut rng(2);
    let table = samples(40, 2, ["misses", "latency"], |c| {
        [misses(c), latency(c) + 0.02 * noise.sample::<f64, _>(StandardNormal)]
    });
    let problem = Problem::new(space(), roles()).samples(table).fault_row(0);
    let diagnosis = Session::new(problem, Auto::new(1)).unwrap().diagnose().unwrap();
    assert_eq!((changed(&diagnosis), diagnosis.repair.measurements), (vec!["cache", "index"], 0));
    let truth = latency(&diagnosis.repair.configuration);
    assert!((diagnosis.repair.objectives[0].value - truth).abs() < 0.3);
    let paths: Vec<_> = diagnosis.paths.iter().map(|path| path.nodes.join(" ")).collect();
    assert_eq!(paths, ["index latency", "cache misses latency"]);
}

#[test]
fn a_confounder_does_not_turn_the_advice_around() {
    // Operators add workers under load, so more workers go with more latency, yet they lower it.
    let rng = &mut rng(3);
    let load: Vec<f64> = (0..60).map(|_| rng.random_range(0.0..6.0)).collect();
    let workers: Vec<f64> =
        load.iter().map(|l| (l + rng.random_range(0.0..3.0f64)).ceil()).collect();
    let latency = load.iter().zip(&workers).map(|(l, w)| 20.0 + 4.0 * l - w).collect();
    let row = workers.iter().position(|&workers| workers == 4.0).unwrap();
    let columns = [("load", load), ("workers", workers), ("latency", latency)];
    let table = Table::new(columns.map(|(name, values)| Column::numeric(name, values)).into());
    let mut roles = roles().options(["workers"]);
    roles.require.push(("load".into(), "workers".into()));
    let problem = Problem::from_samples(table.unwrap(), roles).unwrap().fault_row(row);
    let diagnosis = Session::new(problem, Auto::new(1)).unwrap().diagnose().unwrap();
    assert!(diagnosis.repair.configuration.number("workers").unwrap() > 4.0);
    assert_eq!(causes(&diagnosis), ["workers"]);
}

#[test]
fn a_noisy_repair_is_confirmed_and_no_larger_for_the_noise() {
    let (mut exact, mut covered) = (0, 0);
    for seed in 0..10 {
        let noise = &mut rng(seed);
        let mut system = |c: &Configuration| {
            let factor = 1.0 + 0.03 * noise.sample::<f64, _>(StandardNormal);
            Outcome::measured([("latency", latency(c) * factor)])
        };
        let session = Session::new(problem(), Auto::new(seed)).unwrap();
        let diagnosis = session.budget(50).run(&mut system).unwrap();
        let (repair, truth) = (&diagnosis.repair, latency(&diagnosis.repair.configuration));
        assert!(repair.measurements >= 2 && truth < 10.8, "seed {seed}: {repair:?}");
        assert_eq!(causes(&diagnosis)[..2], ["index", "cache"]);
        exact += usize::from(changed(&diagnosis) == ["cache", "index"]);
        covered +=
            usize::from((repair.objectives[0].low..repair.objectives[0].high).contains(&truth));
    }
    assert!(exact >= 9 && covered >= 7, "{exact} exact, {covered} covered");
}

fn memory(configuration: &Configuration) -> f64 {
    100.0 + configuration.number("cache").unwrap()
}

fn with_memory(configuration: &Configuration) -> Outcome {
    Outcome::measured([("latency", latency(configuration)), ("memory", memory(configuration))])
}

#[test]
fn with_two_objectives_neither_gets_worse_and_the_trade_off_is_shown() {
    let problem = || Problem::new(space(), roles().minimize("memory")).fault(fault());
    let diagnosis = run(problem(), 40, with_memory);
    assert_eq!(changed(&diagnosis), ["index"]);
    let front: Vec<_> = diagnosis.front.iter().map(|repair| &repair.objectives).collect();
    assert!(front.len() >= 3);
    assert!(front.is_sorted_by(|a, b| a[0].value < b[0].value && a[1].value > b[1].value));

    let allowed = run(problem().target("memory", 120.0).target("latency", 11.0), 40, with_memory);
    assert_eq!(allowed.repair.configuration, fault().with("index", true).with("cache", 16));
}

#[test]
fn a_space_of_ten_to_the_sixty_configurations_is_searched_within_its_rules() {
    let names: Vec<String> = (0..20).map(|option| format!("x{option}")).collect();
    let space = Space::new(names.iter().map(|name| (name, Domain::integers(1, 1000)))).unwrap();
    let space = space.forbid_if(|c| c.number("x3").unwrap() + c.number("x7").unwrap() > 1500.0);
    let fault = space.configuration(names.iter().map(|name| (name.as_str(), 100.into()))).unwrap();
    let problem = Problem::new(space.clone(), Roles::new().maximize("rate")).fault(fault);
    let diagnosis = run(problem, 60, |c| {
        assert!(space.allows(c));
        Outcome::measured([("rate", 2.0 * c.number("x3").unwrap() + c.number("x7").unwrap())])
    });
    assert_eq!(changed(&diagnosis), ["x3", "x7"]);
    assert!(diagnosis.repair.objectives[0].value > 0.9 * 2500.0);
}

#[test]
fn on_pure_noise_at_most_one_run_in_ten_names_a_cause() {
    let blames = |&seed: &u64| {
        let noise = &mut rng(1000 + seed);
        let mut draw = || {
            let normal: f64 = noise.sample(StandardNormal);
            if seed % 2 == 0 { normal } else { normal.exp() }
        };
        let table = samples(25, seed, ["latency"], |_| [draw()]);
        let problem = Problem::new(space(), roles()).samples(table);
        let session = Session::new(problem, Auto::new(seed)).unwrap();
        let mut system = |_: &Configuration| Outcome::measured([("latency", draw())]);
        let diagnosis = session.budget(if seed % 4 < 2 { 0 } else { 15 }).run(&mut system).unwrap();
        !(diagnosis.causes.is_empty() && diagnosis.influential.is_empty())
    };
    let count = (0..60).filter(blames).count();
    assert!(count <= 6, "{count} of 60");
}
