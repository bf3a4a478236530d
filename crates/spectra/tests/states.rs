//! The laws of state and feedback spectra.

use etiology_spectra::{
    Feedback, FeedbackSpectrum, HitSpectrum, Outcome, StateError, StateSpectrum, States, Value,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A component, with an age and a zone.
type Step = (usize, Option<u8>, Option<usize>);

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

fn state(&(_, age, zone): &Step) -> [(&'static str, Value<'static>); 2] {
    let age = age.map_or(Value::Missing, |age| f64::from(age).into());
    [("age", age), ("zone", zone.map_or(Value::Missing, |zone| NAMES[zone].into()))]
}

fn build(transactions: &[(bool, Vec<Step>)]) -> (StateSpectrum, FeedbackSpectrum) {
    let (mut spectrum, mut feedback) = (StateSpectrum::new(), FeedbackSpectrum::new());
    for (failed, steps) in transactions {
        let index = spectrum
            .add_transaction(&steps.len().to_string(), Outcome::from_failed(*failed))
            .unwrap();
        for step in steps {
            spectrum.add_activation(index, NAMES[step.0], state(step)).unwrap();
            feedback.push(NAMES[step.0], state(step), f64::from(*failed)).unwrap();
        }
    }
    (spectrum, feedback)
}

fn transactions() -> impl Strategy<Value = Vec<(bool, Vec<Step>)>> {
    let step = (0..4usize, any::<Option<u8>>(), prop::option::of(0..4usize));
    prop::collection::vec((any::<bool>(), prop::collection::vec(step, 0..5)), 0..6)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn merged_parts_equal_the_whole(a in transactions(), b in transactions(), c in transactions()) {
        let merged = |mut left: (StateSpectrum, FeedbackSpectrum), right: (_, _)| {
            left.0.merge(&right.0).unwrap();
            left.1.merge(&right.1).unwrap();
            left
        };
        let whole = build(&[&a[..], &b, &c].concat());
        prop_assert_eq!(&merged(merged(build(&a), build(&b)), build(&c)), &whole);
        prop_assert_eq!(&merged(build(&a), merged(build(&b), build(&c))), &whole);
    }

    #[test]
    fn hits_forget_states_and_repeats(transactions in transactions()) {
        let mut expected = HitSpectrum::new();
        for (failed, steps) in &transactions {
            let names = steps.iter().map(|step| NAMES[step.0]);
            expected.record(&steps.len().to_string(), Outcome::from_failed(*failed), names).unwrap();
        }
        prop_assert_eq!(build(&transactions).0.hits().unwrap(), expected);
    }

    #[cfg(feature = "serde")]
    #[test]
    fn the_stored_forms_read_back(transactions in transactions()) {
        let built = build(&transactions);
        prop_assert_eq!(serde_json::from_str::<(_, _)>(&serde_json::to_string(&built)?)?, built);
    }
}

#[test]
fn a_refused_state_leaves_no_trace() {
    let mut states = States::new();
    states.push([("age", 1.0.into()), ("zone", "east".into())]).unwrap();
    let before = states.clone();
    let variable = "age".to_owned();
    let refusals = [
        (vec!["old".into()], StateError::MixedKinds { variable: variable.clone() }),
        (vec![1.0.into(), 2.0.into()], StateError::Repeated { variable: variable.clone() }),
        (vec![f64::INFINITY.into()], StateError::NotFinite { variable, value: f64::INFINITY }),
    ];
    for (ages, error) in refusals {
        let state = [("zone", "west".into()), ("new", 5.0.into())].into_iter();
        assert_eq!(states.push(state.chain(ages.into_iter().map(|age| ("age", age)))), Err(error));
        assert_eq!(format!("{states:?}"), format!("{before:?}"));
    }
}

#[test]
fn a_refused_merge_or_extension_changes_nothing() {
    let (mut ours, mut theirs) = (FeedbackSpectrum::new(), FeedbackSpectrum::new());
    ours.push("disk", [("age", 1.0.into())], 0.0).unwrap();
    theirs.push("cache", [], 0.0).unwrap();
    theirs.push("disk", [("age", "old".into())], 0.0).unwrap();
    let before = ours.clone();
    assert!(ours.merge(&theirs).is_err() && ours.push("new", [], 1.5).is_err());
    assert_eq!(ours, before);

    let mut feedback = Feedback::new();
    assert!(feedback.extend_pass([1.0, f64::NAN]).is_err() && feedback.is_empty());
    assert_eq!(
        StateSpectrum::new().add_activation(0, "disk", []),
        Err(StateError::NoSuchTransaction { index: 0 })
    );
}
