//! The configurations that a repair may choose from.

mod configuration;
mod domain;
mod levels;

use std::fmt;
use std::sync::Arc;

use etiology_table::{Column, Kind, Role, Roles, Table, Value, position_of};
use itertools::Itertools;
use rand::{Rng, RngExt};

pub use configuration::Configuration;
pub use domain::{Domain, Range};
pub(crate) use levels::Levels;

use crate::Error;

/// A configuration as each option's code in its [`Levels`].
pub(crate) type Point = Vec<u32>;

const MOST_OPTIONS: usize = 2000;

/// Refuses more options than a model can be fitted to.
pub(crate) fn limit_options(count: usize) -> Result<(), Error> {
    if count > MOST_OPTIONS {
        Err(Error::TooManyOptions { count, limit: MOST_OPTIONS })
    } else {
        Ok(())
    }
}

type Rule = Arc<dyn Fn(&Configuration) -> bool + Send + Sync>;

/// The options of a system and the configurations allowed. It may be far too large to list.
///
/// ```
/// use etiology_repair::{Domain, Space};
///
/// let space = Space::new([
///     ("journal", Domain::choices(["wal", "delete", "off"])),
///     ("cache_pages", Domain::integers(1, 1_000_000)),
///     ("fsync", Domain::choices([true, false])),
/// ])?
/// .forbid([("journal", vec!["off".into()]), ("fsync", vec![false.into()])])?;
///
/// let safe = space.configuration([
///     ("journal", "off".into()),
///     ("cache_pages", 2000.into()),
///     ("fsync", true.into()),
/// ])?;
/// assert!(space.allows(&safe));
/// assert!(!space.allows(&safe.with("fsync", false)));
/// # Ok::<(), etiology_repair::Error>(())
/// ```
#[derive(Clone)]
pub struct Space {
    names: Arc<[String]>,
    levels: Vec<Levels>,
    /// Sorted. Without a list, every combination of the levels is a candidate.
    listed: Option<Vec<Point>>,
    forbidden: Vec<Rule>,
}

impl Space {
    /// Every combination of the options' values.
    pub fn new(
        options: impl IntoIterator<Item = (impl Into<String>, Domain)>,
    ) -> Result<Self, Error> {
        let (names, domains): (Vec<String>, Vec<_>) =
            options.into_iter().map(|(name, domain)| (name.into(), domain)).unzip();
        if names.is_empty() {
            return Err(Error::NoOptions);
        }
        limit_options(names.len())?;
        if let Some(name) = names.iter().duplicates().next() {
            return Err(etiology_table::Error::DuplicateName { name: name.clone() }.into());
        }
        let levels = names.iter().zip(domains).map(|(name, domain)| Levels::new(name, domain));
        let levels = levels.try_collect()?;
        Ok(Self { names: names.into(), levels, listed: None, forbidden: Vec::new() })
    }

    /// Every combination of the values that the options take in `samples`.
    pub fn seen(samples: &Table, roles: &Roles) -> Result<Self, Error> {
        let columns = samples.columns().iter().zip(roles.assign(samples)?);
        let options = columns.filter(|(_, role)| *role == Role::Option);
        Self::new(options.map(|(column, _)| (column.name(), domain_of(column))))
    }

    /// Exactly the rows of `candidates`, all of whose columns are options.
    pub fn listed(candidates: &Table) -> Result<Self, Error> {
        let columns = candidates.columns();
        let mut space = Self::new(columns.iter().map(|column| (column.name(), domain_of(column))))?;
        let mut points = vec![vec![0; columns.len()]; candidates.rows()];
        for (option, column) in columns.iter().enumerate() {
            let levels = &space.levels[option];
            let distinct: Vec<f64> = match column.kind() {
                Kind::Numeric => levels.searched().iter().filter_map(Value::as_number).collect(),
                _ => column.distinct(),
            };
            for (row, (point, value)) in points.iter_mut().zip(column.values()).enumerate() {
                if value.is_nan() {
                    let option = column.name().into();
                    return Err(Error::IncompleteCandidate { row: row + 1, option });
                }
                point[option] = distinct.partition_point(|level| level < value) as u32;
            }
        }
        points.sort_unstable();
        points.dedup();
        space.listed = Some(points);
        Ok(space)
    }

    /// Rules out the configurations in which each named option has one of the values beside it.
    pub fn forbid<'a>(
        self,
        combination: impl IntoIterator<Item = (&'a str, Vec<Value>)>,
    ) -> Result<Self, Error> {
        let mut terms = Vec::new();
        for (name, values) in combination {
            let option = self.position(name)?;
            let values = values.iter().map(|value| self.levels[option].canonical(value));
            terms.push((option, values.collect_vec()));
        }
        Ok(self.forbid_if(move |configuration| {
            let holds = |(option, values): &(usize, Vec<Value>)| {
                values.contains(&configuration.values[*option])
            };
            !terms.is_empty() && terms.iter().all(holds)
        }))
    }

    /// Rules out the configurations for which `rule` is true.
    pub fn forbid_if(
        mut self,
        rule: impl Fn(&Configuration) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.forbidden.push(Arc::new(rule));
        self
    }

    /// The options' names.
    pub fn options(&self) -> &[String] {
        &self.names
    }

    /// The values at which an option is searched, lowest first; none if there is no such option.
    pub fn values(&self, option: &str) -> &[Value] {
        self.position(option).map_or(&[], |option| self.levels[option].searched())
    }

    /// Names a value for every option, in any order. The result need not be allowed.
    pub fn configuration<'a>(
        &self,
        values: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Result<Configuration, Error> {
        let mut given = vec![None; self.names.len()];
        for (name, value) in values {
            let option = self.position(name)?;
            given[option] = Some(self.levels[option].canonical(&value));
        }
        let values = given.into_iter().zip(self.names.iter()).map(|(value, name)| {
            value.ok_or_else(|| Error::MissingOption { option: name.clone() })
        });
        Ok(Configuration { names: self.names.clone(), values: values.try_collect()? })
    }

    /// Whether a repair may choose this configuration.
    pub fn allows(&self, configuration: &Configuration) -> bool {
        if let Some(point) = self.point(configuration) {
            return self.admits(&point);
        }
        let inside = |(levels, value): (&Levels, &Value)| {
            levels.in_range(value) || levels.code(value).is_some_and(|code| levels.allows(code))
        };
        configuration.names == self.names
            && self.levels.iter().zip(&configuration.values).all(inside)
            && !self.forbidden.iter().any(|rule| rule(configuration))
    }

    /// An allowed configuration at random, unless a thousand draws are all forbidden.
    pub fn sample(&self, rng: &mut impl Rng) -> Option<Configuration> {
        let point = (0..1000).map(|_| self.draw(rng)).find(|point| self.admits(point))?;
        Some(self.decode(&point))
    }

    pub(crate) fn position(&self, option: &str) -> Result<usize, Error> {
        Ok(position_of(option, self.names.iter().map(String::as_str))?)
    }

    pub(crate) fn levels(&self) -> &[Levels] {
        &self.levels
    }

    pub(crate) fn list(&self) -> Option<&[Point]> {
        self.listed.as_deref()
    }

    /// A candidate at random, which may be forbidden.
    pub(crate) fn draw(&self, rng: &mut impl Rng) -> Point {
        match self.list() {
            Some(points @ [_, ..]) => points[rng.random_range(0..points.len())].clone(),
            _ => (self.levels.iter())
                .map(|levels| rng.random_range(0..levels.searched().len() as u32))
                .collect(),
        }
    }

    pub(crate) fn admits(&self, point: &Point) -> bool {
        let candidate = match &self.listed {
            Some(points) => points.binary_search(point).is_ok(),
            None => self.levels.iter().zip(point).all(|(levels, &code)| levels.allows(code)),
        };
        candidate && !self.forbids(point)
    }

    pub(crate) fn forbids(&self, point: &Point) -> bool {
        !self.forbidden.is_empty() && {
            let configuration = self.decode(point);
            self.forbidden.iter().any(|rule| rule(&configuration))
        }
    }

    /// The point of a configuration whose values have all been met before.
    pub(crate) fn point(&self, configuration: &Configuration) -> Option<Point> {
        let codes = self.levels.iter().zip(&configuration.values).map(|(l, value)| l.code(value));
        if configuration.names == self.names { codes.collect() } else { None }
    }

    pub(crate) fn intern(&mut self, values: &[Value]) -> Point {
        self.levels.iter_mut().zip(values).map(|(levels, value)| levels.intern(value)).collect()
    }

    pub(crate) fn decode(&self, point: &Point) -> Configuration {
        let values = self.levels.iter().zip(point).map(|(levels, &code)| levels.value(code));
        Configuration { names: self.names.clone(), values: values.cloned().collect() }
    }

    /// Leaves `option` only the value that it has in `fault`.
    pub(crate) fn freeze(&mut self, option: usize, fault: &Configuration) {
        let value = &fault.values[option];
        if let Some(points) = &mut self.listed {
            let code = self.levels[option].code(value);
            points.retain(|point| Some(point[option]) == code);
            points.iter_mut().for_each(|point| point[option] = 0);
        }
        self.levels[option] = self.levels[option].only(value);
    }
}

fn domain_of(column: &Column) -> Domain {
    let values = column.distinct().into_iter().filter_map(|code| column.decode(code)).collect();
    if column.kind() == Kind::Ordered { Domain::Ordered(values) } else { Domain::Choices(values) }
}

impl fmt::Debug for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = self.levels.iter().map(Levels::searched);
        f.debug_map().entries(self.names.iter().zip(values)).finish()
    }
}
