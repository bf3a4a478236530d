//! The result of a diagnosis.

use etiology_spectra::Tally;

use crate::columns::Column;
use crate::{Observations, RankError, Stop};

/// A way to rank components by how likely they are to be at fault.
pub trait Diagnoser {
    /// Ranks every component of the observations.
    fn diagnose(&self, observations: &Observations) -> Result<Ranking, RankError>;
}

/// One component, or several that the observations cannot tell apart.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suspect {
    /// Indices into the spectrum, in the order of their names.
    pub components: Vec<usize>,
    /// One more than the number of components that score higher.
    pub rank: usize,
    /// For each one of the components, its probability of being at fault, or its similarity.
    pub score: f64,
    /// The runs through them.
    pub tally: Tally,
}

impl Suspect {
    /// A suspect for [`Ranking::new`] to rank.
    pub fn new(components: Vec<usize>, score: f64, tally: Tally) -> Self {
        Self { components, rank: 0, score, tally }
    }
}

/// Faults that explain the failures together: one component of each of some suspects.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// Indices into [`Ranking::suspects`], ascending.
    pub suspects: Vec<usize>,
    /// The probability that the faults are in these suspects and no others, whichever their components.
    pub probability: f64,
}

impl Diagnosis {
    /// A diagnosis for [`Ranking::new`] to rank.
    pub fn new(suspects: Vec<usize>, probability: f64) -> Self {
        Self { suspects, probability }
    }
}

/// Suspects and diagnoses, the likeliest first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ranking {
    /// Every component, each in one suspect.
    pub suspects: Vec<Suspect>,
    /// The likeliest explanations. Similarity coefficients give none.
    pub diagnoses: Vec<Diagnosis>,
    /// The failing runs that are more likely than not to have failed for no reason in the spectrum.
    pub unrelated_runs: Vec<usize>,
    /// Whether the search for diagnoses was complete.
    pub stop: Stop,
}

/// Scores this close, relatively, differ by rounding alone.
const TIE: f64 = 1e-12;

impl Ranking {
    /// Sorts and ranks `suspects`. The diagnoses index them in the order given, and are renumbered.
    pub fn new(suspects: Vec<Suspect>, mut diagnoses: Vec<Diagnosis>) -> Self {
        let mut sorted: Vec<_> = suspects.into_iter().enumerate().collect();
        sorted.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        let (mut ahead, mut rank, mut score) = (0, 1, f64::NAN);
        let mut places = vec![0; sorted.len()];
        for (place, (given, suspect)) in sorted.iter_mut().enumerate() {
            let is_tied = suspect.score == score || (suspect.score / score - 1.0).abs() < TIE;
            if !is_tied {
                (rank, score) = (ahead + 1, suspect.score);
            }
            (suspect.rank, suspect.score) = (rank, score);
            ahead += suspect.components.len();
            places[*given] = place;
        }
        diagnoses.retain(|diagnosis| diagnosis.suspects.iter().all(|&given| given < places.len()));
        for diagnosis in &mut diagnoses {
            diagnosis.suspects.iter_mut().for_each(|given| *given = places[*given]);
            diagnosis.suspects.sort_unstable();
        }
        diagnoses.sort_by(|a, b| {
            b.probability.total_cmp(&a.probability).then(a.suspects.cmp(&b.suspects))
        });
        let suspects = sorted.into_iter().map(|(_, suspect)| suspect).collect();
        Self { suspects, diagnoses, unrelated_runs: Vec::new(), stop: Stop::Complete }
    }

    pub(crate) fn of_columns(
        columns: Vec<Column>,
        scores: Vec<f64>,
        diagnoses: Vec<Diagnosis>,
    ) -> Self {
        let scored = columns.into_iter().zip(scores);
        let suspects =
            scored.map(|(column, score)| Suspect::new(column.members, score, column.tally));
        Self::new(suspects.collect(), diagnoses)
    }

    /// Each component's score, by its index in the spectrum.
    pub fn scores(&self) -> Vec<f64> {
        let all = self.suspects.iter().flat_map(|suspect| &suspect.components);
        let mut scores = vec![0.0; all.max().map_or(0, |last| last + 1)];
        for suspect in &self.suspects {
            suspect.components.iter().for_each(|&component| scores[component] = suspect.score);
        }
        scores
    }

    /// The `limit` likeliest diagnoses spelled out as sets of components, each with its own probability.
    pub fn candidates(&self, limit: usize) -> Vec<(Vec<usize>, f64)> {
        use itertools::Itertools;
        let choices = |diagnosis: &Diagnosis| -> Vec<&[usize]> {
            diagnosis
                .suspects
                .iter()
                .map(|&suspect| &self.suspects[suspect].components[..])
                .collect()
        };
        let shares = self.diagnoses.iter().map(|diagnosis| {
            let choices = choices(diagnosis);
            let ways: f64 = choices.iter().map(|members| members.len() as f64).product();
            (choices, diagnosis.probability / ways)
        });
        let spelled = shares.sorted_by(|a, b| b.1.total_cmp(&a.1)).flat_map(|(choices, share)| {
            let sets = choices
                .into_iter()
                .map(|members| members.iter().copied())
                .multi_cartesian_product();
            sets.map(move |set| (set, share))
        });
        spelled.take(limit).collect()
    }
}
