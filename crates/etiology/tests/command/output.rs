//! What holds for the output of every command.

use std::process::Stdio;

use crate::folder::{Folder, sample};

const COMMANDS: [&str; 7] = [
    "locate @shop",
    "locate @traces/slow.csv --baseline @traces/healthy.csv",
    "locate @wear/incident.csv --feedback @wear/feedback.csv",
    "goodness @wear/feedback.csv --at @wear/states.csv",
    "discover @service.csv --bootstrap 4",
    "repair @sqlite/runs.csv --roles @sqlite/roles.toml --fault 1",
    "what-if @sqlite/runs.csv --roles @sqlite/roles.toml --set cache_kib=2048",
];

#[test]
fn a_pipe_gets_eighty_columns_and_no_colour() {
    for command in COMMANDS {
        let text = Folder::new().text(command);
        assert!(!text.contains('\x1b'), "{text}");
        assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
    }
}

#[test]
fn the_number_of_threads_changes_no_result() {
    for command in COMMANDS {
        let json = |threads| {
            let folder = Folder::new();
            let output =
                folder.command(command, &["--json"]).env("RAYON_NUM_THREADS", threads).output();
            String::from_utf8(output.unwrap().stdout).unwrap()
        };
        let alone = json("1");
        assert!(alone.contains(r#""warnings":["#), "{command}");
        assert_eq!(alone, json("5"), "{command}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    for command in ["locate @shop", "hitting-sets @shop", "completions bash"] {
        let ((reader, writer), folder) = (std::io::pipe().unwrap(), Folder::new());
        drop(reader);
        let status = folder.command(command, &[]).stdout(writer).stderr(Stdio::null()).status();
        assert!(status.unwrap().success(), "{command}");
    }
}

#[test]
fn names_stay_text_on_terminals_and_pages() {
    const NAME: &str = "<script>\x1b[2J=1+1->y";
    let folder = Folder::new();
    for (file, from, word) in [
        ("feedback.csv", "wear/feedback.csv", "cache"),
        ("incident.csv", "wear/incident.csv", "cache"),
        ("slow.csv", "traces/slow.csv", "catalog"),
        ("runs.csv", "service.csv", "cache_mb"),
    ] {
        folder.write(file, &std::fs::read_to_string(sample(from)).unwrap().replace(word, NAME));
    }
    for command in [
        "goodness feedback.csv".to_owned(),
        "locate incident.csv --feedback feedback.csv".to_owned(),
        "locate slow.csv --latency-limit 120ms".to_owned(),
        "discover runs.csv --bootstrap 0".to_owned(),
        format!("repair runs.csv --minimize latency_ms --options {NAME},workers --method cadet"),
    ] {
        let ran = folder.run(&command, &["--html", "page.html"]);
        let page = folder.read("page.html");
        assert_eq!(ran.code, Some(0), "{}", ran.stderr);
        assert!(page.contains("&lt;script&gt;") && !page.contains("<script"), "{command}");
        assert!(!(ran.stdout + &ran.stderr + &page).contains('\x1b'), "{command}");
    }
}

#[test]
fn no_output_replaces_an_input() {
    let files =
        [("runs.csv", "a,y\n1,2\n"), ("run/spectra.csv", "name\na\n"), ("run/matrix.txt", "1 -\n")];
    let folder = files.iter().fold(Folder::new(), |folder, (name, text)| folder.with(name, text));
    for command in [
        "discover runs.csv --dot ./runs.csv",
        "goodness runs.csv --html runs.csv",
        "what-if runs.csv --minimize y --set a=2 --html runs.csv",
        "locate run --csv run/spectra.csv",
        "locate run --feedback runs.csv --sarif runs.csv",
    ] {
        folder.run(command, &[]).assert_fails(2, "is an input");
    }
    folder.run("locate run --csv out --html out", &[]).assert_fails(2, "two outputs");
    for _ in 0..2 {
        folder.text("locate run --csv run/ochiai.ranking.csv --html run/page.html");
    }
    assert!(files.iter().all(|(name, text)| folder.read(name) == *text));
}
