use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use etiology_collect::suite::{self, Error, Progress};
use etiology_spectra::Outcome::{Fail, Pass};

use crate::project::{Project, Questions};

const MANIFEST: &str =
    "=== Cargo.toml\n[package]\nname = \"small\"\nedition = \"2024\"\n[workspace]";

fn library(code: &str) -> Project {
    Project::unpack(&format!("{MANIFEST}\n=== src/lib.rs\n{code}"))
}

#[test]
fn a_workspace_is_covered_test_by_test_and_left_as_it_was() {
    let project = Project::unpack(include_str!("rust_project.txt"));
    let (before, last) = (project.files(), Mutex::new(Vec::new()));
    let settings = project.settings(&["--workspace"]);
    let suite = suite::cargo(&settings, &|progress| last.lock().unwrap().push(progress)).unwrap();
    assert_eq!(project.files(), before);
    let is_end = |p: &Progress| matches!(p, Progress::Testing { done: 10, total: 10, .. });
    assert!(last.into_inner().unwrap().iter().any(is_end));

    // Two executables have a test of the same name.
    suite.assert_ran("src/lib.rs - tests::same_name", Pass, &["positive", "assertion"]);
    suite.assert_ran("tests/program.rs - tests::same_name", Fail, &["negative"]);
    let text = suite.failure("src/lib.rs - tests::negative");
    assert!(
        text.contains("panicked at src/lib.rs:63") && text.contains("at src/lib.rs:38"),
        "{text}"
    );

    suite.assert_ran("src/lib.rs - tests::panics", Pass, &[]);
    assert!(suite.run.spectrum.runs().iter().all(|run| !run.name().ends_with("ignored")));
    suite.assert_ran("tests/own_harness.rs", Pass, &["positive"]);

    suite.assert_ran("tests/program.rs - greets", Pass, &["greeting"]);
    suite.warning("folders in which a subprocess went uncovered");

    suite.assert_ran("src/lib.rs - tests::aborts", Fail, &["crash"]);
    suite.assert_ran("src/lib.rs - tests::hangs", Fail, &["spin"]);
    let timed_out = "(2): old/src/lib.rs - unused (line 7), src/lib.rs - tests::hangs";
    assert!(suite.warning("tests that timed out").ends_with(timed_out));

    // Doctests, merged and not; one does not compile.
    suite.assert_ran("a passing doctest", Pass, &["positive"]);
    suite.assert_ran("src/lib.rs - sign (line 4)", Fail, &["negative"]);
    suite.assert_ran("old/src/lib.rs - unused (line 1)", Fail, &["two"]);
    assert!(suite.warning("failing tests with no coverage").contains("unused (line 4)"));

    let spectrum = &suite.run.spectrum;
    let is_test_code =
        |name| suite.run.test_code.contains(&spectrum.component_index(name).unwrap());
    assert!(is_test_code("src/lib.rs:33") && !is_test_code("src/lib.rs:12"));

    // Arguments reach cargo, and those after a second `--` the harness.
    let chosen = project.settings(&[
        "--lib",
        "--",
        "--include-ignored",
        "ignored",
        "same",
        "--skip",
        "name",
    ]);
    let suite = suite::cargo(&chosen, &|_| ()).unwrap();
    let names: Vec<_> = suite.run.spectrum.runs().iter().map(|run| run.name()).collect();
    assert_eq!(names, ["src/lib.rs - tests::ignored"]);
    let none = suite::cargo(&project.settings(&["--lib", "no such test"]), &|_| ());
    assert!(matches!(none, Err(Error::NoTests)));
}

#[test]
fn tests_run_at_once_unless_told_otherwise() {
    // Each test passes only if it sees the other's file while both run.
    let project = library(
        "#[cfg(test)] fn meet(own: &str, other: &str) {
            std::fs::write(own, []).unwrap();
            let met = (0..200).any(|_| {
                std::thread::sleep(std::time::Duration::from_millis(10));
                std::fs::remove_file(other).is_ok()
            });
            assert!(met);
        }
        #[test] fn a() { meet(\"a\", \"b\") }
        #[test] fn b() { meet(\"b\", \"a\") }",
    );
    let failed = |threads| {
        let settings = project.settings(&["--lib", "--", threads]);
        suite::cargo(&settings, &|_| ()).unwrap().run.spectrum.total().failed
    };
    assert_eq!((failed("--test-threads=2"), failed("--test-threads=1")), (0, 1));
}

#[test]
fn a_build_error_is_shown() {
    let error = suite::cargo(&library("fn f() -> u8 { \"text\" }").settings(&[]), &|_| ());
    let message = error.unwrap_err().to_string();
    assert!(message.starts_with("the tests do not build") && message.contains("mismatched types"));
}

#[test]
fn an_interrupt_ends_the_run_at_once() {
    let project = library("#[test] fn a() {}\n#[test] fn b() { loop { std::thread::park() } }");
    let mut settings = project.settings(&["--lib"]);
    settings.timeout = Duration::from_secs(600);
    let triggered = LazyLock::new(Instant::now);
    let result = suite::cargo(&settings, &|progress| {
        if let Progress::Testing { .. } = progress {
            LazyLock::force(&triggered);
            settings.interrupt.trigger();
        }
    });
    assert!(matches!(result, Err(Error::Interrupted)));
    assert!(triggered.elapsed() < settings.timeout / 2);
}

#[test]
fn passing_doctests_are_not_left_out_silently() {
    let project = library(
        "/// ```should_panic\n/// small::f();\n/// ```\n///\n/// ```\n/// small::f();\n/// ```\npub fn f() -> u8 {\n    1\n}",
    );
    let suite = suite::cargo(&project.settings(&["--doc"]), &|_| ()).unwrap();
    assert!(
        suite
            .warning("the passing doctests are left out")
            .ends_with("(1): src/lib.rs - f (line 1)")
    );
}
