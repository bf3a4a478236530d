//! What stands between a set of models and the states that they are applied to.

use std::collections::HashMap;

use etiology_bayes_rank::GoodnessModels;
use etiology_spectra::{Column, StateSpectrum};
use etiology_table::{fold, nearest};
use itertools::Itertools;

use super::summary::rival_groups;
use crate::wording::list;

/// Warnings for a user who applies `models` to `spectrum`: no component in common, one spelled in two
/// ways, variables that the spectrum lacks, and variables that the feedback cannot tell apart.
pub fn caveats(models: &GoodnessModels, spectrum: &StateSpectrum) -> Vec<String> {
    let modelled = spectrum
        .components()
        .filter_map(|(name, ran)| Some((name, models.get(name)?, ran.states())));
    let (mut found, mut any) = (Vec::new(), false);
    for (component, model, states) in modelled {
        any = true;
        let given = || states.columns().map(|(name, _)| name);
        for variable in model
            .variables()
            .filter(|wanted| !given().any(|name| name.eq_ignore_ascii_case(wanted)))
        {
            let guess = nearest(variable, given())
                .map(|name| format!("; is it {name:?}?"))
                .unwrap_or_default();
            found.push((
                format!("goodness depends on {variable:?}, which is not given{guess}"),
                component,
            ));
        }
        let past = models.feedback().feedback(component).map(|past| past.states());
        for variable in model.variables() {
            let [known, given] = [past, Some(states)].map(|of| of?.column(variable));
            let message = known.zip(given).and_then(|(known, given)| misspelled(given, known));
            found.extend(message.map(|message| (message, component)));
        }
        for group in rival_groups(model) {
            let message = format!(
                "the feedback cannot tell {} apart, so goodness follows each in part",
                list(&group, 4)
            );
            found.push((message, component));
        }
    }
    if !any {
        return vec![
            "no component of the input has feedback; check that the names are the same".to_owned(),
        ];
    }
    let spellings: HashMap<_, _> = models.iter().map(|(name, _)| (fold(name), name)).collect();
    for (component, _) in spectrum.components().filter(|(name, _)| models.get(name).is_none()) {
        let message = |twin| format!("there is no feedback; if it is {twin:?}, spell them alike");
        found.extend(spellings.get(&fold(component)).map(|twin| (message(twin), component)));
    }
    found.sort();
    let alike = found.chunk_by(|a, b| a.0 == b.0);
    alike
        .map(|same| {
            format!("for {}, {}", list(&same.iter().map(|one| one.1).collect_vec(), 3), same[0].0)
        })
        .collect()
}

/// A warning about the first label of `given` that `known` has only in another spelling.
fn misspelled(given: &Column, known: &Column) -> Option<String> {
    let (Column::Categorical(given), Column::Categorical(known)) = (given, known) else {
        return None;
    };
    let spellings = known.labels().into_group_map_by(|label| fold(label));
    given.labels().find_map(|label| {
        let twin = spellings.get(&fold(label)).filter(|twins| !twins.contains(&label))?[0];
        Some(format!("{label:?} is not in the feedback; if it is {twin:?}, spell them alike"))
    })
}

/// Warnings for the variables whose labels hardly recur, such as times and ids.
pub(super) fn one_off_labels(models: &GoodnessModels) -> Vec<String> {
    let columns = models.feedback().components().flat_map(|(_, one)| one.states().columns());
    let one_off = columns.filter(|(_, column)| match column {
        Column::Categorical(all) => {
            let distinct = all.labels().len();
            distinct >= 10 && 5 * distinct > 4 * all.codes().flatten().count()
        }
        Column::Numeric(_) => false,
    });
    let warning = |name| {
        format!(
            "{name:?} is read as labels, and too few recur to learn from; if it is a time or a quantity, give it as a number"
        )
    };
    one_off.map(|(name, _)| name).sorted().dedup().map(warning).collect()
}
