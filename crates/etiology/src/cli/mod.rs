//! Arguments and wiring, one module a command.

pub(crate) fn run() -> anyhow::Result<()> {
    Ok(())
}
