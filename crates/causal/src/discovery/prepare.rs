//! Reads the screened columns in the way that suits them, and searches.

use std::cell::LazyCell;

use etiology_table::Kind;
use itertools::Itertools;

use super::evidence::{Evidence, is_discrete};
use super::redundancy::Redundancy;
use super::screen::Screened;
use super::{Discovered, Discovery, Method, Model, Note, Reason, Test, bootstrap};
use crate::sample::{Configurations, Features, Repeats, fit_shapes};
use crate::{Categories, Correlations, Error, Knowledge};

/// The most columns, with a category counted once for each of its levels but one.
const MAX_FEATURES: usize = 5000;
/// NOTEARS takes time in proportion to the cube of the columns, for each of thousands of steps.
const MAX_NOTEARS_COLUMNS: usize = 300;
const MAX_CADET_COLUMNS: usize = 1000;
/// Fewer rows than this show only strong effects, however few the columns.
const FEW_ROWS: usize = 30;

/// The graph over the screened variables, or the variables that must be set aside first.
type Attempt = Result<Discovered, Vec<(usize, Reason)>>;

impl Discovery {
    /// Refuses the columns that the chosen method or test cannot take.
    pub(super) fn check_columns(&self, screened: &Screened) -> Result<(), Error> {
        let texts =
            || screened.variables.iter().filter(|variable| variable.kind == Kind::Categorical);
        let indicators: usize =
            texts().map(|text| text.levels.as_ref().map_or(0, |levels| levels.len() - 2)).sum();
        let columns = screened.variables.len();
        Error::check_limit("usable columns", columns + indicators, MAX_FEATURES)?;
        match self.method {
            Method::Notears => {
                Error::check_limit("columns for NOTEARS", columns, MAX_NOTEARS_COLUMNS)?
            }
            Method::Cadet => {
                Error::check_limit("columns for CADET's method", columns, MAX_CADET_COLUMNS)?
            }
            _ => {}
        }
        let needs_numbers = match (self.method, self.test) {
            (Method::Notears, _) => "NOTEARS",
            (_, Test::FisherZ) => "Fisher's z",
            _ => return Ok(()),
        };
        texts().next().map_or(Ok(()), |text| {
            Err(Error::TextColumn { column: text.name.into(), needs_numbers })
        })
    }

    pub(super) fn attempt(
        &self,
        screened: &Screened,
        knowledge: &Knowledge,
    ) -> Result<Attempt, Error> {
        let (variables, rows) = (&screened.variables[..], screened.rows);
        let counts = match self.test {
            _ if self.method == Method::Notears => false,
            Test::Auto => is_discrete(variables, rows),
            test => test != Test::FisherZ,
        };
        let mut categories = counts.then(|| Categories::of_variables(variables)).transpose()?;
        let options =
            (0..variables.len()).filter(|&variable| knowledge.is_option(variable)).collect_vec();
        let regresses = !counts || self.method == Method::Cadet || !options.is_empty();
        let plain = Features::plain(if regresses { variables } else { &[] })?;
        let mut features = plain.clone();
        let mut correlations = Correlations::of_features(&features, None);
        let mut redundancy = Redundancy::new(variables, knowledge);
        redundancy.find_relabelled(counts);
        if !counts {
            redundancy.find_linear(&correlations);
        }
        if !redundancy.removed.is_empty() {
            return Ok(Err(redundancy.removed));
        }

        let groups = LazyCell::new(|| Configurations::new(variables, &options));
        let reshapes = self.test == Test::Auto && !counts && self.method != Method::Notears;
        let ranked = reshapes && !fit_shapes(&mut features, variables, || &groups.rows).is_empty();
        if ranked {
            correlations = Correlations::of_features(&features, None);
            redundancy.find_linear(&correlations);
            if !redundancy.removed.is_empty() {
                return Ok(Err(redundancy.removed));
            }
        }
        let repeated = !options.is_empty() && groups.len() < rows;
        if repeated {
            correlations.repeats = Repeats::estimate(&features, &options, &groups);
            categories.iter_mut().for_each(|data| data.repeats = correlations.repeats.clone());
        }

        let evidence =
            Evidence { features: &features, plain: &plain, drawn: None, correlations, categories };
        let (found, admg) = evidence.search(self, knowledge)?;
        let resamples =
            self.resamples.unwrap_or_else(|| self.quick_resamples(&found, rows, counts));
        let frequencies = match resamples {
            0 => Vec::new(),
            _ => bootstrap::frequencies(
                &found.graph,
                &evidence,
                &groups,
                self,
                knowledge,
                resamples,
            )?,
        };
        let mut notes = redundancy.notes;
        notes.sort_by_key(Note::to_string);
        notes.dedup();
        notes.extend(
            (rows < FEW_ROWS.max(variables.len() + 1))
                .then_some(Note::FewRows { rows, columns: variables.len() }),
        );
        notes.extend(found.bounds.into_iter().map(Note::Bounded));
        Ok(Ok(Discovered {
            graph: found.graph,
            admg,
            notes,
            set_aside: Vec::new(),
            method: self.method,
            frequencies: frequencies
                .into_iter()
                .map(|(edge, shares)| ((edge.from, edge.to), shares))
                .collect(),
            resamples,
            model: if counts {
                Model::Counts
            } else if ranked {
                Model::Ranks
            } else {
                Model::Linear
            },
            rows,
            configurations: repeated.then(|| groups.len()),
        }))
    }
}
