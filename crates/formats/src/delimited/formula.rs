//! Keeps text from being run as a spreadsheet's formula.

use std::borrow::Cow;

const STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// A cell that spreadsheets show as it is: text that would start a formula gets an apostrophe
/// before it, which this crate's readers take off again.
pub(crate) fn as_text(cell: &str) -> Cow<'_, str> {
    let formula = cell.trim_start_matches('\'').starts_with(STARTS);
    if formula && !cell.parse().is_ok_and(f64::is_finite) {
        Cow::Owned(format!("'{cell}"))
    } else {
        Cow::Borrowed(cell)
    }
}

/// Undoes [`as_text`].
#[inline]
pub(super) fn unguarded(cell: &str) -> &str {
    let guarded = |rest: &&str| rest.trim_start_matches('\'').starts_with(STARTS);
    cell.strip_prefix('\'').filter(guarded).unwrap_or(cell)
}
