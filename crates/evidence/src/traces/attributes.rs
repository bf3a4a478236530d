//! Attributes as state, each distinct pair of key and value stored once.

use std::ops::Range;

use etiology_spectra::Value;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

/// A key with more labels than this holds ids, which say nothing about other spans.
const MAX_LABELS: usize = 1000;
const MAX_KEYS: usize = 4096;
const MAX_PER_SPAN: usize = 32;
/// Eleven significant bits keep whole numbers to 2,048 exact, and the table small.
const DROPPED_BITS: u64 = (1 << 42) - 1;

/// Parts of the keys that report how a span ended, or what number it happened to get. As state
/// they would predict a failure perfectly and explain nothing.
const NOT_STATE: [&str; 12] = [
    "status",
    "error",
    "exception",
    "response",
    "retry",
    "resend",
    "duration",
    "thread.",
    "peer.port",
    "client.port",
    "span.kind",
    "sampler.",
];

#[derive(Debug, Default)]
struct Key {
    ignored: bool,
    labels: IndexMap<Box<str>, u32, RandomState>,
    numbers: foldhash::HashMap<u64, u32>,
}

#[derive(Clone, Copy, Debug)]
enum Stored {
    Label(usize),
    Number(f64),
}

/// Lists of attributes, four bytes for each.
#[derive(Debug, Default)]
pub(super) struct Attributes {
    keys: IndexMap<Box<str>, Key, RandomState>,
    pairs: Vec<(usize, Stored)>,
    lists: Vec<u32>,
}

/// One stored attribute.
pub(super) struct Attribute<'a> {
    /// Equal for equal keys.
    pub(super) key_code: u32,
    /// Equal for equal keys with equal values.
    pub(super) code: u32,
    pub(super) key: &'a str,
    pub(super) value: Value<'a>,
}

impl Attributes {
    pub(super) fn store(&mut self, attributes: &[(&str, Value<'_>)]) -> Range<u32> {
        let start = self.lists.len();
        for &(key, value) in attributes {
            if let Some(code) = self.intern(key, value) {
                self.lists.push(code);
            }
            if self.lists.len() - start == MAX_PER_SPAN {
                break;
            }
        }
        start as u32..self.lists.len() as u32
    }

    fn intern(&mut self, name: &str, value: Value<'_>) -> Option<u32> {
        let index = match self.keys.get_index_of(name) {
            Some(index) => index,
            None if self.keys.len() == MAX_KEYS => return None,
            None => {
                let lower = name.to_lowercase();
                let ignored = NOT_STATE.iter().any(|part| lower.contains(part));
                self.keys.insert_full(name.into(), Key { ignored, ..Key::default() }).0
            }
        };
        let key = &mut self.keys[index];
        let next = self.pairs.len() as u32;
        let stored = match value {
            _ if key.ignored => return None,
            Value::Number(number) if number.is_finite() => {
                let bits = number.to_bits() & !DROPPED_BITS;
                let code = *key.numbers.entry(bits).or_insert(next);
                if code != next {
                    return Some(code);
                }
                Stored::Number(f64::from_bits(bits))
            }
            Value::Category(label) => {
                if let Some(&code) = key.labels.get(label) {
                    return Some(code);
                }
                key.ignored = key.labels.len() == MAX_LABELS;
                Stored::Label(key.labels.insert_full(label.into(), next).0)
            }
            _ => return None,
        };
        self.pairs.push((index, stored));
        Some(next)
    }

    pub(super) fn list(&self, list: &Range<u32>) -> impl Iterator<Item = Attribute<'_>> {
        let codes = &self.lists[list.start as usize..list.end as usize];
        codes.iter().filter_map(|&code| self.get(code))
    }

    /// For each code of a number, the shortest decimal that is stored as it, and that as text.
    pub(super) fn decimals(&self) -> Vec<Option<(f64, String)>> {
        let decimal = |&(_, stored): &(usize, Stored)| {
            let Stored::Number(low) = stored else { return None };
            let middle = f64::from_bits(low.to_bits() | (DROPPED_BITS >> 1));
            let rounded = (0..5).flat_map(|digits| [low, middle].map(|x| format!("{x:.digits$e}")));
            let mut rounded = rounded.filter_map(|text| text.parse::<f64>().ok());
            let number =
                rounded.find(|x| x.to_bits() & !DROPPED_BITS == low.to_bits()).unwrap_or(low);
            Some((number, number.to_string()))
        };
        self.pairs.iter().map(decimal).collect()
    }

    pub(super) fn get(&self, code: u32) -> Option<Attribute<'_>> {
        let (index, stored) = self.pairs[code as usize];
        let (name, key) = self.keys.get_index(index).filter(|(_, key)| !key.ignored)?;
        let value = match stored {
            Stored::Label(label) => Value::Category(key.labels.get_index(label)?.0),
            Stored::Number(number) => Value::Number(number),
        };
        Some(Attribute { key_code: index as u32, code, key: name, value })
    }
}
