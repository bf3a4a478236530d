use std::collections::{BTreeSet, HashMap};

use crate::{Error, Value};

/// What a column's values mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Numbers.
    Numeric,
    /// Texts with no order among them.
    Categorical,
    /// Texts in a stated order, such as `fast`, `medium`, `slow`.
    Ordered,
}

/// One named variable. Every kind is stored as numbers: a text is its index in
/// [`levels`](Self::levels), and a missing cell is NaN.
#[derive(Clone, Debug)]
pub struct Column {
    name: String,
    kind: Kind,
    levels: Vec<String>,
    values: Vec<f64>,
}

impl Column {
    /// A column of numbers. Whatever is not finite counts as missing.
    pub fn numeric(name: impl Into<String>, mut values: Vec<f64>) -> Self {
        for value in &mut values {
            // Adding zero turns -0 into 0, so that equal values have equal bits.
            *value = if value.is_finite() { *value + 0.0 } else { f64::NAN };
        }
        Self { name: name.into(), kind: Kind::Numeric, levels: Vec::new(), values }
    }

    /// A column of texts. Its levels are sorted, so they do not depend on the order of the rows.
    pub fn categorical<'a>(
        name: impl Into<String>,
        cells: impl IntoIterator<Item = Option<&'a str>>,
    ) -> Self {
        let cells: Vec<_> = cells.into_iter().collect();
        let mut sorted = BTreeSet::new();
        sorted.extend(cells.iter().flatten().copied());
        let levels: Vec<&str> = sorted.into_iter().collect();
        let code = |text| levels.binary_search(&text).ok();
        let values = cells.iter().map(|cell| cell.and_then(code).map_or(f64::NAN, |c| c as f64));
        Self {
            name: name.into(),
            kind: Kind::Categorical,
            values: values.collect(),
            levels: levels.into_iter().map(str::to_owned).collect(),
        }
    }

    /// Numeric if every cell present is a number, and otherwise categorical.
    pub fn from_values(name: impl Into<String>, cells: &[Option<Value>]) -> Self {
        let numbers =
            cells.iter().map(|cell| cell.as_ref().map_or(Some(f64::NAN), Value::as_number));
        if let Some(numbers) = numbers.collect() {
            return Self::numeric(name, numbers);
        }
        let texts: Vec<_> = cells.iter().map(|cell| cell.as_ref().map(Value::to_string)).collect();
        Self::categorical(name, texts.iter().map(Option::as_deref))
    }

    /// The same cells as levels in the given order, lowest first.
    pub fn ordered(&self, levels: impl IntoIterator<Item: Into<String>>) -> Result<Self, Error> {
        let levels: Vec<String> = levels.into_iter().map(Into::into).collect();
        let codes: HashMap<&str, usize> = levels.iter().map(String::as_str).zip(0..).collect();
        let code = |value: Value| {
            let value = value.to_string();
            let code = codes.get(value.as_str()).map(|&code| code as f64);
            code.ok_or_else(|| Error::UnknownLevel { name: self.name.clone(), value })
        };
        let cells = (0..self.values.len()).map(|row| self.get(row).map_or(Ok(f64::NAN), code));
        let values = cells.collect::<Result<_, _>>()?;
        Ok(Self { name: self.name.clone(), kind: Kind::Ordered, levels, values })
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What its values mean.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The texts that its values index; empty for a numeric column.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    /// One number a row: the value or the level's index, NaN where missing.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The cell in `row`, unless it is missing or beyond the last row.
    pub fn get(&self, row: usize) -> Option<Value> {
        self.decode(*self.values.get(row)?)
    }

    /// What one of [`values`](Self::values) stands for.
    pub fn decode(&self, code: f64) -> Option<Value> {
        match self.kind {
            _ if !code.is_finite() => None,
            Kind::Numeric => Some(Value::Number(code)),
            _ => self.levels.get(code as usize).cloned().map(Value::Text),
        }
    }

    /// How this column stores `value`, if it can hold it.
    pub fn encode(&self, value: &Value) -> Option<f64> {
        if self.kind == Kind::Numeric {
            return value.as_number().filter(|number| number.is_finite());
        }
        let text = value.to_string();
        self.levels.iter().position(|level| *level == text).map(|code| code as f64)
    }

    /// The different [`values`](Self::values) present, in increasing order.
    pub fn distinct(&self) -> Vec<f64> {
        let mut values: Vec<f64> = self.values.iter().copied().filter(|v| !v.is_nan()).collect();
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        values
    }

    /// Whether all the cells present are equal.
    pub fn is_constant(&self) -> bool {
        let mut present = self.values.iter().filter(|value| !value.is_nan());
        present.next().is_none_or(|first| present.all(|value| value == first))
    }

    /// The given rows, in the given order. A row beyond the last is missing.
    pub fn select(&self, rows: &[usize]) -> Self {
        let values = rows.iter().map(|&row| self.values.get(row).copied().unwrap_or(f64::NAN));
        Self {
            name: self.name.clone(),
            kind: self.kind,
            levels: self.levels.clone(),
            values: values.collect(),
        }
    }
}

/// Missing cells equal each other.
impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        let bits = |value: &f64| value.to_bits();
        (&self.name, self.kind, &self.levels) == (&other.name, other.kind, &other.levels)
            && self.values.iter().map(bits).eq(other.values.iter().map(bits))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_do_not_depend_on_row_order() {
        let column = Column::categorical("mode", [Some("wal"), None, Some("delete")]);
        assert_eq!(column.levels(), ["delete", "wal"]);
        assert_eq!([column.get(0), column.get(1)], [Some("wal".into()), None]);
    }

    #[test]
    fn ordered_levels_follow_the_stated_order() {
        let column = Column::categorical("preset", [Some("slow"), Some("fast")]);
        assert_eq!(column.ordered(["fast", "medium", "slow"]).unwrap().values(), [2.0, 0.0]);
        assert!(matches!(column.ordered(["fast"]), Err(Error::UnknownLevel { .. })));
    }
}
