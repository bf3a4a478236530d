//! The order of columns and rows, the units and the threads change nothing.

use etiology_causal::Discovery;
use etiology_table::{Column, Kind, Roles};
use itertools::Itertools;
use proptest::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::simulation::*;

/// Few rows and hidden causes, so that many decisions are close. Some columns are skewed or coarse.
fn table(world: &mut World, coarse: usize) -> Vec<Column> {
    let arcs = world.arcs(11, 18);
    let mut columns = world.linear(11, &arcs).split_off(2);
    columns[8].iter_mut().for_each(|value| *value = (*value / 3.0).exp());
    columns.iter_mut().take(coarse).flatten().for_each(|value| *value = f64::from(*value > 0.5));
    numbered(columns)
}

fn disguised(world: &mut World, columns: &[Column]) -> Vec<Column> {
    let mut rows = (0..world.rows).collect_vec();
    rows.shuffle(&mut world.rng);
    let convert = |column: &Column| {
        assert_eq!(column.kind(), Kind::Numeric);
        let (scale, offset) =
            (10f64.powf(world.rng.random_range(-12.0..12.0)), world.rng.random_range(-50.0..50.0));
        Column::numeric(
            column.name(),
            column.select(&rows).values().iter().map(|v| (v + offset) * scale).collect(),
        )
    };
    let mut columns = columns.iter().map(convert).collect_vec();
    columns.shuffle(&mut world.rng);
    columns
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn shuffling_and_changing_units_change_no_edge(seed: u64, coarse in prop::sample::select(&[0, 3, 9][..]), options in 0..3usize) {
        let mut world = World::new(seed, 220);
        let columns = table(&mut world, coarse);
        let other = disguised(&mut world, &columns);
        let roles = Roles::new().options((0..options).map(name));
        for method in METHODS {
            let edges = |columns| discover(Discovery::new(method), columns, &roles).0;
            prop_assert_eq!(edges(&columns), edges(&other), "{:?}", method);
        }
    }
}

#[test]
fn frequencies_depend_neither_on_threads_nor_on_order() {
    let mut world = World::new(21, 220);
    let columns = table(&mut world, 2);
    let frequencies = |threads, columns: &[Column]| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (edges, found) = pool
            .install(|| discover(Discovery::default().resamples(Some(12)), columns, &Roles::new()));
        let shares = found
            .graph()
            .edges()
            .map(|edge| format!("{:?}", found.frequency(edge.from, edge.to).unwrap()));
        (edges, shares.sorted().collect_vec())
    };
    assert_eq!(frequencies(1, &columns), frequencies(3, &disguised(&mut world, &columns)));
}
