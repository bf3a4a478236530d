//! A repair's pictures.

use etiology_repair::Objective;
use indexmap::IndexSet;
use itertools::Itertools;

use super::view::{DIRECTED, Proposal, RepairView, axis_title};
use crate::picture::{Chart, Edge, Graph, Intervals, Mark, Node, Picture, Shape, Tone};

/// More paths than this hide each other.
const PATHS_DRAWN: usize = 8;
const CAUSES_DRAWN: usize = 12;
/// A graph with more nodes is cut down to those on the paths.
const WHOLE_GRAPH: usize = 14;

pub(super) fn effects(view: &RepairView, objective: &Objective) -> Option<Picture> {
    let mut causes = view.causes.iter().filter(|c| c.objective == objective.name).peekable();
    causes.peek()?;
    let empty = Intervals::new(&format!("effect on {}", objective.name), 0.0);
    let rows = causes.take(CAUSES_DRAWN).fold(empty, |rows, cause| {
        rows.row(&cause.option, Tone::Bad, cause.effect, (cause.low, cause.high))
    });
    Some(rows.draw())
}

pub(super) fn graph(view: &RepairView) -> Picture {
    let paths = &view.paths[..view.paths.len().min(PATHS_DRAWN)];
    let mut names: IndexSet<&String> = paths.iter().flat_map(|path| &path.nodes).collect();
    let mut whole = names.clone();
    whole.extend(view.edges.iter().flat_map(|edge| [&edge.from, &edge.to]));
    if whole.len() <= WHOLE_GRAPH {
        names = whole;
    }
    let node = |name: &&String| {
        let (shape, tier, tip) = match view.fault.configuration.get(*name) {
            Some(value) => (Shape::Square, 0, format!("{value} in the fault")),
            None if view.objectives.iter().any(|o| o.name == **name) => {
                (Shape::Double, 2, "objective".to_owned())
            }
            None => (Shape::Round, 1, "event".to_owned()),
        };
        let shade = if view.causes.iter().any(|cause| cause.option == **name) { 0.6 } else { 0.0 };
        Node { label: (*name).clone(), tip, shape, shade, tier }
    };
    let on_paths = paths.iter().flat_map(|path| path.nodes.iter().tuple_windows());
    let all = (on_paths.map(|(from, to)| (from, to, DIRECTED)))
        .chain(view.edges.iter().map(|edge| (&edge.from, &edge.to, edge.kind)));
    let edges = all.unique().filter_map(|(from, to, kind)| {
        let uses = |nodes: &[String]| nodes.windows(2).any(|e| (&e[0], &e[1]) == (from, to));
        let ranks = paths.iter().zip(1..).filter(|(path, _)| kind == DIRECTED && uses(&path.nodes));
        let ranks = ranks.map(|(_, rank)| rank).collect_vec();
        Some(Edge {
            marks: (if kind == DIRECTED { Mark::Tail } else { Mark::Arrow }, Mark::Arrow),
            strength: ranks.first().map_or(0.5, |&rank| 0.5 + 0.5 / f64::from(rank)),
            label: ranks.iter().take(3).join(","),
            highlighted: !ranks.is_empty(),
            ..Edge::arrow(names.get_index_of(from)?, names.get_index_of(to)?)
        })
    });
    Graph { nodes: names.iter().map(node).collect(), edges: edges.collect() }.draw()
}

fn value(proposal: &Proposal, objective: &Objective) -> f64 {
    proposal.objectives.get(&objective.name).map_or(f64::NAN, |interval| interval.value)
}

fn fault(view: &RepairView, objective: &Objective) -> f64 {
    view.fault.objectives.get(&objective.name).copied().unwrap_or(f64::NAN)
}

/// Marks the repair, unless it is the fault itself.
fn with_repair(chart: Chart, view: &RepairView, at: impl IntoIterator<Item = (f64, f64)>) -> Chart {
    if view.repair.changes.is_empty() { chart } else { chart.points("recommended", Tone::Ink, at) }
}

fn with_target(chart: Chart, objective: &Objective) -> Chart {
    objective
        .target
        .into_iter()
        .fold(chart, |chart, target| chart.level("target", Tone::Ink, target))
}

pub(super) fn gain(view: &RepairView, objective: &Objective) -> Picture {
    let point = |proposal: &Proposal| (proposal.changes.len() as f64, value(proposal, objective));
    let start = (0.0, fault(view, objective));
    let best = [start].into_iter().chain(view.by_changes.iter().map(point)).collect_vec();
    let of_kind =
        |measured| view.by_changes.iter().filter(move |p| p.measured == measured).map(point);
    let chart = Chart::new("options changed", &axis_title(objective))
        .x_labels(best.iter().map(|&(changes, _)| (changes, changes.to_string())))
        .line("", Tone::Good, best)
        .points("measured", Tone::Good, of_kind(true))
        .points("predicted", Tone::Faint, of_kind(false))
        .points("fault", Tone::Bad, [start]);
    with_target(with_repair(chart, view, [point(&view.repair)]), objective).draw()
}

pub(super) fn front(view: &RepairView, x: &Objective, y: &Objective) -> Picture {
    let point = |proposal: &Proposal| (value(proposal, x), value(proposal, y));
    let runs = (view.history.iter())
        .filter_map(|run| Some((*run.objectives.get(&x.name)?, *run.objectives.get(&y.name)?)));
    let chart = Chart::new(&axis_title(x), &axis_title(y))
        .logarithmic(true, true)
        .points("runs", Tone::Faint, runs)
        .line("", Tone::Good, view.front.iter().map(point))
        .points("best trade-offs", Tone::Good, view.front.iter().map(point))
        .points("fault", Tone::Bad, [(fault(view, x), fault(view, y))]);
    with_repair(chart, view, [point(&view.repair)]).draw()
}

pub(super) fn progress(view: &RepairView, objective: &Objective) -> Picture {
    let runs = view.history.iter().zip(1..).filter_map(|(run, at)| {
        Some((f64::from(at), *run.objectives.get(&objective.name)?, &run.configuration))
    });
    let sign = objective.direction.sign();
    let steps = runs.clone().scan(f64::NAN, |best, (at, value, _)| {
        let before = std::mem::replace(best, sign * (sign * value).min(sign * *best));
        Some([(at, before), (at, *best)])
    });
    let of_repair = runs.clone().filter(|run| *run.2 == view.repair.configuration);
    let chart = Chart::new("run", &axis_title(objective))
        .logarithmic(false, true)
        .points("runs", Tone::Faint, runs.clone().map(|(at, value, _)| (at, value)))
        .line("best so far", Tone::Good, steps.flatten());
    let chart = with_repair(chart, view, of_repair.map(|(at, value, _)| (at, value))).level(
        "fault",
        Tone::Bad,
        fault(view, objective),
    );
    with_target(chart, objective).draw()
}
