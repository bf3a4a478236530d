//! The lines changed since a revision, from git or from a diff.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, bail};
use etiology_evidence::priors::{Changes, Priors, Reason};
use etiology_formats::text;

#[derive(clap::Args, Debug)]
pub(super) struct ChangeArgs {
    /// Suspect the lines changed since this git revision more, uncommitted ones included
    #[arg(long, value_name = "REVISION")]
    since: Option<String>,
    /// The same, with the changes from a unified diff
    #[arg(long, value_name = "FILE", conflicts_with = "since")]
    diff: Option<PathBuf>,
}

impl ChangeArgs {
    pub(super) fn any_given(&self) -> bool {
        self.since.is_some() || self.diff.is_some()
    }

    pub(super) fn read(&self, root: &Path) -> anyhow::Result<Changes> {
        match (&self.since, &self.diff) {
            (Some(revision), _) => since(revision, root)
                .with_context(|| format!("cannot find the changes since {revision:?}")),
            (_, Some(path)) => Ok(Changes::from_diff(&text::read(path)?)),
            _ => Ok(Changes::default()),
        }
    }

    pub(super) fn warning(&self, priors: &Priors) -> Option<String> {
        let is_changed = |component| {
            priors.has(component, Reason::Changed) || priors.has(component, Reason::NearChange)
        };
        let is_idle = self.any_given() && !(0..priors.factors().len()).any(is_changed);
        is_idle.then(|| {
            "none of the changes is in the recorded code, so they do not affect the ranking"
                .to_owned()
        })
    }
}

fn since(revision: &str, root: &Path) -> anyhow::Result<Changes> {
    // Outside a repository, `git diff` would compare two paths.
    git(root, &["rev-parse", "--git-dir"])?;
    // The flags undo whatever the user's configuration does to a diff.
    let plain = [
        "diff",
        "--no-color",
        "--no-ext-diff",
        "--no-textconv",
        "--no-relative",
        "--unified=0",
        "--dst-prefix=b/",
    ];
    let mut changes = Changes::from_diff(&git(
        root,
        &[&plain[..], &["--end-of-options", revision, "--"]].concat(),
    )?);
    let untracked =
        git(root, &["ls-files", "-z", "--others", "--exclude-standard", "--full-name"])?;
    untracked.split_terminator('\0').for_each(|path| changes.add_file(path));
    Ok(changes)
}

fn git(root: &Path, arguments: &[&str]) -> anyhow::Result<String> {
    let mut git = Command::new("git");
    git.current_dir(root)
        .args(["--no-optional-locks", "-c", "core.quotePath=false"])
        .args(arguments);
    let output =
        git.output().context("cannot run git; install it, or give the changes with --diff FILE")?;
    if !output.status.success() {
        bail!("git says: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
