//! GZoltar's reports and hypergraphs, as written and as saved again.

use std::path::Path;

use etiology_bayes_rank::Conflicts;
use etiology_formats::{Error, atomic, gzoltar, hypergraph, text};
use etiology_spectra::{Outcome, SuiteRun};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SPECTRA: &str = "name\ndemo$A#f(int,int):3\ndemo$A#g():7\n";
const MATRIX: &str = "1 0 +\n1 1 -\n";
const TESTS: &str = "name,outcome,runtime,stacktrace\nT#f[1,PASS,2],PASS,10,\nT#g,FAIL,20,Error: expected a,b at demo.A.g(A.java:7)\n";

fn write(path: &Path, content: &str) {
    atomic::write(path, |out| out.write_all(content.as_bytes())).unwrap();
}

fn read(files: &[(&str, &str)]) -> Result<SuiteRun, Error> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, content)| write(&folder.path().join(name), content));
    gzoltar::read(folder.path())
}

fn report(spectra: &str, matrix: &str, tests: &str) -> Result<SuiteRun, Error> {
    read(&[("spectra.csv", spectra), ("matrix.txt", matrix), ("tests.csv", tests)])
}

#[test]
fn unquoted_commas_stay_in_names_and_traces() {
    let run = report(SPECTRA, MATRIX, TESTS).unwrap();
    assert!(run.spectrum.components().eq(["demo$A#f(int,int):3", "demo$A#g():7"]));
    let runs: Vec<_> = run
        .spectrum
        .runs()
        .iter()
        .map(|run| (run.name(), run.outcome(), run.hits().len()))
        .collect();
    assert_eq!(runs, [("T#f[1,PASS,2]", Outcome::Pass, 1), ("T#g", Outcome::Fail, 2)]);
    assert_eq!(run.failures[0].text, "Error: expected a,b at demo.A.g(A.java:7)");
}

#[test]
fn files_saved_again_give_the_same_run() {
    let clean = report(SPECTRA, MATRIX, TESTS).unwrap();
    let windows = |text: &str| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    assert_eq!(report(&windows(SPECTRA), &windows(MATRIX), &windows(TESTS)).unwrap(), clean);
    let mac = |text: &str| text.replace('\n', "\r");
    assert_eq!(report(&mac(SPECTRA), &mac(MATRIX), &mac(TESTS)).unwrap(), clean);
    let more = "Remark,Name\nnew,\"demo$A#f(int,int):3\"\n,demo$A#g():7\n";
    let moved = "stacktrace,outcome,name\n,PASS,\"T#f[1,PASS,2]\"\n\"Error: expected a,b at demo.A.g(A.java:7)\",FAIL,T#g\n";
    assert_eq!(report(more, MATRIX, moved).unwrap(), clean);
    let spectra = "Monday\n\n Name \n\"demo$A#f(int,int):3\";\n;\ndemo$A#g():7";
    let tests = "Name;Outcome;Runtime;Stacktrace\n\"T#f[1,PASS,2]\"; Passed ;10;\nT#g;failed;20;\"Error: expected a,b at demo.A.g(A.java:7)\"";
    assert_eq!(report(spectra, "1\t0\t+\n\n 7  1 -", tests).unwrap(), clean);
    assert_eq!(
        read(&[("spectra.csv.gz", SPECTRA), ("matrix.txt.gz", MATRIX), ("tests.csv.gz", TESTS)])
            .unwrap(),
        clean
    );
}

#[test]
fn the_old_layout_has_no_header_and_no_tests() {
    let spectrum =
        read(&[("spectra", "demo.A#3\ndemo.A#7\n"), ("matrix", MATRIX)]).unwrap().spectrum;
    assert!(spectrum.components().eq(["demo.A#3", "demo.A#7"]));
    assert_eq!(spectrum.runs()[1].name(), "test 2");
}

#[test]
fn repeated_tests_stay_apart_and_repeated_components_join() {
    let run = report("a\nb\na\n", "0 0 1 +\n1 1 0 -\n", "T#t,PASS,0,\nT#t,FAIL,0,\n").unwrap();
    assert_eq!((run.spectrum.runs().len(), run.spectrum.component_count()), (2, 2));
    assert_eq!(run.spectrum.tallies()[0].passed, 1);
}

#[test]
fn files_that_do_not_fit_together_are_refused_with_the_place() {
    for (matrix, tests, expected) in [
        ("1 0 +\n1 -\n", TESTS, "matrix.txt, line 2: has 1 cells"),
        ("1 0 +\n1 1", TESTS, "matrix.txt, line 2: does not end in"),
        ("1 x +\n1 1 -\n", TESTS, "matrix.txt, line 1: cell 2 is \"x\""),
        ("", TESTS, "matrix.txt: is empty"),
        ("1 0 +\n", TESTS, "tests.csv: lists 2 tests"),
        ("1 0 -\n1 1 -\n", TESTS, "tests.csv, line 2: \"T#f[1,PASS,2]\" has the other outcome"),
        (MATRIX, "name,outcome\nT#f,maybe\n", "tests.csv, line 2: has no outcome"),
    ] {
        let message = report(SPECTRA, matrix, tests).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert!(
        read(&[("matrix.txt", MATRIX)]).unwrap_err().to_string().contains("has no spectra.csv")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 30, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn wide_rows_keep_every_cell(cells in prop::collection::vec(any::<bool>(), 1..300), odd in 0..400_usize) {
        let names: String = (0..cells.len()).map(|index| format!("c{index}\n")).collect();
        let cell = |(index, &hit): (usize, &bool)| format!("{}{}", u8::from(hit), if index == odd { "  " } else { " " });
        let row: String = cells.iter().enumerate().map(cell).collect();
        let run = read(&[("spectra", &names), ("matrix", &(row + "-"))]).unwrap();
        prop_assert!(run.spectrum.runs()[0].hits().iter().eq((0..cells.len()).filter(|&index| cells[index])));
    }
}

#[test]
fn a_ranking_keeps_names_as_text() {
    let file = tempfile::NamedTempFile::new().unwrap();
    gzoltar::write_ranking(file.path(), [("a$B#f(int,int):3", 1.0), ("=1+1", 0.5), ("a;\"b", 0.0)])
        .unwrap();
    let expected = "name;suspiciousness_value\na$B#f(int,int):3;1.0\n'=1+1;0.5\n\"a;\"\"b\";0.0\n";
    assert_eq!(text::read(file.path()).unwrap(), expected);
}

#[test]
fn a_hypergraph_takes_any_spacing_and_refuses_words() {
    let file = tempfile::NamedTempFile::new().unwrap();
    write(file.path(), "# edges\r\n{1, 20}\r\r20\t18446744\r\n");
    assert!(hypergraph::recognises(file.path()));
    assert_eq!(hypergraph::read(file.path()).unwrap(), Conflicts::new([[1, 20], [20, 18_446_744]]));
    write(file.path(), "1 2\n3 -4\n");
    assert!(
        hypergraph::read(file.path())
            .unwrap_err()
            .to_string()
            .contains("line 2: \"-4\" is not a vertex")
    );
}
