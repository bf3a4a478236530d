//! The stored form of a hit spectrum, in which parts of one travel between processes.

use std::borrow::Cow;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{HitSpectrum, Hits, Outcome};

pub(crate) const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    components: Vec<Cow<'a, str>>,
    runs: Vec<StoredRun<'a>>,
}

#[derive(Serialize, Deserialize)]
struct StoredRun<'a> {
    name: Cow<'a, str>,
    outcome: Outcome,
    hits: Cow<'a, Hits>,
}

pub(crate) fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(D::Error::custom(format!(
            "the spectrum has format version {other}, and this release reads version {VERSION}; upgrade etiology"
        ))),
    }
}

impl Serialize for Hits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.iter().collect::<Vec<_>>().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Hits {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Vec::<usize>::deserialize(deserializer)?.into_iter().collect())
    }
}

impl Serialize for HitSpectrum {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let runs = self.runs().iter().map(|run| StoredRun {
            name: run.name().into(),
            outcome: run.outcome(),
            hits: Cow::Borrowed(run.hits()),
        });
        let components = self.components().map(Cow::from).collect();
        Stored { version: VERSION, components, runs: runs.collect() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for HitSpectrum {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::deserialize(deserializer)?;
        let mut spectrum = Self::new();
        for (index, name) in stored.components.iter().enumerate() {
            if spectrum.add_component(name).map_err(D::Error::custom)? != index {
                return Err(D::Error::custom(format!("component {name:?} is listed twice")));
            }
        }
        for StoredRun { name, outcome, hits } in stored.runs {
            spectrum.add_run(&name, outcome, hits.into_owned()).map_err(D::Error::custom)?;
        }
        Ok(spectrum)
    }
}
