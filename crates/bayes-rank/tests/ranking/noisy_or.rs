use std::collections::BTreeMap;

use etiology_bayes_rank::{Barinel, Diagnoser, NoisyOr, Observations, Similarity};
use etiology_spectra::{HitSpectrum, Outcome};
use itertools::Itertools;
use proptest::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::rank;

type Rows = Vec<(bool, Vec<usize>)>;

fn by_name(diagnoser: &dyn Diagnoser, rows: &Rows) -> BTreeMap<String, (usize, u64)> {
    let mut spectrum = HitSpectrum::new();
    for (failed, hits) in rows {
        spectrum
            .record("run", Outcome::from_failed(*failed), hits.iter().map(usize::to_string))
            .unwrap();
    }
    let suspects = diagnoser.diagnose(&Observations::from_hits(&spectrum)).unwrap().suspects;
    let each = suspects.iter().flat_map(|one| {
        one.components.iter().map(move |&component| (component, (one.rank, one.score.to_bits())))
    });
    each.map(|(component, result)| (spectrum.component_name(component).to_owned(), result))
        .collect()
}

proptest! {
    #![proptest_config(super::seeded(8))]

    #[test]
    fn neither_order_nor_threads_change_a_ranking(
        rows in prop::collection::vec((any::<bool>(), prop::collection::vec(0..15_usize, 0..8)), 0..14),
    ) {
        let reversed = rows.iter().rev().map(|(failed, hits)| (*failed, hits.iter().rev().copied().collect())).collect();
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        let diagnosers: [&(dyn Diagnoser + Sync); 3] = [&NoisyOr::default(), &Barinel::default(), &Similarity::Ochiai];
        for diagnoser in diagnosers {
            let ranking = by_name(diagnoser, &rows);
            prop_assert!(ranking.values().all(|result| (0.0..=1.0).contains(&f64::from_bits(result.1))));
            prop_assert_eq!(ranking, one_thread.install(|| by_name(diagnoser, &reversed)));
        }
    }
}

#[test]
fn mirror_images_tie_exactly() {
    for rows in ["111F 111P", "100F 010F 001F", "110F 011F 101F 111P", "111F 100P 010P 001P"] {
        let ranking = rank(&NoisyOr::default(), rows);
        assert!(
            ranking.suspects.iter().all(|suspect| suspect.rank == 1 && suspect.score > 0.0),
            "{rows}"
        );
    }
}

#[test]
fn without_a_failure_through_it_nothing_is_suspected() {
    for rows in ["", "11P 10P", "00F 11P"] {
        let ranking = rank(&NoisyOr::default(), rows);
        assert!(ranking.diagnoses.is_empty() && ranking.scores().iter().all(|&score| score == 0.0));
    }
}

#[test]
fn when_all_runs_fail_what_they_share_comes_first() {
    assert_eq!(rank(&NoisyOr::default(), "1100F 1010F 1001F").suspects[0].components, [0]);
}

#[test]
fn unrelated_failures_are_set_aside() {
    // Ten busy components each see one stray failure; the last always fails.
    let through = |component: usize, outcome: &str| {
        format!("{}1{}{outcome} ", "0".repeat(component), "0".repeat(10 - component))
    };
    let strays: String = (0..10).map(|component| through(component, "F")).collect();
    let passes: String = (0..10).map(|component| through(component, "P").repeat(100)).collect();
    let ranking =
        rank(&NoisyOr::default(), &format!("{strays}{}{passes}", through(10, "F").repeat(5)));
    assert_eq!(ranking.candidates(1)[0].0, [10]);
    assert_eq!(ranking.unrelated_runs, (0..10).collect_vec());
}

#[test]
fn a_third_of_many_runs_failing_is_a_fault_on_their_path_and_not_a_leak() {
    let ranking = rank(&NoisyOr::default().independent_runs(), &"11F 11P 11P ".repeat(20_000));
    assert!(ranking.scores()[0] > 0.45 && ranking.unrelated_runs.is_empty());
}

#[test]
fn a_failure_that_covers_nothing_changes_nothing() {
    let scores = |rows| rank(&NoisyOr::default(), rows).scores();
    assert_eq!(scores("110F 011P"), scores("110F 011P 000F"));
}

#[test]
fn claimed_probabilities_come_true() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut claimed, mut actual) = ([0.0; 2], [0.0; 2]);
    for _ in 0..40 {
        let goodness: Vec<f64> =
            (0..random.random_range(1..4)).map(|_| random.random_range(0.1..0.9)).collect();
        let (mut spectrum, mut has_broken) = (HitSpectrum::new(), [false; 40]);
        (0..40)
            .for_each(|component| assert!(spectrum.add_component(&component.to_string()).is_ok()));
        for _ in 0..30 {
            let hits = (0..40).filter(|_| random.random_bool(0.25)).collect_vec();
            let broken = hits
                .iter()
                .filter(|&&hit| goodness.get(hit).is_some_and(|&good| !random.random_bool(good)))
                .collect_vec();
            broken.iter().for_each(|&&hit| has_broken[hit] = true);
            spectrum
                .add_run(
                    "run",
                    Outcome::from_failed(!broken.is_empty()),
                    hits.iter().copied().collect(),
                )
                .unwrap();
        }
        let ranking = NoisyOr::default()
            .independent_runs()
            .diagnose(&Observations::from_hits(&spectrum))
            .unwrap();
        for (score, has_broken) in ranking.scores().into_iter().zip(has_broken) {
            claimed[usize::from(score > 0.5)] += score;
            actual[usize::from(score > 0.5)] += f64::from(u8::from(has_broken));
        }
    }
    // Counts of rare events vary by about their square root.
    for (claimed, actual) in claimed.into_iter().zip(actual) {
        assert!(
            (claimed - actual).abs() < 2.5 * claimed.sqrt(),
            "{claimed} claimed, {actual} true"
        );
    }
}
