//! The first lines: what is at fault, how sure that is, why, and what to do next.

use super::separation;
use super::shortlist::{Entry, summary};
use super::view::Digest;
use crate::Document;
use crate::wording::{count, number, percent};

pub(super) fn answer(digest: &Digest) -> Document {
    let run = digest.runs.noun();
    let Some(first) = digest.entries.first() else {
        return nothing(digest);
    };
    let headline = match digest.tied {
        tied if tied > 1 && tied == digest.suspected => {
            format!("The {run}s cannot tell the {} apart: they all tie.", count(tied, "suspect"))
        }
        _ if digest.is_mostly_unexplained => {
            format!("No component stands out; the best lead is {}.", first.title())
        }
        tied if tied > first.members.len() => {
            format!(
                "{} tie as the likeliest, starting with {}.",
                count(tied, "suspect"),
                summary(&first.members)
            )
        }
        _ => format!("The likeliest culprit is {}.", first.title()),
    };
    let mut document = Document::new("locate", headline);
    if let [only] = &first.members[..]
        && let Some(code) = &only.code
    {
        document = document.fact("Code", code);
    }
    document =
        document.fact("How sure", sureness(digest, first)).fact("Why", evidence(digest, first));
    if let Some(several) =
        digest.explanations.first().filter(|likeliest| likeliest.components.len() > 1)
    {
        let faults = count(several.components.len(), "fault");
        document = document.fact(
            "Also",
            format!("The failures are best explained by {faults} at once; see the diagnoses."),
        );
    }
    document.fact("Next", next_step(digest, first))
}

fn nothing(digest: &Digest) -> Document {
    let run = digest.runs.noun();
    if digest.total.failed == 0 {
        Document::new("locate", format!("No {run} failed, so nothing is suspected."))
            .fact("Why", format!("{} passed.", count(digest.total.passed, run)))
            .fact("Next", format!("Add a {run} that shows the problem, and run this again."))
    } else {
        Document::new("locate", "No component explains the failures.")
            .fact(
                "Why",
                format!(
                    "{} failed, but went through nothing that could be at fault.",
                    count(digest.total.failed, run)
                ),
            )
            .fact("Next", "Read the failures' messages, and check that the right code is recorded.")
    }
}

fn sureness(digest: &Digest, first: &Entry) -> String {
    if !digest.method.gives_probabilities() {
        let (method, score) = (digest.method.name(), number(first.score));
        return format!("Its {method} score is {score}, which ranks it but is no probability.");
    }
    let chance = match first.members.len() {
        1 => format!("{} that it caused a failure", percent(first.score)),
        _ => format!(
            "{} each, so up to {} that one of them caused a failure",
            percent(first.score),
            percent(first.total())
        ),
    };
    match digest.entries.get(1) {
        Some(second) => format!("{chance}; the next suspect has {}.", percent(second.score)),
        None => format!("{chance}."),
    }
}

pub(super) fn evidence(digest: &Digest, entry: &Entry) -> String {
    let (through, total, member) = (entry.tally, digest.total, &entry.members[0]);
    let run = digest.runs.noun();
    let subject = if entry.members.len() > 1 { "They" } else { "It" };
    let mut text = format!(
        "{subject} ran in {} of {} failing and {} of {} passing {run}s",
        through.failed, total.failed, through.passed, total.passed
    );
    let state = member.is_modelled.then_some("judged by its state in each, against past feedback");
    for reason in member.reasons.iter().copied().chain(state) {
        text.extend(["; ", reason]);
    }
    text + "."
}

fn next_step(digest: &Digest, first: &Entry) -> String {
    let run = digest.runs.noun();
    if let Some(advice) = separation::advice(first, run) {
        return advice;
    }
    let culprit = summary(&first.members);
    let is_clear = digest.method.gives_probabilities() && first.score > 0.7;
    match digest.entries.get(1).filter(|_| !is_clear) {
        Some(second) => {
            let rival = summary(&second.members);
            format!(
                "Inspect {culprit}, then go down the list. A {run} that goes through it but not {rival}, or the reverse, would help to decide."
            )
        }
        None => format!("Inspect {culprit}, fix it, and run this again."),
    }
}
