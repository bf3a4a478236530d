use std::fmt;
use std::sync::Arc;

use etiology_table::Value;

/// A value for each option of a [`Space`](crate::Space), in the space's order.
#[derive(Clone, Debug, PartialEq)]
pub struct Configuration {
    pub(super) names: Arc<[String]>,
    pub(super) values: Vec<Value>,
}

impl Configuration {
    /// The value of an option.
    pub fn get(&self, option: &str) -> Option<&Value> {
        self.iter().find(|(name, _)| *name == option).map(|(_, value)| value)
    }

    /// The value of a numeric option.
    pub fn number(&self, option: &str) -> Option<f64> {
        self.get(option)?.as_number()
    }

    /// Each option's name and value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> + Clone {
        self.names.iter().map(String::as_str).zip(&self.values)
    }

    /// The values, in the space's order.
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    /// A copy in which `option`, if there is one of that name, has another value.
    pub fn with(&self, option: &str, value: impl Into<Value>) -> Self {
        let mut changed = self.clone();
        if let Some(position) = self.names.iter().position(|name| name == option) {
            changed.values[position] = value.into();
        }
        changed
    }
}

impl fmt::Display for Configuration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, (name, value)) in self.iter().enumerate() {
            write!(f, "{}{name}={value}", if position == 0 { "" } else { " " })?;
        }
        Ok(())
    }
}
