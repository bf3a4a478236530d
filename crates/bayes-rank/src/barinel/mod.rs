//! The ranking of the NFGE paper (eq. 6 to 9 and 15), which on hit spectra is Barinel.

mod likelihood;

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use etiology_numeric::softmax_in_place;
use rayon::prelude::*;

use crate::columns::Columns;
use crate::epsilon::checked_leak;
use crate::{
    CandidateGenerator, Conflicts, Diagnoser, Diagnosis, EpsilonPolicy, Observations,
    PerActivation, RankError, Ranking, Staccato,
};
use likelihood::Likelihood;

/// Ranks minimal hitting sets by Bayes' rule, as published.
///
/// A component with a model has the goodness that it gives. For the others, each candidate gets the
/// constant goodness that makes the observations likeliest. The posteriors sum to one over the candidates
/// found, and a component's probability is the sum over those that hold it.
///
/// ```
/// use etiology_bayes_rank::{Barinel, Diagnoser, Observations};
/// use etiology_spectra::{HitSpectrum, Outcome::{Fail, Pass}};
///
/// let mut spectrum = HitSpectrum::new();
/// spectrum.record("a", Fail, ["1", "2"])?;
/// spectrum.record("b", Fail, ["1", "3"])?;
/// spectrum.record("c", Pass, ["1"])?;
/// let ranking = Barinel::default().diagnose(&Observations::from_hits(&spectrum))?;
/// assert!((ranking.diagnoses[0].probability - 0.993).abs() < 5e-4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Barinel<G = Staccato, P = PerActivation> {
    generator: G,
    policy: P,
    prior: f64,
}

impl Default for Barinel {
    /// Staccato's candidates, eq. 15, and a prior of 0.001.
    fn default() -> Self {
        Self { generator: Staccato::default(), policy: PerActivation, prior: 0.001 }
    }
}

impl<G, P> Barinel<G, P> {
    /// Takes the candidates from `generator`.
    pub fn generator<H: CandidateGenerator>(self, generator: H) -> Barinel<H, P> {
        Barinel { generator, policy: self.policy, prior: self.prior }
    }

    /// Scores runs by `policy`. If it leaks, a candidate may leave failures unexplained.
    pub fn policy<Q: EpsilonPolicy>(self, policy: Q) -> Barinel<G, Q> {
        Barinel { generator: self.generator, policy, prior: self.prior }
    }

    /// Sets the prior probability that an ordinary component is faulty.
    pub fn prior(self, prior: f64) -> Result<Self, RankError> {
        let is_valid = prior > 0.0 && prior < 1.0;
        Ok(Self {
            prior: RankError::check("the prior", prior, is_valid, "above 0 and below 1")?,
            ..self
        })
    }
}

impl<G: CandidateGenerator, P: EpsilonPolicy> Diagnoser for Barinel<G, P> {
    fn diagnose(&self, observations: &Observations) -> Result<Ranking, RankError> {
        let table = Columns::new(observations);
        let leak = checked_leak(self.policy.leak())?;
        let likelihood = Likelihood::new(&table, &self.policy, leak)?;
        let mut candidates = BTreeSet::new();
        let stop = self.generator.search(&conflicts(&table), &mut |set| {
            let members: BTreeSet<usize> =
                set.iter().copied().filter(|&one| one < table.columns.len()).collect();
            candidates.insert(Vec::from_iter(members));
            ControlFlow::Continue(())
        })?;

        // Eq. 6, less the factor that all candidates share. A column stands for each of its members.
        let odds = self.prior / (1.0 - self.prior);
        let columns = table.columns.iter();
        let ln_odds: Vec<f64> =
            columns.map(|one| (odds * one.prior * one.members.len() as f64).ln()).collect();
        let ln_joint = |candidate: &[usize]| {
            likelihood.maximum(candidate)
                + candidate.iter().map(|&column| ln_odds[column]).sum::<f64>()
        };
        if leak > 0.0 {
            let pruned: Vec<_> =
                candidates.par_iter().flat_map_iter(|one| prune(one, &ln_joint)).collect();
            candidates.extend(pruned);
        }
        let candidates = Vec::from_iter(candidates);
        let mut posteriors: Vec<f64> =
            candidates.par_iter().map(|candidate| ln_joint(candidate)).collect();
        if !softmax_in_place(&mut posteriors).is_finite() {
            // The models rule out every candidate.
            posteriors.fill(0.0);
        }

        let mut scores = vec![0.0; table.columns.len()];
        for (candidate, posterior) in candidates.iter().zip(&posteriors) {
            candidate.iter().for_each(|&column| scores[column] += posterior);
        }
        for (score, column) in scores.iter_mut().zip(&table.columns) {
            *score = score.min(1.0) / column.members.len() as f64;
        }
        let diagnoses = candidates.into_iter().zip(posteriors);
        let diagnoses =
            diagnoses.filter(|(candidate, posterior)| !candidate.is_empty() && *posterior > 0.0);
        let diagnoses =
            diagnoses.map(|(candidate, posterior)| Diagnosis::new(candidate, posterior));
        Ok(Ranking { stop, ..Ranking::of_columns(table.columns, scores, diagnoses.collect()) })
    }
}

fn conflicts(table: &Columns) -> Conflicts {
    let mut edges = vec![Vec::new(); table.runs.len()];
    for (index, column) in (0_u32..).zip(&table.columns) {
        column.rows.iter().for_each(|&row| edges[row as usize].push(index));
    }
    let edges =
        edges.into_iter().map(|edge| edge.into_iter().map(|column| column as usize).collect());
    Conflicts::numbered(
        edges.collect(),
        table.columns.iter().map(|column| column.tally.passed).collect(),
    )
}

/// The subsets of `candidate` met in dropping, one at a time, the members that the leak explains better.
fn prune(candidate: &[usize], ln_joint: &impl Fn(&[usize]) -> f64) -> Vec<Vec<usize>> {
    let (mut kept, mut score, mut met) = (candidate.to_vec(), ln_joint(candidate), Vec::new());
    loop {
        let without = (0..kept.len()).map(|gone| [&kept[..gone], &kept[gone + 1..]].concat());
        match without.map(|subset| (ln_joint(&subset), subset)).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((better, subset)) if better > score => (score, kept) = (better, subset),
            _ => return met,
        }
        met.push(kept.clone());
    }
}
