//! Cases that trip tuning tools, for both methods.

use itertools::Itertools;
use serde_json::Value as Json;

use super::system::{COST, METHODS, SPACE, options, repaired, warns};
use crate::folder::Folder;

/// Repairs a system with each method, and gives `check` the answer and the runs.
fn with_each_method(space: &str, body: &str, flags: &str, check: impl Fn(&Json, &[Json])) {
    for method in METHODS {
        println!("--method {method}");
        let folder = Folder::with_system(space, body);
        let answer = folder.repair(&format!("--method {method} {flags}")).json();
        println!("{answer}");
        check(&answer, &folder.objects("log"));
    }
}

#[test]
fn a_first_run_that_crashes_is_recorded_and_the_search_goes_on() {
    let body = format!("{COST}; if [ $A -le 2 ]; then echo 'out of memory' >&2; exit 3; fi");
    with_each_method(SPACE, &body, "--budget 30", |answer, runs| {
        let reason = answer["history"][0]["failed"].as_str().unwrap();
        assert!(reason.contains('3') && reason.contains("out of memory"));
        assert!(repaired(answer, "y") <= 30.0 && runs.iter().all_unique());
    });
}

#[test]
fn a_fault_that_crashes_is_put_down_to_the_value_that_never_ran() {
    let body = format!("{COST}; [ $B -lt 3 ] || exit 3");
    with_each_method(SPACE, &body, "--budget 30", |answer, _| {
        assert_eq!(answer["fault"]["fails_with"], serde_json::json!(["b"]));
    });
}

#[test]
fn a_region_that_crashes_is_avoided() {
    let folder = Folder::with_system(SPACE, &format!("{COST}; [ $B -ge 2 ] || exit 1"));
    let answer = folder.repair("--budget 30").json();
    let runs = folder.objects("log");
    let crashes = runs.iter().filter(|run| run["b"].as_u64() < Some(2)).count();
    assert!(
        repaired(&answer, "y") == 25.0 && 2 * crashes < runs.len(),
        "{crashes} of {}",
        runs.len()
    );
}

#[test]
fn rubbish_and_nan_are_failed_runs_and_never_the_repair() {
    let body = format!(
        "{COST}; case $N in 2) y=NaN;; 3) y=-1e999;; 4) y='\"fast\"';; 5) y='}}{{';; 6) exit;; esac"
    );
    with_each_method(SPACE, &body, "--budget 25", |answer, _| {
        let failed =
            answer["history"].as_array().unwrap().iter().positions(|run| run["failed"].is_string());
        assert_eq!(failed.collect_vec(), [1, 2, 3, 4, 5]);
        assert!((15.0..=40.0).contains(&repaired(answer, "y")));
    });
}

#[test]
fn a_command_that_never_works_is_an_error_before_the_budget_is_gone() {
    let folder = Folder::with_system(SPACE, "echo 'Usage: bench'; exit");
    folder.repair("--budget 90").assert_fails(1, r#""Usage: bench", is not a JSON object"#);
    assert_eq!((folder.objects("log").len(), folder.journals()), (12, 0));
}

#[test]
fn a_tiny_space_runs_out() {
    let space = "[options]\na = [1, 2]\nb = [0, 3]\n[fault]\na = 1\nb = 3";
    with_each_method(space, COST, "--budget 50", |answer, runs| {
        // One more run may confirm the repair.
        assert!(runs.len() <= 5 && runs.iter().duplicates().count() <= 1);
        assert_eq!(repaired(answer, "y"), 75.0);
    });
}

#[test]
fn a_constant_objective_has_no_cause_and_no_change() {
    with_each_method(SPACE, "y=7", "--budget 15", |answer, _| {
        assert!(
            options(&answer["causes"]).is_empty()
                && options(&answer["repair"]["changes"]).is_empty()
        );
        assert!(warns(answer, "the same in every measurement"));
    });
}

#[test]
fn objectives_at_and_below_zero_are_repaired() {
    with_each_method(SPACE, &format!("{COST}; y=$((y - 100))"), "--budget 30", |answer, _| {
        assert!(repaired(answer, "y") <= -70.0 && options(&answer["causes"])[0] == "a");
    });
}

#[test]
fn a_fault_that_is_already_the_best_is_left_alone() {
    with_each_method(SPACE, &format!("{COST}; y=$((200 - y))"), "--budget 25", |answer, _| {
        assert!(
            options(&answer["repair"]["changes"]).is_empty()
                && options(&answer["causes"]).is_empty()
        );
        assert!(warns(answer, "nothing was found that is better"));
    });
}

fn samples(values_of_a: std::ops::RangeInclusive<i32>) -> String {
    let rows = values_of_a.cartesian_product(0..4).map(|(a, b)| {
        format!("{a},{b},{},{}\n", ["x", "y", "z"][(a + b) as usize % 3], 95 - 10 * a + 5 * b)
    });
    format!("a,b,c,y\n{}", String::from_iter(rows))
}

#[test]
fn rows_outside_the_space_teach_but_are_never_recommended_nor_run_again() {
    for (method, run) in METHODS.into_iter().cartesian_product([false, true]) {
        let folder = Folder::with_system(&SPACE.replace("max = 8", "max = 4"), COST);
        let folder = folder.with("old.csv", &format!("{}1,3,x,100\n", samples(5..=10)));
        let flags = format!("old.csv --method {method}");
        let ran = match run {
            true => folder.repair(&format!("{flags} --budget 6")),
            false => {
                folder.run(&format!("repair --space space.toml --minimize y --json {flags}"), &[])
            }
        };
        let answer = ran.json();
        assert_eq!(answer["repair"]["configuration"]["a"], 4, "{method}: {answer}");
        assert!(answer["repair"]["measured"] == run && warns(&answer, "outside the space"));
        let fault = &answer["fault"]["configuration"];
        assert!(
            folder.objects("log").iter().all(|run| run["a"].as_u64() <= Some(4) && run != fault)
        );
    }
}

#[test]
fn identical_calls_give_identical_answers_on_any_number_of_threads() {
    let folder = Folder::new().with("runs.csv", &samples(1..=8));
    for method in METHODS {
        let answer = |threads| {
            let mut command =
                folder.command("repair runs.csv --minimize y --json --method", &[method]);
            String::from_utf8(command.env("RAYON_NUM_THREADS", threads).output().unwrap().stdout)
                .unwrap()
        };
        assert!(answer("1").starts_with(r#"{"causes":[{"option":"a""#));
        assert!(["1", "1", "3"].map(answer).iter().all_equal());
    }
}

#[test]
fn with_two_objectives_neither_gets_worse() {
    // Only `b` helps both: `a` trades one for the other.
    let body = format!("{COST}; y=\"$y, \\\"z\\\": $((10 * A + 5 * B))\"");
    with_each_method(SPACE, &body, "--budget 40 --minimize z", |answer, _| {
        assert_eq!((repaired(answer, "y"), repaired(answer, "z")), (85.0, 10.0));
        assert!(answer["front"].as_array().unwrap().len() > 2);
    });
}
