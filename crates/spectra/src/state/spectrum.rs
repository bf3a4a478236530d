//! Transactions, and the states in which they found each component (NFGE, definition 8).

use super::{ByName, FeedbackSpectrum, StateError, States, Value, update};
use crate::{HitSpectrum, Outcome, SpectrumError};

/// Every activation of one component.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Activations {
    transactions: Vec<u32>,
    states: States,
}

impl Activations {
    /// The index of each activation's transaction, in the order in which the activations were added.
    pub fn transactions(&self) -> &[u32] {
        &self.transactions
    }

    /// Each activation's state, in the same order.
    pub fn states(&self) -> &States {
        &self.states
    }
}

/// Transactions that passed or failed, each with the activations of components that it caused.
///
/// A component may be activated any number of times in one transaction. An activation takes 4 bytes
/// and its state.
///
/// ```
/// use etiology_spectra::{Outcome, StateSpectrum, Value};
///
/// let mut spectrum = StateSpectrum::new();
/// let request = spectrum.add_transaction("t1", Outcome::Fail)?;
/// spectrum.add_activation(request, "balancer", [])?;
/// spectrum.add_activation(request, "disk", [("age", 61.0.into()), ("make", "acme".into())])?;
///
/// let disk = spectrum.activations("disk").unwrap();
/// assert_eq!(disk.transactions(), [0]);
/// assert_eq!(disk.states().value(0, "age"), Value::Number(61.0));
/// # Ok::<(), etiology_spectra::StateError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StateSpectrum {
    /// The transactions' names, end to end.
    names: String,
    name_ends: Vec<usize>,
    outcomes: Vec<Outcome>,
    components: ByName<Activations>,
}

impl StateSpectrum {
    /// A spectrum with no transactions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a transaction and returns its index. Names need not be distinct.
    pub fn add_transaction(&mut self, name: &str, outcome: Outcome) -> Result<usize, StateError> {
        self.check_room(1)?;
        self.names.push_str(name);
        self.name_ends.push(self.names.len());
        self.outcomes.push(outcome);
        Ok(self.outcomes.len() - 1)
    }

    /// Records that `component` ran once, in `state`, as part of the transaction with that index.
    pub fn add_activation<'a>(
        &mut self,
        transaction: usize,
        component: &str,
        state: impl IntoIterator<Item = (&'a str, Value<'a>)>,
    ) -> Result<(), StateError> {
        if transaction >= self.outcomes.len() {
            return Err(StateError::NoSuchTransaction { index: transaction });
        }
        update(&mut self.components, component, |activations| {
            activations.states.push(state)?;
            activations.transactions.push(transaction as u32);
            Ok(())
        })
    }

    /// Each transaction's outcome.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// Each transaction's name.
    pub fn transaction_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.name_ends.iter().enumerate().map(|(index, &end)| {
            let start = index.checked_sub(1).map_or(0, |previous| self.name_ends[previous]);
            &self.names[start..end]
        })
    }

    /// Each component's name and activations, in the order in which the components first ran.
    pub fn components(&self) -> impl ExactSizeIterator<Item = (&str, &Activations)> {
        self.components.iter().map(|(name, activations)| (name.as_str(), activations))
    }

    /// One component's activations, if it ever ran.
    pub fn activations(&self, component: &str) -> Option<&Activations> {
        self.components.get(component)
    }

    /// Appends the transactions of `other`, matching components and variables by name.
    ///
    /// Merging the parts of a recording in order gives the spectrum of the whole, however they are
    /// bracketed.
    pub fn merge(&mut self, other: &Self) -> Result<(), StateError> {
        self.check_room(other.outcomes.len())?;
        for (name, theirs) in other.components() {
            self.activations(name)
                .map_or(Ok(()), |ours| ours.states.check_append(&theirs.states))?;
        }
        let first = self.outcomes.len() as u32;
        for (name, theirs) in other.components() {
            update(&mut self.components, name, |ours| {
                ours.transactions.extend(theirs.transactions.iter().map(|index| first + index));
                ours.states.append(&theirs.states)
            })?;
        }
        self.name_ends.extend(other.name_ends.iter().map(|end| self.names.len() + end));
        self.names.push_str(&other.names);
        self.outcomes.extend(&other.outcomes);
        Ok(())
    }

    /// Turns numbers into labels wherever `feedback` has labels: a version `1.4` is a label once
    /// `1.5-beta` is known.
    pub fn label_like(&mut self, feedback: &FeedbackSpectrum) {
        for (name, ours) in &mut self.components {
            if let Some(theirs) = feedback.feedback(name) {
                ours.states.label_like(theirs.states());
            }
        }
    }

    /// The same transactions and components, in the same order, without states or repeats.
    pub fn hits(&self) -> Result<HitSpectrum, SpectrumError> {
        let mut spectrum = HitSpectrum::new();
        let mut rows = vec![Vec::new(); self.outcomes.len()];
        for (name, activations) in self.components() {
            let component = spectrum.add_component(name)? as u32;
            for &transaction in &activations.transactions {
                let row = &mut rows[transaction as usize];
                if row.last() != Some(&component) {
                    row.push(component);
                }
            }
        }
        for ((name, &outcome), row) in self.transaction_names().zip(&self.outcomes).zip(rows) {
            spectrum.add_run(
                name,
                outcome,
                row.into_iter().map(|index| index as usize).collect(),
            )?;
        }
        Ok(spectrum)
    }

    fn check_room(&self, transactions: usize) -> Result<(), StateError> {
        let limit = HitSpectrum::LIMIT;
        if transactions > limit - self.outcomes.len() {
            return Err(StateError::TooMany { what: "transactions", limit });
        }
        Ok(())
    }
}
