//! A configuration space, as a TOML file.
//!
//! ```toml
//! [options]
//! journal = ["wal", "delete", "off"]
//! fsync = [true, false]
//! preset = { ordered = ["fast", "medium", "slow"] }
//! vm.swappiness = { min = 0, max = 100, step = 10 }
//! cache_mib = { min = 1, max = 4096, log = true }
//!
//! [fault]
//! journal = "delete"
//! fsync = true
//! preset = "slow"
//! vm.swappiness = 60
//! cache_mib = 2
//!
//! [[forbid]]
//! journal = "off"
//! fsync = [false]
//! ```

mod entry;

use std::path::Path;

use etiology_table::{Value, position_of};
use itertools::Itertools;
use toml::de::{DeTable, DeValue};

use self::entry::{Entry, Source};
use crate::{Error, text};

/// More than any system has, and few enough to look names up one by one.
const MAX_OPTIONS: usize = 2000;

/// What a space file says.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SpaceFile {
    /// Each option's name and values, in the file's order.
    pub options: Vec<(String, Values)>,
    /// The faulty configuration, with a value for every option.
    pub fault: Option<Vec<(String, Value)>>,
    /// Combinations to rule out: those in which each named option has one of the values beside it.
    pub forbid: Vec<Vec<(String, Vec<Value>)>>,
}

/// The values that one option may take.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// A list.
    Choices(Vec<Value>),
    /// A list, lowest first.
    Ordered(Vec<Value>),
    /// Numbers between two bounds, both included.
    Range {
        /// The least.
        min: f64,
        /// The greatest.
        max: f64,
        /// The distance between neighbours; 1 unless given, if both bounds are integers.
        step: Option<f64>,
        /// Whether ratios matter rather than differences.
        log: bool,
    },
}

impl Values {
    /// In a range, `"4"` can only be the number.
    fn conform(&self, value: Value) -> Value {
        let number = value.to_string().parse().ok().filter(|number: &f64| number.is_finite());
        number.filter(|_| matches!(self, Self::Range { .. })).map_or(value, Value::Number)
    }

    fn hold(&self, value: &Value) -> bool {
        match self {
            Self::Choices(values) | Self::Ordered(values) => {
                values.iter().any(|own| own.to_string() == value.to_string())
            }
            Self::Range { min, max, .. } => {
                value.as_number().is_some_and(|v| *min <= v && v <= *max)
            }
        }
    }
}

/// Reads a space.
pub fn read(path: &Path) -> Result<SpaceFile, Error> {
    let text = text::read_toml(path)?;
    let source = Source { path, text: &text };
    let root = DeTable::parse(&text)
        .map_err(|error| source.error(error.span().map_or(0, |s| s.start), error.message()))?;
    let sections = source.entries(root.get_ref());
    let section = |name| sections.iter().find(|section| section.name.eq_ignore_ascii_case(name));
    let known = ["options", "fault", "forbid"];
    if let Some(stray) = sections.iter().find(|section| position_of(&section.name, known).is_err())
    {
        return Err(stray.error("is not one of the sections [options], [fault] and [[forbid]]"));
    }
    let missing = || Error::malformed(path, "has no options; list them under [options]");
    let options = section("options").ok_or_else(missing)?.leaves(is_description)?;
    if options.is_empty() {
        return Err(missing());
    } else if options.len() > MAX_OPTIONS {
        return Err(Error::too_large(path, format!("has more than {MAX_OPTIONS} options")));
    }
    let described = |option: &Entry| Ok::<_, Error>((option.name.clone(), values(option)?));
    let mut space =
        SpaceFile { options: options.iter().map(described).try_collect()?, ..SpaceFile::default() };
    space.fault = section("fault").map(|fault| space.fault_from(fault)).transpose()?;
    for rule in section("forbid").map_or_else(Vec::new, Entry::items) {
        space.forbid.push(space.rule_from(&rule)?);
    }
    Ok(space)
}

/// Tells `cache = { min = 1, max = 9 }` from the dotted names `heap.min = [1, 2]` and `heap.max`.
fn is_description(table: &DeTable) -> bool {
    let scalar = |value: &DeValue| !value.is_array() && !value.is_table();
    let lists = ["values", "ordered"];
    table.is_empty()
        || table.iter().any(|(key, v)| scalar(v.get_ref()) || lists.contains(&&**key.get_ref()))
}

fn values(option: &Entry) -> Result<Values, Error> {
    const FORMS: &str = "needs a list of values, or { min = …, max = … }, or { ordered = […] }";
    let Some(fields) = option.fields() else {
        return if option.value.is_array() {
            option.list().map(Values::Choices)
        } else {
            Err(option.error(FORMS))
        };
    };
    let field = |name: &str| fields.iter().find(|field| field.name == name);
    let range_keys = ["min", "max", "step", "log"];
    match (&fields[..], field("min"), field("max")) {
        ([only], ..) if only.name == "values" => only.list().map(Values::Choices),
        ([only], ..) if only.name == "ordered" => only.list().map(Values::Ordered),
        (_, Some(low), Some(high)) => {
            if let Some(stray) = fields.iter().find(|field| !range_keys.contains(&&*field.name)) {
                return Err(stray.error("is not one of min, max, step and log"));
            }
            let (min, max) = (low.number()?, high.number()?);
            let whole = low.value.is_integer() && high.value.is_integer();
            let step = field("step").map(Entry::number).transpose()?.or(whole.then_some(1.0));
            let log = field("log").map(Entry::truth).transpose()?.unwrap_or(false);
            Ok(Values::Range { min, max, step, log })
        }
        _ => Err(option.error(FORMS)),
    }
}

impl SpaceFile {
    fn option(&self, entry: &Entry) -> Result<&(String, Values), Error> {
        let names = self.options.iter().map(|(name, _)| name.as_str());
        match position_of(&entry.name, names) {
            Ok(position) => Ok(&self.options[position]),
            Err(etiology_table::Error::UnknownColumn { nearest: Some(nearest), .. }) => {
                Err(entry.error(format!("is not under [options]; did you mean {nearest:?}?")))
            }
            Err(_) => Err(entry.error("is not under [options]")),
        }
    }

    /// A faulty number may lie outside the space. A text that does is more likely mistyped.
    fn fault_from(&self, section: &Entry) -> Result<Vec<(String, Value)>, Error> {
        let mut fault = Vec::new();
        for entry in section.leaves(|_| false)? {
            let (name, allowed) = self.option(&entry)?;
            let value = allowed.conform(entry.scalar()?);
            if value.as_number().is_none() && !allowed.hold(&value) {
                let advice = "list it under [options], and [[forbid]] it if it must go";
                return Err(entry.error(format!("never takes the value {value}; {advice}")));
            }
            fault.push((name.clone(), value));
        }
        match self.options.iter().find(|(name, _)| fault.iter().all(|(given, _)| given != name)) {
            Some((name, _)) => Err(section.error(format!("has no value for {name:?}; add it"))),
            None => Ok(fault),
        }
    }

    /// A mistyped value would leave a dangerous combination allowed, so it is an error.
    fn rule_from(&self, rule: &Entry) -> Result<Vec<(String, Vec<Value>)>, Error> {
        let term = |entry: &Entry| {
            let (name, allowed) = self.option(entry)?;
            let values =
                entry.list()?.into_iter().map(|value| allowed.conform(value)).collect_vec();
            match values.iter().find(|value| !allowed.hold(value)) {
                Some(stray) => Err(entry.error(format!("never takes the value {stray}"))),
                None => Ok((name.clone(), values)),
            }
        };
        rule.leaves(|_| false)?.iter().map(term).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<SpaceFile, Error> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        read(file.path())
    }

    #[test]
    fn every_form_of_option_is_read_in_order() {
        let space = parse(
            "[options]\nvm.swappiness = { min = 0, max = 1_00 }\nheap.min = [0x10, 'auto']\n\
             fsync = [true, false]\n[options.rate]\nmin = 0.5\nmax = 2\nlog = true\n\
             [options.preset]\nordered = ['fast', 'slow']\n\
             [[forbid]]\nfsync = false\n'vm.swappiness' = [0, '1']",
        );
        let space = space.unwrap();
        let range = |min, max, step, log| Values::Range { min, max, step, log };
        let expected = [
            ("vm.swappiness", range(0.0, 100.0, Some(1.0), false)),
            ("heap.min", Values::Choices(vec![16.into(), "auto".into()])),
            ("fsync", Values::Choices(vec![true.into(), false.into()])),
            ("rate", range(0.5, 2.0, None, true)),
            ("preset", Values::Ordered(vec!["fast".into(), "slow".into()])),
        ];
        assert_eq!(space.options, expected.map(|(name, values)| (name.to_owned(), values)));
        assert_eq!(space.forbid[0][1], ("vm.swappiness".into(), vec![0.into(), 1.into()]));
    }

    #[test]
    fn mistakes_are_named_with_their_line() {
        for (rest, line, message) in [
            ("size = { min = 1, max = 2, steps = 1 }", 3, r#""steps" is not one of"#),
            ("size = 4", 3, "needs a list"),
            ("size = []", 3, "has no values"),
            ("size = [nan]", 3, "finite"),
            ("size = [9007199254740993]", 3, "in quotes"),
            ("a.b = [1]\n'a.b' = [2]", 4, "twice"),
            ("size = [1]\n[fault]\nmode = 'wal'", 4, r#"no value for "size""#),
            ("[fault]\nmdoe = 'wal'", 4, r#"did you mean "mode""#),
            ("[[forbid]]\nmode = 'WAL'", 4, "never takes the value WAL"),
            ("[fault]\nmode = 'WAL'", 4, "never takes the value WAL"),
            ("[forbidden]", 3, "not one of the sections"),
            ("size = [1,, 2]", 3, ""),
        ] {
            let error = parse(&format!("[options]\nmode = ['wal', 'off']\n{rest}")).unwrap_err();
            assert!(error.line() == Some(line) && error.to_string().contains(message), "{error}");
        }
    }
}
