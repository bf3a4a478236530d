//! `locate` on the samples' test suites, from the command to the culprit.

use std::process::{Command, Output};

use serde_json::Value;

use crate::folder::sample;

fn locate(project: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_etiology"));
    command
        .current_dir(sample("test-suites").join(project))
        .args(["locate", "--json"])
        .args(arguments);
    command
}

fn components(command: &mut Command) -> Value {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    serde_json::from_slice::<Value>(&stdout).unwrap()["components"].take()
}

#[test]
fn cargos_failures_lead_to_the_bug_and_the_saved_run_ranks_alike() {
    let scratch = tempfile::tempdir().unwrap();
    let saved = scratch.path().join("run.json.gz");
    let saved = saved.to_str().unwrap();
    let mut run = locate("rust", &["--cargo", "--save-spectrum", saved, "--", "--lib"]);
    let found = components(run.env("CARGO_TARGET_DIR", scratch.path()));
    assert_eq!(found[0]["name"], "src/lib.rs:6");
    assert_eq!(found[1]["rank"], 2);
    assert_eq!(components(&mut locate("rust", &[saved])), found);
}

#[test]
fn coverage_pys_report_leads_to_the_bug() {
    assert_eq!(components(&mut locate("recorded", &["."]))[0]["name"], "durations.py:9");
}

#[test]
#[ignore = "needs pytest"]
fn pytests_failures_lead_to_the_bug() {
    assert_eq!(components(&mut locate("python", &["--pytest"]))[0]["name"], "durations.py:9");
}

#[test]
fn a_missing_cargo_gets_the_command_that_installs_it() {
    let output = locate("rust", &["--cargo"]).env("PATH", "/nowhere").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("sh.rustup.rs"));
}

#[test]
fn runners_exclude_each_other_and_their_options_need_one() {
    for arguments in [&["--cargo", "--pytest"][..], &[".", "--jobs=2"], &["--cargo", "--timeout=0"]]
    {
        assert_eq!(locate("recorded", arguments).output().unwrap().status.code(), Some(2));
    }
}
