//! A command that is not built yet.

#[derive(clap::Args, Debug)]
pub(crate) struct Args {
    #[command(flatten)]
    output: super::output::Output,
}

pub(crate) fn run(_: &Args) -> anyhow::Result<()> {
    anyhow::bail!("this command is not built yet")
}
