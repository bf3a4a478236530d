//! The tree of one trace, from spans that may be repeated, orphaned or even circular.

use std::cmp::Reverse;

use itertools::Itertools;

use super::spans::{Kind, Record};

/// A span's place in its trace.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Its position among the trace's records.
    pub(super) record: usize,
    /// The position of its parent among the places.
    pub(super) parent: Option<usize>,
    /// Whether its own parent is missing, so that `parent` is a guess.
    pub(super) orphan: bool,
}

/// Takes out the later traces that bear this one's id, as when two recordings both count from 1.
/// They show by a root whose id recurs after it has ended.
pub(super) fn split_reuses(records: &mut Vec<Record>) -> Vec<Vec<Record>> {
    let roots = records.iter().filter(|record| !record.has_parent || record.parent == 0);
    if roots.clone().nth(1).is_none() {
        return Vec::new();
    }
    let roots = roots.sorted_unstable_by_key(|root| (root.id, root.start)).tuple_windows();
    let gaps = roots.filter_map(|(a, b)| {
        let end = a.start + a.duration;
        let is_reuse = a.id == b.id && a.kind == b.kind && end < b.start;
        is_reuse.then(|| end.midpoint(b.start))
    });
    let cuts = gaps.sorted_unstable().collect_vec();
    records.sort_by_key(|record| record.start);
    let mut split = |cut: &i64| records.split_off(records.partition_point(|r| r.start <= *cut));
    cuts.iter().rev().map(&mut split).filter(|later| !later.is_empty()).collect()
}

/// Arranges traces, one after another, in buffers that it reuses.
#[derive(Default)]
pub(super) struct Arranger {
    parents: Vec<Option<usize>>,
    orphans: Vec<bool>,
    by_time: Vec<usize>,
    first_child: Vec<Option<usize>>,
    next_sibling: Vec<Option<usize>>,
    placed: Vec<bool>,
    open: Vec<usize>,
    pending: Vec<(usize, Option<usize>)>,
    places: Vec<Place>,
}

impl Arranger {
    /// Drops repeated records, and lists the rest depth first, with children in order of time.
    pub(super) fn arrange(&mut self, records: &mut Vec<Record>) -> &[Place] {
        // Zipkin gives both ends of a call one id. The client then sorts first.
        let key = |r: &Record| (r.id, r.kind == Kind::Server, r.start, r.operation);
        records.sort_unstable_by_key(|r| (key(r), Reverse((r.duration, r.error, r.parent))));
        records.dedup_by_key(|record| key(record));
        self.link(records);
        self.by_time.clear();
        self.by_time.extend(0..records.len());
        self.by_time.sort_unstable_by_key(|&i| (records[i].start, Reverse(records[i].duration), i));
        if self.orphans.contains(&true) {
            self.adopt(records);
        }
        self.walk();
        &self.places
    }

    fn link(&mut self, records: &[Record]) {
        self.parents.clear();
        self.orphans.clear();
        for (index, record) in records.iter().enumerate() {
            let shares_id = index > 0 && records[index - 1].id == record.id;
            let parent = if shares_id {
                Some(index - 1)
            } else {
                let last =
                    records.partition_point(|other| other.id <= record.parent).checked_sub(1);
                last.filter(|&last| record.has_parent && records[last].id == record.parent)
            };
            self.parents.push(parent.filter(|&parent| parent != index));
            self.orphans.push(parent.is_none() && record.has_parent && record.parent != 0);
        }
    }

    /// Gives each orphan to the latest span that was running for all of its time.
    fn adopt(&mut self, records: &[Record]) {
        let end = |index: usize| records[index].start + records[index].duration;
        self.open.clear();
        for &index in &self.by_time {
            while self.open.pop_if(|&mut earlier| end(earlier) < end(index)).is_some() {}
            if self.orphans[index] {
                self.parents[index] = self.open.last().copied();
            }
            self.open.push(index);
        }
    }

    fn walk(&mut self) {
        let count = self.parents.len();
        for links in [&mut self.first_child, &mut self.next_sibling] {
            links.clear();
            links.resize(count, None);
        }
        // The latest child heads each list, so the earliest comes off the stack first.
        for &index in &self.by_time {
            if let Some(parent) = self.parents[index] {
                self.next_sibling[index] = self.first_child[parent].replace(index);
            }
        }
        self.placed.clear();
        self.placed.resize(count, false);
        self.places.clear();
        // What no root reaches hangs from a cycle, which is cut at its earliest span.
        let roots = self.by_time.iter().filter(|&&index| self.parents[index].is_none());
        for &root in roots.chain(&self.by_time) {
            self.pending.push((root, None));
            while let Some((record, parent)) = self.pending.pop() {
                if std::mem::replace(&mut self.placed[record], true) {
                    continue;
                }
                let children =
                    std::iter::successors(self.first_child[record], |&c| self.next_sibling[c]);
                self.pending.extend(children.map(|child| (child, Some(self.places.len()))));
                self.places.push(Place { record, parent, orphan: self.orphans[record] });
            }
        }
    }
}
