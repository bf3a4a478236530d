//! A fault is often on the stack when its failure is raised, or a few lines before a frame.

use std::collections::BTreeMap;

use etiology_spectra::Failure;
use foldhash::HashSet;

use super::frames::frames;
use super::source_map::{Entry, SourceMap, on_lines};
use super::{Location, Priors, Reason};

/// How far above a frame the bad value that it met is looked for.
const LINES_BEFORE: u32 = 10;
/// Factors for a frame and for the lines before it. They are modest, since a trace shows where a fault
/// came to light, and coverage already says that these lines ran.
const INNERMOST: (u32, u32) = (8, 4);
const OUTER: (u32, u32) = (3, 2);

/// Each trace that reaches beyond test code has an equal say.
pub(super) fn weigh(priors: &mut Priors, failures: &[Failure], map: &SourceMap) {
    let mut gains: BTreeMap<usize, (u64, Reason)> = BTreeMap::new();
    let mut traces = 0;
    for failure in failures {
        let marks = marks(&failure.text, priors, map);
        traces += u32::from(!marks.is_empty());
        for (component, (factor, reason)) in marks {
            let gain = gains.entry(component).or_insert((0, reason));
            *gain = (gain.0 + u64::from(factor) - 1, gain.1.min(reason));
        }
    }
    for (component, (gain, reason)) in gains {
        priors.scale(component, 1.0 + gain as f64 / f64::from(traces), reason);
    }
}

/// The largest factor that one trace gives each component.
fn marks(text: &str, priors: &Priors, map: &SourceMap) -> BTreeMap<usize, (u32, Reason)> {
    let mut marks = BTreeMap::new();
    let mut seen = HashSet::default();
    for frame in
        frames(text).into_iter().filter(|frame| seen.insert((frame.file.clone(), frame.line)))
    {
        let ((at, before), reason) =
            if marks.is_empty() { (INNERMOST, Reason::Raised) } else { (OUTER, Reason::OnStack) };
        let entries = map.find(&frame.file).into_iter().flat_map(|entries| around(&frame, entries));
        for entry in entries.filter(|entry| !priors.has(entry.component, Reason::TestCode)) {
            let is_frame = entry.line.is_none() || entry.line == frame.line;
            let (factor, reason) =
                if is_frame { (at, reason) } else { (before, Reason::BeforeFrame) };
            let mark = marks.entry(entry.component).or_insert((factor, reason));
            *mark = (mark.0.max(factor), mark.1.min(reason));
        }
    }
    marks
}

/// The frame's line and those before it, or its method where components are whole methods.
fn around<'e, 'a>(
    frame: &'e Location,
    entries: &'e [Entry<'a>],
) -> impl Iterator<Item = &'e Entry<'a>> {
    let line = frame.line.unwrap_or(0);
    let lines = on_lines(entries, line.saturating_sub(LINES_BEFORE), line);
    let own_function = lines
        .last()
        .filter(|last| last.line == frame.line)
        .map_or(frame.function, |last| last.function);
    let lines = lines
        .iter()
        .filter(move |entry| entry.function.is_none() || entry.function == own_function);
    let methods = entries.iter().take_while(|entry| entry.line.is_none());
    let is_frame = |entry: &&Entry| {
        entry
            .function
            .zip(frame.function)
            .is_some_and(|(ours, theirs)| ours.eq_ignore_ascii_case(theirs))
    };
    lines.chain(methods.filter(is_frame))
}
