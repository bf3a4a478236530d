//! The planted misconfigurations of `docs/samples`.

use itertools::Itertools;

use super::system::{options, repaired};
use crate::folder::{Folder, sample};

fn assert_repairs(subject: &str, planted: [&str; 2]) {
    let files = sample(subject).display().to_string();
    let space = format!("{files}/space.toml");
    let command = format!("sh '{files}/measure.sh' clip.y4m");
    let words = "repair --minimize cpu_seconds --budget 60 --json";
    let answer = Folder::new().run(words, &["--space", &space, "--run", &command]).json();
    let first = options(&answer["causes"]).into_iter().take(2).sorted().collect_vec();
    assert_eq!(first, planted, "{answer}");
    let fault = answer["fault"]["objectives"]["cpu_seconds"].as_f64().unwrap();
    assert!(answer["repair"]["measured"] == true && repaired(&answer, "cpu_seconds") < fault / 2.0);
}

#[test]
#[ignore = "needs sqlite3"]
fn the_planted_options_of_sqlite_are_named_and_repaired() {
    assert_repairs("sqlite", ["automatic_index", "cache_kib"]);
}

#[test]
#[ignore = "needs x264"]
fn the_planted_options_of_x264_are_named_and_repaired() {
    assert_repairs("x264", ["me", "simd"]);
}
