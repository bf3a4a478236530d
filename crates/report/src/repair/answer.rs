//! The first lines of a repair: what is at fault, how sure that is, why, and what to do next.

use etiology_repair::Stop;
use itertools::Itertools;

use super::interval::movement;
use super::view::{Cause, RepairView};
use crate::Document;
use crate::wording::{count, list, number};

const NAMED: usize = 4;
/// A cause with less than this part of the largest one's effect is left to the table.
const MINOR: f64 = 0.1;

pub(super) fn opening(view: &RepairView) -> Document {
    let headline = [blame(view), Some(remedy(view))].into_iter().flatten().join(" ");
    let facts = [
        ("How sure", sureness(view)),
        ("Why", reason(view)),
        ("Next", Some(next_step(view).to_owned())),
        ("Based on", Some(basis(view))),
    ];
    let given = facts.into_iter().filter_map(|(label, text)| Some((label, text?)));
    given.fold(Document::new("repair", headline), |document, (label, text)| {
        document.fact(label, text)
    })
}

/// The causes worth a place in the first lines, each as `option = value`.
fn main_causes(view: &RepairView) -> impl Iterator<Item = (&Cause, String)> {
    let counts = |cause: &&Cause| {
        let rivals = view.causes.iter().filter(|other| other.objective == cause.objective);
        cause.effect >= MINOR * rivals.map(|other| other.effect).fold(0.0, f64::max)
    };
    view.causes.iter().filter(counts).filter_map(|cause| {
        Some((
            cause,
            format!("{} = {}", cause.option, view.fault.configuration.get(&cause.option)?),
        ))
    })
}

fn settings(view: &RepairView, options: &[String]) -> String {
    let setting = |name| Some(format!("{name} = {}", view.fault.configuration.get(name)?));
    list(&options.iter().filter_map(setting).collect_vec(), NAMED)
}

fn blame(view: &RepairView) -> Option<String> {
    match view.fault.fails_with.as_deref() {
        Some([]) => return Some("The faulty configuration fails to run.".to_owned()),
        Some(options) => {
            let fatal = settings(view, options);
            return Some(format!("The faulty configuration fails, as did every run with {fatal}."));
        }
        None => {}
    }
    let named = |sure: bool| {
        let causes = main_causes(view).filter(|(cause, _)| (cause.low > 0.0) == sure);
        let marked = |(cause, setting): (&Cause, String)| {
            if cause.frozen { format!("{setting} (frozen)") } else { setting }
        };
        Some(causes.map(marked).collect_vec())
            .filter(|all| !all.is_empty())
            .map(|all| list(&all, NAMED))
    };
    Some(match (named(true), named(false)) {
        (Some(sure), None) => format!("The fault comes from {sure}."),
        (Some(sure), Some(rest)) => format!("The fault comes from {sure}, and perhaps {rest}."),
        (None, Some(rest)) => format!("The fault may come from {rest}."),
        _ if !view.suspects.is_empty() => format!(
            "The fault lies among {}, which the data cannot tell apart.",
            settings(view, &view.suspects)
        ),
        _ if view.repair.changes.is_empty() => return None,
        _ => "The data singles out no cause.".to_owned(),
    })
}

/// Whether nothing is shown to be behind the repair's gain.
fn unexplained(view: &RepairView) -> bool {
    view.causes.iter().all(|cause| cause.frozen)
        && view.suspects.is_empty()
        && view.fault.fails_with.is_none()
}

fn has_frozen_cause(view: &RepairView) -> bool {
    view.causes.iter().any(|cause| cause.frozen)
}

fn remedy(view: &RepairView) -> String {
    let repair = &view.repair;
    if repair.changes.is_empty() {
        return match (repair.meets_targets, view.front.len()) {
            (Some(true), _) => "The configuration already meets the target.",
            (_, 2..) => "No change was found that helps one objective and harms none.",
            _ if has_frozen_cause(view) => "No change to another option was found to help.",
            _ => "No change was found that improves on this configuration.",
        }
        .to_owned();
    }
    let results = view.objectives.iter().filter_map(|objective| {
        let (name, to) = (&objective.name, repair.objectives.get(&objective.name)?.value);
        Some(match view.fault.objectives.get(name) {
            Some(&from) => movement(name, objective.direction, from, to),
            None => format!("{name} to {}", number(to)),
        })
    });
    let verb = match (unexplained(view), repair.measured) {
        (true, _) => "seems to take",
        (false, true) => "takes",
        (false, false) => "should take",
    };
    let changing = format!("Changing {}", count(repair.changes.len(), "option"));
    match results.collect_vec() {
        none if none.is_empty() => format!("{changing} may help."),
        results => format!("{changing} {verb} {}.", list(&results, NAMED)),
    }
}

/// Whether every objective of the fault lies within the repair's interval.
fn within_noise(view: &RepairView) -> bool {
    let holds = |(name, &fault)| view.repair.objectives.get(name).is_some_and(|i| i.holds(fault));
    !view.fault.objectives.is_empty() && view.fault.objectives.iter().all(holds)
}

fn sureness(view: &RepairView) -> Option<String> {
    let repair = Some(&view.repair).filter(|repair| !repair.changes.is_empty())?;
    let source = match repair.measurements {
        0 => "The repair is a prediction, and was never measured".to_owned(),
        1 => "The repair was measured once".to_owned(),
        times => format!("The repair was measured {times} times"),
    };
    let mut ranges =
        repair.objectives.iter().filter_map(|(name, i)| Some(format!("{name} {}", i.range()?)));
    let spread = match (ranges.join(", "), repair.measurements) {
        (none, 2..) if none.is_empty() => ", with no spread to speak of.".to_owned(),
        (none, _) if none.is_empty() => ".".to_owned(),
        (ranges, _) => format!(". Its 90% interval: {ranges}."),
    };
    let doubt = if within_noise(view) {
        " That includes the fault's value, so the gain may be chance."
    } else if unexplained(view) && has_frozen_cause(view) {
        " It changes no cause, so its gain may be chance."
    } else if unexplained(view) {
        " With no cause found, its gain may be chance."
    } else {
        ""
    };
    let target = match repair.meets_targets {
        Some(true) => " It meets the target.",
        Some(false) => " It misses the target.",
        None => "",
    };
    Some(format!("{source}{spread}{doubt}{target}"))
}

/// What each of the first causes costs, and the events on its strongest path through any.
fn reason(view: &RepairView) -> Option<String> {
    let sentence = |(cause, setting): (&Cause, String)| {
        let routes = view.paths.iter().filter_map(|path| match &path.nodes[..] {
            [from, events @ .., to] if (from, to) == (&cause.option, &cause.objective) => {
                Some(events)
            }
            _ => None,
        });
        let route = match routes.clone().find(|events| !events.is_empty()) {
            Some(events) if routes.count() > 1 => {
                format!(", partly through {}", events.join(", then "))
            }
            Some(events) => format!(", through {}", events.join(", then ")),
            None => String::new(),
        };
        let (Cause { option, objective, .. }, size) = (cause, number(cause.effect));
        if view.averaged {
            format!("On average, a change of {option} moves {objective} by {size}{route}.")
        } else if cause.low <= 0.0 {
            format!("{setting} may worsen {objective} by about {size}{route}, or not at all.")
        } else {
            format!("{setting} worsens {objective} by about {size}{route}.")
        }
    };
    Some(main_causes(view).take(NAMED).map(sentence).join(" ")).filter(|text| !text.is_empty())
}

fn next_step(view: &RepairView) -> &'static str {
    let repair = &view.repair;
    if view.stop == Some(Stop::Interrupted) {
        "Run the same command again to go on measuring."
    } else if repair.changes.is_empty() && repair.meets_targets == Some(true) {
        "Change nothing, or set a stricter --target."
    } else if repair.changes.is_empty() && view.front.len() > 1 {
        "Choose among the trade-offs below, or give a --target for the objective that may get worse."
    } else if has_frozen_cause(view) && unexplained(view) {
        "Take a cause out of --freeze, or allow other options."
    } else if view.stop == Some(Stop::Exhausted) && repair.changes.is_empty() {
        "Allow more options or values, or look for the cause outside the configuration."
    } else if repair.changes.is_empty() || unexplained(view) || within_noise(view) {
        match view.runs {
            0 => "Measure more: --suggest N names configurations, and --run COMMAND measures them.",
            _ => "Measure more, with a larger --budget or more --repeats.",
        }
    } else if !view.suspects.is_empty() {
        "Try the change below. To learn which part of it is needed, measure each by itself."
    } else if repair.measured {
        "Apply the change below."
    } else {
        "Try the change below, or let --run COMMAND measure and improve it."
    }
}

fn basis(view: &RepairView) -> String {
    let amounts = [(view.samples, "sample"), (view.runs, "run")];
    let amounts = amounts.iter().filter(|(n, _)| *n > 0).map(|&(n, noun)| count(n, noun));
    let row = view.fault.row.map(|row| format!("the fault is data row {row}"));
    let stop = view.stopped.as_ref().map(|why| format!("measuring ended because {why}"));
    let amounts = Some(list(&amounts.collect_vec(), 2)).filter(|text| !text.is_empty());
    // Without runs, nothing has checked that the columns taken for options can be set.
    let options = view.fault.configuration.keys().collect_vec();
    let options =
        (view.runs == 0).then(|| format!("taken as options: {}", list(&options, 2 * NAMED)));
    let parts = [amounts.or(Some("no measurement".into())), row, stop, options];
    format!("{}.", parts.into_iter().flatten().join("; "))
}
