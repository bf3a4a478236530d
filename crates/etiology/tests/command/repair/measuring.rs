//! How a command is run: its protocol, the budget, repeats, jobs, time-outs and drift.

use itertools::Itertools;
use serde_json::json;

use super::system::{COST, SPACE, options, repaired, warns};
use crate::folder::Folder;

#[test]
fn values_arrive_as_json_and_variables_and_never_as_code() {
    let space = "[options]\nvm.swappiness = [60]\nfast-path = [true]\nrate = [0.5]\nname = ['$(touch hit) \"x\"']";
    let folder = Folder::new().with("space.toml", space);
    let command = r#"cat > input; env | grep ^ETIOLOGY_ > variables; echo rubbish"#;
    let answer = folder
        .run(
            "repair --space space.toml --minimize max_rss_bytes --budget 3 --save runs.csv --json",
            &["--run", command],
        )
        .json();
    let name = "$(touch hit) \"x\"";
    let expected = json!({"vm.swappiness": 60, "fast-path": true, "rate": 0.5, "name": name});
    assert_eq!(
        (&folder.objects("input")[0], &answer["repair"]["configuration"]),
        (&expected, &expected)
    );
    for variable in ["VM_SWAPPINESS=60", "FAST_PATH=true", "RATE=0.5", &format!("NAME={name}")] {
        assert!(folder.read("variables").lines().contains(&&*format!("ETIOLOGY_{variable}")));
    }
    assert!(!folder.path("hit").exists() && repaired(&answer, "max_rss_bytes") > 1e5);
    assert!(folder.read("runs.csv").contains("wall_seconds,cpu_seconds,minor_page_faults"));
}

#[test]
fn two_options_with_one_variable_are_refused_before_any_run() {
    let folder = Folder::with_system("[options]\n'a.b' = [1]\na-b = [2]", COST);
    folder.repair("--budget 5").assert_fails(1, "ETIOLOGY_A_B");
    assert_eq!(folder.read("log"), "");
}

#[test]
fn warm_ups_and_repeats_count_against_the_budget_and_warm_ups_are_not_measured() {
    let cold = format!("{COST}; [ -e warm$A$B$C ] || y=9999; : > warm$A$B$C");
    let folder = Folder::with_system(SPACE, &cold);
    let answer = folder.repair("--budget 20 --warmup 1 --repeats 2").json();
    let visits = folder.objects("log").into_iter().dedup_with_count().collect_vec();
    assert!(visits.len() <= 6 && visits.iter().all(|(runs, _)| *runs == 3), "{visits:?}");
    assert_eq!(answer["runs"], 3 * visits.len());
    assert_eq!(answer["fault"]["objectives"]["y"], 100.0);
    assert_eq!(answer["repair"]["measurements"], 2);
    folder.repair("--budget 2 --repeats 3").assert_fails(2, "takes 3 runs");
}

#[test]
fn runs_overlap_only_with_jobs_and_give_the_same_answer_each_time() {
    let body = format!("{COST}; mkdir busy || : > overlapped; sleep 0.0$((A + 1)); rmdir busy");
    let run = |jobs| {
        let folder = Folder::with_system(SPACE, &body);
        let words =
            format!("repair --space space.toml --minimize y --json --budget 8 --jobs {jobs}");
        let answer = folder.run(&words, &["--run", ". ./run"]).json();
        (folder.path("overlapped").exists(), answer["history"].clone())
    };
    assert!(!run(1).0 && run(4).0);
    assert_eq!(run(4).1, run(4).1);
}

#[test]
fn a_time_out_fails_the_run_and_ends_what_it_started() {
    let hang = format!("{COST}; if [ $N = 2 ]; then (sleep 2; : > survived) & sleep 60; fi");
    let folder = Folder::with_system(SPACE, &hang);
    let answer = folder.repair("--budget 5 --timeout 1").json();
    assert_eq!(answer["history"][1]["failed"], "it timed out after 1s");
    std::thread::sleep(std::time::Duration::from_millis(1300));
    assert!(!folder.path("survived").exists());
}

#[test]
fn a_machine_that_slows_down_is_noticed_and_a_steady_one_is_not() {
    for (change, drifts) in [("N * 3", true), ("N % 2", false)] {
        let folder = Folder::with_system(SPACE, &format!("{COST}; y=$((y + {change}))"));
        let answer = folder.repair("--budget 30 --repeats 2").json();
        assert_eq!(warns(&answer, "drift"), drifts, "{}", answer["warnings"]);
        let log = folder.objects("log");
        assert!(log.len() <= 30 && log.first() == log.last());
    }
}

#[test]
fn a_vast_space_is_repaired_without_its_forbidden_and_frozen_parts() {
    let inert = |value| (0..20).map(|k| format!("spare{k} = {value}\n")).join("");
    let space = SPACE.replace(
        "[fault]\n",
        &format!("{}[fault]\n{}", inert("{ min = 0, max = 99999 }"), inert("7")),
    );
    let folder = Folder::with_system(&format!("{space}[[forbid]]\na = [7, 8]\nc = 'x'"), COST);
    let answer = folder.repair("--budget 40 --freeze c").json();
    assert!(folder.objects("log").iter().all(|run| run["c"] == "x" && run["a"].as_u64() < Some(7)));
    assert_eq!(
        (options(&answer["repair"]["changes"]), repaired(&answer, "y")),
        (vec!["a", "b"], 35.0)
    );
}

#[test]
fn a_target_is_met_with_the_fewest_changes() {
    let answer = Folder::with_system(SPACE, COST).repair("--budget 25 --target y=50").json();
    assert_eq!(options(&answer["repair"]["changes"]), ["a"]);
    assert!(answer["repair"]["meets_targets"] == true && repaired(&answer, "y") <= 50.0);
}

#[test]
fn suggestions_are_new_and_start_with_the_fault() {
    let folder = Folder::with_system(SPACE, COST);
    let words = "repair --space space.toml --minimize y --json --suggest 4";
    let first = folder.run(words, &["--save", "todo.csv"]).json()["suggestions"].clone();
    assert_eq!(first[0], json!({"a": 1, "b": 3, "c": "x"}));
    let filled = folder.read("todo.csv").replace(",\n", ",5\n").replace("1,3,x,5", "1,3,x,9");
    let folder = folder.with("done.csv", &filled);
    let second = folder.run(words, &["done.csv"]).json();
    let all =
        [&first, &second["suggestions"]].into_iter().flat_map(|list| list.as_array().unwrap());
    assert_eq!((all.unique().count(), repaired(&second, "y")), (8, 5.0));
    folder.run(words, &["done.csv", "--save", "./done.csv"]).assert_fails(2, "is an input");
}

#[test]
fn peak_memory_is_the_commands_own() {
    // These take tens of megabytes to read, which a child would inherit.
    let candidates: String =
        (0..400_000).map(|row| format!("{},{}\n", row % 1000, row / 1000)).collect();
    let folder = Folder::new().with("all.csv", &format!("a,b\n{candidates}"));
    let words = "repair --candidates all.csv --minimize max_rss_bytes --budget 2 --json --run true";
    let bytes = repaired(&folder.run(words, &[]).json(), "max_rss_bytes");
    assert!((1e5..1.5e7).contains(&bytes), "{bytes}");
}

#[test]
fn suggestions_replace_only_blank_suggestions() {
    let folder = Folder::new().with("space.toml", SPACE);
    let words = "repair --space space.toml --minimize y --suggest 2 --save next.csv";
    folder.text(words);
    folder.text(words);
    let filled = folder.read("next.csv").replacen(",\n", ",7\n", 1);
    folder.write("next.csv", &filled);
    folder.run(words, &[]).assert_fails(2, "may hold results");
    assert_eq!(folder.read("next.csv"), filled);
}
