//! A table of one component's states: a row for each activation, a column for each variable.

use super::{ByName, StateError};

/// The value of one state variable in one activation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Value<'a> {
    /// Not recorded.
    #[default]
    Missing,
    /// A finite number, in any unit.
    Number(f64),
    /// One of a set of unordered labels.
    Category(&'a str),
}

impl From<f64> for Value<'_> {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(label: &'a str) -> Self {
        Self::Category(label)
    }
}

/// A column of labels, each stored once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Categories {
    /// Each label with the first row that has it.
    labels: ByName<usize>,
    codes: Vec<u32>,
}

impl Categories {
    const MISSING: u32 = u32::MAX;

    /// The distinct labels, in the order in which they were first seen.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.labels.keys().map(String::as_str)
    }

    /// Each row's position in [`labels`](Self::labels), or `None` where it is missing.
    pub fn codes(&self) -> impl ExactSizeIterator<Item = Option<usize>> {
        self.codes.iter().map(|&code| (code != Self::MISSING).then_some(code as usize))
    }

    fn code_of(&mut self, label: &str) -> u32 {
        let known = self.labels.get_index_of(label);
        known.unwrap_or_else(|| self.labels.insert_full(label.to_owned(), self.codes.len()).0)
            as u32
    }
}

/// The values of one state variable.
#[derive(Clone, Debug)]
pub enum Column {
    /// Finite numbers, with NaN where the value is missing.
    Numeric(Vec<f64>),
    /// Labels.
    Categorical(Categories),
}

impl Column {
    /// The value in `row`, which is missing past the end.
    pub fn value(&self, row: usize) -> Value<'_> {
        let value = match self {
            Self::Numeric(numbers) => numbers.get(row).filter(|x| !x.is_nan()).map(|&x| x.into()),
            Self::Categorical(Categories { labels, codes }) => {
                let label = codes.get(row).and_then(|&code| labels.get_index(code as usize));
                label.map(|(label, _)| label.as_str().into())
            }
        };
        value.unwrap_or_default()
    }

    fn is_numeric(&self) -> bool {
        matches!(self, Self::Numeric(_))
    }

    fn empty(numeric: bool) -> Self {
        if numeric { Self::Numeric(Vec::new()) } else { Self::Categorical(Categories::default()) }
    }

    fn len(&self) -> usize {
        match self {
            Self::Numeric(numbers) => numbers.len(),
            Self::Categorical(categories) => categories.codes.len(),
        }
    }

    fn pad(&mut self, rows: usize) {
        match self {
            Self::Numeric(numbers) => numbers.resize(rows, f64::NAN),
            Self::Categorical(categories) => categories.codes.resize(rows, Categories::MISSING),
        }
    }

    fn truncate(&mut self, rows: usize) {
        if let Self::Categorical(Categories { labels, .. }) = self {
            labels.truncate(labels.partition_point(|_, &first| first < rows));
        }
        self.pad(rows);
    }

    /// Returns whether the value is of this column's kind.
    fn push(&mut self, value: Value<'_>) -> bool {
        match (self, value) {
            (column, Value::Missing) => column.pad(column.len() + 1),
            (Self::Numeric(numbers), Value::Number(number)) => numbers.push(number),
            (Self::Categorical(categories), Value::Category(label)) => {
                let code = categories.code_of(label);
                categories.codes.push(code);
            }
            _ => return false,
        }
        true
    }
}

impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && (0..self.len()).all(|row| self.value(row) == other.value(row))
    }
}

/// The states of one component. A number takes 8 bytes and a label 4.
///
/// A variable exists from its first value on, and that value decides its kind.
///
/// ```
/// use etiology_spectra::{States, Value};
///
/// let mut states = States::new();
/// states.push([("age", 3.0.into())])?;
/// states.push([("zone", "east".into())])?;
/// assert_eq!(states.value(1, "age"), Value::Missing);
/// assert!(states.push([("age", "old".into())]).is_err());
/// # Ok::<(), etiology_spectra::StateError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct States {
    rows: usize,
    columns: ByName<Column>,
}

impl States {
    /// The most state variables that one component may have.
    pub const MAX_VARIABLES: usize = 256;

    /// A table with no rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// Each variable's name and values.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = (&str, &Column)> {
        self.columns.iter().map(|(name, column)| (name.as_str(), column))
    }

    /// One variable's values, if any row has one.
    pub fn column(&self, variable: &str) -> Option<&Column> {
        self.columns.get(variable)
    }

    /// One variable's value in one row.
    pub fn value(&self, row: usize, variable: &str) -> Value<'_> {
        self.column(variable).map_or(Value::Missing, |column| column.value(row))
    }

    /// Every variable's value in one row.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (&str, Value<'_>)> {
        self.columns().map(move |(name, column)| (name, column.value(row)))
    }

    /// Adds a row. Variables that it does not name are missing in it.
    pub fn push<'a>(
        &mut self,
        state: impl IntoIterator<Item = (&'a str, Value<'a>)>,
    ) -> Result<(), StateError> {
        let variables = self.columns.len();
        let mut cells = state.into_iter().enumerate();
        if let Err(error) =
            cells.try_for_each(|(place, (name, value))| self.set(place, name, value))
        {
            self.columns.truncate(variables);
            let written = self.columns.values_mut().filter(|column| column.len() > self.rows);
            written.for_each(|column| column.truncate(self.rows));
            return Err(error);
        }
        self.grow(1);
        Ok(())
    }

    fn set(&mut self, place: usize, name: &str, value: Value<'_>) -> Result<(), StateError> {
        let variable = || name.to_owned();
        match value {
            Value::Missing => return Ok(()),
            Value::Number(value) if !value.is_finite() => {
                return Err(StateError::NotFinite { variable: variable(), value });
            }
            _ => {}
        }
        // Rows mostly name their variables in one order, which saves hashing the name.
        let index = match self.columns.get_index(place) {
            Some((known, _)) if known == name => place,
            _ => self.index_or_insert(name, matches!(value, Value::Number(_)))?,
        };
        let column = &mut self.columns[index];
        if column.len() > self.rows {
            return Err(StateError::Repeated { variable: variable() });
        }
        column
            .push(value)
            .then_some(())
            .ok_or_else(|| StateError::MixedKinds { variable: variable() })
    }

    fn index_or_insert(&mut self, name: &str, numeric: bool) -> Result<usize, StateError> {
        if let Some(index) = self.columns.get_index_of(name) {
            return Ok(index);
        }
        Self::check_width(self.columns.len() + 1)?;
        let mut column = Column::empty(numeric);
        column.pad(self.rows);
        Ok(self.columns.insert_full(name.to_owned(), column).0)
    }

    fn check_width(variables: usize) -> Result<(), StateError> {
        let limit = Self::MAX_VARIABLES;
        let too_many = StateError::TooMany { what: "state variables for one component", limit };
        if variables > limit { Err(too_many) } else { Ok(()) }
    }

    fn grow(&mut self, rows: usize) {
        self.rows += rows;
        self.columns.values_mut().for_each(|column| column.pad(self.rows));
    }

    /// Turns numbers into labels in each variable that has labels in `other`, and returns whether
    /// there was one. A number takes the spelling of a label that reads as it, such as `1.10`.
    pub(super) fn label_like(&mut self, other: &Self) -> bool {
        let mut changed = false;
        for (name, column) in &mut self.columns {
            let theirs = other.columns().find(|(theirs, _)| theirs.eq_ignore_ascii_case(name));
            let (Column::Numeric(numbers), Some((_, Column::Categorical(known)))) =
                (&*column, theirs)
            else {
                continue;
            };
            let spellings: ByName<&str> = (known.labels())
                .filter_map(|label| Some((label.parse::<f64>().ok()?.to_string(), label)))
                .collect();
            let mut labels = Column::empty(false);
            for number in numbers {
                let plain = number.to_string();
                let respelled =
                    spellings.get(&plain).filter(|_| !known.labels.contains_key(&plain));
                let label = respelled.copied().unwrap_or(&plain);
                labels.push(if number.is_nan() { Value::Missing } else { label.into() });
            }
            (*column, changed) = (labels, true);
        }
        changed
    }

    /// Whether [`append`](Self::append) would succeed.
    pub(super) fn check_append(&self, other: &Self) -> Result<(), StateError> {
        let mut variables = self.columns.len();
        for (name, theirs) in &other.columns {
            match self.columns.get(name) {
                Some(ours) if ours.is_numeric() != theirs.is_numeric() => {
                    return Err(StateError::MixedKinds { variable: name.clone() });
                }
                Some(_) => {}
                None => variables += 1,
            }
        }
        Self::check_width(variables)
    }

    pub(super) fn append(&mut self, other: &Self) -> Result<(), StateError> {
        self.check_append(other)?;
        for (name, theirs) in &other.columns {
            let index = self.index_or_insert(name, theirs.is_numeric())?;
            for row in 0..other.rows {
                self.columns[index].push(theirs.value(row));
            }
        }
        self.grow(other.rows);
        Ok(())
    }
}
