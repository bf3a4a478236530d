//! Graphs in layers, with a mark at each end of an edge.

use itertools::Itertools;

use super::Picture;
use super::canvas::{Canvas, Point, Rectangle, width_of};
use super::layers::{self, Layout};
use crate::html::unit;
use crate::wording::shortened;

const NODE_HEIGHT: f64 = 26.0;
const LAYER_HEIGHT: f64 = 84.0;
const MARGIN: f64 = 16.0;
const MARK: f64 = 9.0;
const LONGEST_LABEL: usize = 30;
/// More edges than this cannot be read, so only the strongest are drawn.
const MOST_EDGES: usize = 400;

/// What is drawn where an edge meets a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    /// Nothing.
    Tail,
    /// An arrowhead.
    Arrow,
    /// A small ring.
    Circle,
}

/// A node's outline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Square corners, for options.
    Square,
    /// Round ends, for events and services.
    #[default]
    Round,
    /// A double outline, for objectives.
    Double,
}

/// A node of a [`Graph`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    /// Written on it.
    pub(crate) label: String,
    /// Shown after the label when the pointer rests on it.
    pub(crate) tip: String,
    /// Its outline.
    pub(crate) shape: Shape,
    /// How strongly to shade it, from 0 to 1.
    pub(crate) shade: f64,
    /// It is drawn below every node of a lower tier.
    pub(crate) tier: usize,
}

/// An edge of a [`Graph`].
#[derive(Clone, Debug)]
pub(crate) struct Edge {
    /// Its two nodes, by position.
    pub(crate) nodes: (usize, usize),
    /// The mark at each of them.
    pub(crate) marks: (Mark, Mark),
    /// From 0 to 1: thicker when higher, and dashed below one half.
    pub(crate) strength: f64,
    /// Written on it; keep it short, or empty.
    pub(crate) label: String,
    /// Shown when the pointer rests on it.
    pub(crate) tip: String,
    /// Whether it stands out in colour and weight.
    pub(crate) highlighted: bool,
}

impl Edge {
    /// A plain arrow.
    pub(crate) fn arrow(from: usize, to: usize) -> Self {
        Self {
            nodes: (from, to),
            marks: (Mark::Tail, Mark::Arrow),
            strength: 0.6,
            label: String::new(),
            tip: String::new(),
            highlighted: false,
        }
    }
}

/// A graph whose arrows run down the page. Resting the pointer on a node fades other nodes' edges.
#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    /// The nodes.
    pub(crate) nodes: Vec<Node>,
    /// The edges. Loops, and edges to nodes that do not exist, are not drawn.
    pub(crate) edges: Vec<Edge>,
}

impl Graph {
    /// The picture.
    pub(crate) fn draw(&self) -> Picture {
        let exists = |(a, b): (usize, usize)| a != b && a.max(b) < self.nodes.len();
        let mut edges = self.edges.iter().filter(|edge| exists(edge.nodes)).collect_vec();
        let weight = |edge: &Edge| unit(edge.strength) + f64::from(edge.highlighted);
        edges.sort_by(|a, b| weight(a).total_cmp(&weight(b)));
        let undrawn = edges.drain(..edges.len().saturating_sub(MOST_EDGES)).count();

        let labels = self.nodes.iter().map(|n| shortened(&n.label, LONGEST_LABEL)).collect_vec();
        let widths = labels.iter().map(|label| width_of(label).max(24.0) + 24.0).collect_vec();
        let tiers = self.nodes.iter().map(|node| node.tier).collect_vec();
        let layout = layers::arrange(&widths, &tiers, &edges.iter().map(|e| arc(e)).collect_vec());
        let paths = paths(&layout, &widths);

        let mut canvas = Canvas::default();
        for ((edge, route), path) in edges.iter().zip(&layout.routes).zip(&paths) {
            draw_edge(&mut canvas, edge, route[0] == edge.nodes.0, path);
        }
        for (index, node) in self.nodes.iter().enumerate() {
            draw_node(
                &mut canvas,
                index,
                node,
                &labels[index],
                centre(&layout, index),
                widths[index],
            );
        }
        let lowest = (0..self.nodes.len()).map(|node| centre(&layout, node).1).fold(0.0, f64::max);
        let (width, mut height) =
            (layout.width + 2.0 * MARGIN, lowest + NODE_HEIGHT / 2.0 + MARGIN);
        if undrawn > 0 {
            canvas.text(
                "faint",
                "start",
                (MARGIN, height),
                &format!("{undrawn} weaker edges not drawn"),
            );
            height += MARGIN;
        }
        canvas.finish(width, height, "graph")
    }
}

/// The edge as the layout needs it: which way it should run, and whether it must.
fn arc(edge: &Edge) -> (usize, usize, bool) {
    let (a, b) = edge.nodes;
    match (edge.marks.0 == Mark::Arrow, edge.marks.1 == Mark::Arrow) {
        (true, false) => (b, a, true),
        (at_a, at_b) => (a, b, at_a != at_b),
    }
}

fn centre(layout: &Layout, slot: usize) -> Point {
    let slot = &layout.slots[slot];
    (MARGIN + slot.x, MARGIN + NODE_HEIGHT / 2.0 + LAYER_HEIGHT * slot.layer as f64)
}

/// Each edge's points, from top to bottom. The edges on one side of a node are spread along it, so
/// that each one's mark can be seen.
fn paths(layout: &Layout, widths: &[f64]) -> Vec<Vec<Point>> {
    let points = |route: &Vec<usize>| route.iter().map(|&slot| centre(layout, slot)).collect_vec();
    let mut paths = layout.routes.iter().map(points).collect_vec();
    for upper in [true, false] {
        let ends =
            |route: &[usize]| if upper { (0, 1) } else { (route.len() - 1, route.len() - 2) };
        let by_node = layout.routes.iter().enumerate().map(|(edge, route)| {
            let (end, next) = ends(route);
            (route[end], (edge, end, layout.slots[route[next]].x))
        });
        for (node, mut ports) in by_node.into_group_map() {
            ports.sort_by(|a, b| a.2.total_cmp(&b.2));
            let step = ((widths[node] - 14.0) / ports.len() as f64).min(20.0);
            for (rank, &(edge, end, _)) in ports.iter().enumerate() {
                let point = &mut paths[edge][end];
                point.0 += step * (rank as f64 - (ports.len() - 1) as f64 / 2.0);
                point.1 += NODE_HEIGHT * if upper { 0.5 } else { -0.5 };
            }
        }
    }
    paths
}

fn draw_edge(canvas: &mut Canvas, edge: &Edge, downwards: bool, path: &[Point]) {
    let (top, bottom) = (path[0], path[path.len() - 1]);
    let (upper, lower) = if downwards { edge.marks } else { (edge.marks.1, edge.marks.0) };
    let room = |mark| if mark == Mark::Tail { 0.0 } else { MARK - 1.0 };
    let mut curve = format!("M{:.1} {:.1}", top.0, top.1 + room(upper));
    let mut from = (top.0, top.1 + room(upper));
    for &(x, y) in &path[1..] {
        // A long edge runs straight past the nodes of each layer.
        let (arrival, departure) = match y < bottom.1 {
            true => (y - NODE_HEIGHT / 2.0, y + NODE_HEIGHT / 2.0),
            false => (y - room(lower) - 3.0, y - room(lower)),
        };
        let middle = (from.1 + arrival) / 2.0;
        curve += &format!(
            "C{:.1} {middle:.1} {x:.1} {middle:.1} {x:.1} {arrival:.1}V{departure:.1}",
            from.0
        );
        from = (x, departure);
    }
    let tone = if edge.highlighted { "bad" } else { "faint" };
    let width = 0.6 + 1.4 * unit(edge.strength) + f64::from(edge.highlighted);
    canvas.group(
        &format!("edge {tone} e{} e{}", edge.nodes.0, edge.nodes.1),
        &edge.tip,
        |canvas| {
            canvas.stroke("", width, edge.strength < 0.5, &curve);
            draw_mark(canvas, upper, top, MARK);
            draw_mark(canvas, lower, bottom, -MARK);
            if !edge.label.is_empty() {
                let place = ((top.0 + path[1].0) / 2.0, top.1 + (LAYER_HEIGHT - NODE_HEIGHT) / 2.0);
                canvas.text("halo", "middle", place, &edge.label);
            }
        },
    );
}

/// `away` is the mark's height, signed to lead away from the node.
fn draw_mark(canvas: &mut Canvas, mark: Mark, (x, y): Point, away: f64) {
    match mark {
        Mark::Tail => {}
        Mark::Arrow => canvas.polygon("solid", &[(x, y), (x - 4.2, y + away), (x + 4.2, y + away)]),
        Mark::Circle => canvas.circle("hollow", (x, y + away / 2.0), 3.8),
    }
}

fn draw_node(
    canvas: &mut Canvas,
    index: usize,
    node: &Node,
    label: &str,
    (x, y): Point,
    width: f64,
) {
    let outline = |inset: f64| Rectangle {
        x: x - width / 2.0 + inset,
        y: y - NODE_HEIGHT / 2.0 + inset,
        width: width - 2.0 * inset,
        height: NODE_HEIGHT - 2.0 * inset,
    };
    canvas.raw(&format!(
        "<style>.pic:has(.n{index}:hover) .edge:not(.e{index}){{opacity:.1}}</style>"
    ));
    canvas.group(
        &format!("n{index}"),
        format!("{} {}", node.label, node.tip).trim_end(),
        |canvas| {
            let rounding = if node.shape == Shape::Round { 11.0 } else { 1.0 };
            canvas.shaded("", outline(0.0), rounding, node.shade);
            if node.shape == Shape::Double {
                canvas.shaded("", outline(3.0), rounding, node.shade);
            }
            canvas.text("mono", "middle", (x, y), label);
        },
    );
}
