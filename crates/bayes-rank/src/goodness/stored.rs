//! The stored form of a system's models: their options and their feedback.

use std::borrow::Cow;
use std::collections::BTreeMap;

use etiology_spectra::FeedbackSpectrum;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{GoodnessModels, GoodnessParams};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    #[serde(deserialize_with = "readable")]
    version: u32,
    bandwidth: String,
    variables: Cow<'a, [String]>,
    /// By fingerprint in hexadecimal, a case's component and its first row in the feedback.
    confirmed: BTreeMap<String, (String, usize)>,
    feedback: Cow<'a, FeedbackSpectrum>,
}

fn readable<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let found = u32::deserialize(deserializer)?;
    let refusal =
        format!("these models have format version {found}, not {VERSION}; upgrade etiology");
    (found == VERSION).then_some(found).ok_or_else(|| D::Error::custom(refusal))
}

impl Serialize for GoodnessModels {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = Stored {
            version: VERSION,
            bandwidth: self.params().smoothing().to_string(),
            variables: self.params().variables().into(),
            confirmed: (self.confirmed.iter())
                .map(|(case, place)| (format!("{case:016x}"), place.clone()))
                .collect(),
            feedback: Cow::Borrowed(self.feedback()),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for GoodnessModels {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::deserialize(deserializer)?;
        let params = GoodnessParams::new()
            .with_smoothing(stored.bandwidth.parse().map_err(D::Error::custom)?)
            .with_variables(stored.variables.into_owned());
        let mut models =
            Self::fit(stored.feedback.into_owned(), params).map_err(D::Error::custom)?;
        for (case, place) in stored.confirmed {
            models
                .confirmed
                .insert(u64::from_str_radix(&case, 16).map_err(D::Error::custom)?, place);
        }
        Ok(models)
    }
}
