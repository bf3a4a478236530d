//! Greedy choice of parents, for any score.

use super::{Family, LocalScore};

/// Growth stops at this many parents.
pub(crate) const MAX_PARENTS: usize = 64;
/// Scores closer than this are equal, so that rounding decides nothing.
pub(crate) const TOLERANCE: f64 = 1e-3;

/// The candidates that raise the score, best first.
pub(crate) fn improving(
    score: &(impl LocalScore + ?Sized),
    target: usize,
    parents: &[usize],
    candidates: &[usize],
) -> Vec<usize> {
    if parents.len() >= MAX_PARENTS || candidates.is_empty() {
        return Vec::new();
    }
    let key = |(candidate, gain): (usize, f64)| {
        (u64::from(!((gain / TOLERANCE) as u32)) << 32) | candidate as u64
    };
    let mut keys: Vec<u64> =
        score.gains(target, parents, candidates).into_iter().map(key).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| key as u32 as usize).collect()
}

/// Adds the best of `pool` to its first `required` for as long as that helps, and then drops the
/// worst for as long as that does.
pub(super) fn grow_and_shrink(
    score: &(impl LocalScore + ?Sized),
    target: usize,
    pool: &[usize],
    required: usize,
) -> Family {
    let (mut parents, mut open) = (pool[..required].to_vec(), pool[required..].to_vec());
    while let Some(&best) = improving(score, target, &parents, &open).first() {
        parents.push(best);
        open.retain(|&candidate| candidate != best);
    }
    let mut best = Family { score: score.score(target, &parents), parents };
    // The last parent was added because it helped, so it cannot be the first to go.
    let mut droppable = required..best.parents.len().saturating_sub(1);
    loop {
        let mut worst = None;
        for index in droppable {
            let without =
                score.score(target, &[&best.parents[..index], &best.parents[index + 1..]].concat());
            if without > best.score + TOLERANCE {
                (best.score, worst) = (without, Some(index));
            }
        }
        let Some(index) = worst else { return best };
        best.parents.remove(index);
        droppable = required..best.parents.len();
    }
}
