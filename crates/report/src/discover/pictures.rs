//! The graph as pictures: a legible part first, and the whole below if that is larger.

use std::collections::{BTreeSet, VecDeque};

use etiology_causal::{EdgeKind, Mark};
use etiology_table::Role;
use itertools::Itertools;

use super::DiscoverView;
use super::sections::meaning;
use super::view::Link;
use crate::Section;
use crate::picture::{self, Graph, Node, Shape};
use crate::wording::{count, percent};

/// The core of a graph has this many columns and links. A graph up to half as large again is
/// legible whole.
const LEGIBLE_COLUMNS: usize = 18;
const LEGIBLE_LINKS: usize = 30;
/// A picture of more links than this shows nothing.
const DRAWABLE_LINKS: usize = 400;

impl DiscoverView {
    fn is_legible(&self) -> bool {
        self.edges.len() <= 3 * LEGIBLE_LINKS / 2
            && ends(self.edges.iter()).len() <= 3 * LEGIBLE_COLUMNS / 2
    }

    pub(super) fn overview(&self) -> Option<Section> {
        let (heading, links) = if self.is_legible() {
            ("The graph", self.edges.iter().collect())
        } else {
            ("The core of the graph", self.core())
        };
        let part = match self.is_legible() {
            true => String::new(),
            false => format!("{} of {} are shown. ", links.len(), count(self.edges.len(), "link")),
        };
        (!links.is_empty()).then(|| {
            Section::new(heading)
                .page_only()
                .picture(self.graph(&links).draw(), part + &self.caption())
        })
    }

    pub(super) fn whole_graph(&self) -> Option<Section> {
        let draw = || self.graph(&self.edges.iter().collect_vec()).draw();
        let caption = "Every link. Rest the pointer on a column to see only its own.";
        (!self.is_legible() && self.edges.len() <= DRAWABLE_LINKS)
            .then(|| Section::new("The whole graph").page_only().picture(draw(), caption))
    }

    fn caption(&self) -> String {
        let mut parts = vec![
            "An arrowhead marks the end that is not a cause of the other, a plain end is a cause, and a ring means that the data cannot tell. Two arrowheads mean a hidden common cause.",
        ];
        if self.resamples > 0 {
            parts
                .push("A thick link came back in most resamples; a dashed one in fewer than half.");
        }
        if self
            .columns
            .iter()
            .any(|column| matches!(column.role, Role::Option | Role::Objective(_)))
        {
            parts.push("Options have square corners, and objectives a double outline.");
        }
        parts.join(" ")
    }

    /// The surest links among the columns that matter most: those on the shortest ways from the
    /// options to the objectives, and then their neighbours. Without roles, the best linked
    /// column's neighbours.
    fn core(&self) -> Vec<&Link> {
        let linked = ends(self.edges.iter());
        let objectives =
            linked.iter().copied().filter(|&column| self.is_objective(column)).collect_vec();
        let mut links = self.ways_to(&objectives);
        let mut columns = ends(links.iter().copied());
        columns.extend(objectives);
        if columns.is_empty() {
            let degrees =
                self.edges.iter().flat_map(|link| [link.edge.from, link.edge.to]).counts();
            columns.extend(linked.iter().max_by_key(|column| degrees[column]));
        }
        while links.len() < LEGIBLE_LINKS {
            let inside = |link: &Link| {
                [link.edge.from, link.edge.to].iter().filter(|end| columns.contains(end)).count()
            };
            let wanted = if columns.len() < LEGIBLE_COLUMNS { 1 } else { 2 };
            let unseen = |link: &&Link| links.iter().all(|shown| shown.edge != link.edge);
            let Some(link) = self.edges.iter().filter(|link| inside(link) >= wanted).find(unseen)
            else {
                break;
            };
            columns.extend([link.edge.from, link.edge.to]);
            links.push(link);
        }
        links
    }

    /// The links on one shortest causal path from each option to the nearest of `objectives`.
    fn ways_to(&self, objectives: &[usize]) -> Vec<&Link> {
        let mut onwards: Vec<Option<&Link>> = vec![None; self.columns.len()];
        let mut pending: VecDeque<usize> = objectives.iter().copied().collect();
        while let Some(column) = pending.pop_front() {
            for link in self.of_kind(EdgeKind::Directed).filter(|link| link.edge.to == column) {
                if onwards[link.edge.from].is_none() {
                    onwards[link.edge.from] = Some(link);
                    pending.push_back(link.edge.from);
                }
            }
        }
        let options = self.columns.iter().positions(|column| column.role == Role::Option);
        let paths = options.flat_map(|option| {
            std::iter::successors(onwards[option], |link| onwards[link.edge.to])
        });
        paths.unique_by(|link| link.edge).take(LEGIBLE_LINKS).collect()
    }

    fn graph(&self, links: &[&Link]) -> Graph {
        let columns = ends(links.iter().copied())
            .into_iter()
            .sorted_by_key(|&column| &self.columns[column].name)
            .collect_vec();
        let place = |column| columns.iter().position(|&other| other == column).unwrap_or(0);
        let node = |&column: &usize| {
            let (shape, tier) = match self.columns[column].role {
                Role::Option => (Shape::Square, 0),
                Role::Objective(_) => (Shape::Double, 2),
                _ => (Shape::Round, 1),
            };
            Node { label: self.columns[column].name.clone(), shape, tier, ..Node::default() }
        };
        let edge = |link: &&Link| {
            let (at_from, at_to) = link.edge.kind.marks();
            let sureness = link.frequency.map_or(String::new(), |share| {
                format!(" (linked in {} of resamples)", percent(share))
            });
            let plain = picture::Edge::arrow(place(link.edge.from), place(link.edge.to));
            picture::Edge {
                marks: (drawn(at_from), drawn(at_to)),
                strength: link.frequency.unwrap_or(plain.strength),
                tip: meaning(link.edge.kind, &link.from, &link.to) + &sureness,
                ..plain
            }
        };
        Graph { nodes: columns.iter().map(node).collect(), edges: links.iter().map(edge).collect() }
    }
}

fn ends<'a>(links: impl Iterator<Item = &'a Link>) -> BTreeSet<usize> {
    links.flat_map(|link| [link.edge.from, link.edge.to]).collect()
}

fn drawn(mark: Mark) -> picture::Mark {
    match mark {
        Mark::Tail => picture::Mark::Tail,
        Mark::Arrow => picture::Mark::Arrow,
        Mark::Circle => picture::Mark::Circle,
    }
}
