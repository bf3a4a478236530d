//! Finds observations that are given a second time, as in exports that overlap.
//!
//! A model is judged by leaving one observation out, and its copy would vouch for it.

use foldhash::HashMap;

use super::{Feedback, FeedbackSpectrum, StateError, Value};

/// Fewer shared states than this may be chance.
const FEWEST: usize = 10;

impl FeedbackSpectrum {
    /// Drops the observations that `known` already has, and returns their number.
    ///
    /// Equal observations are taken for the same only where states hardly ever recur, most of the
    /// smaller side is shared, and no shared state has another outcome.
    ///
    /// ```
    /// use etiology_spectra::FeedbackSpectrum;
    ///
    /// let until = |last: u8| {
    ///     let mut all = FeedbackSpectrum::new();
    ///     (0..last).try_for_each(|age| all.push("disk", [("age", f64::from(age).into())], 0.0))?;
    ///     Ok::<_, etiology_spectra::StateError>(all)
    /// };
    /// let mut today = until(30)?;
    /// assert_eq!(today.drop_repeats_of(&until(20)?)?, 20);
    /// assert_eq!(today.feedback("disk").unwrap().len(), 10);
    /// # Ok::<(), etiology_spectra::StateError>(())
    /// ```
    pub fn drop_repeats_of(&mut self, known: &Self) -> Result<usize, StateError> {
        let (mut rest, mut dropped) = (Self::new(), 0);
        for (name, ours) in self.components() {
            let Some(is_repeat) = known.feedback(name).and_then(|old| repeats(ours, old)) else {
                rest.extend(name, ours)?;
                continue;
            };
            for (row, is_repeat) in is_repeat.into_iter().enumerate() {
                match is_repeat {
                    true => dropped += 1,
                    false => rest.push(name, ours.states().row(row), ours.blame()[row])?,
                }
            }
        }
        *self = rest;
        Ok(dropped)
    }
}

/// For each of the `new` observations, whether it is one of the `old`; None if that is not sure.
fn repeats(new: &Feedback, old: &Feedback) -> Option<Vec<bool>> {
    let mut blames = HashMap::<_, Vec<f64>>::default();
    for (row, &blame) in old.blame().iter().enumerate() {
        blames.entry(key(old, row)).or_default().push(blame);
    }
    if 10 * blames.len() < 9 * old.len() {
        return None;
    }
    let mut is_repeat = Vec::with_capacity(new.len());
    for (row, blame) in new.blame().iter().enumerate() {
        let left = blames.get_mut(&key(new, row)).filter(|left| !left.is_empty());
        is_repeat.push(left.is_some());
        if let Some(left) = left {
            left.swap_remove(left.iter().position(|other| other == blame)?);
        }
    }
    let shared = is_repeat.iter().filter(|&&is_repeat| is_repeat).count();
    (shared >= FEWEST && 2 * shared > old.len().min(new.len())).then_some(is_repeat)
}

/// A state, whatever the order of its variables.
fn key(feedback: &Feedback, row: usize) -> Vec<(&str, u64, &str)> {
    let present = feedback.states().row(row).filter_map(|(name, value)| match value {
        Value::Missing => None,
        Value::Number(number) => Some((name, number.to_bits(), "")),
        Value::Category(label) => Some((name, 0, label)),
    });
    let mut key: Vec<_> = present.collect();
    key.sort_unstable();
    key
}
