//! Variables as blocks of numeric columns.

use std::borrow::Cow;

use etiology_table::{Column, Kind, Table};
use rayon::prelude::*;

use super::MAX_LEVELS;
use crate::Error;

/// A column without missing cells.
#[derive(Clone, Debug)]
pub(crate) struct Variable<'a> {
    pub(crate) name: &'a str,
    pub(crate) kind: Kind,
    pub(crate) values: Cow<'a, [f64]>,
    /// Its different values, ascending, unless there are more than [`MAX_LEVELS`].
    pub(crate) levels: Option<Vec<f64>>,
}

impl<'a> Variable<'a> {
    /// The cells of `column` in the given rows, or in all.
    pub(crate) fn new(column: &'a Column, rows: Option<&[usize]>) -> Self {
        let all = column.values();
        let values = rows.map_or(Cow::Borrowed(all), |rows| rows.iter().map(|&r| all[r]).collect());
        Self { name: column.name(), kind: column.kind(), levels: few_levels(&values), values }
    }

    /// Every column of a table that has rows and no missing cells.
    pub(crate) fn all_of(table: &'a Table) -> Result<Vec<Self>, Error> {
        let incomplete = |column: &&Column| column.values().iter().any(|value| value.is_nan());
        if let Some(column) = table.columns().iter().find(incomplete) {
            return Err(Error::MissingCells { column: column.name().into() });
        } else if table.rows() == 0 {
            return Err(Error::NoRows);
        }
        Ok(table.columns().iter().map(|column| Self::new(column, None)).collect())
    }

    /// Its levels, if they are few enough to count.
    pub(crate) fn countable_levels(&self) -> Result<&[f64], Error> {
        let error = || Error::TooManyLevels { column: self.name.into(), limit: MAX_LEVELS };
        self.levels.as_deref().ok_or_else(error)
    }

    /// The level of each row, numbered from 0.
    pub(crate) fn codes(&self) -> Result<Vec<u8>, Error> {
        let levels = self.countable_levels()?;
        Ok(self.values.iter().map(|value| levels.partition_point(|l| l < value) as u8).collect())
    }
}

fn few_levels(values: &[f64]) -> Option<Vec<f64>> {
    let mut levels: Vec<f64> = Vec::new();
    for &value in values {
        let at = levels.partition_point(|&level| level < value);
        if levels.get(at) != Some(&value) {
            if levels.len() == MAX_LEVELS {
                return None;
            }
            levels.insert(at, value);
        }
    }
    Some(levels)
}

/// One numeric column and the moments that standardise it.
#[derive(Clone, Debug)]
pub(crate) struct Feature<'a> {
    values: Cow<'a, [f64]>,
    /// The reciprocal of the largest magnitude, applied first so that no power overflows.
    unit: f64,
    mean: f64,
    precision: f64,
    /// The Jarque-Bera statistic: chi-squared with two degrees of freedom if it is Gaussian.
    pub(crate) abnormality: f64,
}

impl<'a> Feature<'a> {
    pub(crate) fn new(values: Cow<'a, [f64]>) -> Self {
        let n = values.len() as f64;
        let largest =
            values.iter().fold(f64::MIN_POSITIVE, |m, v| if v.abs() > m { v.abs() } else { m });
        let unit = largest.recip();
        let origin = values.first().map_or(0.0, |first| first * unit);
        let mean = origin + values.iter().map(|v| v * unit - origin).sum::<f64>() / n;
        let [second, third, fourth] = values.iter().fold([0.0; 3], |[s, t, f], value| {
            let d = value * unit - mean;
            [s + d * d, t + d * d * d, f + (d * d) * (d * d)]
        });
        let variance = second / n;
        let precision = if variance > 0.0 { variance.sqrt().recip() } else { 0.0 };
        let (skew, excess) = (third / n * precision.powi(3), fourth / n * precision.powi(4) - 3.0);
        let abnormality = n / 6.0 * (skew * skew + excess * excess / 4.0);
        Self { values, unit, mean, precision, abnormality }
    }

    /// The value in `row`, in standard deviations from the mean.
    pub(crate) fn standard(&self, row: usize) -> f64 {
        (self.values[row] * self.unit - self.mean) * self.precision
    }

    /// The standard deviation, in the column's own unit.
    pub(crate) fn deviation(&self) -> f64 {
        (self.precision * self.unit).recip()
    }
}

/// For each variable, the numeric columns that stand for it in a linear model.
#[derive(Clone, Debug)]
pub(crate) struct Features<'a> {
    pub(crate) blocks: Vec<Vec<Feature<'a>>>,
    pub(crate) rows: usize,
}

impl<'a> Features<'a> {
    /// Numbers as they are, and categories as one indicator for each level but the first.
    pub(crate) fn plain(variables: &'a [Variable]) -> Result<Self, Error> {
        let block = |variable: &'a Variable| {
            if variable.kind != Kind::Categorical {
                return Ok(vec![Feature::new(Cow::Borrowed(&variable.values))]);
            }
            let levels = variable.countable_levels()?;
            let indicator = |level| variable.values.iter().map(|v| f64::from(v == level)).collect();
            let coded = levels.iter().skip(usize::from(levels.len() > 1));
            Ok(coded.map(|level| Feature::new(indicator(level))).collect())
        };
        let blocks: Vec<_> = variables.par_iter().map(block).collect();
        let rows = variables.first().map_or(0, |variable| variable.values.len());
        Ok(Self { blocks: blocks.into_iter().collect::<Result<_, Error>>()?, rows })
    }

    /// Every feature, variable by variable.
    pub(crate) fn flat(&self) -> impl Iterator<Item = &Feature<'a>> {
        self.blocks.iter().flatten()
    }
}
