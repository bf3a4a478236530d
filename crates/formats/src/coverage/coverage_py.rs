//! `coverage json --show-contexts`: for each file and line, the contexts that ran it.
//!
//! The report repeats every context under `functions` and `classes`, and can be gigabytes long, so
//! it is visited in one pass and never built as a tree.

use std::fmt;
use std::path::Path;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::contexts::Contexts;
use super::json;
use super::recording::{FileId, LineId};
use crate::Error;

/// The newest `meta.format`. Formats 1 to 3 agree on everything that is read here.
const FORMAT: u32 = 3;

pub(super) fn read(path: &Path, contexts: &mut Contexts) -> Result<(), Error> {
    let mut state = State { contexts, named_hits: 0 };
    json::read(path, Cursor { state: &mut state, place: Place::Report })?;
    if state.named_hits == 0 {
        let advice = "does not say which test ran which line; record it with `pytest --cov \
                      --cov-context=test`, then write it with `coverage json --show-contexts`";
        return Err(Error::malformed(path, advice));
    }
    Ok(())
}

/// The test that a context belongs to: without the static context that coverage.py puts in front,
/// or the phase that pytest-cov puts behind. The empty context, of imports, belongs to none.
fn test_of(context: &str) -> Option<&str> {
    let context = context.trim();
    let phases = ["|run", "|setup", "|teardown"];
    let test = phases.iter().find_map(|phase| context.strip_suffix(phase)).unwrap_or(context);
    let is_label = |label: &str| !label.contains('[') && !label.contains("::");
    let test = test.split_once('|').filter(|(label, _)| is_label(label)).map_or(test, |cut| cut.1);
    (!test.is_empty()).then_some(test)
}

struct State<'a> {
    contexts: &'a mut Contexts,
    named_hits: u64,
}

#[derive(Clone, Copy)]
enum Place {
    Report,
    Files,
    File(FileId),
    Lines(FileId),
    Line(LineId),
    Context(LineId),
}

struct Cursor<'s, 'a> {
    state: &'s mut State<'a>,
    place: Place,
}

#[derive(Deserialize)]
struct Meta {
    #[serde(default)]
    format: u32,
}

impl<'a> Cursor<'_, 'a> {
    fn at(&mut self, place: Place) -> Cursor<'_, 'a> {
        Cursor { state: self.state, place }
    }
}

impl<'de> DeserializeSeed<'de> for Cursor<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.place {
            Place::Context(_) => deserializer.deserialize_str(self),
            Place::Line(_) => deserializer.deserialize_seq(self),
            _ => deserializer.deserialize_map(self),
        }
    }
}

impl<'de> Visitor<'de> for Cursor<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.place {
            Place::Context(_) => "the name of a context",
            Place::Line(_) => "a list of contexts",
            _ => "an object",
        })
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<(), M::Error> {
        while let Some(key) = map.next_key::<String>()? {
            let recording = &mut self.state.contexts.recording;
            let inner = match (self.place, key.as_str()) {
                (Place::Report, "files") => Place::Files,
                (Place::Files, path) => Place::File(recording.file(path)),
                (Place::File(file), "contexts") => Place::Lines(file),
                (Place::Lines(file), number) => match number.parse::<i64>().map(u32::try_from) {
                    Ok(Ok(number @ 1..)) => Place::Line(recording.line(file, number)),
                    // An empty module runs "line 0", and old releases leak arcs' negative ends.
                    Ok(_) => {
                        map.next_value::<IgnoredAny>()?;
                        continue;
                    }
                    Err(_) => {
                        return Err(de::Error::custom(format!("{number:?} is no line number")));
                    }
                },
                (Place::File(file), "executed_lines" | "missing_lines") => {
                    for number in map.next_value::<Vec<u32>>()?.into_iter().filter(|&n| n > 0) {
                        recording.line(file, number);
                    }
                    continue;
                }
                (Place::Report, "meta") => {
                    check(&map.next_value()?).map_err(de::Error::custom)?;
                    continue;
                }
                _ => {
                    map.next_value::<IgnoredAny>()?;
                    continue;
                }
            };
            map.next_value_seed(self.at(inner))?;
        }
        Ok(())
    }

    fn visit_seq<S: SeqAccess<'de>>(mut self, mut contexts: S) -> Result<(), S::Error> {
        if let Place::Line(line) = self.place {
            while contexts.next_element_seed(self.at(Place::Context(line)))?.is_some() {}
        }
        Ok(())
    }

    fn visit_str<E: de::Error>(self, context: &str) -> Result<(), E> {
        if let (Place::Context(line), Some(test)) = (self.place, test_of(context)) {
            let test = self.state.contexts.named(test);
            self.state.contexts.hit(test, line);
            self.state.named_hits += 1;
        }
        Ok(())
    }
}

fn check(meta: &Meta) -> Result<(), String> {
    match meta.format {
        ..=FORMAT => Ok(()),
        newer => Err(format!("report format {newer} is newer than {FORMAT}; upgrade etiology")),
    }
}
