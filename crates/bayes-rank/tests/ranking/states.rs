use etiology_bayes_rank::{
    Barinel, Diagnoser, Goodness, GoodnessModels, GoodnessParams, NoisyOr, Observations, PerHit,
};
use etiology_spectra::{Feedback, FeedbackSpectrum, Outcome, StateSpectrum, States, Value};

struct Fixed(f64);

impl Goodness for Fixed {
    fn ln_goodness(&self, states: &States) -> Vec<f64> {
        vec![self.0.ln(); states.len()]
    }
}

fn states(transactions: &[(Outcome, &[(&str, f64)])]) -> StateSpectrum {
    let mut spectrum = StateSpectrum::new();
    for (outcome, activations) in transactions {
        let transaction = spectrum.add_transaction("request", *outcome).unwrap();
        for &(component, age) in *activations {
            spectrum
                .add_activation(transaction, component, [(Feedback::VARIABLE, Value::Number(age))])
                .unwrap();
        }
    }
    spectrum
}

fn culprits(diagnoser: &dyn Diagnoser, observations: &Observations) -> Vec<String> {
    let (set, _) = &diagnoser.diagnose(observations).unwrap().candidates(1)[0];
    let mut names: Vec<_> =
        set.iter().map(|&one| observations.spectrum().component_name(one).to_owned()).collect();
    names.sort();
    names
}

/// NFGE, figure 1.
#[test]
fn state_blames_the_worn_disks_where_hits_blame_the_balancer() {
    let spectrum = states(&[
        (Outcome::Fail, &[("LB", 30.0), ("DB1", 30.0), ("HD1", 70.0)]),
        (Outcome::Fail, &[("LB", 30.0), ("DB2", 30.0), ("HD2", 75.0)]),
    ]);
    let mut past = FeedbackSpectrum::new();
    for component in ["LB", "DB1", "DB2", "HD1", "HD2"] {
        let (mut feedback, life) =
            (Feedback::new(), if component.starts_with("HD") { 50.0 } else { 99.0 });
        let ages = (0..80).map(f64::from);
        feedback.extend_pass(ages.clone().filter(|&age| age < life)).unwrap();
        feedback.extend_fail(ages.filter(|&age| age >= life)).unwrap();
        past.extend(component, &feedback).unwrap();
    }
    let fit = |smoothing: &str| {
        GoodnessModels::fit(
            past.clone(),
            GoodnessParams::default().with_smoothing(smoothing.parse().unwrap()),
        )
        .unwrap()
    };
    let hits = spectrum.hits().unwrap();
    let diagnosers: [(&dyn Diagnoser, _); 2] =
        [(&Barinel::default(), "silverman"), (&NoisyOr::default(), "auto")];
    for (diagnoser, smoothing) in diagnosers {
        assert_eq!(culprits(diagnoser, &Observations::from_hits(&hits)), ["LB"]);
        assert_eq!(
            culprits(diagnoser, &Observations::from_states(&spectrum, &fit(smoothing)).unwrap()),
            ["HD1", "HD2"]
        );
    }
}

#[test]
fn each_activation_is_a_chance_to_fail_under_eq_15_and_not_under_eq_9() {
    let spectrum = states(&[(Outcome::Fail, &[("once", 0.0), ("twice", 0.0), ("twice", 0.0)])]);
    let observations = Observations::from_goodness(&spectrum, |_| Some(&Fixed(0.5))).unwrap();
    let twice = |diagnoser: &dyn Diagnoser| diagnoser.diagnose(&observations).unwrap().scores()[1];
    assert!((twice(&Barinel::default()) - 0.75 / (0.75 + 0.5)).abs() < 1e-12);
    assert!((twice(&Barinel::default().policy(PerHit)) - 0.5).abs() < 1e-12);
}

#[test]
fn a_component_without_a_model_gets_its_likeliest_goodness() {
    let both: &[_] = &[("modelled", 0.0), ("unknown", 0.0), ("unknown", 0.0)];
    let spectrum = states(&[(Outcome::Fail, both), (Outcome::Pass, both)]);
    let observations = Observations::from_goodness(&spectrum, |name| {
        (name == "modelled").then_some(&Fixed(0.9) as _)
    })
    .unwrap();
    let scores = Barinel::default().diagnose(&observations).unwrap().scores();
    assert!((scores[1] - 0.25 / (0.25 + 0.09)).abs() < 1e-12);
}

#[test]
fn a_model_that_foresees_nothing_does_not_clear_the_only_suspect() {
    let mut transactions: Vec<(_, &[_])> =
        vec![(Outcome::Fail, &[("front", 0.0), ("back", 0.0)]); 10];
    transactions.extend([(Outcome::Pass, &[("front", 0.0)][..]); 30]);
    let spectrum = states(&transactions);
    let observations = Observations::from_goodness(&spectrum, |_| Some(&Fixed(1.0))).unwrap();
    assert!(NoisyOr::default().diagnose(&observations).unwrap().scores()[1] > 0.99);
    assert_eq!(Barinel::default().diagnose(&observations).unwrap().scores(), [0.0, 0.0]);
}

#[test]
fn extreme_goodness_gives_probabilities_and_invalid_goodness_an_error() {
    let one: &[_] = &[("only", 0.0)];
    let spectrum = states(&[(Outcome::Fail, one), (Outcome::Pass, one)]);
    let broken = Observations::from_goodness(&spectrum, |_| Some(&Fixed(0.0))).unwrap();
    for diagnoser in [&NoisyOr::default() as &dyn Diagnoser, &Barinel::default()] {
        assert!((0.0..=1.0).contains(&diagnoser.diagnose(&broken).unwrap().scores()[0]));
    }
    for invalid in [Fixed(f64::NAN), Fixed(1.5)] {
        assert!(Observations::from_goodness(&spectrum, |_| Some(&invalid)).is_err());
    }
}
