//! The tables and the source that support the answer.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;

use super::RunKind;
use super::shortlist::{Entry, noun};
use super::view::{Candidate, Digest};
use crate::wording::{count, list, number, percent};
use crate::{Cell, Listing, Section, SourceLine, Table};

/// By default, suspects are shown until they have filled this many rows.
const ROWS: usize = 10;
/// By default, a group shows this many of its members.
const MEMBERS: usize = 6;
const LISTED_FILES: usize = 8;
const SHADED_LINES: usize = 300;
const CONTEXT: usize = 3;

pub(super) fn suspects(digest: &Digest) -> Option<Section> {
    digest.entries.first()?;
    let has_code =
        digest.entries.iter().flat_map(|entry| &entry.members).any(|member| member.code.is_some());
    let is_probability = digest.method.gives_probabilities();
    let table = Table::new().number("rank").name("suspect");
    let table = if is_probability { table.share("chance") } else { table.number("score") };
    let table = table.number("fail").number("pass");
    let mut table = if has_code { table.text("source") } else { table };

    let (mut rows, mut shown, mut listed, mut has_groups) = (0, 0, 0, false);
    for entry in &digest.entries {
        let size = entry.members.len();
        let room = digest.top.map_or(if size > MEMBERS { MEMBERS - 1 } else { size }, |top| {
            top.saturating_sub(listed)
        });
        if room == 0 {
            break;
        }
        let is_shown = digest.top.is_some() || rows < ROWS;
        for (at, member) in entry.members.iter().take(room).enumerate() {
            let (label, code) =
                (Cell::from(&*member.label), Cell::from(member.code.as_deref().unwrap_or("")));
            let score =
                if is_probability { Cell::Share(entry.score) } else { Cell::Number(entry.score) };
            match at {
                0 => table.push([
                    entry.rank.into(),
                    label,
                    score,
                    entry.tally.failed.into(),
                    entry.tally.passed.into(),
                    code,
                ]),
                _ => table.push(["=".into(), label, "".into(), "".into(), "".into(), code]),
            }
            rows += 1;
        }
        if size > room {
            table.push([
                "=".into(),
                format!("and {}", count(size - room, &format!("more {}", noun(&entry.members))))
                    .into(),
            ]);
            rows += 1;
        }
        listed += size;
        has_groups |= is_shown && size > 1;
        shown = if is_shown { rows } else { shown };
    }
    let run = digest.runs.noun();
    let mut section = Section::new("Suspects")
        .legend(format!(
            "Fail and pass count the failing and the passing {run}s that go through a suspect."
        ))
        .table(table.top(shown).omitting(digest.suspected - listed));
    if has_groups {
        section =
            section.text(format!("= joins a row to the one above: no {run} tells them apart, and they have the same figures."));
    }
    Some(section)
}

/// Where each diagnosis is one suspect, the suspects have said it all.
pub(super) fn diagnoses(diagnoses: &[Candidate]) -> Option<Section> {
    const SHOWN: usize = 3;
    let is_several = |diagnosis: &Candidate| diagnosis.components.len() > 1;
    diagnoses.iter().find(|diagnosis| is_several(diagnosis))?;
    let mut table = Table::new().share("chance").text("at fault together").top(SHOWN);
    for diagnosis in diagnoses {
        table.push([Cell::Share(diagnosis.probability), diagnosis.components.join(" + ").into()]);
    }
    let section = Section::new("Diagnoses")
        .legend("Each row explains the failures by itself: the chance is that exactly these are at fault.")
        .table(table);
    let is_notable = |diagnosis: &Candidate| {
        is_several(diagnosis)
            && (diagnosis.probability >= 0.1 || *diagnosis.components == diagnoses[0].components)
    };
    Some(if diagnoses.iter().take(SHOWN).any(is_notable) { section } else { section.page_only() })
}

pub(super) fn unrelated(names: &[String], runs: RunKind) -> Option<Section> {
    names.first()?;
    let number = count(names.len(), &format!("failing {}", runs.noun()));
    let text = format!(
        "{number} probably failed for another reason, such as flakiness: {}.",
        list(names, 5)
    );
    Some(Section::new("Unrelated failures").text(text))
}

pub(super) fn source(digest: &Digest) -> Option<Section> {
    let highest = digest.entries.first()?.score;
    let mut files = IndexMap::<&str, BTreeMap<usize, &Entry>>::new();
    let members = digest
        .entries
        .iter()
        .flat_map(|entry| entry.members.iter().map(move |member| (entry, member)));
    for (entry, member) in members.filter(|(_, member)| member.code.is_some()).take(SHADED_LINES) {
        let (file, line) = member.file.as_deref().zip(member.line)?;
        files.entry(file).or_default().entry(line as usize).or_insert(entry);
    }
    files.first()?;
    let margin = |entry: &Entry| {
        if digest.method.gives_probabilities() { percent(entry.score) } else { number(entry.score) }
    };
    let listings = files.iter().take(LISTED_FILES).map(|(&file, suspects)| {
        let text = &digest.sources[file];
        let around = suspects.keys().flat_map(|&line| {
            line.saturating_sub(CONTEXT).max(1)..=(line + CONTEXT).min(text.len())
        });
        let lines = around.sorted().dedup().map(|number| SourceLine {
            number,
            text: text[number - 1].clone(),
            shade: suspects.get(&number).map_or(0.0, |entry| entry.score / highest),
            margin: suspects.get(&number).map_or_else(String::new, |entry| margin(entry)),
        });
        Listing { file: file.to_owned(), lines: lines.collect() }
    });
    let section = Section::new("Source")
        .page_only()
        .legend("The stronger the shade, the more suspect the line.");
    Some(listings.fold(section, Section::listing))
}
