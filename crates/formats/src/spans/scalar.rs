//! JSON values that exporters write as text or as numbers, as they please.

use std::borrow::Cow;
use std::fmt;

use etiology_evidence::traces::Value;
use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

#[derive(Debug, Default)]
pub(super) enum Scalar<'a> {
    /// Null, a list or an object.
    #[default]
    Other,
    Integer(i64),
    Float(f64),
    /// Also `true` and `false`.
    Text(Cow<'a, str>),
}

impl Scalar<'_> {
    pub(super) fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Other => "".into(),
            Self::Integer(number) => number.to_string().into(),
            Self::Float(number) => number.to_string().into(),
            Self::Text(text) => text.as_ref().into(),
        }
    }

    pub(super) fn value(&self) -> Value<'_> {
        match self {
            Self::Other => Value::Missing,
            Self::Integer(number) => Value::Number(*number as f64),
            Self::Float(number) => Value::Number(*number),
            Self::Text(text) => Value::Category(text),
        }
    }

    /// The value of something that is declared a number, even if it is in quotes.
    pub(super) fn number(&self) -> Value<'_> {
        match self {
            Self::Text(text) => text.parse().map_or(Value::Missing, Value::Number),
            _ => self.value(),
        }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Scalar<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyScalar)
    }
}

struct AnyScalar;

impl<'de> Visitor<'de> for AnyScalar {
    type Value = Scalar<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text or a number")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Scalar::Other)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        Ok(Scalar::Text(if value { "true" } else { "false" }.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self::Value, E> {
        Ok(Scalar::Integer(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self::Value, E> {
        Ok(i64::try_from(value)
            .map_or_else(|_| Scalar::Text(value.to_string().into()), Scalar::Integer))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Self::Value, E> {
        Ok(Scalar::Float(value))
    }

    fn visit_borrowed_str<E>(self, value: &'de str) -> Result<Self::Value, E> {
        Ok(Scalar::Text(value.into()))
    }

    fn visit_str<E>(self, value: &str) -> Result<Self::Value, E> {
        Ok(Scalar::Text(value.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_seq(list).map(|_| Scalar::Other)
    }

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_map(object).map(|_| Scalar::Other)
    }
}

/// Reads a time that counts units of `UNIT` nanoseconds, as nanoseconds.
pub(super) fn time<'de, D: Deserializer<'de>, const UNIT: i64>(from: D) -> Result<i64, D::Error> {
    let scalar = Scalar::deserialize(from)?;
    let nanoseconds = match &scalar {
        Scalar::Integer(count) => count.checked_mul(UNIT),
        Scalar::Float(count) => super::clock::scaled(*count, UNIT),
        Scalar::Text(text) => text.parse::<i64>().ok().and_then(|count| count.checked_mul(UNIT)),
        Scalar::Other => None,
    };
    let unit = if UNIT == 1 { "nanoseconds" } else { "microseconds" };
    nanoseconds
        .ok_or_else(|| de::Error::custom(format!("{:?} is not a time in {unit}", scalar.text())))
}

/// Reads null as the default, which is how Go writes an empty list.
pub(super) fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    from: D,
) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}
