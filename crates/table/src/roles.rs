use std::fmt;

use crate::{Error, Kind, Table};

/// Which way an objective gets better.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Lower is better.
    Minimize,
    /// Higher is better.
    Maximize,
}

impl Direction {
    /// The factor that turns the objective into a cost: 1 to minimize, -1 to maximize.
    pub fn sign(self) -> f64 {
        match self {
            Self::Minimize => 1.0,
            Self::Maximize => -1.0,
        }
    }
}

/// What a column is to the system measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A setting that one chooses.
    Option,
    /// Something observed during a run, such as a count of page faults.
    Event,
    /// What should improve.
    Objective(Direction),
    /// Not part of the analysis.
    Ignored,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Option => "an option",
            Self::Event => "an event",
            Self::Objective(Direction::Minimize) => "an objective to minimize",
            Self::Objective(Direction::Maximize) => "an objective to maximize",
            Self::Ignored => "ignored",
        })
    }
}

/// What is known about a table's columns, by name.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Roles {
    /// Settings that one chooses.
    pub options: Vec<String>,
    /// Things observed during a run.
    pub events: Vec<String>,
    /// What should improve, and which way.
    pub objectives: Vec<(String, Direction)>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Pairs (from, to) in which the first does not directly cause the second.
    pub forbid: Vec<(String, String)>,
    /// Pairs (from, to) in which the first directly causes the second.
    pub require: Vec<(String, String)>,
    /// Groups of columns, earliest first: no column causes one in an earlier group.
    pub tiers: Vec<Vec<String>>,
    /// Columns whose cells are categories even where they look like numbers.
    pub categorical: Vec<String>,
    /// Text columns with their levels, lowest first.
    pub ordered: Vec<(String, Vec<String>)>,
}

impl Roles {
    /// No knowledge at all.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names options.
    pub fn options(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.options.extend(names.into_iter().map(Into::into));
        self
    }

    /// Names events.
    pub fn events(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.events.extend(names.into_iter().map(Into::into));
        self
    }

    /// Names columns to leave out.
    pub fn ignore(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.ignore.extend(names.into_iter().map(Into::into));
        self
    }

    /// Names an objective that should be low.
    pub fn minimize(mut self, name: impl Into<String>) -> Self {
        self.objectives.push((name.into(), Direction::Minimize));
        self
    }

    /// Names an objective that should be high.
    pub fn maximize(mut self, name: impl Into<String>) -> Self {
        self.objectives.push((name.into(), Direction::Maximize));
        self
    }

    /// Whether any option or event is named. If not, [`assign`](Self::assign) takes all other
    /// columns for options, which suits repair but is no knowledge about causes.
    pub fn names_options_or_events(&self) -> bool {
        !(self.options.is_empty() && self.events.is_empty())
    }

    /// The role of each column. Those not named are events if options are named, and otherwise
    /// options.
    pub fn assign(&self, table: &Table) -> Result<Vec<Role>, Error> {
        let named = (self.options.iter().map(|name| (name, Role::Option)))
            .chain(self.events.iter().map(|name| (name, Role::Event)))
            .chain(self.ignore.iter().map(|name| (name, Role::Ignored)))
            .chain(self.objectives.iter().map(|(name, way)| (name, Role::Objective(*way))));
        let mut roles = vec![None; table.columns().len()];
        for (name, role) in named {
            let position = table.position(name)?;
            if let Some(first) = roles[position].replace(role).filter(|first| *first != role) {
                return Err(Error::TwoRoles { name: name.clone(), first, second: role });
            }
            let column = &table.columns()[position];
            if let (Role::Objective(_), Kind::Categorical, [value, ..]) =
                (role, column.kind(), column.levels())
            {
                return Err(Error::TextObjective { name: name.clone(), value: value.clone() });
            }
        }
        let rest = if self.options.is_empty() { Role::Option } else { Role::Event };
        Ok(roles.into_iter().map(|role| role.unwrap_or(rest)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Column;

    fn table() -> Table {
        Table::new(["a", "b", "y"].map(|name| Column::numeric(name, vec![1.0])).into()).unwrap()
    }

    #[test]
    fn columns_left_are_the_other_kind() {
        let assign = |roles: Roles| roles.assign(&table()).unwrap()[..2].to_vec();
        assert_eq!(assign(Roles::new()), [Role::Option, Role::Option]);
        assert_eq!(assign(Roles::new().options(["a"])), [Role::Option, Role::Event]);
        assert_eq!(assign(Roles::new().events(["a"])), [Role::Event, Role::Option]);
    }

    #[test]
    fn a_column_has_one_role() {
        let error = Roles::new().options(["y"]).minimize("y").assign(&table()).unwrap_err();
        assert!(matches!(error, Error::TwoRoles { first: Role::Option, .. }));
    }
}
