//! `ETIOLOGY_PYTHONS` may list interpreters, separated by colons; the default is `python3`.

use std::path::PathBuf;
use std::process::Command;

use etiology_collect::suite::{self, Error, Suite};
use etiology_spectra::Outcome::{Fail, Pass};

use crate::project::{Project, Questions};

fn interpreters() -> Vec<PathBuf> {
    let list = std::env::var_os("ETIOLOGY_PYTHONS").unwrap_or("python3".into());
    std::env::split_paths(&list).collect()
}

fn run(project: &Project, python: PathBuf, arguments: &[&str]) -> Result<Suite, Error> {
    let mut settings = project.settings(arguments);
    settings.python = Some(python);
    suite::pytest(&settings, &|_| ())
}

fn check(arguments: &[&str]) {
    for python in interpreters() {
        let project = Project::unpack(include_str!("python_project.txt"));
        let before = project.files();
        let suite = run(&project, python, arguments).unwrap();
        assert_eq!(project.files(), before);
        let name = |test| format!("tests/test_shop.py::{test}");

        suite.assert_ran(&name("test_sign[1]"), Pass, &["positive"]);
        suite.assert_ran(&name("test_sign[-1]"), Fail, &["negative"]);

        // A shared fixture counts for all its users, and teardown for its own test.
        suite.assert_ran(&name("test_first_user"), Pass, &["connect"]);
        suite.assert_ran(&name("test_second_user"), Pass, &["connect", "release"]);
        suite.assert_ran(&name("TestCannotStart::test_one"), Fail, &["refuse"]);
        suite.assert_ran(&name("TestCannotStart::test_two"), Fail, &["refuse"]);
        let text = suite.failure(&name("TestCannotStart::test_two"));
        assert!(text.contains("shop.py\", line 19") && !text.contains("pluggy"), "{text}");
        suite.assert_ran("tests/test_broken.py", Fail, &["broken"]);

        suite.assert_ran(&name("test_children"), Pass, &["import", "child", "fork", "thread"]);

        suite.assert_ran(&name("test_crashes"), Fail, &["crash"]);
        suite.assert_ran(&name("test_hangs"), Fail, &["spin"]);
        suite.assert_ran(&name("test_hangs_deaf"), Fail, &["deaf"]);
        let timed_out = format!("(2): {}, {}", name("test_hangs"), name("test_hangs_deaf"));
        assert!(suite.warning("tests that timed out").ends_with(&timed_out));

        suite.assert_ran(&name("test_flaky"), Pass, &[]);
        assert!(suite.warning("tests that passed only when retried").ends_with("test_flaky"));
        // The skipped test and the expected failure are left out.
        assert_eq!(suite.run.spectrum.runs().len(), 12);
    }
}

#[test]
#[ignore = "needs pytest, pytest-cov and pytest-rerunfailures"]
fn a_project_is_covered_test_by_test_and_left_as_it_was() {
    check(&["--cov=shop"]);
}

#[test]
#[ignore = "needs pytest, pytest-xdist and pytest-rerunfailures"]
fn parallel_workers_give_the_same_spectrum() {
    check(&["-n", "2"]);
}

#[test]
#[ignore = "needs pytest"]
fn an_installed_copy_is_traced_to_its_source_and_a_foreign_sitecustomize_still_runs() {
    let module = "def one():\n    return 1  # one";
    let project = Project::unpack(&format!(
        "=== setup.py\n\n=== src/small.py\n{module}\n=== env/site-packages/small.py\n{module}
=== env/site-packages/sitecustomize.py\nimport os\nos.environ['CUSTOMISED'] = 'yes'
=== test_small.py
import os, subprocess, sys
def test_child():
    path = os.environ['PYTHONPATH'] + ':env/site-packages'
    code = 'import os, small; small.one(); os.environ[\"CUSTOMISED\"]'
    subprocess.run([sys.executable, '-c', code], check=True, env={{**os.environ, 'PYTHONPATH': path}})"
    ));
    for python in interpreters() {
        let suite = run(&project, python, &[]).unwrap();
        suite.assert_ran("test_small.py::test_child", Pass, &["one"]);
        assert!(suite.run.spectrum.component_index("src/small.py:2").is_some());
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_usage_error_and_an_empty_suite_are_explained() {
    let (project, python) = (Project::unpack("=== setup.py\n"), interpreters().remove(0));
    assert!(matches!(run(&project, python.clone(), &[]), Err(Error::NoTests)));
    let message = run(&project, python, &["--no-such-flag"]).unwrap_err().to_string();
    assert!(message.contains("unrecognized arguments: --no-such-flag"), "{message}");
}

#[test]
#[ignore = "needs Python"]
fn a_missing_pytest_gets_the_command_that_installs_it() {
    let project = Project::unpack("=== setup.py\n");
    let mut create = Command::new(interpreters().remove(0));
    create.args(["-m", "venv", "--without-pip", "bare"]).current_dir(project.path());
    assert!(create.status().unwrap().success());
    let error = run(&project, project.path().join("bare/bin/python"), &[]).unwrap_err();
    assert!(error.to_string().ends_with("bare/bin/python -m pip install pytest"), "{error}");
}

#[test]
fn a_missing_interpreter_gets_the_command_that_installs_it() {
    let error = run(&Project::unpack("=== setup.py\n"), "no-such-python".into(), &[]).unwrap_err();
    assert!(
        matches!(error, Error::MissingTool { install, .. } if install.contains("install python3"))
    );
}

#[test]
#[ignore = "needs pytest"]
fn a_syntax_error_is_the_line_of_the_import_that_it_fails() {
    let files = "=== lib.py\nx = 1\ndef f(:  # unfinished\n=== test_lib.py\nimport lib  # import";
    for python in interpreters() {
        let project = Project::unpack(files);
        let suite = run(&project, python, &[]).unwrap();
        suite.assert_ran("test_lib.py", Fail, &["unfinished"]);
        let warning = suite.warning("test files that could not be imported");
        assert!(warning.contains("SyntaxError") && warning.contains("at lib.py:2"), "{warning}");
    }
}
