//! The part that each trace plays in the comparison.

use std::time::Duration;

use itertools::Itertools;

use super::bayes_factor::Rate;
use super::forest::Forest;
use super::names::{id_number, is_health_check};
use super::options::{Options, Split};
use super::{TraceError, Window};

/// A side of the comparison, usable as an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Healthy = 0,
    Suspect = 1,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Role {
    /// None if the trace is left out.
    pub(super) window: Option<Window>,
    /// Its side where times and calls are compared. These traces are a fair sample.
    pub(super) side: Option<Side>,
    /// How many traces it stands for, where one with an error stands for itself.
    pub(super) weight: f64,
    /// Whether an error reached its first caller.
    pub(super) error: bool,
    pub(super) over_limit: bool,
}

#[derive(Debug)]
pub(super) struct Selection {
    pub(super) roles: Vec<Role>,
    pub(super) has_baseline: bool,
    /// The share of the spans to diagnose that were lost on the way, judging by missing parents.
    pub(super) loss: f64,
    pub(super) warnings: Vec<String>,
}

impl Selection {
    pub(super) fn new(forest: &Forest, options: &Options) -> Result<Self, TraceError> {
        let (ok, errors) = options.sampling.unwrap_or((1.0, 1.0));
        if let Some(rate) = [ok, errors].into_iter().find(|rate| !(1e-12..=1.0).contains(rate)) {
            return Err(TraceError::SamplingRate(rate));
        }
        let mut warnings = Vec::new();
        let mut windows = kept_windows(forest, options, &mut warnings);
        if !windows.contains(&Some(Window::Incident)) {
            let incident = forest.traces.iter().filter(|trace| trace.window == Window::Incident);
            return Err(TraceError::NoTraces { excluded: incident.count() });
        }
        if let Some(split) = options.split {
            apply_split(forest, split, &mut windows)?;
        }
        let has_baseline = windows.contains(&Some(Window::Baseline));
        let limit = options.latency_limit.map_or(i64::MAX, nanoseconds);
        let role = |(trace, window): (usize, Option<Window>)| {
            let error = forest.roots(trace).any(|root| forest.nodes[root].error);
            let over_limit = forest.latency(trace) > limit;
            let nodes = &forest.nodes[forest.traces[trace].nodes.clone()];
            let rate = if nodes.iter().any(|node| node.error) { errors } else { ok };
            let side = window.and_then(|window| match window {
                Window::Baseline => Some(Side::Healthy),
                Window::Incident if has_baseline || over_limit => Some(Side::Suspect),
                Window::Incident => (!error).then_some(Side::Healthy),
            });
            let fair =
                rate <= ok.min(errors) || lot(forest.trace_id(trace)) < ok.min(errors) / rate;
            Role { window, side: side.filter(|_| fair), weight: errors / rate, error, over_limit }
        };
        let mut lost = Rate::default();
        for trace in windows.iter().positions(|&window| window == Some(Window::Incident)) {
            let parents =
                forest.traces[trace].nodes.clone().filter(|&n| forest.subtree(n).len() > 1);
            parents.for_each(|node| lost.add(forest.nodes[node].incomplete, 1.0));
        }
        let roles = windows.into_iter().enumerate().map(role).collect();
        Ok(Self { roles, has_baseline, loss: lost.share(), warnings })
    }

    pub(super) fn role(&self, forest: &Forest, node: usize) -> &Role {
        &self.roles[forest.trace_of(node)]
    }

    /// The traces of the period to diagnose.
    pub(super) fn incident(&self) -> impl Iterator<Item = usize> + Clone {
        self.roles.iter().positions(|role| role.window == Some(Window::Incident))
    }
}

fn nanoseconds(duration: Duration) -> i64 {
    i64::try_from(duration.as_nanos()).unwrap_or(i64::MAX)
}

/// A number in [0, 1) that is fixed for a trace, and unrelated to what a sampler made of its id.
fn lot(id: &str) -> f64 {
    let mixed = id_number(id).wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645);
    (mixed >> 75) as f64 / (1u64 << 53) as f64
}

fn kept_windows(
    forest: &Forest,
    options: &Options,
    warnings: &mut Vec<String>,
) -> Vec<Option<Window>> {
    let first_operation = |trace: usize| forest.nodes[forest.traces[trace].nodes.start].operation;
    let mut excluded = vec![false; forest.operations.len()];
    let mut unused = options.excluded.iter().collect_vec();
    for index in (0..forest.traces.len()).map(first_operation).unique() {
        let operation = &forest.operations[index as usize];
        let names = [&*operation.name, &forest.services[operation.service]].map(str::to_lowercase);
        let matches = |text: &String| names.iter().any(|name| name.contains(text));
        unused.retain(|text| !matches(text));
        excluded[index as usize] = options.excluded.iter().any(matches)
            || options.skip_health_checks && is_health_check(&operation.name);
    }
    warnings.extend(unused.iter().map(|text| {
        format!("no trace starts at an operation or service with {text:?} in its name")
    }));
    let traces = forest.traces.iter().enumerate();
    traces
        .map(|(t, trace)| (!excluded[first_operation(t) as usize]).then_some(trace.window))
        .collect()
}

fn apply_split(
    forest: &Forest,
    split: Split,
    windows: &mut [Option<Window>],
) -> Result<(), TraceError> {
    let start = |trace: usize| forest.nodes[forest.traces[trace].nodes.start].start;
    let incident =
        windows.iter().positions(|&window| window == Some(Window::Incident)).collect_vec();
    let starts = incident.iter().map(|&trace| start(trace));
    let (first, last) = starts.minmax().into_option().unwrap_or_default();
    let moment = match split {
        Split::At(moment) => moment,
        Split::After(delay) => first.saturating_add(nanoseconds(delay)),
    };
    if moment <= first || moment > last {
        let side = if moment <= first { "before" } else { "after" };
        let [first, last] = [first, last].map(|time| time / 1_000_000_000);
        return Err(TraceError::OneSidedSplit { side, first, last });
    }
    for trace in incident.into_iter().filter(|&trace| start(trace) < moment) {
        windows[trace] = Some(Window::Baseline);
    }
    Ok(())
}
