//! Runs pytest with a plugin of our own, so that the project's environment needs nothing more.

mod events;
mod import_error;
mod line_log;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use etiology_formats::coverage::Recording;

use super::error::{at, started};
use super::{Error, Progress, Settings, Suite};
use crate::process::{self, Finished};
use events::Session;

const MODULES: [(&str, &str); 3] = [
    ("etiology_plugin.py", include_str!("etiology_plugin.py")),
    ("etiology_tracer.py", include_str!("etiology_tracer.py")),
    ("sitecustomize.py", include_str!("sitecustomize.py")),
];

const INSTALL_PYTHON: &str = "sudo apt install python3 python3-pytest (or name one with --python)";

/// Runs `python -m pytest`, and records the lines under the project's root that each test ran, in
/// its setup, call and teardown, in its threads and in the Python processes that it starts.
///
/// A test that crashes or hangs the interpreter fails, and pytest is started again for the rest.
pub fn pytest(settings: &Settings, progress: &(dyn Fn(Progress) + Sync)) -> Result<Suite, Error> {
    progress(Progress::Preparing);
    let folder = settings.folder.canonicalize().map_err(at(&settings.folder))?;
    let root = root_of(&folder);
    let python = interpreter(settings, root);
    let temporary = tempfile::tempdir().map_err(at(env::temp_dir()))?;
    let scratch = &temporary.path().canonicalize().map_err(at(temporary.path()))?;
    install_plugin(scratch).map_err(at(scratch))?;

    let mut session = Session::new(&scratch.join("events"), settings.timeout)?;
    loop {
        let done = serde_json::Value::from_iter(session.done()).to_string();
        fs::write(scratch.join("done"), done).map_err(at(scratch))?;
        let mut command = command(&python, settings, root, scratch);
        let result = process::run_watched(&mut command, b"", &settings.interrupt, |_| {
            session.catch_up();
            progress(session.progress());
            session.is_overdue()
        });
        let finished = started(result, &python, Some(INSTALL_PYTHON))?;
        session.catch_up();
        let casualties = session.fail_unfinished(&finished);
        match session.exit_status() {
            // All passed, some failed, or none was left to run.
            Some(0 | 1 | 5) => break,
            // pytest-xdist calls it an interrupt when `--maxfail` is reached.
            Some(2) if session.has_failures() => break,
            None if casualties > 0 => {}
            _ => return Err(explain(&finished, &python)),
        }
    }

    let mut recording = Recording::default();
    let mut lines = line_log::read_all(&scratch.join("lines"), &mut recording)?;
    session.record(&mut lines, root, &mut recording);
    Suite::new(recording, root.to_owned())
}

/// The nearest folder that looks like a project's, since tests may be run from a folder within it.
fn root_of(folder: &Path) -> &Path {
    let marks = ["pyproject.toml", "setup.py", "setup.cfg", ".git"];
    let is_root = |folder: &&Path| marks.iter().any(|mark| folder.join(mark).exists());
    folder.ancestors().find(is_root).unwrap_or(folder)
}

fn interpreter(settings: &Settings, root: &Path) -> PathBuf {
    let active = env::var_os("VIRTUAL_ENV").map(PathBuf::from);
    let environments = active.into_iter().chain([root.join(".venv"), root.join("venv")]);
    let found = environments.map(|folder| folder.join("bin/python")).find(|python| python.exists());
    settings.python.clone().or(found).unwrap_or_else(|| "python3".into())
}

fn install_plugin(scratch: &Path) -> std::io::Result<()> {
    fs::create_dir(scratch.join("lines"))?;
    fs::create_dir(scratch.join("plugin"))?;
    MODULES.iter().try_for_each(|(name, code)| fs::write(scratch.join("plugin").join(name), code))
}

fn command(python: &Path, settings: &Settings, root: &Path, scratch: &Path) -> Command {
    let mut search_path = scratch.join("plugin").into_os_string();
    if let Some(users) = env::var_os("PYTHONPATH").filter(|path| !path.is_empty()) {
        search_path.extend([":".as_ref(), users.as_os_str()]);
    }
    let mut command = Command::new(python);
    command
        .current_dir(&settings.folder)
        .env("PYTHONPATH", search_path)
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .env("HYPOTHESIS_STORAGE_DIRECTORY", scratch.join("hypothesis"))
        .env("ETIOLOGY_ROOT", root)
        .env("ETIOLOGY_SCRATCH", scratch)
        .env("ETIOLOGY_TIMEOUT", settings.timeout.as_secs_f64().to_string())
        .env_remove("ETIOLOGY_CONTEXT")
        .args(["-m", "pytest", "-p", "etiology_plugin", "-o"])
        .arg(format!("cache_dir={}", scratch.join("cache").display()))
        // These outrank the project's `addopts`, and the user's arguments outrank them.
        .args(["--continue-on-collection-errors", "--maxfail=0", "--tb=native", "--color=no"])
        .args(
            settings
                .jobs
                .filter(|jobs| jobs.get() > 1)
                .map(|jobs| format!("--numprocesses={jobs}")),
        )
        .args(&settings.arguments);
    command
}

fn explain(finished: &Finished, python: &Path) -> Error {
    let output = format!("{}\n{}", finished.stdout, finished.stderr);
    let unknown =
        output.lines().find_map(|line| Some(line.split_once("unrecognized arguments:")?.1));
    let is_for_xdist = |flag: &str| flag.starts_with("--numprocesses") || flag.starts_with("-n");
    let package = if finished.stderr.contains("No module named pytest") {
        "pytest"
    } else if unknown.is_some_and(|flags| flags.split_whitespace().any(is_for_xdist)) {
        "pytest-xdist"
    } else if finished.end == process::End::TimedOut {
        return Error::runner(
            "pytest hung outside any test; if it is only slow, raise --timeout",
            &output,
        );
    } else {
        return Error::runner("pytest could not run the tests", &output);
    };
    let install = format!("{} -m pip install {package}", python.display());
    Error::MissingTool { tool: package.to_owned(), install }
}

/// Reads the plugin's events and the tracer's logs.
#[cfg(fuzzing)]
pub fn fuzz(events: &Path, logs: &Path) {
    let text = fs::read(events).unwrap_or_default();
    let Ok(mut session) = Session::new(events, std::time::Duration::ZERO) else { return };
    let _ = fs::write(events, text);
    session.catch_up();
    let mut recording = Recording::default();
    session.record(
        &mut line_log::read_all(logs, &mut recording).unwrap_or_default(),
        logs,
        &mut recording,
    );
    let _ = Suite::new(recording, logs.to_owned());
}
