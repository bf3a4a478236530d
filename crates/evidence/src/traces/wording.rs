//! Findings as sentences.

use itertools::Itertools;

use super::bayes_factor::Rate;
use super::finding::{EXAMINED, Finding, Suspect, Symptom};
use super::forest::Forest;

/// A time in nanoseconds, to three digits in a fitting unit.
pub(super) fn duration(nanoseconds: f64) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let (size, unit) =
        units.into_iter().find(|unit| nanoseconds >= 0.9995 * unit.0).unwrap_or((1.0, "ns"));
    let value = nanoseconds / size;
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$} {unit}")
}

fn percent(share: f64) -> String {
    let value = 100.0 * share;
    let decimals = if value > 0.0 { (1.0 - value.log10().floor()).clamp(0.0, 6.0) } else { 0.0 };
    format!("{value:.*}%", decimals as usize)
}

fn change([healthy, suspect]: [Rate; 2]) -> String {
    let now = format!("in {} of its spans", percent(suspect.share()));
    if healthy.trials == 0.0 {
        now
    } else {
        format!("{now} (healthy: {})", percent(healthy.share()))
    }
}

/// A site's name as read by someone who is looking at `service`.
fn site_name(forest: &Forest, site: usize, service: usize) -> String {
    let site = &forest.sites[site];
    let owner = &forest.services[site.service];
    let operation = &forest.operations[site.operation].name;
    match site.callee {
        Some(callee) => format!("the call from {owner} to {}", forest.services[callee.service]),
        None if site.service == service => format!("`{operation}`"),
        None => format!("{owner}'s `{operation}`"),
    }
}

/// What a finding has to do with a suspect.
pub(super) fn sentence(forest: &Forest, finding: &Finding, suspect: &Suspect) -> String {
    let (site, service) = (&forest.sites[finding.site], suspect.target.service);
    let name = site_name(forest, finding.site, service);
    let step_name = |step| site_name(forest, step, site.service);
    let mut text = match finding.symptom {
        Symptom::Slow { share, times } => {
            let [before, after] = times.map(duration);
            let what =
                if site.callee.is_some() { "waiting outside the callee" } else { "self time" };
            let which = if share == 0.5 {
                "at the median".to_owned()
            } else {
                format!("in the slowest {} of its traces", percent(share))
            };
            format!("{name} has {after} of {what} {which} (healthy: {before})")
        }
        Symptom::Dominates { rate } => {
            format!("{name} takes the most time in {} of the slow traces", percent(rate.share()))
        }
        Symptom::Raises { handled, rates } => {
            let errors = if handled { "errors that callers survive" } else { "errors" };
            format!("{errors} start at {name} {}", change(rates))
        }
        Symptom::Unanswered { rates } => format!("{name} gets no answer {}", change(rates)),
        Symptom::Skips { step, rates } => {
            format!("{name} skips {} {}", step_name(step), change(rates))
        }
        Symptom::Adds { step, rates } => {
            format!("{name} goes on to {} {}", step_name(step), change(rates))
        }
        Symptom::Repeats { step, usual, rates } => {
            let times = if usual == 1 { "once".to_owned() } else { format!("{usual} times") };
            format!("{name} runs {} more than {times} {}", step_name(step), change(rates))
        }
    };
    let is_named = |site: usize| {
        let site = &forest.sites[site];
        site.service == service || site.callee.is_some_and(|callee| callee.service == service)
    };
    let step_is_named = match finding.symptom {
        Symptom::Skips { step, .. } | Symptom::Repeats { step, .. } => is_named(step),
        _ => false,
    };
    if !(is_named(finding.site) || step_is_named) {
        let answered = || {
            let traces = finding.affected.iter().map(|&node| forest.trace_of(node)).dedup();
            traces.take(EXAMINED).flat_map(|trace| forest.services_in(trace)).contains(&service)
        };
        let link = match finding.symptom {
            Symptom::Slow { .. } => "which includes the way to",
            _ if answered() => "after an answer from",
            _ => "where it used to call",
        };
        text += &format!(", {link} {}", forest.services[service]);
    }
    if let Some(condition) = &suspect.condition {
        text += &format!(", mostly when {}'s {condition}", forest.services[service]);
    }
    text
}

/// What a goodness model adds to the case against its service, if that is worth saying.
pub(super) fn support(factor: f64) -> Option<String> {
    (factor >= 1.5).then(|| {
        format!("the model of its goodness predicts which traces fail, which makes it {factor:.0} times as suspect")
    })
}
