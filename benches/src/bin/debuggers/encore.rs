//! EnCore (Zhang and others 2014): learns what good configurations have in common, and blames the
//! settings of the fault that break those rules.

use itertools::Itertools;

use crate::lab::{Lab, Verdict};
use crate::subject::Levels;

/// A rule applies to at least this part of the good configurations.
const SUPPORT: f64 = 0.4;
/// It holds in at least this part of those.
const CONFIDENCE: f64 = 0.9;

pub(crate) fn debug(lab: &mut Lab) -> Verdict {
    while lab.measure_any(|_| true).is_some() {}
    let (fault, (good, _)) = (lab.faulty(), lab.split());
    let options = 0..lab.subject.options;
    // A rule's premise is nothing, or one of the fault's own settings.
    let premises = [None].into_iter().chain(options.clone().map(Some)).map(|premise| {
        let applies = |run: &&Levels| premise.is_none_or(|option| run[option] == fault[option]);
        good.iter().copied().filter(applies).collect_vec()
    });
    let supported = premises.filter(|runs| runs.len() as f64 >= SUPPORT * good.len() as f64);
    let supported = supported.collect_vec();
    let changes = options.filter_map(|option| {
        let runs = supported.iter().find(|runs| {
            let unlike = runs.iter().filter(|run| run[option] != fault[option]).count();
            unlike as f64 >= CONFIDENCE * runs.len() as f64
        })?;
        let levels = runs.iter().map(|run| run[option]).sorted().dedup_with_count();
        Some((option, levels.max()?.1))
    });
    lab.conclude(&changes.collect_vec())
}
