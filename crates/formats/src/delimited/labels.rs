//! Labels that are one, or probably are.

use etiology_table::fold;
use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

/// Gives labels that differ only in how their accents are encoded the spelling of the first.
pub(super) fn unify(labels: &mut [&str]) {
    let mut first = HashMap::<String, &str>::default();
    for label in labels.iter_mut().filter(|label| !label.is_ascii()) {
        *label = first.entry(label.nfc().collect()).or_insert(label);
    }
}

/// The place of the first label that is nearly an earlier one, as `WAL` is `wal`; and that one.
pub(super) fn near_twin<'a>(labels: &[&'a str]) -> Option<(usize, &'a str)> {
    let mut first = HashMap::default();
    labels.iter().enumerate().find_map(|(place, &label)| {
        let twin = *first.entry(fold(label.trim_end_matches('.'))).or_insert(label);
        (twin != label).then_some((place, twin))
    })
}
