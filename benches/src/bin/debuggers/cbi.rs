//! Cooperative Bug Isolation (Liblit and others 2005; Song and Lu 2014): blames the predicates
//! `option = faulty value` that raise the chance of failing.

use itertools::Itertools;

use crate::lab::{Lab, Verdict};

/// A predicate is kept if its increase is this many standard errors above zero.
const CONFIDENCE: f64 = 1.645;

pub(crate) fn debug(lab: &mut Lab) -> Verdict {
    while lab.measure_any(|_| true).is_some() {}
    let (passing, failing) = lab.split();
    let context = failing.len() as f64 / lab.observed.len() as f64;
    let increase = |option: usize, level: usize| {
        let [passes, fails] = [&passing, &failing]
            .map(|runs| runs.iter().filter(|run| run[option] == level).count() as f64);
        let runs = passes + fails;
        (fails / runs - context) / (context * (1.0 - context) / runs).sqrt()
    };
    let faulty = |option: usize| increase(option, lab.faulty()[option]);
    let ranked = (0..lab.subject.options).sorted_by(|&a, &b| faulty(b).total_cmp(&faulty(a)));
    let blamed =
        ranked.enumerate().filter(|&(rank, option)| rank == 0 || faulty(option) > CONFIDENCE);
    let changes = blamed.filter_map(|(_, option)| {
        let levels = passing.iter().map(|run| run[option]);
        Some((option, levels.min_by(|&a, &b| increase(option, a).total_cmp(&increase(option, b)))?))
    });
    lab.conclude(&changes.collect_vec())
}
