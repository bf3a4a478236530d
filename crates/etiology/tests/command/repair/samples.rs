//! Answers from tables whose truth is known.

use itertools::{Itertools, iproduct};
use serde_json::Value as Json;

use super::system::{options, repaired, warns};
use crate::folder::Folder;

const ROLES: &str = "--events misses --minimize latency";

/// Scattered evenly between -1 and 1.
fn noise(row: usize, stream: usize) -> f64 {
    (43758.5 * (12.9898 * row as f64 + 78.233 * stream as f64).sin()).rem_euclid(2.0) - 1.0
}

fn table(header: &str, mut rows: impl Iterator<Item = String>) -> Folder {
    Folder::new().with("t.csv", &format!("{header}\n{}\n", rows.join("\n")))
}

/// misses = 20000 / √cache and latency = 100 + misses / 5 + 400 · fsync. The rest is idle.
fn server(seed: usize) -> Folder {
    let all = iproduct!([1, 2, 4, 8], ["wal", "delete", "off"], [16, 256, 4096], [1, 0]);
    let drawn = all.enumerate().sorted_by(|a, b| noise(a.0, seed).total_cmp(&noise(b.0, seed)));
    let rows = drawn.take(40).map(|(row, (threads, mode, cache, fsync))| {
        let misses = 20000.0 / f64::from(cache).sqrt() + 80.0 * noise(row, seed + 10);
        let latency = 100.0 + misses / 5.0 + f64::from(400 * fsync) + 17.0 * noise(row, seed + 20);
        format!("{threads},{mode},{cache},{fsync},{misses},{latency}")
    });
    table("threads,mode,cache,fsync,misses,latency", rows)
}

fn words(text: &str) -> String {
    text.split_whitespace().join(" ")
}

fn interval(answer: &Json) -> [f64; 3] {
    ["low", "value", "high"].map(|key| answer["objectives"]["latency"][key].as_f64().unwrap())
}

#[test]
fn an_idle_option_is_not_changed_for_the_sake_of_a_lucky_row() {
    for seed in 0..4 {
        let answer = server(seed).json(&format!("repair t.csv {ROLES}"));
        assert_eq!(options(&answer["repair"]["changes"]), ["cache", "fsync"], "{seed}");
    }
}

#[test]
fn frozen_causes_are_named_and_nothing_idle_is_changed_in_their_place() {
    let (folder, command) = (server(0), format!("repair t.csv {ROLES} --freeze fsync,cache"));
    let answer = folder.json(&command);
    assert_eq!(options(&answer["causes"]), ["cache", "fsync"]);
    assert_eq!(options(&answer["influential"]), ["cache", "fsync"]);
    assert!(answer["causes"][0]["frozen"] == true && !warns(&answer, "outside"));
    assert_eq!(options(&answer["repair"]["changes"]), [""; 0]);
    assert!(words(&folder.text(&command)).contains("fsync = 1 (frozen). No change to another"));
}

#[test]
fn a_forbidden_edge_is_never_shown_and_the_contradiction_is_told() {
    let answer = server(0).json(&format!("repair t.csv {ROLES} --forbid fsync latency"));
    let mut edges = answer["edges"].as_array().unwrap().iter();
    assert!(!edges.any(|edge| edge["from"] == "fsync" && edge["to"] == "latency"));
    assert!(warns(&answer, "is forbidden to cause"), "{answer}");
}

#[test]
fn holding_an_event_that_tracks_its_cause_leaves_doubt() {
    let answer = server(0).json(&format!("what-if t.csv {ROLES} --set cache=4096 --hold misses"));
    let [low, _, high] = interval(&answer);
    let observed = answer["objectives"]["latency"]["observed"].as_f64().unwrap();
    assert!(low < observed && observed < high && high - low > 10.0, "{answer}");
}

#[test]
fn what_was_never_negative_is_not_predicted_to_be() {
    let answer = server(0).json(&format!("what-if t.csv {ROLES} --set cache=1000000"));
    let [low, value, high] = interval(&answer);
    assert!(low >= 0.0 && value >= 0.0 && (low..high).contains(&504.0), "{answer}");

    let folder = Folder::new().with("t.csv", "a,y\n0,9\n0,30\n1,0\n1,4\n");
    let answer = folder.json("repair t.csv --minimize y");
    assert_eq!(answer["repair"]["objectives"]["y"]["low"], 0.0);
}

#[test]
fn too_many_options_are_refused() {
    let header = (0..2002).map(|column| format!("c{column}")).join(",");
    let rows = (0..4).map(|row| (0..2002).map(|column| (row + column) % 3).join(","));
    let folder = table(&header, rows);
    for command in ["repair t.csv --minimize c0", "what-if t.csv --minimize c0 --set c1=1"] {
        folder.run(command, &[]).assert_fails(1, "2001 options, and the limit is 2000");
    }
}

#[test]
fn a_cliff_is_a_cause() {
    let cost = |row, slow| format!("{}", if slow { 500.0 } else { 10.0 } + noise(row, 0));
    let corner = iproduct!([1, 2, 4, 8], [1, 2, 4, 8], 0..3).enumerate();
    let corner = corner.map(|(row, (a, b, _))| format!("{a},{b},{}", cost(row, a * b == 64)));
    let end = iproduct!(1..=16, 0..2).enumerate();
    let end = end.map(|(row, (a, b))| format!("{a},{b},{}", cost(row, a == 16)));
    for folder in [table("a,b,y", corner), table("a,b,y", end)] {
        let answer = folder.json("repair t.csv --minimize y");
        assert_eq!(options(&answer["causes"]), options(&answer["repair"]["changes"]), "{answer}");
        assert!((answer["causes"][0]["effect"].as_f64().unwrap() - 490.0).abs() < 50.0);
    }
}

#[test]
fn options_that_always_changed_together_are_suspects() {
    let row = |row| format!("{0},{0},{1}", row % 2, (10 + row % 2 * 40) as f64 + noise(row, 0));
    let folder = table("a,b,y", (0..30).map(row));
    let answer = folder.json("repair t.csv --minimize y");
    assert!(answer["suspects"].as_array().unwrap().len() == 2 && repaired(&answer, "y") < 11.0);
    assert!(!folder.text("repair t.csv --minimize y").contains("chance"));
}

#[test]
fn the_number_or_name_of_a_row_is_no_option_but_a_lone_sweep_is() {
    let row = |row| format!("{row},r{row},{},{}", row % 2, 10 + row % 2 * 40 + row / 4);
    let answer = table("run,name,a,y", (0..40).map(row)).json("repair t.csv --minimize y");
    assert_eq!(answer["repair"]["configuration"], serde_json::json!({"a": 0}));
    assert!(warns(&answer, "number or name the rows"));

    let sweep = table("a,y", (1..=12).map(|a| format!("{a},{}", 120 / a)));
    assert_eq!(options(&sweep.json("repair t.csv --minimize y")["causes"]), ["a"]);
}

#[test]
fn the_columns_taken_for_options_are_named() {
    let folder = server(0);
    let repair = words(&folder.text("repair t.csv --minimize latency"));
    assert!(repair.contains("taken as options: cache, fsync, misses, mode and threads"));
    let discover = words(&folder.text("discover t.csv --events misses"));
    assert!(discover.contains("nothing causes: threads, mode, cache, fsync and latency"));
}

#[test]
fn a_page_without_a_change_recommends_nothing() {
    let folder = table("a,y,z", (1..=6).map(|a| format!("{a},{a},{}", 7 - a)));
    folder.text("repair t.csv --minimize y --minimize z --html page.html");
    let page = folder.read("page.html");
    assert!(page.contains("Trade-offs") && page.contains("nothing: the fault"));
    assert!(!page.contains("recommended") && !page.contains("All options"));
}

#[test]
fn the_order_of_the_columns_changes_no_answer_and_is_kept_in_what_is_saved() {
    let folder = server(0);
    let reversed = |line: &str| line.rsplit(',').join(",") + "\n";
    folder.write("r.csv", &folder.read("t.csv").lines().map(reversed).collect::<String>());
    for command in ["repair", "what-if --set cache=256 --json"] {
        let [own, other] =
            ["t", "r"].map(|name| folder.text(&format!("{command} {name}.csv {ROLES}")));
        assert_eq!(own, other);
    }
    folder.text(&format!("repair r.csv {ROLES} --suggest 2 --save next.csv"));
    assert!(folder.read("next.csv").starts_with("latency,misses,fsync,cache,mode,threads\n"));
}

#[test]
fn a_column_that_only_the_candidates_have_is_left_out_unless_it_is_a_choice() {
    let folder = table("a,y", (0..12).map(|row| format!("{},{}", row % 2, 9 - row % 2 * 5)));
    let command = "repair t.csv --minimize y --candidates c.csv";
    folder.write("c.csv", "a,remark\n0,old\n1,new\n");
    let answer = folder.json(command);
    assert_eq!(answer["repair"]["configuration"], serde_json::json!({"a": 1}));
    assert!(warns(&answer, "is not in the samples"));
    folder.write("c.csv", "a,mode\n0,old\n1,old\n1,new\n");
    folder.run(command, &[]).assert_fails(1, "lacks a column");
}

#[test]
fn among_sixty_options_the_idle_ones_are_left_alone() {
    let mut needless = 0;
    for seed in 0..4 {
        let row = |row: usize| {
            let level = |option: usize| 1 << (2.0 * noise(row, 100 * seed + option) + 2.0) as u32;
            let time = 100.0 / f64::from(level(0)) + 4.0 * f64::from(level(1));
            format!("{},{}", (0..60).map(level).join(","), time * (1.0 + 0.05 * noise(row, 99)))
        };
        let header = (0..60).map(|option| format!("o{option},")).join("") + "y";
        let answer = table(&header, (0..80).map(row)).json("repair t.csv --minimize y");
        assert_eq!(answer["repair"]["configuration"]["o0"], 8);
        let changes = options(&answer["repair"]["changes"]);
        needless += changes.iter().filter(|name| !["o0", "o1"].contains(name)).count();
    }
    assert!(needless <= 2, "{needless}");
}

#[test]
fn changing_one_option_a_run_shows_the_few_that_matter() {
    for (count, gains) in [(6, [200.0, 0.0]), (12, [200.0, 120.0]), (30, [200.0, 0.0])] {
        let row = |on: usize| {
            let lost = |k: usize| if on == k + 1 { 0.0 } else { gains[k] };
            let time = (100.0 + lost(0) + lost(1)) * (1.0 + 0.02 * noise(on, count));
            format!("{},{time}", (1..=count).map(|option| u8::from(option == on)).join(","))
        };
        let header = (1..=count).map(|option| format!("o{option},")).join("") + "y";
        let folder = table(&header, (0..=count).map(row));
        let truth = &["o1", "o2"][..1 + usize::from(gains[1] > 0.0)];
        for fault in ["", "--fault 1"] {
            let answer = folder.json(&format!("repair t.csv --minimize y {fault}"));
            assert_eq!(options(&answer["causes"]), truth, "{answer}");
            assert_eq!(options(&answer["repair"]["changes"]), truth, "{answer}");
            assert!((70.0..180.0).contains(&repaired(&answer, "y")), "{answer}");
        }
    }
}

#[test]
fn a_failed_sample_is_not_taken_for_a_quick_one() {
    for (column, good, bad, time) in [
        ("status", "OK", "out of memory", 0.4),
        ("exit_code", "0", "137", 0.4),
        ("site", "x", "x", 0.0),
        ("site", "x", "x", -1.0),
    ] {
        let rows = iproduct!([1, 2, 4, 8], [1, 2, 4], 0..2).enumerate().map(|(row, (a, b, _))| {
            let real = 50.0 + 400.0 / f64::from(a * b) + noise(row, 0);
            let (time, mark) = if a * b == 32 { (time, bad) } else { (real, good) };
            format!("{a},{b},{time},{mark}")
        });
        let folder = table(&format!("a,b,latency,{column}"), rows);
        let answer = folder.json("repair t.csv --minimize latency");
        assert!((repaired(&answer, "latency") - 75.0).abs() < 3.0, "{answer}");
        assert!(warns(&answer, "failed runs"));
        let answer = folder.json("repair t.csv --minimize latency --fault 24");
        assert_eq!(options(&answer["repair"]["changes"]).len(), 1, "{answer}");
        let answer = folder.json("what-if t.csv --minimize latency --set a=8 b=2");
        assert!((interval(&answer)[1] - 75.0).abs() < 10.0, "{answer}");
    }
}

#[test]
fn a_count_that_falls_to_zero_is_a_repair() {
    let row = |row: usize| format!("{},{}", row % 8, if row % 8 == 7 { 0 } else { 50 + row % 3 });
    let answer = table("a,errors", (0..24).map(row)).json("repair t.csv --minimize errors");
    assert_eq!(answer["repair"]["configuration"]["a"], 7);
}

#[test]
fn runs_that_failed_by_being_slow_are_measurements() {
    let row = |row: usize| match row % 3 {
        0 => format!("0,{},fail", 90.0 + noise(row, 0)),
        a => format!("{a},{},pass", 10.0 + noise(row, 0)),
    };
    let answer = table("a,y,outcome", (0..24).map(row)).json("repair t.csv --minimize y");
    assert_eq!(options(&answer["causes"]), ["a"]);
    assert!((answer["causes"][0]["effect"].as_f64().unwrap() - 80.0).abs() < 2.0);
}
