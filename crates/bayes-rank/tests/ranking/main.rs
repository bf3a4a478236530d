//! Candidates and rankings against the literature, brute force and laws.

mod barinel;
mod hitting_sets;
mod noisy_or;
mod states;

use etiology_bayes_rank::{Diagnoser, Observations, Ranking};
use etiology_spectra::{HitSpectrum, Outcome};

/// From rows such as `110F 101P`. The components are called `1`, `2` and so on.
fn spectrum(rows: &str) -> HitSpectrum {
    let mut spectrum = HitSpectrum::new();
    for row in rows.split_whitespace() {
        (1..row.len())
            .for_each(|number| assert!(spectrum.add_component(&number.to_string()).is_ok()));
        let hits = row.match_indices('1').map(|(index, _)| index).collect();
        spectrum.add_run(row, Outcome::from_failed(row.ends_with('F')), hits).unwrap();
    }
    spectrum
}

fn rank(diagnoser: &(impl Diagnoser + ?Sized), rows: &str) -> Ranking {
    diagnoser.diagnose(&Observations::from_hits(&spectrum(rows))).unwrap()
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    }
}
