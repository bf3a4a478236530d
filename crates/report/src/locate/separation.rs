//! The run that would tell apart components that have always run together.

use super::shortlist::{Entry, Member, summary};

/// Advice for an entry of several members; `run` is what a run is called.
pub(super) fn advice(entry: &Entry, run: &str) -> Option<String> {
    let (before, after) = entry.members.split_at(boundary(&entry.members)?);
    let (last, next) = (&before[before.len() - 1], &after[0]);
    let advice = format!(
        "A {run} that goes through {} but not {}, or the reverse, would separate them.",
        summary(before),
        summary(after)
    );
    if distance(last, next) < Distance::Function {
        let fallback = format!(
            "If they can only run together, check the values just after {}.",
            summary(std::slice::from_ref(last))
        );
        return Some(format!("{advice} {fallback}"));
    }
    Some(advice)
}

/// How easy it is to run one member without the next.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    Adjacent,
    Gap,
    Function,
    File,
}

fn distance(a: &Member, b: &Member) -> Distance {
    match a.line.zip(b.line) {
        _ if a.file != b.file || a.file.is_none() => Distance::File,
        Some((above, below)) if a.function == b.function => {
            if below - above > 2 {
                Distance::Gap
            } else {
                Distance::Adjacent
            }
        }
        _ => Distance::Function,
    }
}

/// Where to split: at the easiest place, and among those nearest the middle, since a run that halves the
/// group says the most.
fn boundary(members: &[Member]) -> Option<usize> {
    let balance = |at: usize| at.min(members.len() - at);
    (1..members.len())
        .rev()
        .max_by_key(|&at| (distance(&members[at - 1], &members[at]), balance(at)))
}
