//! The journal: nothing measured is lost, and nothing is measured again.

use itertools::Itertools;

use super::system::{COST, SPACE, warns};
use crate::folder::Folder;

/// A system whose sixth run sends `signal` to the `etiology` that started it.
fn cut_short(signal: &str) -> Folder {
    Folder::with_system(
        SPACE,
        &format!("{COST}; if [ $N = 6 ]; then kill -{signal} $PPID; sleep 2; fi"),
    )
}

#[test]
fn after_kill_or_ctrl_c_the_same_command_goes_on() {
    for (signal, journal) in
        ["KILL", "INT"].into_iter().cartesian_product(["", "--journal runs.journal"])
    {
        let (folder, flags) = (cut_short(signal), format!("--budget 12 {journal}"));
        let first = folder.repair(&flags);
        if signal == "INT" {
            first.assert_fails(1, "interrupted");
            assert!(first.stdout.contains(r#""runs":5"#), "{}", first.stdout);
        }
        assert_eq!(folder.journals(), 1);

        let answer = folder.repair(&flags).json();
        let mut finished = folder.objects("log");
        finished.remove(5);
        let history = answer["history"].as_array().unwrap().iter().map(|run| &run["configuration"]);
        // Only the run that confirms the repair is made twice.
        assert!(history.eq(&finished) && finished.iter().duplicates().count() <= 1);
        assert!((6..=12).contains(&finished.len()));
        assert_eq!(folder.journals(), usize::from(!journal.is_empty()));
        assert_eq!(warns(&answer, "resumed after the 5 runs"), journal.is_empty());
    }
}

#[test]
fn repeats_that_were_cut_short_are_completed() {
    let folder = cut_short("KILL");
    folder.repair("--budget 12 --repeats 4");
    let answer = folder.repair("--budget 12 --repeats 4").json();
    let history = answer["history"].as_array().unwrap().iter().dedup_with_count();
    assert_eq!(history.map(|(runs, _)| runs).collect_vec(), [4, 4, 4]);
}

#[test]
fn a_finished_journal_gives_its_answer_again_without_a_run() {
    let (folder, flags) = (Folder::with_system(SPACE, COST), "--budget 10 --journal j");
    let (first, log) = (folder.repair(flags).json(), folder.read("log"));
    let second = folder.repair(flags).json();
    assert_eq!(
        (&first["repair"], &first["causes"], log),
        (&second["repair"], &second["causes"], folder.read("log"))
    );
}

#[test]
fn a_torn_last_line_costs_only_its_own_run() {
    let folder = Folder::with_system(SPACE, COST);
    folder.repair("--budget 4 --journal j").json();
    let whole = folder.read("j");
    for (cut, lost) in [(1, 0), (9, 1)] {
        let folder = Folder::with_system(SPACE, COST).with("j", &whole[..whole.len() - cut]);
        folder.repair("--budget 6 --journal j").json();
        assert_eq!((folder.objects("log").len(), folder.objects("j").len()), (2 + lost, 7));
    }
}

#[test]
fn a_file_that_is_not_this_repairs_journal_is_refused_and_kept() {
    let header = r#"{"format":"etiology-journal","version":1,"command":". ./run"}"#;
    let other_options = r#"{"purpose":"measure","visit":0,"configuration":{"d":1},"values":{}}"#;
    for (content, saying) in [
        ("my notes".to_owned(), "is not a journal"),
        (header.replace(":1", ":2"), "version 2"),
        (header.replace("run", "walk"), "another command"),
        (format!("{header}\n{{\n\n"), "j, line 2"),
        (format!("{header}\n{other_options}\n"), "other options"),
    ] {
        let folder = Folder::with_system(SPACE, COST).with("j", &content);
        folder.repair("--budget 4 --journal j").assert_fails(1, saying);
        assert_eq!((folder.read("j"), folder.read("log")), (content, String::new()));
    }
}
