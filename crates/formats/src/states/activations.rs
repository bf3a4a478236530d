//! The CSV files: state spectra, feedback, and states to look up.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use etiology_bayes_rank::GoodnessModels;
use etiology_spectra::{FeedbackSpectrum, Outcome, StateSpectrum, Value};
use etiology_table::nearest;
use foldhash::HashMap;
use indexmap::IndexSet;
use itertools::Itertools;

use super::sheet::{self, COMPONENT, OUTCOME, TRANSACTION};
use crate::delimited::{Delimited, Row, as_text};
use crate::{Error, Hints};

/// Whether a file looks like a state spectrum: a table with a `component` column, and a `transaction`
/// or an `outcome` column. If it has only one of those, reading it says which is missing.
pub fn recognises(path: &Path) -> bool {
    Delimited::open(path, &Hints::default()).is_ok_and(|file| {
        [TRANSACTION, OUTCOME, COMPONENT].iter().filter(|names| file.find(names).is_some()).count()
            > 1
    })
}

/// Reads a state spectrum: `transaction,outcome,component`, then the state variables. A transaction's
/// rows may be anywhere in the file, and must agree on its outcome.
pub fn read_spectrum(path: &Path, hints: &Hints) -> Result<StateSpectrum, Error> {
    let file = Delimited::open(path, hints)?;
    let (transaction, outcome) = (file.require(TRANSACTION)?, file.require(OUTCOME)?);
    let mut names = IndexSet::<String, foldhash::fast::RandomState>::default();
    let (mut spectrum, mut latest) = (StateSpectrum::new(), 0);
    let index_of = |spectrum: &mut StateSpectrum, row: &Row<'_>| {
        let name = row.required_text(transaction)?;
        let ended = Outcome::from_failed(row.failed(outcome)?);
        if names.get_index(latest).is_none_or(|previous| previous != name) {
            latest = names.get_index_of(name).unwrap_or_else(|| names.insert_full(name.into()).0);
        }
        match spectrum.outcomes().get(latest) {
            None => {
                spectrum.add_transaction(name, ended).map_err(|error| row.error(transaction, error))
            }
            Some(&known) if known == ended => Ok(latest),
            Some(_) => {
                let fix = "give all its rows the outcome of the whole transaction";
                Err(row.error(
                    outcome,
                    format!("transaction {name:?} has another outcome in an earlier row; {fix}"),
                ))
            }
        }
    };
    sheet::read(file, &mut spectrum, index_of, |spectrum, index, component, state| {
        spectrum.add_activation(index, component, state.iter().copied())
    })?;
    Ok(spectrum)
}

/// Reads feedback: `component,outcome`, then the state variables. Each outcome is the activation's own.
pub fn read_feedback(path: &Path, hints: &Hints) -> Result<FeedbackSpectrum, Error> {
    let file = Delimited::open(path, hints)?;
    let outcome = file.require(OUTCOME)?;
    if let Some(column) = file.find(TRANSACTION) {
        let message = "feedback has the outcomes of single activations, and these may be those of whole \
                       transactions; learn from them with `etiology confirm`, or delete the column";
        return Err(Error::ambiguous(path, message).in_column(&file.names()[column]));
    }
    let mut feedback = FeedbackSpectrum::new();
    sheet::read(
        file,
        &mut feedback,
        |_, row| row.failed(outcome),
        |feedback, failed, component, state| {
            feedback.push(component, state.iter().copied(), failed.into())
        },
    )?;
    Ok(feedback)
}

/// Reads states in which to look up `models`: `component`, then the state variables. Each row becomes
/// a passing transaction of its own. Each variable is of the kind that it has in the feedback.
pub fn read_states(
    path: &Path,
    hints: &Hints,
    models: &GoodnessModels,
) -> Result<StateSpectrum, Error> {
    let file = Delimited::open(path, hints)?;
    let component = file.require(COMPONENT)?;
    let numeric_columns = |name| {
        let position = |variable: &str| {
            file.names().iter().position(|name| name.to_lowercase() == variable.to_lowercase())
        };
        (name, models.numeric_variables(name).filter_map(position).collect_vec())
    };
    let numeric: HashMap<_, _> = models.iter().map(|(name, _)| numeric_columns(name)).collect();
    let check = |_: &mut StateSpectrum, row: &Row<'_>| {
        let name = row.text(component);
        let columns = numeric.get(name).ok_or_else(|| {
            let guess = nearest(name, models.iter().map(|(known, _)| known));
            let fix = guess.map_or("add some, or delete the row".into(), |known| {
                format!("did you mean {known:?}?")
            });
            row.error(component, format!("there is no feedback for {name:?}; {fix}"))
        })?;
        columns.iter().try_for_each(|&column| row.number(column).map(drop))
    };
    let mut spectrum = StateSpectrum::new();
    sheet::read(file, &mut spectrum, check, |spectrum, (), component, state| {
        let index = spectrum.add_transaction("", Outcome::Pass)?;
        spectrum.add_activation(index, component, state.iter().copied())
    })?;
    models.align(&mut spectrum).map_err(|error| Error::malformed(path, error))?;
    Ok(spectrum)
}

/// Writes a spectrum as CSV that [`read_spectrum`] reads. If names of transactions repeat, each gets its
/// number in front. Texts stay text in a spreadsheet.
pub fn write_spectrum(spectrum: &StateSpectrum, out: &mut dyn Write) -> io::Result<()> {
    let components: Vec<_> = spectrum.components().collect();
    let columns = components.iter().flat_map(|(_, activations)| activations.states().columns());
    let variables: Vec<&str> = columns.map(|(name, _)| name).unique().collect();
    let mut names: Vec<Cow<'_, str>> = spectrum.transaction_names().map(Cow::from).collect();
    if !names.iter().all_unique() || names.iter().any(|name| name.trim().is_empty()) {
        names = names
            .iter()
            .zip(1u64..)
            .map(|(name, number)| format!("{number}:{name}").into())
            .collect();
    }

    let reserved = [TRANSACTION[0], OUTCOME[0], COMPONENT[0]];
    let heading = |&name: &&str| match reserved.iter().any(|word| word.eq_ignore_ascii_case(name)) {
        true => format!("state.{name}"),
        false => as_text(name).into_owned(),
    };
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(
        reserved.map(String::from).into_iter().chain(variables.iter().map(heading)),
    )?;

    let rows = components.iter().enumerate().flat_map(|(component, (_, activations))| {
        activations
            .transactions()
            .iter()
            .enumerate()
            .map(move |(row, &index)| (index as usize, component, row))
    });
    for (index, component, row) in rows.sorted_unstable() {
        let (component, activations) = components[component];
        let outcome = if spectrum.outcomes()[index].is_fail() { "fail" } else { "pass" };
        let state =
            variables.iter().map(|variable| match activations.states().value(row, variable) {
                Value::Missing => Cow::from(""),
                Value::Number(number) => number.to_string().into(),
                Value::Category(label) => as_text(label),
            });
        for cell in
            [as_text(&names[index]), outcome.into(), as_text(component)].into_iter().chain(state)
        {
            writer.write_field(cell.as_bytes())?;
        }
        writer.write_record(None::<&[u8]>)?;
    }
    writer.flush()
}
