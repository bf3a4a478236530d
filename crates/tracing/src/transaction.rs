//! What the layer knows of a finished root span and the spans within it.

use std::time::Duration;

use etiology_spectra::Value;

use crate::fields::{Stored, is_outcome};

/// One span, from its creation until it closed.
#[derive(Clone, Debug)]
pub struct Activation {
    pub(crate) component: &'static str,
    pub(crate) invocations: u64,
    pub(crate) age: Duration,
    pub(crate) fields: Vec<(&'static str, Option<Stored>)>,
    pub(crate) has_error: bool,
    /// Whether a span within this one reported an error, which this one may only have passed on.
    pub(crate) encloses_error: bool,
}

impl Activation {
    /// The span's name.
    pub fn component(&self) -> &'static str {
        self.component
    }

    /// The last value that was recorded for a field.
    pub fn field(&self, name: &str) -> Value<'_> {
        let field = self.fields.iter().find(|field| field.0 == name);
        field.and_then(|field| field.1.as_ref()).map_or(Value::Missing, Stored::value)
    }

    /// Whether the span had an event of level `ERROR`, a field that reports an error, or a panic.
    pub fn has_error(&self) -> bool {
        self.has_error
    }

    pub(crate) fn record(&mut self, fields: Vec<(&'static str, Option<Stored>)>) {
        for field in fields {
            match self.fields.iter_mut().find(|known| known.0 == field.0) {
                Some(known) => *known = field,
                None => self.fields.push(field),
            }
        }
    }

    /// Its state variables. A field named `invocations` or `age` takes the place of ours.
    pub(crate) fn state(&self) -> impl Iterator<Item = (&'static str, Value<'_>)> {
        let free = [("invocations", self.invocations as f64), ("age", self.age.as_secs_f64())];
        let free =
            free.into_iter().filter(|(name, _)| self.fields.iter().all(|field| field.0 != *name));
        let own = self.fields.iter().filter(|field| !is_outcome(field.0));
        let own = own.filter_map(|(name, value)| Some((*name, value.as_ref()?.value())));
        free.map(|(name, number)| (name, number.into())).chain(own)
    }
}

/// A root span that has closed, with all the spans within it.
#[derive(Clone, Debug)]
pub struct Transaction {
    /// In the order in which they closed, so the root is last.
    pub(crate) activations: Vec<Activation>,
    pub(crate) duration: Duration,
}

impl Transaction {
    /// The root span.
    pub fn root(&self) -> &Activation {
        &self.activations[self.activations.len() - 1]
    }

    /// All the spans, the root included, in the order in which they closed.
    pub fn activations(&self) -> &[Activation] {
        &self.activations
    }

    /// The time from the root span's creation until it closed.
    pub fn duration(&self) -> Duration {
        self.duration
    }

    /// Whether any span [reported an error](Activation::has_error): the default rule for a failure.
    pub fn has_error(&self) -> bool {
        self.activations.iter().any(Activation::has_error)
    }
}
