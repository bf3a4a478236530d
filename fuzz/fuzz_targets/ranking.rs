//! Every diagnoser on arbitrary spectra and priors, and hitting sets against brute force.

#![no_main]

use etiology_bayes_rank::{
    Barinel, CandidateGenerator, Conflicts, Diagnoser, GoodnessModels, GoodnessParams, Mmcs,
    NoisyOr, Observations, Similarity, Smoothing, Staccato,
};
use etiology_fuzz::{assert_probability, number, numbers, show};
use etiology_spectra::{FeedbackSpectrum, HitSpectrum, Outcome, StateSpectrum};
use libfuzzer_sys::arbitrary::{Result, Unstructured};

const NAMES: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];

fn check_hitting_sets(spectrum: &HitSpectrum) {
    let mask = |set: &mut dyn Iterator<Item = usize>| set.map(|member| 1 << member).sum::<u32>();
    let conflicts = Conflicts::from_spectrum(spectrum);
    let edges: Vec<u32> = conflicts.iter().map(|mut edge| mask(&mut edge)).collect();
    let hits = |set: u32| edges.iter().all(|edge| edge & set != 0);
    let minimal =
        |&set: &u32| hits(set) && (0..8).all(|i| set >> i & 1 == 0 || !hits(set ^ 1 << i));
    let expected: Vec<u32> = (0..256).filter(minimal).collect();
    for found in [Mmcs::default().sets(&conflicts), Staccato::exhaustive().sets(&conflicts)] {
        let mut sets: Vec<u32> =
            found.unwrap().0.into_iter().map(|s| mask(&mut s.into_iter())).collect();
        sets.sort_unstable();
        assert_eq!(sets, expected);
    }
}

fn run(input: &mut Unstructured<'_>) -> Result<()> {
    let (method, modelled, weighted) =
        (input.int_in_range(0..=5)?, input.arbitrary()?, input.arbitrary()?);
    let smoothing = *input.choose(&[Smoothing::Auto, Smoothing::Silverman])?;
    let (mut states, mut feedback) = (StateSpectrum::new(), FeedbackSpectrum::new());
    for _ in 0..input.int_in_range(0..=24)? {
        let (failed, touched): (bool, u8) = input.arbitrary()?;
        let run = states
            .add_transaction(&states.outcomes().len().to_string(), Outcome::from_failed(failed))
            .unwrap();
        for index in (0..8).filter(|index| touched >> index & 1 == 1) {
            let state = [("age", if modelled && index < 2 { number(input)? } else { 0.0 }.into())];
            drop(states.add_activation(run, NAMES[index], state));
            if index < 2 && run % 2 == 0 {
                drop(feedback.push(NAMES[index], state, f64::from(u8::from(failed))));
            }
        }
    }
    show(&(method, modelled, smoothing, &states, &feedback));
    let hits = states.hits().unwrap();
    check_hitting_sets(&hits);
    let mut observations = Ok(Observations::from_hits(&hits));
    if modelled
        && let Ok(models) =
            GoodnessModels::fit(feedback, GoodnessParams::new().with_smoothing(smoothing))
    {
        observations = Observations::from_states(&states, &models);
    }
    if weighted {
        let factors =
            numbers(input, hits.component_count())?.into_iter().map(|x| x.abs().max(5e-324));
        let factors: Vec<f64> = factors.collect();
        show(&factors);
        observations = observations.and_then(|all| all.with_priors(factors));
    }
    let Ok(observations) = observations else { return Ok(()) };
    let similarities =
        [Similarity::Ochiai, Similarity::DStar, Similarity::Tarantula, Similarity::Op2];
    let ranking = match method {
        0 => NoisyOr::default().diagnose(&observations),
        1 => Barinel::default().diagnose(&observations),
        _ => similarities[method - 2].diagnose(&observations),
    };
    let Ok(ranking) = ranking else { return Ok(()) };
    assert_eq!(ranking.scores().len(), hits.component_count());
    for score in ranking.scores() {
        if method < 2 { assert_probability(score) } else { assert!(!score.is_nan()) }
    }
    assert_probability(ranking.diagnoses.iter().map(|diagnosis| diagnosis.probability).sum());
    Ok(())
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let _ = run(&mut Unstructured::new(data));
});
