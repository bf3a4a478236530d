//! Progress on a terminal, and Ctrl-C.

use etiology_collect::Interrupt;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar on standard error that is hidden unless that is a terminal, and gone once dropped.
pub(crate) fn bar(length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:24} {pos}/{len} {elapsed} {wide_msg}");
    ProgressBar::new(length as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}

/// An interrupt that Ctrl-C and a request to terminate trigger. Call it once.
pub(crate) fn interrupt() -> anyhow::Result<Interrupt> {
    let interrupt = Interrupt::default();
    let handle = interrupt.clone();
    ctrlc::set_handler(move || handle.trigger())?;
    Ok(interrupt)
}
