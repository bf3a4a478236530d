//! Turns a solved case into feedback.

use std::collections::BTreeMap;

use etiology_numeric::ln_1m_exp;
use etiology_spectra::{Activations, Feedback, FeedbackSpectrum, Outcome, StateSpectrum, Value};
use itertools::Itertools;

use super::{Goodness, GoodnessError, GoodnessModel, GoodnessModels, GoodnessParams};

/// Blame is shared again until no share moves by more than this, or for so many rounds.
const TOLERANCE: f64 = 0.01;
const ROUNDS: usize = 12;

/// What [`GoodnessModels::confirm`] learned.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Confirmation {
    /// The observations that were added.
    pub feedback: FeedbackSpectrum,
    /// Culprits whose activations had been confirmed before, and were not added again.
    pub repeated: Vec<String>,
    /// The culprits that this case was confirmed for before, if they were others. What was learned
    /// then has been taken back.
    pub replaced: Vec<String>,
    /// How many failed transactions went through no culprit.
    pub unexplained: usize,
}

struct Culprit<'a> {
    name: &'a str,
    activations: &'a Activations,
    /// The probability that each activation failed.
    blame: Vec<f64>,
}

impl GoodnessModels {
    /// Learns from a diagnosis that proved right: the `culprits`, and nothing else, caused the
    /// failures of `spectrum`.
    ///
    /// A culprit's activations in passing transactions are passes. In a failed transaction at least one
    /// activation failed, and each is blamed with the probability that it did: (1 − gₖ) / (1 − ∏ g).
    /// Models and shares are fitted in turn, which is expectation-maximisation.
    ///
    /// A case counts once. Confirming it again with other culprits replaces what it taught before.
    ///
    /// ```
    /// use etiology_bayes_rank::GoodnessModels;
    /// use etiology_spectra::{Outcome, StateSpectrum};
    ///
    /// // Each request reads one new disk and one of any age. Disks older than 30 fail.
    /// let mut spectrum = StateSpectrum::new();
    /// for age in (0..60).map(f64::from) {
    ///     let request = spectrum.add_transaction("read", Outcome::from_failed(age > 30.0))?;
    ///     spectrum.add_activation(request, "disk", [("age", (age % 10.0).into())])?;
    ///     spectrum.add_activation(request, "disk", [("age", age.into())])?;
    /// }
    /// let mut models = GoodnessModels::default();
    /// models.confirm(&spectrum, &["disk"])?;
    /// let disk = models.get("disk").unwrap();
    /// assert!(disk.goodness(5.0) > 0.95 && disk.goodness(45.0) < 0.05);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn confirm(
        &mut self,
        spectrum: &StateSpectrum,
        culprits: &[impl AsRef<str>],
    ) -> Result<Confirmation, GoodnessError> {
        let culprits = culprits.iter().map(AsRef::as_ref).unique().collect_vec();
        let suspects = suspects(spectrum, &culprits)?;
        let failures = spectrum.outcomes().iter().zip(&suspects);
        let failures = failures.filter(|(outcome, _)| outcome.is_fail());
        if failures.clone().all(|(_, &count)| count == 0) {
            return Err(GoodnessError::NothingExplained);
        }
        let unexplained = failures.filter(|&(_, &count)| count == 0).count();
        let mut confirmation = Confirmation { unexplained, ..Confirmation::default() };

        let parts: BTreeMap<_, _> = (spectrum.components())
            .map(|(name, all)| (name, (fingerprint(spectrum, name, all), all.states().len())))
            .collect();
        let earlier = parts.iter().filter(|(_, part)| self.confirmed.contains_key(&part.0));
        let names = earlier.clone().map(|(&name, _)| name.to_owned()).collect_vec();
        if names.iter().eq(culprits.iter().sorted()) {
            confirmation.repeated = names;
            return Ok(confirmation);
        }
        confirmation.replaced = names;

        // A copy, so that an error leaves the models as they were.
        let mut models = self.clone();
        for (name, &(fingerprint, rows)) in earlier {
            models.retract(name, fingerprint, rows)?;
        }
        let mut spectrum = spectrum.clone();
        spectrum.label_like(models.feedback());
        for culprit in models.blame(&spectrum, &culprits, &suspects)? {
            confirmation.feedback.extend(culprit.name, &culprit.added_to(Feedback::new())?)?;
            let first = models.feedback().feedback(culprit.name).map_or(0, Feedback::len);
            let (fingerprint, _) = parts[culprit.name];
            models.confirmed.insert(fingerprint, (culprit.name.to_owned(), first));
        }
        models.learn(&confirmation.feedback)?;
        *self = models;
        Ok(confirmation)
    }

    /// Shares each failure among the `suspects` activations of culprits in its transaction.
    fn blame<'a>(
        &self,
        spectrum: &'a StateSpectrum,
        culprits: &[&'a str],
        suspects: &[u32],
    ) -> Result<Vec<Culprit<'a>>, GoodnessError> {
        let outcomes = spectrum.outcomes();
        let even_share = |&index: &u32| match outcomes[index as usize] {
            Outcome::Pass => 0.0,
            Outcome::Fail => f64::from(suspects[index as usize]).recip(),
        };
        let named = culprits.iter().filter_map(|&name| {
            let activations = spectrum.activations(name)?;
            let blame = activations.transactions().iter().map(even_share).collect();
            Some(Culprit { name, activations, blame })
        });
        let mut named = named.collect_vec();
        if outcomes.iter().zip(suspects).any(|(outcome, &count)| outcome.is_fail() && count > 1) {
            for _ in 0..ROUNDS {
                if self.share_blame(&mut named, outcomes)? < TOLERANCE {
                    break;
                }
            }
        }
        Ok(named)
    }

    /// One round of expectation-maximisation. Returns the largest change in a share.
    fn share_blame(
        &self,
        culprits: &mut [Culprit],
        outcomes: &[Outcome],
    ) -> Result<f64, GoodnessError> {
        // The paper's rule can be certain of every activation, which leaves no blame to share.
        let params = GoodnessParams::new().with_variables(self.params().variables());
        let mut ln_passes = vec![0.0; outcomes.len()];
        let mut ln_goodness = Vec::new();
        for culprit in culprits.iter() {
            let known = self.feedback().feedback(culprit.name).cloned().unwrap_or_default();
            let each = GoodnessModel::fit_with(&culprit.added_to(known)?, &params)?
                .ln_goodness(culprit.activations.states());
            for (&index, value) in culprit.activations.transactions().iter().zip(&each) {
                ln_passes[index as usize] += value;
            }
            ln_goodness.push(each);
        }
        let mut change = 0f64;
        for (Culprit { activations, blame, .. }, ln_goodness) in
            culprits.iter_mut().zip(ln_goodness)
        {
            for ((blame, own), &index) in
                blame.iter_mut().zip(ln_goodness).zip(activations.transactions())
            {
                if outcomes[index as usize].is_fail() {
                    let share =
                        (ln_1m_exp(own) - ln_1m_exp(ln_passes[index as usize])).exp().min(1.0);
                    change = change.max((share - std::mem::replace(blame, share)).abs());
                }
            }
        }
        Ok(change)
    }
}

impl Culprit<'_> {
    fn added_to(&self, mut feedback: Feedback) -> Result<Feedback, GoodnessError> {
        for (row, &blame) in self.blame.iter().enumerate() {
            feedback.push(self.activations.states().row(row), blame)?;
        }
        Ok(feedback)
    }
}

/// How many activations of `culprits` each transaction has.
fn suspects(spectrum: &StateSpectrum, culprits: &[&str]) -> Result<Vec<u32>, GoodnessError> {
    let mut counts = vec![0; spectrum.outcomes().len()];
    for &name in culprits {
        let unknown = || GoodnessError::UnknownCulprit(name.to_owned());
        let activations = spectrum.activations(name).ok_or_else(unknown)?;
        activations.transactions().iter().for_each(|&index| counts[index as usize] += 1);
    }
    Ok(counts)
}

/// Identifies one component's part in a case, whatever the order of rows and columns. It is stored,
/// so it is FNV-1a and not the standard library's hash, which may change.
fn fingerprint(spectrum: &StateSpectrum, component: &str, activations: &Activations) -> u64 {
    fn hash(seed: u64, bytes: &[u8]) -> u64 {
        let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        bytes.iter().chain(&[0xff]).fold(seed, step)
    }
    let start = hash(0xcbf2_9ce4_8422_2325, component.as_bytes());
    let transactions: Vec<u64> = (spectrum.transaction_names().zip(spectrum.outcomes()))
        .map(|(name, outcome)| hash(hash(start, name.as_bytes()), &[outcome.is_fail().into()]))
        .collect();
    let rows = activations.transactions().iter().enumerate().map(|(row, &index)| {
        let seed = transactions[index as usize];
        let cells = activations.states().row(row).map(|(name, value)| match value {
            Value::Missing => 0,
            Value::Number(number) => hash(hash(seed, name.as_bytes()), &number.to_le_bytes()),
            Value::Category(label) => hash(hash(seed, name.as_bytes()), label.as_bytes()),
        });
        hash(seed, &cells.fold(0, u64::wrapping_add).to_le_bytes())
    });
    rows.fold(0, u64::wrapping_add)
}
