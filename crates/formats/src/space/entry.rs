//! TOML values that know their name and their line.

use std::fmt::Display;
use std::path::Path;

use etiology_table::Value;
use itertools::Itertools;
use toml::de::{DeTable, DeValue};

use crate::{Error, text};

#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) path: &'a Path,
    pub(super) text: &'a str,
}

#[derive(Clone)]
pub(super) struct Entry<'a> {
    pub(super) name: String,
    pub(super) value: &'a DeValue<'a>,
    offset: usize,
    source: Source<'a>,
}

impl<'a> Source<'a> {
    pub(super) fn error(self, offset: usize, message: impl Display) -> Error {
        Error::malformed(self.path, message).at_line(text::line_of(self.text.as_bytes(), offset))
    }

    pub(super) fn entries(self, table: &'a DeTable<'a>) -> Vec<Entry<'a>> {
        let entries = table.iter().map(|(key, value)| Entry {
            name: key.get_ref().to_string(),
            value: value.get_ref(),
            offset: key.span().start,
            source: self,
        });
        entries.collect()
    }
}

impl Entry<'_> {
    pub(super) fn error(&self, message: impl Display) -> Error {
        self.source.error(self.offset, format!("{:?} {message}", self.name))
    }

    pub(super) fn fields(&self) -> Option<Vec<Self>> {
        self.value.as_table().map(|table| self.source.entries(table))
    }

    /// The entries of a table under their dotted names, as `vm.swappiness` is typed. A table within
    /// it stays whole if `is_leaf` says so.
    pub(super) fn leaves(&self, is_leaf: fn(&DeTable) -> bool) -> Result<Vec<Self>, Error> {
        let mut leaves = Vec::new();
        for field in self.fields().ok_or_else(|| self.error("must be a table"))? {
            if field.value.as_table().is_none_or(is_leaf) {
                leaves.push(field);
            } else {
                let dotted =
                    |leaf: Self| Self { name: format!("{}.{}", field.name, leaf.name), ..leaf };
                leaves.extend(field.leaves(is_leaf)?.into_iter().map(dotted));
            }
        }
        let twice = leaves.iter().duplicates_by(|leaf| &leaf.name).next();
        twice.map(|leaf| leaf.error("is given twice")).map_or(Ok(leaves), Err)
    }

    /// The items of a list; anything else is a list of one.
    pub(super) fn items(&self) -> Vec<Self> {
        let Some(items) = self.value.as_array() else { return vec![self.clone()] };
        let items = items.iter().map(|item| (item.get_ref(), item.span().start));
        items.map(|(value, offset)| Self { value, offset, ..self.clone() }).collect()
    }

    pub(super) fn list(&self) -> Result<Vec<Value>, Error> {
        let values: Vec<_> = self.items().iter().map(Self::scalar).try_collect()?;
        if values.is_empty() {
            Err(self.error("has no values; give at least one"))
        } else {
            Ok(values)
        }
    }

    pub(super) fn scalar(&self) -> Result<Value, Error> {
        match self.value {
            DeValue::String(text) => Ok(Value::Text(text.to_string())),
            DeValue::Boolean(truth) => Ok(Value::from(*truth)),
            DeValue::Integer(_) | DeValue::Float(_) => self.number().map(Value::Number),
            _ => Err(self.error("needs a number, a text in quotes, true or false")),
        }
    }

    pub(super) fn number(&self) -> Result<f64, Error> {
        let number = match self.value {
            DeValue::Integer(digits) => {
                let whole = i64::from_str_radix(digits.as_str(), digits.radix()).ok();
                let exact = whole.filter(|whole| whole.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS);
                Some(exact.ok_or_else(|| self.error("is beyond 2^53; put it in quotes"))? as f64)
            }
            DeValue::Float(digits) => digits.as_str().parse().ok(),
            _ => None,
        };
        number.filter(|n| n.is_finite()).ok_or_else(|| self.error("must be a finite number"))
    }

    pub(super) fn truth(&self) -> Result<bool, Error> {
        self.value.as_bool().ok_or_else(|| self.error("must be true or false"))
    }
}
