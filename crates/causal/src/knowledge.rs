//! Background knowledge: what is known about causes before looking at the data.

use std::collections::{BTreeSet, VecDeque};

use etiology_table::{Role, Roles, Table};
use itertools::Itertools;

use crate::Error;

/// Roles, tiers, and forbidden and required edges, free of contradictions.
///
/// Nothing causes an option and an objective causes nothing, unless an edge is required.
///
/// ```
/// use etiology_causal::Knowledge;
///
/// let knowledge = Knowledge::none(3).require(0, 1)?.forbid(2, 0)?;
/// assert!(knowledge.allows(0, 2) && !knowledge.allows(2, 0) && !knowledge.allows(1, 0));
/// assert!(knowledge.require(1, 0).is_err());
/// # Ok::<(), etiology_causal::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Knowledge {
    names: Vec<String>,
    roles: Vec<Role>,
    tiers: Vec<Option<usize>>,
    forbidden: BTreeSet<(usize, usize)>,
    required: BTreeSet<(usize, usize)>,
    linked_objectives: bool,
}

impl Knowledge {
    /// No knowledge about `variables` variables.
    pub fn none(variables: usize) -> Self {
        Self {
            names: (0..variables).map(|index| index.to_string()).collect(),
            roles: vec![Role::Event; variables],
            tiers: vec![None; variables],
            forbidden: BTreeSet::new(),
            required: BTreeSet::new(),
            linked_objectives: false,
        }
    }

    /// What `roles` says about the columns of `table`. If it names neither options nor events,
    /// no column is taken for an option.
    pub fn from_roles(table: &Table, roles: &Roles) -> Result<Self, Error> {
        let mut assigned = roles.assign(table)?;
        if !roles.names_options_or_events() {
            assigned
                .iter_mut()
                .filter(|role| **role == Role::Option)
                .for_each(|role| *role = Role::Event);
        }
        let mut knowledge = Self::none(assigned.len()).with_roles(&assigned)?;
        knowledge.names = table.names().map(str::to_owned).collect();
        for (tier, names) in roles.tiers.iter().enumerate() {
            for name in names {
                knowledge = knowledge.tier(table.position(name)?, tier)?;
            }
        }
        for (from, to) in &roles.forbid {
            knowledge = knowledge.forbid(table.position(from)?, table.position(to)?)?;
        }
        for (from, to) in &roles.require {
            knowledge = knowledge.require(table.position(from)?, table.position(to)?)?;
        }
        Ok(knowledge)
    }

    /// Replaces the role of every variable.
    pub fn with_roles(mut self, roles: &[Role]) -> Result<Self, Error> {
        self.expect_variables(roles.len())?;
        self.roles = roles.to_vec();
        self.consistent()
    }

    /// Puts a variable in a tier, numbered from 0. It causes nothing in an earlier tier.
    pub fn tier(mut self, variable: usize, tier: usize) -> Result<Self, Error> {
        self.expect_index(variable)?;
        if let Some(other) = self.tiers[variable].replace(tier).filter(|&other| other != tier) {
            let (name, first, second) =
                (&self.names[variable], other.saturating_add(1), tier.saturating_add(1));
            return Err(Error::Contradiction(format!("{name} is in tiers {first} and {second}")));
        }
        self.consistent()
    }

    /// States that `from` does not directly cause `to`. A pair that is forbidden both ways gets
    /// no edge of any kind.
    pub fn forbid(mut self, from: usize, to: usize) -> Result<Self, Error> {
        self.expect_index(from.max(to))?;
        self.forbidden.insert((from, to));
        self.consistent()
    }

    /// States that `from` directly causes `to`, whatever their roles.
    pub fn require(mut self, from: usize, to: usize) -> Result<Self, Error> {
        self.expect_index(from.max(to))?;
        self.required.insert((from, to));
        self.consistent()
    }

    /// The number of variables.
    pub fn variables(&self) -> usize {
        self.roles.len()
    }

    /// The role of each variable.
    pub fn roles(&self) -> &[Role] {
        &self.roles
    }

    /// Whether `from` may directly cause `to`.
    pub fn allows(&self, from: usize, to: usize) -> bool {
        let by_default = || {
            from != to
                && from.max(to) < self.variables()
                && !self.is_option(to)
                && (!self.is_objective(from) || (self.linked_objectives && self.is_objective(to)))
                && !self.is_later(from, to)
                && !self.forbidden.contains(&(from, to))
                && !self.requires(to, from)
        };
        self.requires(from, to) || by_default()
    }

    /// Whether `from` must directly cause `to`.
    pub fn requires(&self, from: usize, to: usize) -> bool {
        self.required.contains(&(from, to))
    }

    /// Whether a graph with hidden causes may join `a` and `b` by an edge of some kind.
    pub(crate) fn allows_adjacency(&self, a: usize, b: usize) -> bool {
        let forbidden_both_ways =
            self.forbidden.contains(&(a, b)) && self.forbidden.contains(&(b, a));
        let may_be_confounded = !(self.is_option(a) || self.is_option(b) || forbidden_both_ways);
        a != b && (may_be_confounded || self.allows(a, b) || self.allows(b, a))
    }

    pub(crate) fn requires_adjacency(&self, a: usize, b: usize) -> bool {
        self.requires(a, b) || self.requires(b, a)
    }

    /// The same, except that objectives may cause each other: a DAG has no other way to stand for
    /// their hidden common causes.
    pub(crate) fn with_linked_objectives(&self) -> Self {
        Self { linked_objectives: true, ..self.clone() }
    }

    /// Whether the variable is an option, an objective or an end of a required edge.
    pub(crate) fn singles_out(&self, variable: usize) -> bool {
        self.roles[variable] != Role::Event
            || self.required().any(|(from, to)| from == variable || to == variable)
    }

    /// A key that sorts the variables from the likely causes to the likely effects.
    pub(crate) fn stage(&self, variable: usize) -> impl Ord + use<> {
        (!self.is_option(variable), self.is_objective(variable), self.tiers[variable])
    }

    /// Every required (cause, effect) pair.
    pub(crate) fn required(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.required.iter().copied()
    }

    pub(crate) fn is_option(&self, variable: usize) -> bool {
        self.roles[variable] == Role::Option
    }

    pub(crate) fn is_objective(&self, variable: usize) -> bool {
        matches!(self.roles[variable], Role::Objective(_))
    }

    fn is_later(&self, a: usize, b: usize) -> bool {
        self.tiers[a].zip(self.tiers[b]).is_some_and(|(a, b)| a > b)
    }

    /// The knowledge about the `kept` variables, numbered by their places in that list.
    pub(crate) fn select(&self, kept: &[usize]) -> Self {
        let mut place = vec![None; self.variables()];
        kept.iter().enumerate().for_each(|(new, &old)| place[old] = Some(new));
        let renumber = |pairs: &BTreeSet<(usize, usize)>| {
            pairs.iter().filter_map(|&(from, to)| place[from].zip(place[to])).collect()
        };
        Self {
            names: kept.iter().map(|&old| self.names[old].clone()).collect(),
            roles: kept.iter().map(|&old| self.roles[old]).collect(),
            tiers: kept.iter().map(|&old| self.tiers[old]).collect(),
            forbidden: renumber(&self.forbidden),
            required: renumber(&self.required),
            linked_objectives: self.linked_objectives,
        }
    }

    pub(crate) fn expect_variables(&self, found: usize) -> Result<(), Error> {
        let expected = self.variables();
        if found == expected {
            Ok(())
        } else {
            Err(Error::Mismatch { what: "variables", expected, found })
        }
    }

    fn expect_index(&self, index: usize) -> Result<(), Error> {
        let count = self.variables();
        if index < count { Ok(()) } else { Err(Error::NoSuchVariable { index, count }) }
    }

    fn consistent(self) -> Result<Self, Error> {
        let starts = self.required.iter().map(|&(from, _)| from).dedup();
        let contradiction = starts.into_iter().find_map(|start| self.contradiction_from(start));
        contradiction.map_or(Ok(self), |text| Err(Error::Contradiction(text)))
    }

    /// Follows the required edges from `start` until one of them cannot hold.
    fn contradiction_from(&self, start: usize) -> Option<String> {
        let mut seen = BTreeSet::new();
        let mut paths = VecDeque::from([vec![start]]);
        while let Some(path) = paths.pop_front() {
            let from = path[path.len() - 1];
            for &(_, to) in self.required.range((from, 0)..=(from, usize::MAX)) {
                let path = [path.as_slice(), &[to]].concat();
                let spell =
                    |nodes: &[usize]| nodes.iter().map(|&node| &self.names[node]).join(" --> ");
                let ignored =
                    [from, to].into_iter().find(|&node| self.roles[node] == Role::Ignored);
                if self.forbidden.contains(&(from, to)) {
                    return Some(format!("{} is both required and forbidden", spell(&[from, to])));
                } else if let Some(node) = ignored {
                    return Some(format!(
                        "{} is required, but {} is ignored",
                        spell(&[from, to]),
                        self.names[node]
                    ));
                } else if to == start {
                    return Some(format!("the required edges {} form a cycle", spell(&path)));
                } else if self.is_later(start, to) {
                    return Some(format!(
                        "{} is required, but {} is in an earlier tier",
                        spell(&path),
                        self.names[to]
                    ));
                } else if seen.insert(to) {
                    paths.push_back(path);
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use etiology_table::Column;

    use super::*;

    fn knowledge(edit: impl FnOnce(&mut Roles)) -> Result<Knowledge, Error> {
        let table =
            Table::new(["a", "b", "c"].map(|name| Column::numeric(name, vec![1.0])).into())?;
        let mut roles = Roles::new();
        edit(&mut roles);
        Knowledge::from_roles(&table, &roles)
    }

    fn pairs(list: &[&str]) -> Vec<(String, String)> {
        list.iter().map(|pair| (pair[..1].into(), pair[1..].into())).collect()
    }

    #[test]
    fn contradictions_name_their_edges() {
        let message = |edit: fn(&mut Roles)| knowledge(edit).unwrap_err().to_string();
        assert!(
            message(|r| r.require = pairs(&["ab", "bc", "ca"])).contains("a --> b --> c --> a")
        );
        assert!(
            message(|r| (r.require, r.forbid) = (pairs(&["ab"]), pairs(&["ab"])))
                .contains("a --> b is both")
        );
        let against_tiers = |r: &mut Roles| {
            r.require = pairs(&["ab", "bc"]);
            r.tiers = vec![vec!["c".into()], vec!["a".into()]];
        };
        assert!(
            message(against_tiers).contains("a --> b --> c is required, but c is in an earlier")
        );
    }

    #[test]
    fn a_required_edge_overrides_a_role() {
        let mut roles = Roles::new().options(["a"]).minimize("c");
        roles.require = pairs(&["ba"]);
        let knowledge = knowledge(|r| *r = roles).unwrap();
        assert!(knowledge.allows(1, 0) && knowledge.allows(0, 2));
        assert!(!knowledge.allows(0, 1) && !knowledge.allows(2, 0) && !knowledge.allows(2, 1));
    }

    #[test]
    fn an_objective_alone_makes_no_column_an_option() {
        assert!(knowledge(|r| *r = Roles::new().minimize("c")).unwrap().allows(0, 1));
    }
}
