//! Runs the chains: a few sweeps over every kind find the plausible ones, and many more weigh those.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::chain::{Chain, Sums};
use super::kinds::Problem;
use crate::columns::{Columns, mix};

const CHAINS: usize = 4;
/// The most faults in one diagnosis: a chain has one bit of a word for each.
const MAX_FAULTS: usize = 64;
/// Slots beyond the faults that a chain has needed.
const SPARE_SLOTS: usize = 3;
/// Sweeps in which a chain may take on more faults.
const MAX_GROWING_SWEEPS: usize = MAX_FAULTS;
/// The expected number of faults in the kinds that are not weighed further.
const IGNORED_BLAME: f64 = 0.01;
/// Each chain's budgets. They count steps and not seconds, so that results are repeatable.
const SURVEY_STEPS: f64 = 5e6;
const WEIGHING_STEPS: f64 = 1e7;
/// Chains stop early when they are this close, which leaves their mean within about a third of it.
const AGREEMENT: f64 = 0.03;
const FEWEST_SWEEPS: usize = 200;
const MAX_SHORTLIST: usize = 256;
/// Among more kinds than this, a chain grows by its likeliest, and surveys them all only once.
const MANY_KINDS: usize = 20_000;
/// Diagnoses less likely than this are not listed.
pub(super) const NEGLIGIBLE: f64 = 1e-4;

#[derive(Default)]
pub(super) struct Posterior {
    /// For each column, the expected number of its members that caused a failure.
    pub(super) blame: Vec<f64>,
    /// The probability that the causes are in exactly these columns.
    pub(super) diagnoses: BTreeMap<Vec<usize>, f64>,
    pub(super) unrelated_rows: Vec<usize>,
}

impl Posterior {
    pub(super) fn sample(table: &Columns, seed: u64) -> Self {
        let mut posterior = Self { blame: vec![0.0; table.columns.len()], ..Self::default() };
        if table.runs.is_empty() {
            return posterior;
        }
        let problem = Problem::new(table);
        let everything: Vec<usize> = (0..problem.kinds.len()).collect();
        let mut chains: Vec<Chain> =
            (0..CHAINS as u64).map(|chain| Chain::new(&problem, mix(seed, chain))).collect();
        let slots = chains.par_iter_mut().map(|chain| grow(chain, &everything)).max().unwrap_or(0);

        let fewest = if everything.len() > MANY_KINDS { 1 } else { 2 };
        let sweeps =
            affordable(&problem, &chains, &everything, slots, SURVEY_STEPS).clamp(fewest, 20);
        let survey = run(&mut chains, &everything, slots, sweeps);
        let mut blame = survey.blame;
        let shortlist = shortlist(&blame, &chains);

        let slots = (survey.most_faults + SPARE_SLOTS).min(MAX_FAULTS);
        let sweeps =
            affordable(&problem, &chains, &shortlist, slots, WEIGHING_STEPS).clamp(10, 2_000);
        let means = run(&mut chains, &shortlist, slots, sweeps);
        shortlist.iter().zip(means.blame).for_each(|(&kind, mean)| blame[kind] = mean);

        // Within a kind, every member is as likely as any other.
        let shares = |kind: usize| {
            let kind = &problem.kinds[kind];
            kind.columns.iter().map(|&column| {
                (column, table.columns[column].members.len() as f64 / kind.members as f64)
            })
        };
        for (kind, blame) in blame.iter().enumerate() {
            shares(kind).for_each(|(column, share)| posterior.blame[column] = blame * share);
        }
        let draws = means.sweeps as f64;
        for (kinds, &count) in &means.causes {
            posterior.add_diagnoses(
                kinds.iter().map(|&kind| shares(kind).collect()),
                f64::from(count) / draws,
            );
        }
        let rows = means.unrelated.iter().enumerate();
        posterior.unrelated_rows =
            rows.filter(|row| f64::from(*row.1) > draws / 2.0).map(|row| row.0).collect();
        posterior
    }

    /// Shares `probability` among the ways to take one column of each of `choices`.
    fn add_diagnoses(
        &mut self,
        choices: impl Iterator<Item = Vec<(usize, f64)>>,
        probability: f64,
    ) {
        let mut partial = vec![(Vec::new(), probability)];
        for columns in choices {
            let longer = partial.iter().flat_map(|(set, chance): &(Vec<usize>, f64)| {
                columns.iter().map(move |&(column, share)| (set, column, chance * share))
            });
            // The likeliest way is kept however unlikely it is, so that there is always a diagnosis.
            let best = longer.clone().reduce(|best, way| if way.2 > best.2 { way } else { best });
            let mut kept: Vec<_> = longer.filter(|way| way.2 > NEGLIGIBLE).collect();
            kept.extend(best.filter(|_| kept.is_empty()));
            partial = kept
                .into_iter()
                .map(|(set, column, chance)| ([set, &[column][..]].concat(), chance))
                .collect();
        }
        for (mut set, chance) in partial {
            set.sort_unstable();
            set.dedup();
            *self.diagnoses.entry(set).or_default() += chance;
        }
    }
}

/// Sweeps until the chain stops taking on faults, and returns the slots that it needs.
fn grow(chain: &mut Chain, everything: &[usize]) -> usize {
    let mut sums = Sums::default();
    for sweep in 0..MAX_GROWING_SWEEPS {
        let before = sums.most_faults;
        chain.set_slots((before + before / 2 + SPARE_SLOTS).min(MAX_FAULTS));
        let likeliest =
            (everything.len() > MANY_KINDS).then(|| chain.likeliest(everything, MAX_SHORTLIST));
        chain.sweep(likeliest.as_deref().unwrap_or(everything), &mut sums);
        if sweep >= 2 && sums.most_faults == before {
            break;
        }
    }
    (sums.most_faults + SPARE_SLOTS).min(MAX_FAULTS)
}

/// How many sweeps over the kinds `offered` take about `budget` arithmetic steps.
fn affordable(
    problem: &Problem,
    chains: &[Chain],
    offered: &[usize],
    slots: usize,
    budget: f64,
) -> usize {
    /// A logarithm, in steps.
    const LN: usize = 10;
    let levels = problem.goodness.len();
    let cells = chains.iter().map(Chain::cells).max().unwrap_or(0);
    let mut steps = LN * cells * levels + 4 * problem.rows;
    let mut pattern = None;
    for kind in offered.iter().map(|&kind| &problem.kinds[kind]) {
        steps += 2 * LN + levels / 4 + kind.model.as_ref().map_or(0, |_| kind.rows.len());
        if pattern.replace(kind.pattern) != Some(kind.pattern) {
            steps += 2 * LN + levels + kind.rows.len() + cells.min(kind.rows.len()) * levels / 4;
        }
    }
    (budget / (steps * (slots + 1)) as f64) as usize
}

/// The sums of all the chains, with the blame as a mean. Each sweeps until they agree, or `most` times.
fn run(chains: &mut [Chain], offered: &[usize], slots: usize, most: usize) -> Sums {
    let mut each: Vec<Sums> = chains.iter().map(|_| Sums::default()).collect();
    chains.iter_mut().for_each(|chain| chain.set_slots(slots));
    let mut sweeps = 0;
    while sweeps < most && (sweeps == 0 || disagreement(&each) > AGREEMENT) {
        let more = sweeps.max(FEWEST_SWEEPS).max(most / 4).min(most - sweeps);
        chains
            .par_iter_mut()
            .zip(&mut each)
            .for_each(|(chain, sums)| (0..more).for_each(|_| chain.sweep(offered, sums)));
        sweeps += more;
    }
    let mut all =
        Sums { blame: vec![0.0; offered.len()], sweeps: CHAINS * sweeps, ..Sums::default() };
    for sums in each {
        all.blame
            .iter_mut()
            .zip(sums.blame)
            .for_each(|(mean, sum)| *mean += sum / (CHAINS * sweeps) as f64);
        sums.causes
            .into_iter()
            .for_each(|(kinds, count)| *all.causes.entry(kinds).or_default() += count);
        all.unrelated.resize(sums.unrelated.len(), 0);
        all.unrelated.iter_mut().zip(sums.unrelated).for_each(|(all, count)| *all += count);
        all.most_faults = all.most_faults.max(sums.most_faults);
    }
    all
}

/// The widest gap between two chains' estimates of one kind's blame.
fn disagreement(chains: &[Sums]) -> f64 {
    let gaps = (0..chains[0].blame.len()).map(|kind| {
        let means = chains.iter().map(|sums| sums.blame[kind] / sums.sweeps as f64);
        means.clone().fold(0.0, f64::max) - means.fold(f64::INFINITY, f64::min)
    });
    gaps.fold(0.0, f64::max)
}

/// The kinds that hold nearly all the blame, and those that a chain is in, ascending.
fn shortlist(blame: &[f64], chains: &[Chain]) -> Vec<usize> {
    /// So few kinds cost little, and a short survey may have missed their moment.
    const ALWAYS: usize = 32;
    let mut kinds: Vec<usize> = (0..blame.len()).collect();
    kinds.sort_by(|&a, &b| blame[b].total_cmp(&blame[a]));
    let mut ignored = 0.0;
    let last = kinds.iter().rposition(|&kind| {
        ignored += blame[kind];
        ignored > IGNORED_BLAME
    });
    kinds.truncate(last.map_or(0, |last| last + 1).clamp(ALWAYS, MAX_SHORTLIST));
    kinds.extend(chains.iter().flat_map(Chain::faults));
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

#[cfg(test)]
mod tests {
    use etiology_spectra::{HitSpectrum, Outcome};
    use itertools::Itertools;

    use super::*;
    use crate::Observations;

    /// Each component's probability of being needed for a failure, summed over every state of the model.
    fn enumerated(spectrum: &HitSpectrum, problem: &Problem) -> Vec<f64> {
        let (count, goodness, leak) =
            (spectrum.component_count(), &problem.goodness, &problem.leak);
        let (mut total, mut blame) = (0.0, vec![0.0; count]);
        let states = (0..count)
            .map(|_| (0..goodness.len()).map(Some).chain([None]))
            .multi_cartesian_product();
        for (state, leak_level) in states.cartesian_product(0..leak.len()) {
            let faults = state.iter().flatten().zip(1..);
            let each = faults.map(|(&level, nth)| {
                goodness.ln_prior[level].exp() * problem.another_fault * f64::from(nth)
                    / count as f64
            });
            let prior = leak.ln_prior[leak_level].exp() * each.product::<f64>();
            let likelihood = |idle: Option<usize>| -> f64 {
                let runs = spectrum.runs().iter().map(|run| {
                    let failed = run.outcome().is_fail();
                    let faults = run
                        .hits()
                        .iter()
                        .filter(|&hit| !failed || Some(hit) != idle)
                        .filter_map(|hit| state[hit]);
                    let pass = (leak.ln_pass[leak_level]
                        + faults.map(|level| goodness.ln_pass[level]).sum::<f64>())
                    .exp();
                    if failed { 1.0 - pass } else { pass }
                });
                runs.product()
            };
            let all = likelihood(None);
            total += prior * all;
            (0..count).for_each(|component| {
                blame[component] += prior * (all - likelihood(Some(component)))
            });
        }
        blame.iter().map(|blame| blame / total).collect()
    }

    #[test]
    fn the_sampled_posterior_is_the_enumerated_one() {
        for rows in
            ["abF acF aP", "abF acF abcP", "abF bcF aF acP cP", "abcF aP aP bP", "abF cF cP cP"]
        {
            let mut spectrum = HitSpectrum::new();
            for row in rows.split(' ') {
                let hits = row.chars().filter(char::is_ascii_lowercase).map(String::from);
                spectrum.record(row, Outcome::from_failed(row.ends_with('F')), hits).unwrap();
            }
            let table = Columns::new(&Observations::from_hits(&spectrum));
            let exact = enumerated(&spectrum, &Problem::new(&table));
            let samples = (0..16).map(|seed| Posterior::sample(&table, seed).blame).collect_vec();
            for (index, column) in table.columns.iter().enumerate() {
                let exact: f64 = column.members.iter().map(|&member| exact[member]).sum();
                let errors = samples.iter().map(|blame| blame[index] - exact).collect_vec();
                let bias = errors.iter().sum::<f64>() / errors.len() as f64;
                assert!(
                    bias.abs() < 0.007 && errors.iter().all(|error| error.abs() < 0.04),
                    "{rows}: {errors:?}"
                );
            }
        }
    }
}
