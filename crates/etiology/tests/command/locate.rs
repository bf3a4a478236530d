//! `locate` and `hitting-sets`, from files to what they print.

use std::process::Command;

use serde_json::{Value, json};

use crate::folder::Folder;

/// A folder with a GZoltar report in `run`. Its rows are written `110F`, and its tests share one name.
fn gzoltar(components: &[&str], rows: &str) -> Folder {
    let project = Folder::new();
    let (mut matrix, mut tests) = (String::new(), String::new());
    for row in rows.split_whitespace() {
        let (cells, failed) = (&row[..row.len() - 1], row.ends_with('F'));
        matrix.extend(cells.chars().flat_map(|cell| [cell, ' ']));
        matrix += if failed { "-\n" } else { "+\n" };
        tests += if failed { "Suite#same,FAIL,0,\n" } else { "Suite#same,PASS,0,\n" };
    }
    project.write("run/spectra.csv", &format!("name\n{}\n", components.join("\n")));
    project.write("run/matrix.txt", &matrix);
    project.write("run/tests.csv", &tests);
    project
}

fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn every_method_finds_the_samples_bug_on_its_own_line() {
    let project = gzoltar(&[], "");
    for method in ["bayes", "barinel", "ochiai", "dstar", "tarantula", "op2"] {
        let first = &project.json(&format!("locate @shop --method {method}"))["components"][0];
        assert_eq!(first["name"], "shop/shipping.py:8");
        assert_eq!(first["source"], "cents += 150 * ((grams - 2000) // 1000)");
        assert_eq!(first["probability"].is_f64(), method.starts_with('b'));
        assert_eq!(first["score"].is_f64(), !method.starts_with('b'));
    }
    let text = project.text("locate @shop");
    assert!(
        text.starts_with("The likeliest culprit is shop/shipping.py:8.\nCode:     cents += 150")
    );
    assert_eq!(project.json("locate @shop --top 3")["components"].as_array().unwrap().len(), 3);
}

#[test]
fn a_group_shares_its_rank_and_names_the_run_that_would_split_it() {
    let project = gzoltar(&["a.py:9", "a.py:10", "b.py:1", "b.py:2"], "1111F 0001P");
    let result = project.json("locate run");
    assert_eq!(
        each(&result["components"], "name"),
        json!(["a.py:9", "a.py:10", "b.py:1", "b.py:2"])
    );
    assert_eq!(each(&result["components"], "rank"), json!([1, 1, 1, 4]));
    let advice = result["groups"][0]["separating_run"].as_str().unwrap();
    assert!(advice.contains("through a.py:9-10 but not b.py:1"), "{advice}");
    assert!(project.text("locate run").contains("one of 3 lines (a.py:9-10 and b.py:1)"));
}

#[test]
fn where_the_runs_cannot_answer_the_result_says_so() {
    for (rows, headline, warning) in [
        ("11P 10P", "No test failed", "nothing to locate"),
        ("11F 10F", "The likeliest culprit is a.", "every test failed"),
        ("00F 11P", "No component explains", "1 failing test covered nothing"),
        ("10F 00F 01P", "The likeliest culprit is a.", "Suite#same"),
        ("11F 11P", "The tests cannot tell the 2 suspects apart", ""),
        ("10F 01F 11P", "The tests cannot tell the 2 suspects apart", ""),
    ] {
        let project = gzoltar(&["a", "b"], rows);
        for method in ["bayes", "barinel", "ochiai"] {
            let line = format!("locate run --method {method}");
            assert!(project.text(&line).starts_with(headline), "{rows} {method}");
            let result = project.json(&line);
            assert!(result["warnings"].to_string().contains(warning), "{rows} {method}");
            assert_eq!(result["components"].as_array().unwrap().len(), 2);
        }
    }
}

#[test]
fn two_faults_are_one_diagnosis_although_their_tests_share_a_name() {
    let project = gzoltar(&["a", "b", "main"], &"101F 011F 001P 001P ".repeat(8));
    let result = project.json("locate run");
    assert_eq!(
        (&result["failing"], &result["diagnoses"][0]["components"]),
        (&json!(16), &json!(["a", "b"]))
    );
    assert!(project.text("locate run").contains("2 faults at once"));
}

#[test]
fn a_changed_line_leaves_its_group() {
    let project = gzoltar(&["app.py:1", "app.py:5"], "11F 11P");
    project.write("change.diff", "--- a/app.py\n+++ b/app.py\n@@ -5 +5 @@\n-e\n+E\n");
    let components = &project.json("locate run --diff change.diff")["components"];
    assert_eq!(each(components, "name"), json!(["app.py:5", "app.py:1"]));
    assert_eq!(each(components, "reasons"), json!([["recently changed"], null]));
}

#[test]
#[ignore = "needs git"]
fn git_gives_the_edited_and_the_new_lines() {
    let project = gzoltar(&["app.py:1", "app.py:5", "né w.py:1"], "111F 111P");
    project.write("sub/app.py", "a\nb\nc\nd\ne\n");
    for line in [
        "init",
        "config diff.noprefix true",
        "add sub",
        "-c user.name=test -c user.email=test@localhost commit -m first",
    ] {
        let git = Command::new("git").args(line.split(' ')).current_dir(project.path("")).output();
        assert!(git.unwrap().status.success());
    }
    project.write("sub/app.py", "a\nb\nc\nd\nE\n");
    project.write("sub/né w.py", "new\n");
    let components = &project.json("locate run --root sub --since HEAD")["components"];
    assert_eq!(each(components, "name"), json!(["app.py:5", "né w.py:1", "app.py:1"]));
    assert_eq!(project.run("locate run --since=--output=lost", &[]).code, Some(1));
    assert!(!project.path("lost").exists());
}

#[test]
fn sarif_and_csv_point_at_the_source_file() {
    let project = gzoltar(&["demo$A#f(int,int):2", "demo$A#g():3"], "11F 01P");
    project.write("my core/src/main/java/demo/A.java", "class A {\n  bug();\n  fine();\n");
    project.text("locate run --method ochiai --sarif out.sarif --csv out.csv --html out.html");
    let log: Value = serde_json::from_str(&project.read("out.sarif")).unwrap();
    let expected = json!({"artifactLocation": {"uri": "my%20core/src/main/java/demo/A.java"}, "region": {"startLine": 2}});
    assert_eq!(log["runs"][0]["results"][0]["locations"][0]["physicalLocation"], expected);
    assert!(
        project.read("out.csv").starts_with("name;suspiciousness_value\ndemo$A#f(int,int):2;1.0\n")
    );
    assert!(project.read("out.html").contains("bug();"));
}

#[test]
fn names_stay_text_and_open_no_file_outside_the_root() {
    let project =
        gzoltar(&["<script>x</script>", "a\u{1b}[2J", "=1+1", "../secret.txt:1"], "1111F");
    project.write("secret.txt", "swordfish\n");
    let text = project.text("locate run --root run --html out.html --csv out.csv")
        + &project.text("hitting-sets run");
    assert!(!text.contains('\u{1b}') && !project.read("out.html").contains("<script>x"));
    assert!(!(text + &project.read("out.html")).contains("swordfish"));
    assert!(project.read("out.csv").contains("\n'=1+1;"));
}

#[test]
fn bad_input_exits_with_1_and_bad_usage_with_2() {
    let project = gzoltar(&["a"], "1F");
    project.write("edges.txt", "1 2\n1 y\n");
    project.write("wide.mhs2", "99999999999 2\n1 0 x\n");
    for (line, code, words) in [
        ("locate wide.mhs2", 1, "which is the limit"),
        ("locate missing", 1, "missing: No such file"),
        ("locate run @shop", 1, "give inputs of one kind"),
        ("locate run --root nowhere", 1, "no such folder"),
        ("hitting-sets edges.txt", 1, "edges.txt, line 2"),
        ("locate", 2, "INPUT"),
        ("locate run --baseline run", 2, "need traces"),
        ("locate run --since HEAD --method ochiai", 2, "only --method bayes"),
    ] {
        project.run(line, &[]).assert_fails(code, words);
    }
}

#[test]
fn hitting_sets_are_listed_counted_and_cut_off() {
    let project = gzoltar(&["a", "b c", "d"], "110F 101F");
    project.write("edges.txt", "10 2\n10 3\n");
    assert_eq!(project.text("hitting-sets edges.txt --method staccato"), "10\n2 3\n");
    assert_eq!(project.text("hitting-sets edges.txt --count"), "2\n");
    assert_eq!(project.text("hitting-sets edges.txt --max-size 1"), "10\n");
    assert_eq!(project.text("hitting-sets run"), "a\n\"b c\" d\n");
    assert_eq!(project.json("hitting-sets run")["sets"], json!([["a"], ["b c", "d"]]));
    for limit in 0..4 {
        for flags in ["", " --count"] {
            let result = project.json(&format!("hitting-sets edges.txt --limit {limit}{flags}"));
            assert_eq!(
                (&result["count"], &result["complete"]),
                (&json!(limit.min(2)), &json!(limit >= 2))
            );
        }
    }
}
