use std::fmt;

/// The content of one cell. Booleans are the texts `true` and `false`.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Value {
    /// A finite number.
    Number(f64),
    /// A category or an ordered level.
    Text(String),
}

impl Value {
    /// The number, unless this is text.
    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(_) => None,
        }
    }

    /// The truth value of exactly `true` or `false`.
    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Text(text) => text.parse().ok(),
            Self::Number(_) => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<i32> for Value {
    fn from(number: i32) -> Self {
        Self::Number(number.into())
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Text(truth.to_string())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

/// Whole numbers are integers (4, not 4.0) and `true` and `false` are booleans, as the programs that
/// take them expect.
#[cfg(feature = "serde")]
impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        match (self, self.as_bool()) {
            (_, Some(truth)) => serializer.serialize_bool(truth),
            (Self::Text(text), _) => serializer.serialize_str(text),
            (Self::Number(whole), _) if whole.fract() == 0.0 && whole.abs() <= EXACT => {
                serializer.serialize_i64(*whole as i64)
            }
            (Self::Number(number), _) => serializer.serialize_f64(*number),
        }
    }
}
