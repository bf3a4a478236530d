//! What is asked of cargo: where the workspace is, and to build its tests with coverage.

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde::Deserialize;
use serde_json::json;

use super::{CONTINUOUS, PROFILE_NAME, unread};
use crate::process::{self, Finished};
use crate::suite::error::{at, started};
use crate::suite::{Error, Settings};

const INSTALL_CARGO: &str = "curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh";
const FLAGS: &[&str] = if CONTINUOUS {
    &["-Cinstrument-coverage", "-Cllvm-args=-runtime-counter-relocation"]
} else {
    &["-Cinstrument-coverage"]
};

#[derive(Deserialize)]
pub(super) struct Workspace {
    #[serde(rename = "workspace_root")]
    pub(super) root: PathBuf,
    #[serde(rename = "target_directory")]
    pub(super) target: PathBuf,
    packages: Vec<Package>,
    #[serde(skip)]
    host: String,
}

#[derive(Deserialize)]
struct Package {
    manifest_path: PathBuf,
}

pub(super) struct Built {
    pub(super) artifacts: Vec<Artifact>,
    /// All that cargo and rustdoc printed.
    pub(super) output: String,
}

/// An executable or a shared library.
pub(super) struct Artifact {
    pub(super) path: PathBuf,
    /// The root file of its crate.
    pub(super) source: PathBuf,
}

#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
enum Message {
    CompilerArtifact { target: Target, executable: Option<PathBuf>, filenames: Vec<PathBuf> },
    BuildFinished { success: bool },
}

#[derive(Deserialize)]
struct Target {
    src_path: PathBuf,
    kind: Vec<String>,
}

impl Workspace {
    pub(super) fn find(settings: &Settings) -> Result<Self, Error> {
        settings.folder.metadata().map_err(at(&settings.folder))?;
        let ask = |command: &mut Command| {
            let answer = run(command.current_dir(&settings.folder), settings, || ())?;
            let refused = || Error::runner("cargo could not read the project", &answer.stderr);
            if answer.succeeded() { Ok(answer.stdout) } else { Err(refused()) }
        };
        let mut metadata = Command::new("cargo");
        metadata
            .args(["metadata", "--no-deps", "--format-version=1"])
            .args(manifest_option(settings));
        let mut workspace: Self = serde_json::from_str(&ask(&mut metadata)?)
            .map_err(|error| Error::runner("cargo's metadata is unreadable", &error.to_string()))?;
        workspace.root = workspace.root.canonicalize().map_err(at(&workspace.root))?;

        let version = ask(Command::new("cargo").arg("-vV"))?;
        workspace.host = version.lines().filter_map(|line| line.strip_prefix("host: ")).collect();
        Ok(workspace)
    }

    pub(super) fn package_folders(&self) -> impl Iterator<Item = &Path> {
        self.packages.iter().filter_map(|package| package.manifest_path.parent())
    }

    /// Runs `cargo test` under `runner.bash`, and calls `tick` many times a second meanwhile.
    pub(super) fn test(
        &self,
        settings: &Settings,
        scratch: &Path,
        tick: impl FnMut(),
    ) -> Result<Built, Error> {
        let finished = run(&mut self.test_command(settings, scratch)?, settings, tick)?;
        let (mut artifacts, mut built) = (Vec::new(), false);
        for message in finished.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()) {
            match message {
                Message::BuildFinished { success } => built = success,
                Message::CompilerArtifact { target, executable, filenames } => {
                    let is_shared = target.kind.iter().any(|kind| kind.ends_with("dylib"));
                    let library = filenames.into_iter().find(|file| {
                        is_shared && file.extension() == Some(env::consts::DLL_EXTENSION.as_ref())
                    });
                    let source = target.src_path;
                    artifacts.extend(executable.or(library).map(|path| Artifact { path, source }));
                }
            }
        }
        // Only doctests can fail here, and rustdoc then says which.
        if !built || !finished.succeeded() && !finished.stdout.contains("test result: FAILED") {
            return Err(Error::runner("the tests do not build", &finished.stderr));
        }
        Ok(Built { artifacts, output: finished.stdout })
    }

    fn test_command(&self, settings: &Settings, scratch: &Path) -> Result<Command, Error> {
        let own = self.target.join("etiology");
        let (wrapper, runner) = (own.join("rustc-wrapper"), own.join("runner"));
        let flags = FLAGS.join(" ");
        install_script(&wrapper, &include_str!("rustc-wrapper.bash").replace("FLAGS", &flags))?;
        install_script(&runner, include_str!("runner.bash"))?;

        let mut command = Command::new("cargo");
        command
            .current_dir(&settings.folder)
            .args(["test", "--no-fail-fast", "--target-dir"])
            .arg(&own);
        command.arg("--message-format=json-render-diagnostics");
        // As options and not variables, these do not reach a cargo that a test starts. A JSON
        // string or list of strings is also TOML.
        for setting in [
            format!("build.rustc-workspace-wrapper={}", json!(wrapper.to_string_lossy())),
            format!("target.{}.runner={}", self.host, json!([runner.to_string_lossy()])),
            format!("build.rustdocflags={}", json!(FLAGS)),
        ] {
            command.arg("--config").arg(setting);
        }
        // The variable, where it is set, outranks the option.
        if let Ok(users) = env::var("RUSTDOCFLAGS") {
            command.env("RUSTDOCFLAGS", format!("{users} {flags}"));
        }
        if let Some(jobs) = settings.jobs {
            command.env("RUST_TEST_THREADS", jobs.to_string());
        }
        command
            .args(settings.arguments.iter().filter(|argument| *argument != "--no-fail-fast"))
            .env_remove("RUSTC_WORKSPACE_WRAPPER")
            // sccache refuses a compiler that it does not know, and would not see the added flags.
            .env("RUSTC_WRAPPER", "")
            .env_remove("ETIOLOGY_BUNDLE")
            .env("ETIOLOGY_SCRATCH", scratch)
            .env("ETIOLOGY_PROFILE", PROFILE_NAME)
            .env("LLVM_PROFILE_FILE", unread(scratch).join("%m.profraw"));
        Ok(command)
    }
}

fn run(
    cargo: &mut Command,
    settings: &Settings,
    mut tick: impl FnMut(),
) -> Result<Finished, Error> {
    let result = process::run_watched(cargo, b"", &settings.interrupt, |_| {
        tick();
        false
    });
    started(result, Path::new("cargo"), Some(INSTALL_CARGO))
}

/// `--manifest-path` and its value, if the user gave them.
fn manifest_option(settings: &Settings) -> impl Iterator<Item = &OsStr> {
    const OPTION: &str = "--manifest-path";
    let arguments = settings.arguments.iter().map(|argument| argument.as_os_str());
    let from_option =
        arguments.skip_while(|a| !a.as_encoded_bytes().starts_with(OPTION.as_bytes()));
    let separate = from_option.clone().next().is_some_and(|first| first == OPTION);
    from_option.take(1 + usize::from(separate))
}

/// Writes an executable script, unless it is there already: another run may be using it.
fn install_script(path: &Path, text: &str) -> Result<(), Error> {
    if fs::read_to_string(path).is_ok_and(|old| old == text) {
        return Ok(());
    }
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written
        .and_then(|()| fs::set_permissions(path, fs::Permissions::from_mode(0o755)))
        .map_err(at(path))
}
