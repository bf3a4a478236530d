//! Tables that are not clean give the clean graph and say why, or a clear error.

use etiology_causal::{
    Bic, Boss, Bound, Correlations, Discovery, Error, Fci, FisherZ, Knowledge, Method, Note,
    Reason, Test,
};
use etiology_table::{Column, Roles, Table};
use itertools::Itertools;
use proptest::prelude::*;

use crate::simulation::*;

fn clean() -> Vec<Column> {
    World::new(11, 600).clean()
}

fn from_rows(name: &str, value: impl Fn(usize) -> f64) -> Column {
    Column::numeric(name, (0..600).map(value).collect())
}

fn error(settings: Discovery, columns: Vec<Column>) -> Error {
    let knowledge = Knowledge::none(columns.len());
    settings.run(&Table::new(columns).unwrap(), &knowledge).unwrap_err()
}

#[test]
fn a_clean_table_has_no_notes() {
    for method in [Method::BossFci, Method::Fci] {
        let (edges, found) = discover(Discovery::new(method), &clean(), &Roles::new());
        assert_eq!((edges, found.notes()), (CLEAN.map(String::from).into(), &[][..]));
    }
}

#[test]
fn useless_columns_are_set_aside_and_named() {
    let base = clean();
    let cell = |column: usize, row: usize| base[column].values()[row];
    let labels = (0..600).map(|row| format!("run {row}")).collect_vec();
    let cases = [
        (from_rows("k", |_| 0.1), Reason::Constant),
        (from_rows("spike", |row| f64::from(row == 7)), Reason::NearlyConstant),
        (from_rows("id", |row| (row * 7 % 600) as f64 / 1000.0), Reason::Identifier),
        (
            Column::categorical("label", labels.iter().map(|label| Some(&**label))),
            Reason::Identifier,
        ),
        (
            from_rows("rare", |row| if row % 2 == 0 { f64::NAN } else { cell(0, row) }),
            Reason::MostlyMissing,
        ),
        (from_rows("c_scaled", |row| 3.0 - 1e9 * cell(2, row)), Reason::CopyOf("c".into())),
        (
            from_rows("_total", |row| cell(0, row) + 2.0 * cell(3, row)),
            Reason::FunctionOf(vec!["a".into(), "d".into()]),
        ),
    ];
    for (extra, reason) in cases {
        let name = extra.name().to_owned();
        let (edges, found) = by_default(&[&base[..], &[extra]].concat());
        assert_eq!(found.notes(), [Note::SetAside(vec![(name, reason)])]);
        assert_eq!(edges, CLEAN);
    }
}

#[test]
fn an_objective_is_kept_in_place_of_its_copy() {
    let mut columns = clean();
    columns.push(Column::numeric("y", columns[3].values().to_vec()));
    let found = discover(Discovery::default(), &columns, &Roles::new().minimize("y")).1;
    assert_eq!(found.set_aside(), [(3, Reason::CopyOf("y".into()))]);
}

#[test]
fn an_objective_without_noise_keeps_its_causes() {
    let mut world = World::new(12, 600);
    let (a, b, idle) = (world.sum(&[]), world.sum(&[]), world.sum(&[]));
    let mut columns = vec![from_rows("y", |row| a[row] + 2.0 * b[row])];
    columns.extend(named("a b idle", [a, b, idle]));
    let roles = Roles::new().options(["a", "b", "idle"]).minimize("y");
    assert_eq!(discover(Discovery::default(), &columns, &roles).0, ["a --> y", "b --> y"]);
}

#[test]
fn incomplete_and_duplicate_rows_are_dropped() {
    let mut columns = clean();
    columns[0] = from_rows("a", |row| if row < 8 { f64::NAN } else { columns[0].values()[row] });
    let thrice = (0..1800).map(|row| row % 600).collect_vec();
    let (edges, found) =
        by_default(&columns.iter().map(|column| column.select(&thrice)).collect_vec());
    assert_eq!(
        found.notes(),
        [Note::IncompleteRows { count: 24, columns: vec!["a".into()] }, Note::DuplicateRows(1184)]
    );
    assert_eq!((edges, found.rows()), (CLEAN.map(String::from).into(), 592));
}

#[test]
fn wide_tables_of_noise_give_next_to_no_edges() {
    let edges = |seed| {
        let (edges, found) = by_default(&numbered(World::new(seed, 25).linear(50, &[])));
        assert_eq!(found.notes(), [Note::FewRows { rows: 25, columns: 50 }]);
        edges.len()
    };
    assert!((0..5).map(edges).sum::<usize>() <= 3);
}

#[test]
fn what_cannot_be_searched_is_refused() {
    let text = || Column::categorical("sky", (0..600).map(|row| Some(["rain", "sun"][row % 2])));
    let with_text = || [clean(), vec![text()]].concat();
    assert_eq!(error(Discovery::default(), named("a", [vec![]])), Error::NoRows);
    assert!(matches!(
        error(Discovery::default(), named("a", [vec![1.0, 2.0]])),
        Error::TooFewRows { .. }
    ));
    assert!(error(Discovery::new(Method::Notears), with_text()).to_string().contains("\"sky\""));
    assert!(matches!(
        error(Discovery::default().test(Test::FisherZ), with_text()),
        Error::TextColumn { .. }
    ));
    assert!(matches!(
        error(Discovery::default().test(Test::GSquared), clean()),
        Error::TooManyLevels { .. }
    ));
    assert!(matches!(
        error(Discovery::default().resamples(Some(usize::MAX)), clean()),
        Error::TooLarge { .. }
    ));
    for alpha in [0.0, 1.0, f64::NAN] {
        assert!(matches!(error(Discovery::default().alpha(alpha), clean()), Error::Alpha(_)));
    }
}

#[test]
fn a_dense_graph_hits_a_bound_and_says_so() {
    let mut world = World::new(13, 2000);
    let hidden = world.sum(&[]);
    let table =
        Table::new(numbered((0..16).map(|_| world.sum(&[(2.0, &hidden)])).collect())).unwrap();
    let (data, knowledge) = (Correlations::of(&table).unwrap(), Knowledge::none(16));
    let by_tests = Fci::new().effort(Some(100)).run(&FisherZ::new(&data), &knowledge).unwrap();
    assert!(by_tests.bounds.contains(&Bound::Adjacency));
    assert_eq!(
        Boss::new().effort(1000).run(&Bic::new(&data), &knowledge).unwrap().bounds,
        [Bound::Order]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn arbitrary_numbers_give_an_error_or_a_consistent_graph(
        cells in prop::collection::vec(prop_oneof![3 => (0..3).prop_map(f64::from), 1 => prop::num::f64::ANY], 0..160),
        width in 1..6usize,
        method in prop::sample::select(&METHODS[..]),
        test in prop::sample::select(&[Test::Auto, Test::FisherZ, Test::GSquared, Test::FisherExact][..]),
        (raw_scale, options) in (any::<bool>(), 0..3usize),
    ) {
        let columns = (0..width).map(|column| cells.chunks_exact(width).map(|row| row[column]).collect());
        let table = Table::new(numbered(columns.collect())).unwrap();
        let knowledge = Knowledge::from_roles(&table, &Roles::new().options(table.names().take(options))).unwrap();
        if let Ok(found) = Discovery::new(method).test(test).raw_scale(raw_scale).resamples(Some(2)).run(&table, &knowledge) {
            prop_assert_eq!(found.admg().topological_order().len(), width);
            prop_assert_eq!(found.admg().edges().count(), found.graph().edges().count());
        }
    }
}
