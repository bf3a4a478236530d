//! FCI and the tests of independence against R and pcalg.

use std::collections::BTreeSet;
use std::path::PathBuf;

use etiology_causal::{
    Admg, Categories, Correlations, DSeparation, Fci, FisherExact, FisherZ, GSquared,
    IndependenceTest, Knowledge,
};
use etiology_table::{Column, Table};
use serde::de::DeserializeOwned;
use serde_json::Value;

fn read(name: &str) -> String {
    let folder =
        PathBuf::from(std::env::var_os("ETIOLOGY_SHARED").expect("ETIOLOGY_SHARED is set"));
    std::fs::read_to_string(folder.join("data/causal").join(name)).unwrap()
}

fn field<T: DeserializeOwned>(object: &Value, key: &str) -> T {
    T::deserialize(&object[key]).unwrap()
}

fn table(rows: &[Vec<f64>]) -> Table {
    let column = |index: usize| {
        Column::numeric(index.to_string(), rows.iter().map(|row| row[index]).collect())
    };
    Table::new((0..rows[0].len()).map(column).collect()).unwrap()
}

/// The cases of one test, each with its table if it names one.
fn cases(test: &str) -> Vec<(Value, Option<Table>)> {
    let group = &serde_json::from_str::<Value>(&read("ci_tests.json")).unwrap()[test];
    let tables: Option<Vec<Vec<Vec<f64>>>> = field(group, "tables");
    let with_table = |case: Value| {
        let table = tables.as_ref().map(|tables| table(&tables[field::<usize>(&case, "table")]));
        (case, table)
    };
    field::<Vec<Value>>(group, "cases").into_iter().map(with_table).collect()
}

fn ask(test: &dyn IndependenceTest, case: &Value) -> Option<f64> {
    test.p_value(field(case, "x"), field(case, "y"), &field::<Vec<usize>>(case, "given"))
}

fn assert_close(found: f64, case: &Value, key: &str) {
    assert!((found / field::<f64>(case, key) - 1.0).abs() < 1e-9, "{found} for {case}");
}

#[test]
#[ignore = "needs the reference data"]
fn fci_gives_every_pag_of_pcalg() {
    let text = read("fci_oracle.jsonl");
    assert_eq!(text.lines().count(), 330);
    for line in text.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let dag =
            Admg::from_directed(field(&case, "nodes"), field::<Vec<_>>(&case, "edges")).unwrap();
        let oracle = DSeparation::new(
            &dag,
            &field::<Vec<_>>(&case, "latent"),
            &field::<Vec<_>>(&case, "selection"),
        )
        .unwrap();
        let pag = Fci::new()
            .effort(None)
            .run(&oracle, &Knowledge::none(oracle.variables()))
            .unwrap()
            .graph;
        assert_eq!(
            pag.edges().map(|edge| edge.to_string()).collect::<BTreeSet<_>>(),
            field(&case, "pag")
        );
    }
}

#[test]
#[ignore = "needs the reference data"]
fn fisher_z_matches_pcalg() {
    for (case, table) in cases("fisher_z") {
        assert_close(
            ask(&FisherZ::new(&Correlations::of(&table.unwrap()).unwrap()), &case).unwrap(),
            &case,
            "p",
        );
    }
}

#[test]
#[ignore = "needs the reference data"]
fn g_squared_matches_pcalg() {
    let mut answered = 0;
    for (case, table) in cases("g_squared") {
        let data = Categories::of(&table.unwrap()).unwrap();
        assert_close(ask(&GSquared::with_full_degrees(&data), &case).unwrap(), &case, "p");
        if let Some(p) = ask(&GSquared::new(&data), &case) {
            assert_close(p, &case, "p_observed");
            answered += 1;
        }
    }
    assert!(answered >= 50, "{answered}");
}

#[test]
#[ignore = "needs the reference data"]
fn fisher_exact_matches_r() {
    for (case, _) in cases("fisher_exact") {
        let mut rows = Vec::new();
        for (x, counts) in field::<Vec<Vec<usize>>>(&case, "counts").into_iter().enumerate() {
            for (y, count) in counts.into_iter().enumerate() {
                rows.extend(std::iter::repeat_n(vec![x as f64, y as f64], count));
            }
        }
        let data = Categories::of(&table(&rows)).unwrap();
        assert_close(FisherExact::new(&data).p_value(0, 1, &[]).unwrap(), &case, "p");
    }
}
