//! The samples that other people's tools wrote. Expected counts are those that the files state.

use std::fs;
use std::path::PathBuf;

use etiology_formats::coverage;

use crate::{folder, junit, rows};

fn sample(name: &str) -> PathBuf {
    let shared = std::env::var_os("ETIOLOGY_SHARED").expect("ETIOLOGY_SHARED is set");
    PathBuf::from(shared).join("data/locate/formats").join(name)
}

#[test]
#[ignore = "needs the reference data"]
fn each_runners_report_gives_its_stated_totals() {
    for (report, test, passed, failed, frame) in [
        ("gradle", "helloReturnsPowerDroidMessage", 2, 1, "PowerDroidControllerTest.java:37"),
        ("jest", "Passing_test", 1, 4, "main.test.js:10:21"),
        ("nextest", "test_failure", 2, 1, "tests/parry3d.rs:154:5"),
        ("pytest", "test_knapsack_input_data0_19_", 3, 6, "assert 20 == 30"),
        ("surefire", "CalcUtilsTest_test_scale", 0, 2, "CalcUtilsTest.kt:15"),
        ("surefire-flaky", "createWebhook", 1, 0, ""),
    ] {
        let lcov = folder(&[("a.info", &format!("TN:{test}\nSF:a\nDA:1,1\nend_of_record"))]);
        let run = coverage::read(&[lcov.path().into()], &[sample(&format!("junit/{report}.xml"))])
            .unwrap();
        let total = run.spectrum.total();
        assert_eq!((total.passed, total.failed), (passed, failed), "{report}");
        assert!(failed == 0 || run.failures.iter().any(|failure| failure.text.contains(frame)));
    }
}

#[test]
#[ignore = "needs the reference data"]
fn each_tracefile_gives_its_lines() {
    for (file, test, lines, hit) in [
        ("two-tests-fnl-fna", "test_a", 4, 4),
        ("fnl-fna-mcdc", "fnl-fna-mcdc", 4, 1),
        ("ver", "ver", 8, 3),
    ] {
        let report = folder(&[("j.xml", &junit(&[(test, "")]))]);
        let run = coverage::read(&[sample(&format!("lcov/{file}.info"))], &[report.path().into()])
            .unwrap();
        assert_eq!(
            (run.spectrum.component_count(), run.spectrum.runs()[0].hits().len()),
            (lines, hit)
        );
    }
    let (path, report) =
        (sample("lcov/jacoco.info"), folder(&[("j.xml", &junit(&[("Jacoco2LCOV_Utility", "")]))]));
    let text = fs::read_to_string(&path).unwrap();
    let run = coverage::read(&[path], &[report.path().into()]).unwrap();
    assert_eq!(run.spectrum.component_count(), text.matches("\nDA:").count());
}

#[test]
#[ignore = "needs the reference data"]
fn flitsrs_example_has_its_tests_and_units() {
    let run = coverage::read(&[sample("tcm/motiv.tcm")], &[]).unwrap();
    let total = run.spectrum.total();
    assert_eq!((total.failed, total.passed, run.spectrum.component_count()), (8, 18, 19));
    assert_eq!(rows(&run)[0], "c1 - l2 l3 l4 l5 l6 l15");
}

#[test]
#[ignore = "needs the reference data"]
fn every_set_that_mhs2_printed_is_a_minimal_hitting_set_of_the_spectrum_as_read() {
    let spectra = coverage::read_mhs2(&sample("mhs2/in.txt")).unwrap();
    let printed = fs::read_to_string(sample("mhs2/out.txt")).unwrap();
    let mut lines = printed.lines().map(str::trim).filter(|line| !line.is_empty());
    assert_eq!(spectra.len(), 30);
    for spectrum in &spectra {
        for line in lines.by_ref().take_while(|line| *line != "0") {
            let set: Vec<_> =
                line.split(' ').filter_map(|name| spectrum.component_index(name)).collect();
            let hits_all_without = |left_out| {
                let kept = || set.iter().filter(move |&&member| Some(member) != left_out);
                spectrum.failing_runs().all(|run| kept().any(|&member| run.hits().contains(member)))
            };
            assert!(
                hits_all_without(None) && !set.iter().any(|&m| hits_all_without(Some(m))),
                "{line}"
            );
        }
    }
    assert_eq!(lines.next(), None);
}

#[test]
#[ignore = "needs the reference data"]
fn in_quixbugs_every_context_finds_its_test_and_a_failing_test_runs_the_fault() {
    let cases = PathBuf::from(std::env::var_os("ETIOLOGY_CASES").expect("ETIOLOGY_CASES is set"));
    let entries = cases.join("quixbugs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    for case in entries.filter(|path| path.is_dir()) {
        let faults = fs::read_to_string(case.join("faults.txt")).unwrap();
        let run = coverage::read(std::slice::from_ref(&case), &[]).unwrap();
        assert!(run.warnings.is_empty(), "{case:?}: {:?}", run.warnings);
        let tallies = run.spectrum.tallies();
        let mut faults = faults.lines().filter_map(|fault| run.spectrum.component_index(fault));
        assert!(faults.any(|fault| tallies[fault].failed > 0), "{case:?}");
    }
}
