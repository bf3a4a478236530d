//! All traces as trees, in an order that does not depend on the order of the input.

use std::ops::Range;

use itertools::Itertools;

use super::attributes::{Attribute, Attributes};
use super::sites::Site;
use super::spans::{Kind, Record, Spans, Window};
use super::tree::{Arranger, split_reuses};

/// A span in its tree. Its descendants follow it directly.
#[derive(Clone, Debug)]
pub(super) struct Node {
    pub(super) start: i64,
    pub(super) duration: i64,
    pub(super) trace: u32,
    pub(super) operation: u32,
    pub(super) site: u32,
    /// A root is its own parent.
    parent: u32,
    /// The node after its last descendant.
    after: u32,
    process: u32,
    attributes: Range<u32>,
    pub(super) kind: Kind,
    pub(super) error: bool,
    /// Whether it adopted an orphan, so that some of its children are known to be lost.
    pub(super) incomplete: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Trace {
    id: Range<usize>,
    pub(super) nodes: Range<usize>,
    pub(super) window: Window,
}

#[derive(Clone, Debug)]
pub(super) struct OperationName {
    pub(super) service: usize,
    pub(super) name: Box<str>,
}

#[derive(Debug, Default)]
pub(super) struct Forest {
    pub(super) nodes: Vec<Node>,
    pub(super) traces: Vec<Trace>,
    pub(super) services: Vec<String>,
    pub(super) operations: Vec<OperationName>,
    pub(super) sites: Vec<Site>,
    pub(super) attributes: Attributes,
    /// How many spans name a parent that is not there.
    pub(super) orphans: usize,
    processes: Vec<Range<u32>>,
    trace_ids: String,
}

impl Forest {
    pub(super) fn assemble(spans: Spans) -> Self {
        let Spans { records, services, processes, traces, trace_ids, attributes, .. } = spans;
        let processes = processes.into_values().map(|(_, attributes)| attributes).collect();
        let mut forest = Self { processes, trace_ids, attributes, ..Self::default() };

        let mut renumbered = vec![0; services.values().map(|names| names.len()).sum()];
        for (service, operations) in services.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
            for (name, number) in operations.into_iter().sorted() {
                renumbered[number as usize] = forest.operations.len() as u32;
                forest.operations.push(OperationName { service: forest.services.len(), name });
            }
            forest.services.push(service.into());
        }

        let (bounds, members) = members_by_trace(&records, traces.len());
        let (mut arranger, mut own) = (Arranger::default(), Vec::new());
        forest.nodes.reserve_exact(records.len());
        let by_id = traces.into_iter().enumerate().sorted_unstable_by_key(|(_, (key, _))| *key);
        for (index, ((window, _), id)) in by_id {
            own.clear();
            own.extend(members[bounds[index]..bounds[index + 1]].iter().map(|&member| {
                let record = &records[member as usize];
                Record { operation: renumbered[record.operation as usize], ..record.clone() }
            }));
            for mut later in split_reuses(&mut own) {
                forest.plant(&mut arranger, &mut later, id.clone(), window);
            }
            forest.plant(&mut arranger, &mut own, id, window);
        }
        drop((records, members));
        forest.assign_sites();
        forest
    }

    fn plant(
        &mut self,
        arranger: &mut Arranger,
        records: &mut Vec<Record>,
        id: Range<usize>,
        window: Window,
    ) {
        let first = self.nodes.len();
        for place in arranger.arrange(records) {
            let (record, index) = (&records[place.record], self.nodes.len());
            let parent = place.parent.map(|parent| first + parent);
            self.orphans += usize::from(place.orphan);
            if let (true, Some(parent)) = (place.orphan, parent) {
                self.nodes[parent].incomplete = true;
            }
            self.nodes.push(Node {
                start: record.start,
                duration: record.duration,
                trace: self.traces.len() as u32,
                operation: record.operation,
                site: 0,
                parent: parent.unwrap_or(index) as u32,
                after: index as u32 + 1,
                process: record.process,
                attributes: record.attributes.clone(),
                kind: record.kind,
                error: record.error,
                incomplete: false,
            });
        }
        for index in (first..self.nodes.len()).rev() {
            let Node { parent, after, .. } = self.nodes[index];
            let parent = &mut self.nodes[parent as usize];
            parent.after = parent.after.max(after);
        }
        self.traces.push(Trace { id, nodes: first..self.nodes.len(), window });
    }

    pub(super) fn trace_id(&self, trace: usize) -> &str {
        &self.trace_ids[self.traces[trace].id.clone()]
    }

    pub(super) fn trace_of(&self, node: usize) -> usize {
        self.nodes[node].trace as usize
    }

    pub(super) fn parent(&self, node: usize) -> Option<usize> {
        Some(self.nodes[node].parent as usize).filter(|&parent| parent != node)
    }

    /// The node and its descendants.
    pub(super) fn subtree(&self, node: usize) -> Range<usize> {
        node..self.nodes[node].after as usize
    }

    /// The tops of the subtrees that fill a range of nodes.
    fn tops(&self, nodes: Range<usize>) -> impl Iterator<Item = usize> + Clone {
        let within = move |node: usize| Some(node).filter(|&node| node < nodes.end);
        std::iter::successors(within(nodes.start), move |&node| within(self.subtree(node).end))
    }

    pub(super) fn roots(&self, trace: usize) -> impl Iterator<Item = usize> + Clone {
        self.tops(self.traces[trace].nodes.clone())
    }

    pub(super) fn children(&self, node: usize) -> impl Iterator<Item = usize> + Clone {
        self.tops(node + 1..self.subtree(node).end)
    }

    pub(super) fn next_sibling(&self, node: usize) -> Option<usize> {
        self.tops(self.subtree(node).end..self.subtree(self.parent(node)?).end).next()
    }

    pub(super) fn service_of(&self, node: usize) -> usize {
        self.operations[self.nodes[node].operation as usize].service
    }

    /// Whether a request enters a service at this node.
    pub(super) fn is_entry(&self, node: usize) -> bool {
        self.parent(node).is_none_or(|parent| self.service_of(parent) != self.service_of(node))
    }

    /// How long the trace's first caller waited.
    pub(super) fn latency(&self, trace: usize) -> i64 {
        self.roots(trace).map(|root| self.nodes[root].duration).max().unwrap_or(0)
    }

    /// The span's own attributes and, where it enters a service, those of its process.
    pub(super) fn state(&self, node: usize) -> impl Iterator<Item = Attribute<'_>> {
        let Node { process, attributes, .. } = &self.nodes[node];
        let shared = if self.is_entry(node) { &self.processes[*process as usize] } else { &(0..0) };
        self.attributes.list(attributes).chain(self.attributes.list(shared))
    }
}

/// A counting sort: the records of trace `t` are `members[bounds[t]..bounds[t + 1]]`.
fn members_by_trace(records: &[Record], traces: usize) -> (Vec<usize>, Vec<u32>) {
    let mut bounds = vec![0; traces + 1];
    for record in records {
        bounds[record.trace as usize] += 1;
    }
    for trace in 1..=traces {
        bounds[trace] += bounds[trace - 1];
    }
    let mut members = vec![0; records.len()];
    for (index, record) in records.iter().enumerate() {
        let bound = &mut bounds[record.trace as usize];
        *bound -= 1;
        members[*bound] = index as u32;
    }
    (bounds, members)
}
