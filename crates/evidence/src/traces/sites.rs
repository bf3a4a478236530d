//! Sites, the units that are compared: an operation and, if it is a call, what it calls.
//!
//! Client spans often share a name, such as `HTTP POST`, whatever they call. A call that nobody
//! answered has no child to name its callee, which is then taken from answered calls like it.

use etiology_spectra::Value;
use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::attributes::Attribute;
use super::forest::Forest;
use super::spans::Kind;

/// The share of similar calls that must go to one service for an unanswered call to be its.
const AGREEMENT: f64 = 0.9;

/// The attribute with which a client names the service that it calls.
const PEER: &str = "peer.service";
const HOSTS: [&str; 2] = ["server.address", "net.peer.name"];
/// The attributes that say whom a client calls, which is no part of its state.
pub(super) const ADDRESSES: [&str; 4] = [PEER, HOSTS[0], HOSTS[1], "rpc.service"];

/// A service, and the operation of it where that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Target {
    pub(super) service: usize,
    pub(super) operation: Option<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Site {
    pub(super) service: usize,
    pub(super) operation: usize,
    pub(super) callee: Option<Target>,
    /// The nodes at this site.
    pub(super) nodes: Vec<u32>,
}

impl Site {
    pub(super) fn own(&self) -> Target {
        Target { service: self.service, operation: Some(self.operation) }
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = usize> + Clone {
        self.nodes.iter().map(|&node| node as usize)
    }
}

/// What calls of one operation can have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Likeness {
    /// An attribute that names the other end.
    Address(u32),
    /// The parent's operation, and the work done just before.
    Position(u32, Option<u32>),
    Name,
}

impl Forest {
    pub(super) fn site_of(&self, node: usize) -> &Site {
        &self.sites[self.nodes[node].site as usize]
    }

    pub(super) fn target(&self, node: usize) -> Target {
        let operation = Some(self.nodes[node].operation as usize);
        Target { service: self.service_of(node), operation }
    }

    pub(super) fn assign_sites(&mut self) {
        let answers: Vec<_> = (0..self.nodes.len()).map(|node| self.answer(node)).collect();
        let usual = self.usual_callees(&answers);
        let mut services: IndexSet<String, RandomState> = self.services.iter().cloned().collect();
        let reached = self.reached_hosts();
        let mut sites = IndexMap::<_, Vec<u32>, RandomState>::default();
        for (node, answer) in answers.into_iter().enumerate() {
            let callee = match answer {
                Some(child) => Some(self.target(child as usize)),
                None if self.children(node).next().is_some() => None,
                None => self.silent_callee(node, &usual, &reached, &mut services),
            };
            let entry = sites.entry((self.nodes[node].operation as usize, callee));
            self.nodes[node].site = entry.index() as u32;
            entry.or_default().push(node as u32);
        }
        self.services = services.into_iter().collect();
        for ((operation, callee), nodes) in sites {
            let service = self.operations[operation].service;
            self.sites.push(Site { service, operation, callee, nodes });
        }
    }

    /// The span of another service that answered, if this span is a call.
    fn answer(&self, node: usize) -> Option<u32> {
        let mut remote = self.children(node).filter(|&child| self.is_entry(child));
        let answer = remote.next()?;
        let is_call = match self.nodes[node].kind {
            Kind::Client | Kind::Producer => true,
            Kind::Unspecified => !self.is_entry(node) && self.children(node).nth(1).is_none(),
            Kind::Internal | Kind::Server | Kind::Consumer => false,
        };
        (is_call && !self.nodes[node].incomplete).then_some(answer as u32)
    }

    /// From the most telling to the least.
    fn likenesses(&self, node: usize) -> impl Iterator<Item = (u32, Likeness)> {
        let addresses = self.state(node).filter(|attribute| ADDRESSES.contains(&attribute.key));
        let position = self.parent(node).map(|parent| {
            let before = (node - 1 != parent).then(|| self.nodes[node - 1].operation);
            Likeness::Position(self.nodes[parent].operation, before)
        });
        let likenesses = addresses.map(|address| Likeness::Address(address.code)).chain(position);
        likenesses.chain([Likeness::Name]).map(move |like| (self.nodes[node].operation, like))
    }

    /// For each kind of answered call, its callee, or `None` if that varies.
    fn usual_callees(&self, answers: &[Option<u32>]) -> HashMap<(u32, Likeness), Option<Target>> {
        let mut unanswered = vec![false; self.operations.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            unanswered[node.operation as usize] |= self.children(index).next().is_none();
        }
        let mut tallies = HashMap::<_, HashMap<Target, usize>>::default();
        for (node, answer) in answers.iter().enumerate() {
            if let (Some(child), true) = (answer, unanswered[self.nodes[node].operation as usize]) {
                for likeness in self.likenesses(node) {
                    let tally = tallies.entry(likeness).or_default();
                    *tally.entry(self.target(*child as usize)).or_default() += 1;
                }
            }
        }
        let agreed = |tally: HashMap<Target, usize>| {
            let (&most, _) = tally.iter().max_by_key(|&(target, count)| (count, target))?;
            let same = tally.iter().filter(|(target, _)| target.service == most.service);
            let same: usize = same.map(|(_, count)| count).sum();
            (same as f64 >= AGREEMENT * tally.values().sum::<usize>() as f64).then_some(most)
        };
        tallies.into_iter().map(|(likeness, tally)| (likeness, agreed(tally))).collect()
    }

    /// The host attributes of the client spans that succeeded.
    fn reached_hosts(&self) -> HashSet<u32> {
        let calls = self.nodes.iter().positions(|node| node.kind == Kind::Client && !node.error);
        let hosts = calls.flat_map(|node| self.state(node)).filter(|a| HOSTS.contains(&a.key));
        hosts.map(|host| host.code).collect()
    }

    /// Whom a span without children called, if anyone. A peer that writes no spans, such as a
    /// database, becomes a service, and so does a host to which every call fails.
    fn silent_callee(
        &self,
        node: usize,
        usual: &HashMap<(u32, Likeness), Option<Target>>,
        reached: &HashSet<u32>,
        services: &mut IndexSet<String, RandomState>,
    ) -> Option<Target> {
        if !matches!(self.nodes[node].kind, Kind::Client | Kind::Producer | Kind::Unspecified) {
            return None;
        }
        let likenesses = self.likenesses(node).collect_vec();
        let addressed = matches!(likenesses[0].1, Likeness::Address(_));
        let learned = likenesses
            .iter()
            .filter(|(_, likeness)| !addressed || matches!(likeness, Likeness::Address(_)))
            .find_map(|likeness| *usual.get(likeness)?);
        let named = || {
            let is_dead = |host: &Attribute| {
                self.nodes[node].kind == Kind::Client
                    && HOSTS.contains(&host.key)
                    && !reached.contains(&host.code)
            };
            let peer = self.state(node).find(|attribute| attribute.key == PEER);
            let Value::Category(name) = peer.or_else(|| self.state(node).find(is_dead))?.value
            else {
                return None;
            };
            // In Kubernetes a host's first label is its service's name.
            let known =
                [name, name.split('.').next()?].iter().find_map(|n| services.get_index_of(*n));
            let service = known.unwrap_or_else(|| services.insert_full(name.to_owned()).0);
            Some(Target { service, operation: None })
        };
        learned.or_else(named).filter(|callee| callee.service != self.service_of(node))
    }
}
