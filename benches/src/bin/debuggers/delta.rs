//! Delta Debugging (Zeller and Hildebrandt 2002): minimises the difference between the fault and
//! the best sample. It alone is told what the scoring counts as a fix.

use itertools::Itertools;

use crate::lab::{Lab, Verdict};

pub(crate) fn debug(lab: &mut Lab) -> Verdict {
    let (subject, best) = (lab.subject, lab.ranked()[0]);
    let bar = lab.goal.bar(subject.gain(lab.fault(), best));
    let mut verdict = Verdict { causes: subject.changes(lab.fault(), best), repair: best };
    let mut parts = 2;
    while verdict.causes.len() >= 2 {
        let subsets = verdict.causes.chunks(verdict.causes.len().div_ceil(parts));
        let without = |subset: &[usize]| {
            verdict.causes.iter().copied().filter(|option| !subset.contains(option)).collect_vec()
        };
        let trials = (subsets.clone().map(|subset| (subset.to_vec(), 2)))
            .chain(subsets.map(|subset| (without(subset), (parts - 1).max(2))));
        // An invalid configuration is unresolved, and costs nothing.
        let passing = trials.collect_vec().into_iter().find_map(|(causes, parts)| {
            let mut levels = lab.faulty().clone();
            causes.iter().for_each(|&option| levels[option] = subject.rows[best][option]);
            let repair = subject.row_of(&levels)?;
            (lab.measure(repair)? >= bar).then_some((Verdict { causes, repair }, parts))
        });
        match passing {
            Some(smaller) => (verdict, parts) = smaller,
            None if parts < verdict.causes.len() => parts = (2 * parts).min(verdict.causes.len()),
            None => break,
        }
    }
    verdict
}
