//! BugDoc's debugging decision trees (Lourenço, Freire and Shasha 2020): the fault's branch of a
//! full tree is a suspect, which new runs try to refute.

use itertools::Itertools;

use crate::lab::{Lab, Verdict};
use crate::subject::Levels;

/// A suspect is confirmed once it has survived this many runs.
const CONFIRMING_RUNS: usize = 8;

/// The option's level is on the same side of the threshold as in the fault.
#[derive(Clone, Copy, PartialEq)]
struct Condition {
    option: usize,
    threshold: usize,
}

impl Condition {
    fn holds(self, run: &Levels, fault: &Levels) -> bool {
        (run[self.option] <= self.threshold) == (fault[self.option] <= self.threshold)
    }
}

pub(crate) fn debug(lab: &mut Lab) -> Verdict {
    let (fault, mut suspect, mut survived) = (lab.faulty(), branch(lab), 0);
    while survived < CONFIRMING_RUNS
        && lab.measure_any(|run| suspect.iter().all(|test| test.holds(run, fault))).is_some()
    {
        let rebuilt = branch(lab);
        survived = if rebuilt == suspect { survived + 1 } else { 0 };
        suspect = rebuilt;
    }
    let (passing, _) = lab.split();
    let changes = suspect.iter().unique_by(|test| test.option).filter_map(|test| {
        Some((test.option, passing.iter().find(|run| !test.holds(run, fault))?[test.option]))
    });
    lab.conclude(&changes.collect_vec())
}

/// The conditions from the root to the fault's leaf, each split chosen by Gini impurity.
fn branch(lab: &Lab) -> Vec<Condition> {
    let (fault, (mut passing, mut failing)) = (lab.faulty(), lab.split());
    let mut conditions = Vec::new();
    while !passing.is_empty() {
        let inside = |runs: &[&Levels], test: Condition| {
            runs.iter().filter(|run| test.holds(run, fault)).count()
        };
        let gini = |a: usize, b: usize| (a * b) as f64 / (a + b).max(1) as f64;
        let impurity = |&test: &Condition| {
            let (passes, fails) = (inside(&passing, test), inside(&failing, test));
            gini(passes, fails) + gini(passing.len() - passes, failing.len() - fails)
        };
        let tests = passing.iter().chain(&failing).flat_map(|run| run.iter().enumerate()).unique();
        let best = (tests.map(|(option, &threshold)| Condition { option, threshold }))
            .filter(|&test| inside(&passing, test) < passing.len())
            .min_by(|a, b| impurity(a).total_cmp(&impurity(b)));
        let Some(test) = best else { break };
        passing.retain(|run| test.holds(run, fault));
        failing.retain(|run| test.holds(run, fault));
        conditions.push(test);
    }
    conditions
}
