use etiology_table::{Kind, Value};
use foldhash::HashMap;

use super::{Domain, Range};
use crate::Error;

/// Numbers each value of one option. The values to search come first, lowest first; values met
/// later in measurements, inside the domain or not, are numbered after them.
#[derive(Clone, Debug)]
pub(crate) struct Levels {
    kind: Kind,
    values: Vec<Value>,
    searched: usize,
    range: Option<Range>,
    codes: HashMap<String, u32>,
}

impl Levels {
    pub(super) fn new(option: &str, domain: Domain) -> Result<Self, Error> {
        let (kind, mut values, range) = match domain {
            Domain::Ordered(values) => (Kind::Ordered, values, None),
            Domain::Choices(values) if values.iter().all(|v| v.as_number().is_some()) => {
                (Kind::Numeric, values, None)
            }
            Domain::Choices(values) => (Kind::Categorical, values, None),
            Domain::Range(range) => {
                range.check().map_err(|reason| Error::Range { option: option.into(), reason })?;
                (Kind::Numeric, range.rungs().into_iter().map(Value::from).collect(), Some(range))
            }
        };
        values.retain(|value| value.as_number().is_none_or(f64::is_finite));
        if kind == Kind::Numeric {
            values.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        }
        let mut levels =
            Self { kind, values: Vec::new(), searched: 0, range, codes: HashMap::default() };
        for value in &values {
            levels.intern(value);
        }
        levels.searched = levels.values.len();
        if values.is_empty() { Err(Error::NoValues { option: option.into() }) } else { Ok(levels) }
    }

    /// The same option with one value left.
    pub(super) fn only(&self, value: &Value) -> Self {
        let numeric = self.kind == Kind::Numeric && value.as_number().is_some();
        Self {
            kind: if numeric { Kind::Numeric } else { Kind::Categorical },
            values: vec![value.clone()],
            searched: 1,
            range: None,
            codes: [(value.to_string(), 0)].into_iter().collect(),
        }
    }

    pub(crate) fn kind(&self) -> Kind {
        self.kind
    }

    pub(crate) fn searched(&self) -> &[Value] {
        &self.values[..self.searched]
    }

    pub(crate) fn value(&self, code: u32) -> &Value {
        &self.values[code as usize]
    }

    /// A value in the domain's own form: a file may hold `4` as text and a space as a number.
    pub(super) fn canonical(&self, value: &Value) -> Value {
        if let Some(&code) = self.codes.get(&value.to_string()) {
            return self.value(code).clone();
        }
        let number = match value {
            Value::Number(number) => Some(*number),
            Value::Text(text) => text.parse().ok().filter(|_| self.kind == Kind::Numeric),
        };
        number.map_or_else(|| value.clone(), |number| Value::Number(number + 0.0))
    }

    pub(super) fn code(&self, value: &Value) -> Option<u32> {
        self.codes.get(&self.canonical(value).to_string()).copied()
    }

    pub(super) fn intern(&mut self, value: &Value) -> u32 {
        let value = self.canonical(value);
        *self.codes.entry(value.to_string()).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        })
    }

    pub(super) fn in_range(&self, value: &Value) -> bool {
        self.range.zip(value.as_number()).is_some_and(|(range, number)| range.contains(number))
    }

    pub(super) fn allows(&self, code: u32) -> bool {
        (code as usize) < self.searched || self.in_range(self.value(code))
    }

    /// What a model sees of a value: the number itself, or the level's index. NaN where the value
    /// has no place among the others.
    pub(crate) fn position(&self, code: u32) -> f64 {
        match self.kind {
            Kind::Numeric => self.value(code).as_number().unwrap_or(f64::NAN),
            Kind::Ordered if code as usize >= self.searched => f64::NAN,
            _ => code.into(),
        }
    }
}
