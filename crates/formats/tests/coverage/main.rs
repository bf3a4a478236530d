//! The coverage readers, on the cases that trip tools of this kind.

mod reference;

use std::fs;

use etiology_formats::{Cause, Error, atomic, coverage};
use etiology_spectra::SuiteRun;
use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        atomic::write(&folder.path().join(name), |out| out.write_all(content.as_bytes())).unwrap();
    }
    folder
}

fn read(files: &[(&str, &str)]) -> Result<SuiteRun, Error> {
    coverage::read(&[folder(files).path().to_owned()], &[])
}

/// Each run as `NAME + COMPONENTS` if it passed, and with `-` if it failed.
fn rows(run: &SuiteRun) -> Vec<String> {
    let spectrum = &run.spectrum;
    let rows = spectrum.runs().iter().map(|run| {
        let sign = if run.outcome().is_fail() { "-" } else { "+" };
        let hits = run.hits().iter().map(|hit| spectrum.component_name(hit));
        [run.name(), sign].into_iter().chain(hits).collect::<Vec<_>>().join(" ")
    });
    let mut rows: Vec<_> = rows.collect();
    rows.sort();
    rows
}

fn junit(cases: &[(&str, &str)]) -> String {
    let case = |(name, inner): &(&str, &str)| {
        format!(r#"<testcase classname="t" name="{name}">{inner}</testcase>"#)
    };
    format!(
        "<testsuites><testsuite>{}</testsuite></testsuites>",
        cases.iter().map(case).collect::<String>()
    )
}

fn coverage_py(contexts: Value, cases: &[(&str, &str)]) -> Result<SuiteRun, Error> {
    let file = json!({"executed_lines": [1], "missing_lines": [9], "contexts": contexts});
    let report = json!({"meta": {"format": 3}, "files": {"a.py": file}});
    read(&[("coverage.json", &report.to_string()), ("junit.xml", &junit(cases))])
}

fn message(result: Result<SuiteRun, Error>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn setup_and_teardown_belong_to_their_test_and_imports_to_none() {
    let contexts = json!({
        "1": [""], "2": ["t.py::a|setup"], "3": ["t.py::a|run", "t.py::b[x|y]|run"], "4": ["t.py::a|teardown"],
    });
    let run = coverage_py(contexts, &[("a", "<failure/>"), ("b[x|y]", "")]).unwrap();
    assert_eq!(rows(&run), ["t.py::a - a.py:2 a.py:3 a.py:4", "t.py::b[x|y] + a.py:3"]);
    assert!(run.spectrum.components().eq(["a.py:1", "a.py:2", "a.py:3", "a.py:4", "a.py:9"]));
    assert!(run.warnings.is_empty());
}

#[test]
fn a_static_context_in_front_of_the_tests_name_is_ignored() {
    let run = coverage_py(json!({"1": ["py311|t.py::a|run"]}), &[("a", "")]).unwrap();
    assert_eq!(rows(&run), ["t.py::a + a.py:1"]);
}

#[test]
fn a_functions_context_fails_if_any_of_its_cases_does() {
    let run = coverage_py(json!({"1": ["t.f"]}), &[("f[1]", ""), ("f[2]", "<failure/>")]).unwrap();
    assert_eq!(rows(&run), ["t.f - a.py:1"]);
}

#[test]
fn names_that_only_one_side_has_are_reported() {
    let contexts = json!({"1": ["t.py::both|run", "t.py::renamed|run"]});
    let run = coverage_py(contexts, &[("both", ""), ("lost", "<failure/>"), ("idle", "")]).unwrap();
    assert_eq!(rows(&run), ["t.idle +", "t.lost -", "t.py::both + a.py:1"]);
    for (warning, name) in run.warnings.iter().zip(["t.lost", "t.idle", "t.py::renamed"]) {
        assert!(warning.ends_with(&format!("(1): {name}")), "{warning}");
    }
    assert_eq!(run.warnings.len(), 3);
}

#[test]
fn files_of_different_runs_are_refused_with_a_name_from_each() {
    let message = message(coverage_py(json!({"1": ["t.py::old|run"]}), &[("new", "")]));
    assert!(message.contains("t.py::old") && message.contains("t.new"), "{message}");
}

#[test]
fn duplicate_names_fail_if_any_of_them_failed_and_say_so() {
    let cases = [("a", ""), ("a", "<failure>first</failure>"), ("a", "<error>second</error>")];
    let run = coverage_py(json!({"1": ["t.py::a|run"]}), &cases).unwrap();
    assert_eq!(rows(&run), ["t.py::a - a.py:1"]);
    assert_eq!(run.failures[0].text, "first\nsecond");
    assert!(run.warnings[0].contains("both passing and failing"));
}

#[test]
fn skipped_tests_are_left_out_and_retried_ones_take_their_last_outcome() {
    let cases = [
        ("skipped", "<skipped/>"),
        ("flaky", "<flakyFailure><stackTrace>once</stackTrace></flakyFailure>"),
        (
            "broken",
            "<failure>always</failure><rerunFailure><stackTrace>again</stackTrace></rerunFailure>",
        ),
    ];
    let contexts = json!({"1": ["t.py::skipped|setup", "t.py::flaky|run", "t.py::broken|run"]});
    let run = coverage_py(contexts, &cases).unwrap();
    assert_eq!(rows(&run), ["t.py::broken - a.py:1", "t.py::flaky + a.py:1"]);
    assert_eq!((run.failures.len(), run.failures[0].text.as_str()), (1, "always"));
    assert_eq!(
        run.warnings,
        ["tests that passed only when retried, counted as passing (1): t.py::flaky"]
    );
}

#[test]
fn a_class_that_failed_to_start_is_a_failing_run_without_coverage() {
    let report = r#"<testsuites>
        <testsuite name="Store"><error message="no database"/></testsuite>
        <testsuite><testcase classname="Cart" name="initializationError"><error>at Cart</error></testcase>
        <testcase name="adds"/><testcase name="off" status="notrun"/></testsuite></testsuites>"#;
    let run =
        read(&[("a.info", "TN:adds\nSF:a.c\nDA:1,1\nend_of_record"), ("r.xml", report)]).unwrap();
    assert_eq!(rows(&run), ["Cart.initializationError -", "Store -", "adds + a.c:1"]);
    assert_eq!(
        run.warnings,
        ["failing tests with no coverage (2): Cart.initializationError, Store"]
    );
    assert_eq!(run.failures[0].text, "no database");
}

#[test]
fn a_failures_text_is_unescaped_and_standard_error_stands_in_for_it() {
    let cases = [
        (
            "a",
            "<failure>1 &lt; 2&#10;<![CDATA[<b> &amp;]]>&#0;</failure><system-err>noise</system-err>",
        ),
        (
            "b",
            "<failure message='panicked'/><system-out>no</system-out><system-err>at a.rs:3</system-err>",
        ),
    ];
    let run = coverage_py(json!({"1": ["t.a", "t.b"]}), &cases).unwrap();
    let texts: Vec<_> = run.failures.iter().map(|failure| failure.text.as_str()).collect();
    assert_eq!(texts, ["1 < 2\n<b> &amp;&#0;", "panicked\nat a.rs:3"]);
}

#[test]
fn coverage_without_contexts_or_outcomes_gets_the_flag_that_adds_them() {
    assert!(message(coverage_py(json!({"1": [""]}), &[("a", "")])).contains("--cov-context=test"));
    assert!(message(read(&[("a.info", "SF:a.c\nDA:1,1\nend_of_record")])).contains("--junit"));
    assert!(message(read(&[("junit.xml", &junit(&[("a", "")]))])).contains("holds no coverage"));
}

#[test]
fn lcov_keeps_line_numbers_and_merges_a_tests_sections() {
    let lcov = "# a comment\nTN:t_a\nSF:a.c\nVER:1\nFNL:0,1,7\nFNA:0,2,f\nBRDA:3,0,0,-\nMCDC:3,1,t,1,0,a\n\
                DA:1,1,c2hlY2s\nDA:2,0\nDA:3,1.5e+10\nDA:4,-1\nend_of_record\n\
                SF:b.c\nDA:1,99999999999\nend_of_record\n\
                TN:t_b\nSF:a.c\nDA:2,1\nend_of_record\nTN:t_a\nSF:a.c\nDA:10,1\nend_of_record\n";
    let run =
        read(&[("all.info", lcov), ("j.xml", &junit(&[("a", "<failure/>"), ("b", "")]))]).unwrap();
    assert_eq!(rows(&run), ["t_a - a.c:1 a.c:3 a.c:10 b.c:1", "t_b + a.c:2"]);
    assert_eq!(run.spectrum.component_count(), 6);
}

#[test]
fn lcov_files_without_names_of_their_own_are_named_after_their_tests() {
    for name in ["", "TN:\n", "TN:converter\n"] {
        let [a, b] = [1, 2].map(|line| format!("{name}SF:a.c\nDA:{line},1\nend_of_record\n"));
        let report = junit(&[("a", ""), ("b", "<error/>")]);
        let run = read(&[("t.a.lcov", &a), ("t.b.info.gz", &b), ("j.xml.gz", &report)]).unwrap();
        assert_eq!(rows(&run), ["t.a + a.c:1", "t.b - a.c:2"]);
    }
}

#[test]
fn files_that_are_cut_short_or_garbled_are_refused_with_the_place() {
    let report = junit(&[("a", "")]);
    let lcov = |text| read(&[("a.info", text), ("j.xml", &report)]);
    assert!(message(lcov("TN:a\nSF:a.c\nDA:1,1\n")).contains("cut short"));
    assert_eq!(lcov("TN:a\nSF:a.c\n\nDA:one,1\nend_of_record").unwrap_err().line(), Some(4));
    for (text, cause) in
        [(" \n", "is empty"), ("```json\n{}\n```", "code fence"), ("// a\n{}", "comment")]
    {
        let folder = folder(&[("a.info", text)]);
        assert!(message(coverage::read(&[folder.path().join("a.info")], &[])).contains(cause));
    }
    let whole = ("a.info", "TN:a\nSF:a.c\nDA:1,1\nend_of_record");
    assert!(
        message(read(&[whole, ("j.xml", "<testsuite>\n<testcase name='a'/>")]))
            .contains("ends early")
    );
    let newer = r#"{"meta": {"format": 4, "show_contexts": true}, "files": {}}"#;
    assert!(message(read(&[("c.json", newer), ("j.xml", &report)])).contains("upgrade"));
}

const TCM: &str = "#metadata\nx\n\n#tests\nreads an error PASSED 3.5\nidle PASSED\nb FAILED 1.0 Boom\nb ERROR\n\n\
                   #uuts\nA:1\nA:2 | 0\nA:3\n\n#groups\n0 1 2\n\n#matrix\n0 1 1 0\n\n1 7 2 1\n2 1\n";

#[test]
fn tcm_counts_units_from_zero_and_a_blank_row_covers_nothing() {
    let run = read(&[("m.tcm", TCM)]).unwrap();
    assert_eq!(rows(&run), ["b - A:2 A:3", "b - A:3", "idle +", "reads an error + A:1"]);
    assert_eq!(run.failures[0].text, "1.0 Boom");
    let windows = format!("\u{feff}{}", TCM.replace('\n', "\r\n"));
    assert_eq!(read(&[("m.tcm.gz", &windows)]).unwrap(), run);
    assert_eq!(read(&[("m.tcm", &TCM.replace('\n', "\r"))]).unwrap(), run);
}

#[test]
fn a_tcm_matrix_that_does_not_fit_its_tests_or_units_is_refused() {
    let short = TCM.strip_suffix("2 1\n").unwrap();
    assert!(message(read(&[("m.tcm", short)])).contains("one row for each of the 4"));
    assert_eq!(rows(&read(&[("m.tcm", &format!("{short}\n"))]).unwrap())[0], "b -");
    assert!(message(read(&[("m.tcm", &format!("{short}3 1\n"))])).contains("line 22"));
    assert!(message(read(&[("m.tcm", &format!("{short}2\n"))])).contains("count"));
}

#[test]
fn mhs2_counts_components_from_one_and_takes_both_kinds_of_outcome() {
    for text in ["3 2\n\n1 1 0 x\n1 0 1 .\n", "3 2  \n1 1 0 1\n1 0 5 0"] {
        assert_eq!(rows(&read(&[("a.mhs2", text)]).unwrap()), ["t1 - 1 2", "t2 + 1 3"]);
    }
    let several = read(&[("a.mhs2", "1 1\n1 x\n1 1\n0 .\n")]).unwrap_err();
    assert!(matches!(several.cause(), Cause::Ambiguous(_)));
    assert!(message(read(&[("a.mhs2", "2 2\n1 0 x\n")])).contains("1 of its rows missing"));
    assert!(message(read(&[("a.mhs2", "900000000 1\n1 0 x\n")])).contains("has 2 counts"));
}

#[test]
fn other_formats_are_not_recognised() {
    for text in [
        "3 2\n1 2 3 4\n",
        "a,b\n1,2\n",
        r#"{"resourceSpans": []}"#,
        "<coverage/>",
        "1 0 +\n0 1 -\n",
        "",
    ] {
        let folder = folder(&[("file.dat", text)]);
        assert!(!coverage::recognises(&folder.path().join("file.dat")), "{text}");
        assert!(!coverage::recognises(folder.path()), "{text}");
    }
}

#[test]
fn a_named_report_replaces_the_one_in_the_folder() {
    let stale = junit(&[("a", "")]);
    let inputs = folder(&[("a.info", "TN:a\nSF:a.c\nDA:1,1\nend_of_record"), ("old.xml", &stale)]);
    let reports = folder(&[("TEST-t.xml", &junit(&[("a", "<failure/>")]))]);
    let run = coverage::read(&[inputs.path().into()], &[reports.path().into()]).unwrap();
    assert_eq!((rows(&run), run.warnings.len()), (vec!["a - a.c:1".to_owned()], 0));
}

#[test]
fn a_saved_run_reads_back_unchanged_and_a_newer_one_is_refused() {
    let mut run = read(&[("m.tcm", TCM)]).unwrap();
    (run.test_code, run.warnings) = (vec![2], vec!["a \"warning\"".into()]);
    let folder = tempfile::tempdir().unwrap();
    let [plain, packed] = ["run.json", "run.json.gz"].map(|name| [folder.path().join(name)]);
    for path in [&plain, &packed] {
        coverage::save(&run, &path[0]).unwrap();
        assert_eq!(coverage::read(path, &[]).unwrap(), run);
    }
    let text = fs::read_to_string(&plain[0]).unwrap();
    fs::write(&plain[0], text.replace("\"etiology_test_run\":1", "\"etiology_test_run\":2"))
        .unwrap();
    assert!(message(coverage::read(&plain, &[])).contains("version 2"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn tcm_mhs2_and_lcov_agree_on_any_matrix(
        matrix in prop::collection::vec((any::<bool>(), prop::array::uniform4(any::<bool>())), 1..6)
    ) {
        let (mut tests, mut tcm, mut lcov) = (String::new(), String::new(), String::new());
        let (mut mhs2, mut cases) = (format!("4 {}\n", matrix.len()), String::new());
        for (index, (failed, hits)) in matrix.iter().enumerate() {
            let hits = hits.map(u8::from);
            tests += &format!("t{index} {}\n", if *failed { "FAILED" } else { "PASSED" });
            cases += &format!("<testcase name='t{index}'>{}</testcase>", if *failed { "<error/>" } else { "" });
            tcm.extend((0..4).filter(|&unit| hits[unit] > 0).map(|unit| format!("{unit} 1 ")).chain(["\n".into()]));
            mhs2 += &format!("{} {} {} {} {}\n", hits[0], hits[1], hits[2], hits[3], u8::from(*failed));
            let data: String = (0..4).map(|unit| format!("DA:{},{}\n", unit + 1, hits[unit])).collect();
            lcov += &format!("TN:t{index}\nSF:a\n{data}end_of_record\n");
        }
        let tcm = format!("#tests\n{tests}\n#uuts\na:1\na:2\na:3\na:4\n\n#matrix\n{tcm}");
        let by_tcm = read(&[("a.tcm", &tcm)]).unwrap();
        let by_mhs2 = read(&[("a.mhs2", &mhs2)]).unwrap();
        for run in [&by_tcm, &by_mhs2] {
            let found = run.spectrum.runs().iter().map(|run| {
                (run.outcome().is_fail(), [0, 1, 2, 3].map(|unit| run.hits().contains(unit)))
            });
            prop_assert_eq!(&found.collect::<Vec<_>>(), &matrix);
        }
        if matrix.iter().any(|(_, hits)| hits.contains(&true)) {
            let report = format!("<testsuite>{cases}</testsuite>");
            prop_assert_eq!(rows(&read(&[("a.info", &lcov), ("j.xml", &report)]).unwrap()), rows(&by_tcm));
        }
    }
}
