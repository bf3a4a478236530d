//! A generated server with two planted misconfigurations.

use etiology_repair::{Auto, Configuration, Diagnosis, Domain, Outcome, Problem, Session, Space};
use etiology_table::{Column, Roles, Table, Value};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

pub(crate) fn rng(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

pub(crate) fn space() -> Space {
    let flags =
        ["index", "fsync", "keepalive", "gzip"].map(|f| (f, Domain::choices([false, true])));
    let others = [
        ("cache", Domain::choices([1, 4, 16, 64, 256])),
        ("journal", Domain::choices(["wal", "delete", "memory"])),
        ("level", Domain::ordered(["low", "medium", "high"])),
        ("threads", Domain::integers(1, 16)),
    ];
    Space::new(flags.into_iter().chain(others)).unwrap()
}

/// It lacks the index and has the smallest cache.
pub(crate) fn fault() -> Configuration {
    let values = [
        ("index", false.into()),
        ("fsync", false.into()),
        ("keepalive", true.into()),
        ("gzip", false.into()),
        ("cache", 1.into()),
        ("journal", "wal".into()),
        ("level", "low".into()),
        ("threads", 4.into()),
    ];
    space().configuration(values).unwrap()
}

pub(crate) fn is_on(configuration: &Configuration, flag: &str) -> bool {
    configuration.get(flag).and_then(Value::as_bool).unwrap()
}

pub(crate) fn misses(configuration: &Configuration) -> f64 {
    8.0 / configuration.number("cache").unwrap()
}

/// The fault takes 30.04 and the best 10.04. `fsync` is influential, but is not at fault.
pub(crate) fn latency(configuration: &Configuration) -> f64 {
    let scans = if is_on(configuration, "index") { 0.0 } else { 12.0 };
    let syncs = if is_on(configuration, "fsync") { 9.0 } else { 0.0 };
    10.0 + scans + syncs + misses(configuration) + 0.01 * configuration.number("threads").unwrap()
}

pub(crate) fn measure(configuration: &Configuration) -> Outcome {
    Outcome::measured([("latency", latency(configuration))])
}

pub(crate) fn roles() -> Roles {
    Roles::new().minimize("latency")
}

pub(crate) fn problem() -> Problem {
    Problem::new(space(), roles()).fault(fault())
}

/// The fault and random configurations, with the given results.
pub(crate) fn samples<const N: usize>(
    rows: usize,
    seed: u64,
    names: [&str; N],
    mut results: impl FnMut(&Configuration) -> [f64; N],
) -> Table {
    let (space, rng) = (space(), &mut rng(seed));
    let mut configurations = vec![fault()];
    configurations.extend((1..rows).map(|_| space.sample(rng).unwrap()));
    let results: Vec<_> = configurations.iter().map(&mut results).collect();
    let options = space.options().iter().map(|name| {
        let cells: Vec<_> = configurations.iter().map(|c| c.get(name).cloned()).collect();
        Column::from_values(name, &cells)
    });
    let measured =
        (0..N).map(|k| Column::numeric(names[k], results.iter().map(|r| r[k]).collect()));
    Table::new(options.chain(measured).collect()).unwrap()
}

pub(crate) fn run(
    problem: Problem,
    budget: usize,
    mut system: impl FnMut(&Configuration) -> Outcome,
) -> Diagnosis {
    Session::new(problem, Auto::new(1)).unwrap().budget(budget).run(&mut system).unwrap()
}

/// The options that the repair changes, sorted.
pub(crate) fn changed(diagnosis: &Diagnosis) -> Vec<&str> {
    let mut changed: Vec<_> = diagnosis.repair.changes.iter().map(|c| c.option.as_str()).collect();
    changed.sort_unstable();
    changed
}

pub(crate) fn causes(diagnosis: &Diagnosis) -> Vec<&str> {
    diagnosis.causes.iter().map(|cause| cause.option.as_str()).collect()
}
