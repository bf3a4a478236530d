//! Diagnosis candidates: the minimal sets of components that touch every failing run.

mod conflicts;
mod cover;
mod mmcs;
mod staccato;

use std::ops::ControlFlow;

use num_bigint::BigUint;

pub use conflicts::Conflicts;
pub use mmcs::Mmcs;
pub use staccato::Staccato;

use crate::RankError;

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It found every set.
    Complete,
    /// It found every set up to the size allowed, and there may be larger ones.
    Size,
    /// It had found as many sets as were wanted, and there may be more.
    Limit,
    /// It used up the effort allowed, and there may be more sets.
    Effort,
}

/// Receives a set, and says whether the search should go on.
type Found<'a> = &'a mut dyn FnMut(&[usize]) -> ControlFlow<()>;

/// A search for minimal hitting sets.
///
/// ```
/// use etiology_bayes_rank::{CandidateGenerator, Conflicts, Mmcs, Stop};
///
/// let conflicts = Conflicts::new([vec![1, 2], vec![1, 3]]);
/// let (mut sets, stop) = Mmcs::default().sets(&conflicts)?;
/// sets.sort();
/// assert_eq!((sets, stop), (vec![vec![1], vec![2, 3]], Stop::Complete));
/// # Ok::<(), etiology_bayes_rank::RankError>(())
/// ```
pub trait CandidateGenerator {
    /// Hands each minimal hitting set that it finds to `found`, once, with its members in any order.
    ///
    /// This is the method to implement. The others are faster to call, since they search among
    /// components with identical columns only once.
    fn search(
        &self,
        conflicts: &Conflicts,
        found: &mut dyn FnMut(&[usize]) -> ControlFlow<()>,
    ) -> Result<Stop, RankError>;

    /// Hands each minimal hitting set to `found`, with its members ascending.
    fn for_each(
        &self,
        conflicts: &Conflicts,
        found: &mut dyn FnMut(&[usize]) -> ControlFlow<()>,
    ) -> Result<Stop, RankError> {
        let (grouped, groups) = conflicts.grouped();
        self.search(&grouped, &mut |set| {
            let choices: Vec<&[usize]> = set.iter().map(|&group| &groups[group][..]).collect();
            spell_out(&choices, found)
        })
    }

    /// The minimal hitting sets.
    fn sets(&self, conflicts: &Conflicts) -> Result<(Vec<Vec<usize>>, Stop), RankError> {
        let mut sets = Vec::new();
        let stop = self.for_each(conflicts, &mut |set| {
            sets.push(set.to_vec());
            ControlFlow::Continue(())
        })?;
        Ok((sets, stop))
    }

    /// How many minimal hitting sets there are, without listing those that differ within groups.
    /// The search ends once there are `enough`.
    fn count(
        &self,
        conflicts: &Conflicts,
        enough: Option<u64>,
    ) -> Result<(BigUint, Stop), RankError> {
        let (grouped, groups) = conflicts.grouped();
        let (mut count, enough) = (BigUint::ZERO, enough.map(BigUint::from));
        let stop = self.search(&grouped, &mut |set| {
            let sizes = set.iter().map(|&group| groups[group].len() as u64);
            match sizes.clone().try_fold(1_u64, u64::checked_mul) {
                Some(ways) => count += ways,
                None => count += sizes.product::<BigUint>(),
            }
            match &enough {
                Some(enough) if count > *enough => {
                    count = enough.clone();
                    ControlFlow::Break(())
                }
                _ => ControlFlow::Continue(()),
            }
        })?;
        Ok((count, stop))
    }
}

/// Every set with one member of each of `choices`, as an odometer counts.
fn spell_out(choices: &[&[usize]], found: Found) -> ControlFlow<()> {
    let mut digits = vec![0; choices.len()];
    let mut set = Vec::with_capacity(choices.len());
    loop {
        set.clear();
        set.extend(choices.iter().zip(&digits).map(|(members, &digit)| members[digit]));
        set.sort_unstable();
        found(&set)?;
        let Some(turning) = (0..digits.len()).rfind(|&at| digits[at] + 1 < choices[at].len())
        else {
            return ControlFlow::Continue(());
        };
        digits[turning] += 1;
        digits[turning + 1..].fill(0);
    }
}
