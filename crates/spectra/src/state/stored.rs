//! The stored forms of state spectra and feedback. Reading one repeats every check of building it.

use std::borrow::Cow;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Column, Feedback, FeedbackSpectrum, StateSpectrum, States, Value};
use crate::Outcome;
use crate::stored::{VERSION, known_version};

#[derive(Serialize, Deserialize)]
struct Variable<'a> {
    name: Cow<'a, str>,
    values: Values<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Values<'a> {
    Numbers(Vec<Option<f64>>),
    Categories(Vec<Option<Cow<'a, str>>>),
}

fn variables<'a>(states: &'a States) -> Vec<Variable<'a>> {
    let values = |column: &'a Column| match column {
        Column::Numeric(numbers) => {
            Values::Numbers(numbers.iter().map(|&x| (!x.is_nan()).then_some(x)).collect())
        }
        Column::Categorical(categories) => {
            let labels: Vec<_> = categories.labels().collect();
            Values::Categories(categories.codes().map(|code| Some(labels[code?].into())).collect())
        }
    };
    let columns = states.columns();
    columns.map(|(name, column)| Variable { name: name.into(), values: values(column) }).collect()
}

/// The rows of stored variables, each of which must have `count` values.
fn rows<'a, E: Error>(
    variables: &'a [Variable<'_>],
    count: usize,
) -> Result<impl Iterator<Item = impl Iterator<Item = (&'a str, Value<'a>)>>, E> {
    for Variable { name, values } in variables {
        let found = match values {
            Values::Numbers(numbers) => numbers.len(),
            Values::Categories(labels) => labels.len(),
        };
        if found != count {
            return Err(E::custom(format!("`{name}` has {found} values for {count} activations")));
        }
    }
    Ok((0..count).map(move |row| {
        variables.iter().map(move |Variable { name, values }| {
            let value = match values {
                Values::Numbers(numbers) => numbers[row].map(Value::Number),
                Values::Categories(labels) => labels[row].as_deref().map(Value::Category),
            };
            (name.as_ref(), value.unwrap_or_default())
        })
    }))
}

#[derive(Serialize, Deserialize)]
struct StoredFeedback<'a> {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    components: Vec<Observations<'a>>,
}

#[derive(Serialize, Deserialize)]
struct Observations<'a> {
    name: Cow<'a, str>,
    blame: Cow<'a, [f64]>,
    variables: Vec<Variable<'a>>,
}

impl Serialize for FeedbackSpectrum {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let components = self.components().map(|(name, feedback)| Observations {
            name: name.into(),
            blame: feedback.blame().into(),
            variables: variables(feedback.states()),
        });
        StoredFeedback { version: VERSION, components: components.collect() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for FeedbackSpectrum {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut spectrum = Self::new();
        for stored in StoredFeedback::deserialize(deserializer)?.components {
            let mut feedback = Feedback::new();
            for (state, &blame) in rows(&stored.variables, stored.blame.len())?.zip(&*stored.blame)
            {
                feedback.push(state, blame).map_err(D::Error::custom)?;
            }
            spectrum.extend(&stored.name, &feedback).map_err(D::Error::custom)?;
        }
        Ok(spectrum)
    }
}

#[derive(Serialize, Deserialize)]
struct StoredSpectrum<'a> {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    transactions: Vec<(Cow<'a, str>, Outcome)>,
    components: Vec<StoredActivations<'a>>,
}

#[derive(Serialize, Deserialize)]
struct StoredActivations<'a> {
    name: Cow<'a, str>,
    transactions: Cow<'a, [u32]>,
    variables: Vec<Variable<'a>>,
}

impl Serialize for StateSpectrum {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let names = self.transaction_names().map(Cow::from);
        let components = self.components().map(|(name, activations)| StoredActivations {
            name: name.into(),
            transactions: activations.transactions().into(),
            variables: variables(activations.states()),
        });
        let stored = StoredSpectrum {
            version: VERSION,
            transactions: names.zip(self.outcomes().iter().copied()).collect(),
            components: components.collect(),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for StateSpectrum {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = StoredSpectrum::deserialize(deserializer)?;
        let mut spectrum = Self::new();
        for (name, outcome) in &stored.transactions {
            spectrum.add_transaction(name, *outcome).map_err(D::Error::custom)?;
        }
        for StoredActivations { name, transactions, variables } in &stored.components {
            for (state, &index) in rows(variables, transactions.len())?.zip(&**transactions) {
                spectrum.add_activation(index as usize, name, state).map_err(D::Error::custom)?;
            }
        }
        Ok(spectrum)
    }
}
