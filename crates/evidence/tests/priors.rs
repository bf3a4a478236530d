//! Priors from failures and diffs, as the tools print them.

use etiology_evidence::priors::Reason::{self, *};
use etiology_evidence::priors::{Changes, Location, Priors};
use etiology_spectra::{Failure, Outcome, SuiteRun};

/// The priors after one test, called `test`, went through all the components and failed with `text`.
fn priors(test: &str, text: &str, changes: &Changes, components: &[&str]) -> Priors {
    let mut run = SuiteRun::default();
    run.spectrum.record(test, Outcome::Fail, components).unwrap();
    run.failures.push(Failure { test: test.into(), text: text.into() });
    Priors::new(&run, changes)
}

#[track_caller]
fn assert_reasons(test: &str, text: &str, changes: &Changes, expected: &[(&str, Option<Reason>)]) {
    let components: Vec<_> = expected.iter().map(|pair| pair.0).collect();
    let priors = priors(test, text, changes, &components);
    for (index, (name, reason)) in expected.iter().enumerate() {
        assert_eq!(priors.reasons(index).collect::<Vec<_>>(), reason.as_slice(), "{name}");
        let direction = priors.factors()[index].total_cmp(&1.0) as i8;
        assert_eq!(
            direction,
            reason.map_or(0, |reason| if reason == TestCode { -1 } else { 1 }),
            "{name}"
        );
    }
}

#[test]
fn a_java_trace_on_one_line_marks_its_root_cause() {
    let text = "java.lang.IllegalStateException: no at demo.Shop.sell(Shop.java:20) at demo.Checks.sells(Checks.java:9) \
                Caused by: java.lang.NullPointerException at java.base/java.util.Objects.hash(Objects.java:208) \
                at app//demo.Stock$Item.<init>(Stock.java:41)";
    let expected = [
        ("demo$Stock$Item#Stock$Item(int,int):41", Some(Raised)),
        ("demo$Stock$Item#Stock$Item(int,int):40", Some(BeforeFrame)),
        ("demo$Stock$Item#Stock$Item(int,int):42", None),
        ("demo$Stock#count():35", None),
        ("other$Stock#count():41", None),
        ("demo.Shop#20", Some(OnStack)),
        ("demo$Checks#sells():9", Some(TestCode)),
    ];
    assert_reasons("demo.Checks#sells", text, &Changes::default(), &expected);
    let methods = [("demo$shop#sell(int)", Some(Raised)), ("demo$shop#buy(int)", None)];
    assert_reasons("t", text, &Changes::default(), &methods);
}

#[test]
fn python_prints_the_innermost_frame_last() {
    let native = "Traceback (most recent call last):\n  File \"/my work/tests/test_a.py\", line 3, in test\n  \
                  File \"/my work/app/io.py\", line 50, in load\n  File \"/my work/app/sum.py\", line 9, in mean\nKeyError";
    let short =
        "tests/test_a.py:3: in test\n    load()\napp\\io.py:50: in load\napp\\sum.py:9: KeyError";
    let expected = [
        ("app/sum.py:8", Some(BeforeFrame)),
        ("app/sum.py:9", Some(Raised)),
        ("app/sum.py:10", None),
        ("app/io.py:50", Some(OnStack)),
        ("lib/io.py:50", None),
        ("tests/test_a.py:3", Some(TestCode)),
    ];
    for text in [native, short] {
        assert_reasons("t", text, &Changes::default(), &expected);
    }
}

#[test]
fn frames_of_rusts_own_library_are_not_the_projects() {
    let text = "thread 'adds' panicked at src/sum.rs:10:5:\noverflow\nstack backtrace:\n   0: core::panic\n      \
                at /rustc/5980761/library/core/src/lib.rs:75:14\n   1: demo::run\n      at ./src/lib.rs:30:9";
    let expected = [
        ("src/sum.rs:10", Some(Raised)),
        ("src/lib.rs:75", None),
        ("src/lib.rs:30", Some(OnStack)),
    ];
    assert_reasons("t", text, &Changes::default(), &expected);
}

#[test]
fn test_code_is_known_by_convention_and_by_the_tests_own_classes() {
    let expected = [
        ("tests/support.rs:1", Some(TestCode)),
        ("pkg/conftest.py:1", Some(TestCode)),
        ("pkg/sum_test.go:1", Some(TestCode)),
        ("pkg/latest.py:1", None),
        ("pkg/contest/rules.py:1", None),
        ("stat$ChiSquareTest#run():1", None),
        ("stat$AllChecks$1#run():1", Some(TestCode)),
    ];
    assert_reasons("stat.AllChecks#runs", "", &Changes::default(), &expected);
    assert_reasons(
        "test 1",
        "",
        &Changes::default(),
        &[("demo.SumTest#1", Some(TestCode)), ("demo.Tester#1", None)],
    );
}

#[test]
fn a_failing_junit_test_points_at_the_class_that_it_is_named_after() {
    let expected = [("demo$Parser$Token#next():1", Some(UnderTest)), ("demo$Lexer#next():1", None)];
    for test in [
        "demo.ParserTest#empty[a#b]",
        "demo.junit.ParserTests$Nested#empty",
        "demo.TestParser#empty",
    ] {
        assert_reasons(test, "", &Changes::default(), &expected);
    }
    assert_reasons("test_parser.py::empty[#]", "", &Changes::default(), &[("parser.py:1", None)]);
}

#[test]
fn a_diff_marks_lines_by_their_new_numbers() {
    let diff = "diff --git a/x b/x\n--- a/pkg/my app.py\t\n+++ b/pkg/my app.py\t\n\
                @@ -2,0 +3,2 @@ def f():\n+++ counter\n+@@ -1 +90 @@\n@@ -20,2 +21,0 @@\n-gone\n-gone\n\
                @@ -40 +40 @@\n-old\n\\ No newline at end of file\n+new\n";
    let mut changes = Changes::from_diff(diff);
    changes.add_file("pkg/new.py");
    let expected = [
        ("my app.py:2", Some(NearChange)),
        ("my app.py:3", Some(Changed)),
        ("my app.py:4", Some(Changed)),
        ("my app.py:7", None),
        ("my app.py:21", Some(NearChange)),
        ("my app.py:22", Some(NearChange)),
        ("my app.py:24", None),
        ("my app.py:40", Some(Changed)),
        ("my app.py:90", None),
        ("new.py:500", Some(Changed)),
    ];
    assert_reasons("t", "", &changes, &expected);
}

#[test]
fn odd_text_changes_nothing() {
    let text =
        "a.py:99999999999 (: .(.:1) File \"\", line 1 é.é:1é @@ -4294967295 +4294967295,9 @@";
    let odd = ["", ":", "#", "$#:1", "a.py:0", "é:4294967295"];
    assert_eq!(priors("#", text, &Changes::from_diff(text), &odd).factors()[4..], [1.0; 2]);
    assert_eq!(Location::parse("C:\\app\\a.py:3").unwrap().file, "C:/app/a.py");
    assert_eq!(Location::parse("GET /users"), None);
}

#[test]
fn a_diff_means_the_same_however_its_lines_end() {
    let diff = "--- a/app.py\n+++ b/app.py\n@@ -7,2 +7,2 @@\n x = 1\n-y = 2\n+y = 3\n";
    for end in ["\r\n", "\r", "  \n"] {
        let changes = Changes::from_diff(&diff.replace('\n', end));
        assert!(changes.contains("app.py", 8) && !changes.contains("app.py", 7), "{end:?}");
    }
}
