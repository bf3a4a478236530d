//! The posterior of a noisy-OR model with a learned leak and any number of faults.

mod chain;
mod grid;
mod kinds;
mod posterior;
mod rows;
mod symmetry;

use etiology_spectra::Tally;

use crate::columns::{Column, Columns};
use crate::{Diagnoser, Diagnosis, Observations, RankError, Ranking, Similarity};
use posterior::Posterior;

/// The probability that the failing runs of a hit spectrum are variants of one test. The spectrum cannot
/// show this, so it is never updated.
const ONE_TEST_REPEATED: f64 = 0.15;
/// No sample supports a higher probability.
const CERTAINTY: f64 = 1.0 - 1e-6;

/// Gives each component its probability of having caused a failure: of being faulty, with a failing run
/// that would have passed without the fault.
///
/// A run fails if a faulty component in it breaks, or for no reason in the spectrum: the *leak*. The
/// number of faults, each one's goodness and the leak are all unknown, and are averaged over by Gibbs
/// sampling. A component with a model most likely breaks as the model says, but may have a fault that
/// the model has not seen.
///
/// The result depends on the seed, but not on the order of the runs or components, nor on the number of
/// threads. Components that the observations treat alike get exactly the same probability.
///
/// ```
/// use etiology_bayes_rank::{Diagnoser, NoisyOr, Observations};
/// use etiology_spectra::{HitSpectrum, Outcome};
///
/// // Two faults: a request fails if it reaches shard 1 or shard 4.
/// let mut spectrum = HitSpectrum::new();
/// for request in 0..60 {
///     let shard = request % 6;
///     let outcome = Outcome::from_failed(shard == 1 || shard == 4);
///     spectrum.record("get", outcome, ["router".to_owned(), format!("shard {shard}")])?;
/// }
/// let ranking = NoisyOr::default().diagnose(&Observations::from_hits(&spectrum))?;
/// let (faults, _) = &ranking.candidates(1)[0];
/// let names: Vec<_> = faults.iter().map(|&fault| spectrum.component_name(fault)).collect();
/// assert_eq!(names, ["shard 1", "shard 4"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct NoisyOr {
    seed: u64,
    are_runs_independent: bool,
}

impl NoisyOr {
    /// Sets the seed of the sampler.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Counts every run of a hit spectrum as separate evidence, as the transactions of a state spectrum
    /// always are.
    ///
    /// By default, some probability is kept for the case that the failing runs are variants of one test.
    /// What they share then says little, and the fault may be anywhere on their common path.
    #[must_use]
    pub fn independent_runs(self) -> Self {
        Self { are_runs_independent: true, ..self }
    }
}

impl Diagnoser for NoisyOr {
    fn diagnose(&self, observations: &Observations) -> Result<Ranking, RankError> {
        let table = Columns::new(observations);
        let mut posterior = Posterior::sample(&table, self.seed);
        if !self.are_runs_independent && !observations.has_states() {
            allow_for_one_test_repeated(&mut posterior, &table);
        }
        symmetry::equalise(&mut posterior.blame, &table);

        let mut unrelated_runs: Vec<usize> =
            posterior.unrelated_rows.iter().map(|&row| table.runs[row]).collect();
        unrelated_runs.sort_unstable();
        let sizes = table.columns.iter().map(|column| column.members.len() as f64);
        let scores = posterior
            .blame
            .iter()
            .zip(sizes)
            .map(|(blame, size)| (blame / size).min(CERTAINTY))
            .collect();
        let diagnoses =
            posterior.diagnoses.into_iter().map(|(columns, share)| Diagnosis::new(columns, share));
        Ok(Ranking {
            unrelated_runs,
            ..Ranking::of_columns(table.columns, scores, diagnoses.collect())
        })
    }
}

/// Mixes in the posterior of one fault given one failure, of which the failing runs are all copies.
///
/// Its likelihood is the share of a component's runs that fail times the share of the failing runs that
/// go through it, which is the square of its Ochiai coefficient. A component that misses a failing run
/// also needs that one to be unrelated.
fn allow_for_one_test_repeated(posterior: &mut Posterior, table: &Columns) {
    let total = Tally { failed: table.runs.len(), passed: table.passed };
    if total.failed == 0 {
        return;
    }
    let explains_all = |column: &Column| column.rows.len() == total.failed;
    let weights = table.columns.iter().map(|column| {
        let excuse = if explains_all(column) { 1.0 } else { grid::LEAKY };
        excuse
            * column.prior
            * column.members.len() as f64
            * Similarity::Ochiai.score(column.tally, total).powi(2)
    });
    let weights: Vec<f64> = weights.collect();
    let scale = ONE_TEST_REPEATED / weights.iter().sum::<f64>();
    posterior
        .diagnoses
        .values_mut()
        .for_each(|probability| *probability *= 1.0 - ONE_TEST_REPEATED);
    for (column, weight) in weights.into_iter().enumerate() {
        posterior.blame[column] =
            (1.0 - ONE_TEST_REPEATED) * posterior.blame[column] + scale * weight;
        if explains_all(&table.columns[column]) && scale * weight > posterior::NEGLIGIBLE {
            *posterior.diagnoses.entry(vec![column]).or_default() += scale * weight;
        }
    }
}
