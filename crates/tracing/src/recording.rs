//! The latest transactions, and their spectra.

use std::collections::{HashMap, VecDeque};
use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use etiology_spectra::{FeedbackSpectrum, Outcome, StateSpectrum, States, Value};

use crate::{Activation, Transaction};

/// The transactions that a [`Recorder`](crate::Recorder) held at one moment, the oldest first.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    transactions: VecDeque<(u64, Outcome, Arc<Transaction>)>,
    activations: usize,
    /// The number of the next transaction.
    next: u64,
    evicted: u64,
    oversized: u64,
}

impl Recording {
    /// Adds a transaction, and forgets the oldest ones until at most `capacity` activations are left.
    pub(crate) fn push(
        &mut self,
        outcome: Outcome,
        transaction: Arc<Transaction>,
        capacity: usize,
    ) {
        self.activations += transaction.activations.len();
        self.transactions.push_back((self.next, outcome, transaction));
        self.next += 1;
        while self.activations > capacity
            && let Some((_, _, oldest)) = self.transactions.pop_front()
        {
            self.activations -= oldest.activations.len();
            self.evicted += 1;
        }
    }

    pub(crate) fn count_oversized(&mut self) {
        self.oversized += 1;
    }

    pub(crate) fn take(&mut self) -> Self {
        std::mem::replace(self, Self { next: self.next, ..Self::default() })
    }

    /// How many older transactions were forgotten to stay within the capacity.
    pub fn evicted(&self) -> u64 {
        self.evicted
    }

    /// How many transactions were left out for having too many spans.
    pub fn oversized(&self) -> u64 {
        self.oversized
    }

    /// The state spectrum. A transaction is named after its root span and its number, as in `request#7`.
    pub fn spectrum(&self) -> StateSpectrum {
        let (mut spectrum, mut kinds) = (StateSpectrum::new(), Kinds::default());
        for (number, outcome, transaction) in &self.transactions {
            let name = format!("{}#{number}", transaction.root().component);
            let Ok(index) = spectrum.add_transaction(&name, *outcome) else { break };
            for activation in &transaction.activations {
                let added =
                    spectrum.add_activation(index, activation.component, kinds.fitting(activation));
                debug_assert_eq!(added, Ok(()));
            }
        }
        spectrum
    }

    /// The activations whose own outcome is known.
    ///
    /// In a transaction that passed, those with no error passed. A span with an error failed, unless a
    /// span within it had one too, or it is a root with spans within it: a root's error reports on the
    /// whole transaction, and says nothing of where it went wrong.
    pub fn feedback(&self) -> FeedbackSpectrum {
        let (mut feedback, mut kinds) = (FeedbackSpectrum::new(), Kinds::default());
        for (_, outcome, transaction) in &self.transactions {
            let root = transaction.activations.len() - 1;
            for (index, activation) in transaction.activations.iter().enumerate() {
                let reports_on_others = activation.encloses_error || (index == root && root > 0);
                let blame = match activation.has_error {
                    true if !reports_on_others => 1.0,
                    false if !outcome.is_fail() => 0.0,
                    _ => continue,
                };
                let added = feedback.push(activation.component, kinds.fitting(activation), blame);
                debug_assert_eq!(added, Ok(()));
            }
        }
        feedback
    }
}

/// The kind of each component's variables, which their first values decide.
#[derive(Default)]
struct Kinds<'a>(HashMap<&'static str, Vec<(&'static str, Discriminant<Value<'a>>)>>);

impl<'a> Kinds<'a> {
    /// The part of an activation's state that a spectrum accepts: values of their variable's kind, each
    /// name once, and not too many names.
    fn fitting(&mut self, activation: &'a Activation) -> Vec<(&'a str, Value<'a>)> {
        let kinds = self.0.entry(activation.component).or_default();
        let mut state: Vec<(&str, Value<'_>)> = Vec::new();
        for (name, value) in activation.state() {
            if kinds.len() < States::MAX_VARIABLES && kinds.iter().all(|kind| kind.0 != name) {
                kinds.push((name, discriminant(&value)));
            }
            if kinds.contains(&(name, discriminant(&value)))
                && state.iter().all(|known| known.0 != name)
            {
                state.push((name, value));
            }
        }
        state
    }
}
