//! Decides whether a column holds numbers or categories.

use std::path::PathBuf;

use etiology_table::Column;
use indexmap::IndexMap;
use itertools::Itertools;

use super::number::{self, DecimalMark, Reading};
use super::row::unclear_number;
use super::{Header, Row, labels};
use crate::Error;

/// With this many different cells, all numbers, a column is numeric whatever follows.
const SURELY_NUMERIC: usize = 256;
/// Up to this many different texts are settings or labels; more are identifiers or readings.
const FEW_LEVELS: usize = 32;

/// Collects one column's cells, and types it at the end.
///
/// A column is numeric if all its cells are numbers or missing. It is categorical if most of them
/// are words. Anything between, such as one `12 ms` among numbers, is an error.
pub(crate) struct Cells {
    path: PathBuf,
    name: String,
    column: usize,
    decimal: Option<DecimalMark>,
    /// Whether the cells are texts, however they look.
    is_text: bool,
    /// Whether they are, besides, meant exactly as written.
    verbatim: bool,
    mark_was_stated: bool,
    /// The different cells so far; `None` once the column is known to be numeric.
    levels: Option<IndexMap<String, Level, foldhash::fast::RandomState>>,
    /// Indices into `levels` while it exists, and the numbers afterwards.
    values: Vec<f64>,
}

struct Level {
    reading: Reading,
    first_line: u64,
    count: usize,
}

impl Cells {
    pub(super) fn new(header: &Header, column: usize) -> Self {
        let name = header.names.get(column).cloned().unwrap_or_default();
        let verbatim = header.hints.is_categorical(&name);
        Self {
            path: header.path.clone(),
            is_text: verbatim,
            verbatim,
            mark_was_stated: header.mark_was_stated,
            name,
            column,
            decimal: header.hints.decimal,
            levels: Some(IndexMap::default()),
            values: Vec::new(),
        }
    }

    /// For names, which may look like numbers.
    pub(crate) fn of_names(self) -> Self {
        Self { is_text: true, ..self }
    }

    /// Takes this column's cell from `row`.
    #[inline]
    pub(crate) fn push(&mut self, row: &Row<'_>) -> Result<(), Error> {
        let text = row.text(self.column);
        let Some(levels) = &mut self.levels else {
            let reading = number::read(text, self.decimal);
            let number = self.number(text, reading, row.line())?;
            self.values.push(number);
            return Ok(());
        };
        if let Some((index, _, level)) = levels.get_full_mut(text) {
            level.count += 1;
            self.values.push(index as f64);
            return Ok(());
        }
        let reading = number::read(text, self.decimal);
        self.values.push(levels.len() as f64);
        levels.insert(text.to_owned(), Level { reading, first_line: row.line(), count: 1 });
        if levels.len() == SURELY_NUMERIC
            && !self.is_text
            && levels.values().all(|level| level.reading != Reading::Text)
        {
            self.become_numeric()?;
        }
        Ok(())
    }

    /// The typed column. `true` and `false` are put in lower case.
    pub(crate) fn finish(mut self) -> Result<Column, Error> {
        if !self.is_text && self.looks_numeric() && !self.holds_codes() {
            self.refuse_versions()?;
            self.become_numeric()?;
        }
        let Some(levels) = &self.levels else {
            return Ok(Column::numeric(self.name, self.values));
        };
        let mut texts: Vec<&str> = levels.keys().map(|text| self.spelling(text)).collect();
        labels::unify(&mut texts);
        if !self.verbatim
            && texts.len() <= FEW_LEVELS
            && let Some((place, twin)) = labels::near_twin(&texts)
        {
            let message = format!(
                "{:?} is nearly the same as {twin:?}; spell them alike, or keep them apart with \
                 --categorical {:?}",
                texts[place], self.name
            );
            return Err(self.ambiguity(levels[place].first_line, message));
        }
        let one_each = Column::categorical(self.name, texts.iter().map(|t| non_empty(t)));
        Ok(one_each.select(&self.values.iter().map(|&index| index as usize).collect_vec()))
    }

    fn looks_numeric(&self) -> bool {
        let (mut numbers, mut quantities, mut words) = (0, 0, 0);
        for (text, level) in self.levels.iter().flatten() {
            match level.reading {
                Reading::Number(_) | Reading::Unclear => numbers += level.count,
                Reading::Text if number::is_quantity(text) => quantities += level.count,
                Reading::Text => words += level.count,
                Reading::Missing => {}
            }
        }
        // A few sizes that recur, such as 512M and 1G, are settings and not readings.
        let sizes = numbers == 0 && quantities + words > 0 && self.settings().next().is_some();
        numbers + quantities >= words && !sizes
    }

    /// The different cells if they are few and recur, as a setting's values do; otherwise none.
    fn settings(&self) -> impl Iterator<Item = (&String, &Level)> + Clone {
        let recur = |levels: &&IndexMap<_, _, _>| {
            levels.len() <= FEW_LEVELS && 2 * levels.len() <= self.values.len()
        };
        self.levels.as_ref().filter(recur).into_iter().flatten()
    }

    /// Whether a setting's digits would not survive as a number: the mask `022`, or 2⁶⁴ − 1.
    fn holds_codes(&self) -> bool {
        let mut integers =
            self.settings().filter(|(text, _)| text.bytes().all(|b| b.is_ascii_digit()));
        !self.mark_was_stated
            && integers.any(|(text, level)| matches!(level.reading, Reading::Number(number) if number.to_string() != *text))
    }

    /// Refuses settings such as `3.10` beside `3.9`: as a number it is the lesser, and spelled 3.1.
    fn refuse_versions(&self) -> Result<(), Error> {
        let parts = self.settings().filter(|_| !self.mark_was_stated);
        let parts = parts.filter_map(|(text, level)| Some((text.split_once('.')?, text, level)));
        for ((major, minor), text, level) in parts.clone() {
            let mut shorter =
                parts.clone().filter(|((m, rest), ..)| *m == major && rest.len() == 1);
            if minor.len() == 2
                && minor.ends_with('0')
                && let Some((_, other, _)) = shorter.next()
            {
                let message = format!(
                    "{text:?} beside {other:?} could be a version or a number; say which with \
                     --categorical {:?} or --decimal point",
                    self.name
                );
                return Err(self.ambiguity(level.first_line, message));
            }
        }
        Ok(())
    }

    fn become_numeric(&mut self) -> Result<(), Error> {
        if let Some(levels) = self.levels.take() {
            let numbers: Vec<f64> = (levels.iter())
                .map(|(text, level)| self.number(text, level.reading, level.first_line))
                .try_collect()?;
            self.values.iter_mut().for_each(|value| *value = numbers[*value as usize]);
        }
        Ok(())
    }

    #[inline]
    fn number(&self, text: &str, reading: Reading, line: u64) -> Result<f64, Error> {
        match reading {
            Reading::Number(number) => Ok(number),
            Reading::Missing => Ok(f64::NAN),
            Reading::Unclear => Err(self.ambiguity(line, unclear_number(text))),
            Reading::Text => Err(self.ambiguity(
                line,
                format!(
                    "{text:?} is not a plain, finite number, but the column looks numeric; fix or \
                     empty the cell, or read the column as categories with --categorical {:?}",
                    self.name
                ),
            )),
        }
    }

    fn spelling<'a>(&self, text: &'a str) -> &'a str {
        let mut truths = ["true", "false"].into_iter();
        truths.find(|truth| !self.is_text && text.eq_ignore_ascii_case(truth)).unwrap_or(text)
    }

    fn ambiguity(&self, line: u64, message: String) -> Error {
        Error::ambiguous(&self.path, message).at_line(line).in_column(&self.name)
    }
}

fn non_empty(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}
