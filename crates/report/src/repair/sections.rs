//! What supports a repair's first lines.

use itertools::Itertools;

use super::interval::Interval;
use super::pictures;
use super::view::{Proposal, RepairView};
use crate::wording::percent;
use crate::{Cell, Change, Section, Table};

/// Rows that the terminal shows of the longer lists.
const FEW: usize = 5;

pub(super) fn all(view: &RepairView) -> impl Iterator<Item = Section> {
    let sections =
        [change, causes, paths, by_changes, front, influential, progress, failures, settings];
    sections.into_iter().filter_map(|section| section(view))
}

fn change(view: &RepairView) -> Option<Section> {
    let several = view.repair.changes.len() > 1;
    let changes = view.repair.changes.iter().map(|change| Change {
        name: change.option.clone(),
        from: change.from.to_string(),
        to: change.to.to_string(),
        remark: (change.share.filter(|_| several))
            .map_or_else(String::new, |share| format!("{} of the gain", percent(share))),
    });
    (!view.repair.changes.is_empty()).then(|| Section::new("The change").diff(changes.collect()))
}

fn causes(view: &RepairView) -> Option<Section> {
    view.causes.first()?;
    let mut table = Table::new()
        .name("option")
        .name("value")
        .name("objective")
        .number("effect")
        .number("90% interval");
    for cause in &view.causes {
        let value = view.fault.configuration.get(&cause.option).map(ToString::to_string);
        let range = Interval { value: cause.effect, low: cause.low, high: cause.high }.range();
        table.push([
            cause.option.as_str().into(),
            value.unwrap_or_default().into(),
            cause.objective.as_str().into(),
            cause.effect.into(),
            range.unwrap_or_default().into(),
        ]);
    }
    let section = Section::new("Causes of this fault").table(table);
    let caption = if view.averaged {
        "Each option's average causal effect over all of its values, with its 90% interval."
    } else {
        "What each option's faulty value costs, with its 90% interval."
    };
    let pictures =
        view.objectives.iter().filter_map(|objective| pictures::effects(view, objective));
    Some(pictures.fold(section, |section, picture| section.picture(picture, caption)))
}

fn paths(view: &RepairView) -> Option<Section> {
    view.paths.first()?;
    let mut table = Table::new().number("rank").text("path").top(FEW);
    for (path, rank) in view.paths.iter().zip(1_usize..) {
        table.push([rank.into(), path.nodes.join(" → ").into()]);
    }
    let caption = "Options have square corners, and the causes among them are shaded. Events have \
                   round ends and objectives a double outline. A number is a path's rank. \
                   An edge with two heads stands for a hidden common cause.";
    let section = Section::new("Causal paths").picture(pictures::graph(view), caption).table(table);
    let through_events = view.paths.iter().any(|path| path.nodes.len() > 2);
    Some(if through_events { section } else { section.page_only() })
}

fn by_changes(view: &RepairView) -> Option<Section> {
    view.by_changes.get(1)?;
    let caption = "The best result found with each number of changes to the fault. \
                   Where the line flattens, more changes buy little.";
    let section = Section::new("Best with each number of changes");
    let pictures = view.objectives.iter().map(|objective| pictures::gain(view, objective));
    let section = pictures.fold(section, |section, picture| section.picture(picture, caption));
    Some(section.table(proposals(view, &view.by_changes)))
}

fn front(view: &RepairView) -> Option<Section> {
    let ([first, second, ..], [_, _, ..]) = (&view.objectives[..], &view.front[..]) else {
        return None;
    };
    let caption = "Along the line, no measured configuration is better in every objective.";
    let section = Section::new("Trade-offs").picture(pictures::front(view, first, second), caption);
    Some(section.table(proposals(view, &view.front)))
}

fn proposals(view: &RepairView, proposals: &[Proposal]) -> Table {
    let names = view.objectives.iter().map(|objective| objective.name.as_str());
    let table = names.clone().fold(Table::new().number("changes"), Table::number);
    let mut table = table.number("runs").text("set").top(FEW);
    for proposal in proposals {
        let value = |name| proposal.objectives.get(name).map_or(f64::NAN, |i| i.value).into();
        let runs =
            if proposal.measured { proposal.measurements.into() } else { "predicted".into() };
        let set = proposal.changes.iter().map(|c| format!("{}={}", c.option, c.to)).join(" ");
        let set = if set.is_empty() { "nothing: the fault".to_owned() } else { set };
        let cells = names.clone().map(value).chain([runs, set.into()]);
        table.push([proposal.changes.len().into()].into_iter().chain(cells));
    }
    table
}

fn influential(view: &RepairView) -> Option<Section> {
    view.influential.first()?;
    let mut table = Table::new().name("option").share("share").top(FEW);
    for each in &view.influential {
        table.push([each.option.as_str().into(), Cell::Share(each.share)]);
    }
    let legend = "These options move the objectives somewhere in the space, whether or not they \
                  were set badly in this fault.";
    Some(Section::new("Influential in general").table(table).legend(legend))
}

fn progress(view: &RepairView) -> Option<Section> {
    view.history.get(1)?;
    let caption = "Each run in order, warm-ups aside, and the best value so far.";
    let pictures = view.objectives.iter().map(|objective| pictures::progress(view, objective));
    let section = Section::new("How the search went").page_only();
    Some(pictures.fold(section, |section, picture| section.picture(picture, caption)))
}

fn failures(view: &RepairView) -> Option<Section> {
    let mut table = Table::new().number("run").text("why it failed").top(3);
    let failed = view.history.iter().zip(1_usize..);
    let failed = failed.filter_map(|(run, at)| Some([at.into(), run.failed.as_deref()?.into()]));
    (failed.map(|row| table.push(row)).count() > 0)
        .then(|| Section::new("Failed runs").table(table))
}

fn settings(view: &RepairView) -> Option<Section> {
    view.repair.changes.first()?;
    let mut table = Table::new().name("option").name("in the fault").name("in the repair");
    let options = view.fault.configuration.iter().zip(view.repair.configuration.values());
    for ((name, from), to) in options.sorted_by_key(|((_, from), to)| from == to) {
        let to = if to == from { "the same".to_owned() } else { to.to_string() };
        table.push([name.as_str().into(), from.to_string().into(), to.into()]);
    }
    Some(Section::new("All options").page_only().table(table))
}
