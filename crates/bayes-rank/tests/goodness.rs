//! Goodness models against the paper's values, known curves, and the laws that they promise.

use etiology_bayes_rank::{
    Barinel, Diagnoser, Estimate, Goodness, GoodnessError, GoodnessModel, GoodnessModels,
    GoodnessParams, NoisyOr, Observations, Smoothing,
};
use etiology_spectra::{Feedback, FeedbackSpectrum, Outcome, StateSpectrum, States, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

fn feedback(passes: &[f64], failures: &[f64]) -> Feedback {
    let mut feedback = Feedback::new();
    feedback.extend_pass(passes.iter().copied()).unwrap();
    feedback.extend_fail(failures.iter().copied()).unwrap();
    feedback
}

/// The paper's figure 2.
fn disk() -> Feedback {
    feedback(&[5.0, 7.0, 15.0, 20.0, 40.0], &[40.0, 44.0, 60.0])
}

fn fit(feedback: &Feedback) -> GoodnessModel {
    GoodnessModel::fit(feedback).unwrap()
}

fn paper(feedback: &Feedback) -> GoodnessModel {
    GoodnessModel::fit_with(feedback, &GoodnessParams::new().with_smoothing(Smoothing::Silverman))
        .unwrap()
}

fn at(model: &GoodnessModel, state: f64) -> Estimate {
    model.estimate(&[(Feedback::VARIABLE, state.into())])
}

/// Feedback on uniform `a`, `b` and `c` and a `zone`. `world` may change them, and gives the goodness.
fn simulate(count: usize, seed: u64, world: impl Fn(&mut [f64; 3], &str) -> f64) -> Feedback {
    let (mut random, mut feedback) = (Xoshiro256PlusPlus::seed_from_u64(seed), Feedback::new());
    for _ in 0..count {
        let (mut numbers, zone) =
            (random.random(), ["east", "west", "north"][random.random_range(0..3)]);
        let passed = random.random_bool(world(&mut numbers, zone));
        let state = ["a", "b", "c"].into_iter().zip(numbers).filter(|(_, x)| !x.is_nan());
        let state = state.map(|(name, x)| (name, x.into())).chain([("zone", zone.into())]);
        feedback.push(state, (!passed).into()).unwrap();
    }
    feedback
}

fn selected(model: &GoodnessModel) -> Vec<&str> {
    let mut variables: Vec<_> = model.variables().collect();
    variables.sort_unstable();
    variables
}

#[test]
fn the_papers_rule_gives_the_papers_values() {
    let model = paper(&disk());
    assert!((model.densities().unwrap().bandwidths()[0].unwrap() - 6.328).abs() < 5e-4);
    assert!((model.goodness(40.0) - 0.3277).abs() < 5e-5);
    // The wider kernel wins in the tail, and still does where both densities underflow.
    assert!(model.goodness(175.0) < 0.5 && model.goodness(176.0) > 0.5);
    assert_eq!([284.0, 1e300, f64::INFINITY].map(|age| model.goodness(age)), [1.0; 3]);
}

#[test]
fn the_papers_rule_has_an_answer_where_silverman_has_none() {
    assert_eq!(paper(&feedback(&[1.0, 2.0], &[])).goodness(9.0), 1.0);
    assert!((paper(&feedback(&[1.0], &[3.0])).goodness(2.0) - 0.5).abs() < 1e-12);
    assert!((paper(&feedback(&[4.0; 3], &[4.0])).goodness(9.0) - 0.75).abs() < 1e-12);
    assert!((paper(&disk()).goodness(f64::NAN) - 0.625).abs() < 1e-12);
}

#[test]
fn the_papers_rule_keeps_a_goodness_too_small_for_a_float() {
    let mut states = States::new();
    states.push([("STATE", 500.0.into())]).unwrap();
    let fixed = GoodnessParams::new().with_smoothing("1".parse().unwrap());
    let model = GoodnessModel::fit_with(&feedback(&[0.0], &[10.0]), &fixed).unwrap();
    assert!((model.ln_goodness(&states)[0] + (500.0 * 500.0 - 490.0 * 490.0) / 2.0).abs() < 1e-6);
}

#[test]
fn a_worn_disk_stays_worn_and_the_interval_opens() {
    let model = fit(&disk());
    for age in [60.0, 176.0, 284.0, 1e300, f64::INFINITY] {
        assert!(model.goodness(age) < 0.3, "{age}");
    }
    let far = at(&model, 1e6);
    assert!(far.low < 0.01 && far.high > 0.99);
}

#[test]
fn little_feedback_gives_little_certainty() {
    assert!((fit(&feedback(&[3.0], &[])).goodness(3.0) - 0.75).abs() < 1e-6);
    assert!((fit(&feedback(&[], &[3.0])).goodness(8.0) - 0.25).abs() < 1e-6);
    assert!((fit(&feedback(&[2.0; 6], &[2.0; 3])).goodness(2.0) - 0.65).abs() < 1e-6);
    assert_eq!(GoodnessModel::fit(&Feedback::new()).unwrap_err(), GoodnessError::NoFeedback);
}

#[test]
fn much_feedback_gives_no_certainty_far_from_it() {
    let ages: Vec<f64> = (0..2000).map(f64::from).collect();
    for model in [fit(&feedback(&ages, &[])), fit(&feedback(&ages[100..], &ages[..100]))] {
        assert!(at(&model, 1500.0).low > 0.98);
        let far = at(&model, 1e6);
        assert!(far.goodness < 0.901 && far.low < 0.01);
    }
}

#[test]
fn an_outlier_does_not_blur_the_rest() {
    let ages: Vec<f64> = (0..100).map(f64::from).chain([1e12]).collect();
    let model = fit(&feedback(&ages[..50], &ages[50..]));
    assert!(
        model.goodness(40.0) > 0.95 && model.goodness(60.0) < 0.05 && model.goodness(4e11) < 0.2
    );
}

#[test]
fn the_thin_tail_of_a_large_skewed_sample_is_not_memorised() {
    let feedback = simulate(30_000, 5, |x, _| {
        *x = [x[0].powi(-2), f64::NAN, f64::NAN];
        if x[0] > 300.0 { 0.5 } else { 0.99 }
    });
    let model = fit(&feedback);
    assert!(model.goodness(200.0) > 0.95);
    for size in (30..100).map(|step| 10f64.powf(f64::from(step) / 10.0)) {
        // Only a handful of observations are above 10⁷.
        let tolerance = if size < 1e7 { 0.3 } else { 0.48 };
        assert!((model.goodness(size) - 0.5).abs() < tolerance, "{size}: {}", model.goodness(size));
    }
}

#[test]
fn two_variables_are_found_among_many() {
    let (mut random, mut feedback) = (Xoshiro256PlusPlus::seed_from_u64(6), Feedback::new());
    let names: Vec<String> = (0..60).map(|index| format!("v{index}")).collect();
    for _ in 0..300 {
        let state: Vec<f64> = names.iter().map(|_| random.random()).collect();
        let named = names.iter().zip(&state).map(|(name, &x)| (name.as_str(), x.into()));
        feedback.push(named, (state[7].max(state[41]) > 0.75).into()).unwrap();
    }
    assert_eq!(selected(&fit(&feedback)), ["v41", "v7"]);
}

#[test]
fn a_known_curve_is_recovered_and_mostly_covered() {
    let truth = |a: f64| 0.5 + 0.4 * (9.0 * a).sin();
    let (mut error, mut covered) = (0.0, 0.0);
    for seed in 0..10 {
        let model = fit(&simulate(1000, seed, |x, _| truth(x[0])));
        for a in (0..100).map(|step| f64::from(step) / 100.0) {
            let Estimate { goodness, low, high, .. } = model.estimate(&[("a", a.into())]);
            error += (goodness - truth(a)).abs() / 1000.0;
            covered += f64::from((low..=high).contains(&truth(a))) / 1000.0;
        }
    }
    assert!(error < 0.06 && covered > 0.85, "{error}, {covered}");
}

#[test]
fn the_variables_that_matter_are_named() {
    let names =
        |world: fn(&mut [f64; 3], &str) -> f64| selected(&fit(&simulate(400, 1, world))).join(" ");
    assert_eq!(names(|_, _| 0.7), "");
    assert_eq!(names(|x, _| 1.0 - x[1]), "b");
    assert_eq!(names(|x, zone| (zone == "east" || x[0] < 0.5).into()), "a zone");
    assert_eq!(names(|x, _| ((x[0] < 0.5) == (x[2] < 0.5)).into()), "a c");
    assert_eq!(names(|x, _| x.iter().all(|&x| x < 0.75).into()), "a b c");
}

#[test]
fn variables_that_move_together_are_reported_and_leave_doubt_where_they_part() {
    let model = fit(&simulate(300, 2, |x, _| {
        x[1] = x[0].powf(1.3);
        (x[0] < 0.6).into()
    }));
    assert_eq!(selected(&model), ["a", "b"]);
    assert_eq!(
        model.relevance()[0].indistinguishable_from,
        [model.relevance()[1].variable.clone()]
    );
    let parted = model.estimate(&[("a", 0.1.into()), ("b", 0.9.into())]);
    assert!((parted.goodness - 0.5).abs() < 0.1 && parted.low < 0.05 && parted.high > 0.95);
    assert!(model.estimate(&[("b", 0.9.into())]).goodness < 0.05);
}

#[test]
fn a_missing_value_leaves_the_other_variables_to_answer() {
    let model = fit(&simulate(1500, 3, |x, zone| {
        let goodness = (zone == "east" || x[0] < 0.5).into();
        x[0] = if x[1] < 0.3 { f64::NAN } else { x[0] };
        goodness
    }));
    assert_eq!(selected(&model), ["a", "zone"]);
    let goodness = |a, zone| model.estimate(&[("a", a), ("zone", zone)]).goodness;
    assert!(goodness(0.9.into(), "west".into()) < 0.02);
    assert!((goodness(Value::Missing, "west".into()) - 0.5).abs() < 0.08);
    assert!((goodness(0.9.into(), Value::Missing) - 1.0 / 3.0).abs() < 0.12);
    let unseen = model.estimate(&[("a", 0.1.into()), ("zone", "south".into())]);
    assert!(unseen.goodness < 0.901 && unseen.low < 0.01);
}

#[test]
fn an_identifier_explains_nothing() {
    let mut feedback = Feedback::new();
    for id in 0..200 {
        feedback.push([("id", format!("r{id}").as_str().into())], (id % 4 == 0).into()).unwrap();
    }
    assert!((fit(&feedback).estimate(&[("id", "r0".into())]).goodness - 0.75).abs() < 0.01);
}

#[test]
fn a_model_does_not_depend_on_the_number_of_threads() {
    let feedback = simulate(600, 4, |x, _| x[0] * x[1]);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fit(&feedback).estimates(feedback.states()))
    };
    assert_eq!(on(1), on(3));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_feedback_gives_a_probability_within_its_interval(
        rows in prop::collection::vec((any::<f64>(), any::<Option<f64>>(), prop_oneof![Just(0.0), Just(1.0), 0.0..1.0]), 1..30),
        state in prop::num::f64::ANY,
    ) {
        let mut feedback = Feedback::new();
        for (a, b, blame) in rows {
            feedback.push([("a", a.into()), ("b", b.map_or(Value::Missing, Value::Number))], blame)?;
        }
        for (model, margin) in [(fit(&feedback), 1e-3), (paper(&feedback), 0.0)] {
            let mut estimates = model.estimates(feedback.states());
            estimates.push(model.estimate(&[("a", state.into()), ("b", state.into())]));
            for Estimate { goodness, low, high, .. } in estimates {
                prop_assert!(0.0 <= low && low <= goodness && goodness <= high && high <= 1.0);
                prop_assert!((margin..=1.0 - margin).contains(&goodness));
            }
        }
    }

    #[test]
    fn units_and_the_order_of_rows_do_not_matter(
        passes in prop::collection::vec(0.0..70.0, 1..30),
        failures in prop::collection::vec(40.0..100.0, 1..30),
        (exponent, origin, state) in (-200..200, -1e3..1e3, -50.0..150.0),
    ) {
        let convert = |x: f64| (x + origin) * 10f64.powi(exponent);
        let other = |xs: &[f64]| xs.iter().rev().map(|&x| convert(x)).collect::<Vec<_>>();
        let converted = fit(&feedback(&other(&passes), &other(&failures))).goodness(convert(state));
        prop_assert!((fit(&feedback(&passes, &failures)).goodness(state) - converted).abs() < 1e-6);
    }
}

#[test]
fn state_spectra_blame_the_worn_disks_and_hit_spectra_the_balancer() {
    let (mut spectrum, mut past) = (StateSpectrum::new(), FeedbackSpectrum::new());
    for (database, drive) in [("db1", "hd1"), ("db2", "hd2")] {
        past.extend(drive, &disk()).unwrap();
        for age in (0..15).map(|step| f64::from(step) * 5.0) {
            let index = spectrum.add_transaction("get", Outcome::from_failed(age > 40.0)).unwrap();
            spectrum.add_activation(index, "balancer", []).unwrap();
            spectrum.add_activation(index, database, []).unwrap();
            spectrum.add_activation(index, drive, [(Feedback::VARIABLE, age.into())]).unwrap();
        }
    }
    let hits = spectrum.hits().unwrap();
    let first = |diagnoser: &dyn Diagnoser, observations: &Observations| -> Vec<&str> {
        let (best, _) = diagnoser.diagnose(observations).unwrap().candidates(1).remove(0);
        best.into_iter().map(|component| hits.component_name(component)).collect()
    };
    for (diagnoser, smoothing) in [
        (&Barinel::default() as &dyn Diagnoser, Smoothing::Silverman),
        (&NoisyOr::default(), Smoothing::Auto),
    ] {
        let models =
            GoodnessModels::fit(past.clone(), GoodnessParams::new().with_smoothing(smoothing))
                .unwrap();
        assert_eq!(first(diagnoser, &Observations::from_hits(&hits)), ["balancer"]);
        assert_eq!(
            first(diagnoser, &Observations::from_states(&spectrum, &models).unwrap()),
            ["hd1", "hd2"]
        );
    }
}

/// Requests through two caches and a disk, of random ages. A cache fails above 0.8 and the disk above 0.6.
fn incident(seed: u64) -> StateSpectrum {
    let (mut random, mut spectrum) =
        (Xoshiro256PlusPlus::seed_from_u64(seed), StateSpectrum::new());
    for _ in 0..300 {
        let ages: [f64; 3] = random.random();
        let outcome = Outcome::from_failed(ages[0].max(ages[1]) > 0.8 || ages[2] > 0.6);
        let index = spectrum.add_transaction("get", outcome).unwrap();
        for (component, age) in ["cache", "cache", "disk"].into_iter().zip(ages) {
            spectrum.add_activation(index, component, [("age", age.into())]).unwrap();
        }
    }
    spectrum
}

#[test]
fn blame_goes_to_the_activations_that_failed() {
    let mut models = GoodnessModels::default();
    models.confirm(&incident(1), &["cache", "disk"]).unwrap();
    for (component, life) in [("cache", 0.8), ("disk", 0.6)] {
        let model = models.get(component).unwrap();
        for age in [0.1, 0.3, life - 0.1, life + 0.1] {
            assert!(
                (model.goodness(age) - f64::from(age < life)).abs() < 0.05,
                "{component} at {age}"
            );
        }
    }
}

#[test]
fn activations_that_look_alike_share_blame_by_bayes_rule() {
    // With g = 1/2, three in four pairs fail, and each of a failed pair did so with probability 2/3.
    let mut spectrum = StateSpectrum::new();
    for number in 0..400 {
        let index = spectrum.add_transaction("get", Outcome::from_failed(number % 4 > 0)).unwrap();
        (0..2).for_each(|_| spectrum.add_activation(index, "disk", []).unwrap());
    }
    let mut models = GoodnessModels::default();
    let added = models.confirm(&spectrum, &["disk"]).unwrap().feedback;
    assert!((added.feedback("disk").unwrap().blame()[2] - 2.0 / 3.0).abs() < 0.01);
    assert!((models.get("disk").unwrap().goodness(0.0) - 0.5).abs() < 0.01);
}

#[test]
fn a_case_counts_once_and_a_wrong_one_not_at_all() {
    let mut models = GoodnessModels::default();
    let count = |models: &GoodnessModels| models.feedback().feedback("disk").unwrap().len();
    models.confirm(&incident(1), &["disk", "disk"]).unwrap();
    assert_eq!(models.confirm(&incident(1), &["disk"]).unwrap().repeated, ["disk"]);
    assert_eq!(
        models.confirm(&incident(2), &["disk", "dsk"]),
        Err(GoodnessError::UnknownCulprit("dsk".into()))
    );
    assert_eq!(count(&models), 300);
    models.confirm(&incident(2), &["disk"]).unwrap();
    assert_eq!(count(&models), 600);

    let mut healthy = StateSpectrum::new();
    healthy.add_transaction("get", Outcome::Pass).unwrap();
    healthy.add_activation(0, "disk", []).unwrap();
    assert_eq!(models.confirm(&healthy, &["disk"]), Err(GoodnessError::NothingExplained));
}

#[test]
fn a_correction_replaces_what_the_case_taught() {
    let after = |cases: &[(u64, &[&str])]| {
        let mut models = GoodnessModels::default();
        for (seed, culprits) in cases {
            models.confirm(&incident(*seed), culprits).unwrap();
        }
        ["cache", "disk"]
            .map(|name| (models.get(name).is_some(), models.feedback().feedback(name).cloned()))
    };
    let (cache, disk, both) = (&["cache"][..], &["disk"][..], &["cache", "disk"][..]);
    assert!(after(&[(1, cache), (1, disk)]) == after(&[(1, disk)]));
    assert!(after(&[(1, disk), (1, both)]) == after(&[(1, both)]));
    assert!(
        after(&[(1, disk), (2, disk), (3, disk), (1, cache), (2, cache)])
            == after(&[(3, disk), (1, cache), (2, cache)])
    );
}

#[test]
fn a_model_supports_its_component_only_if_it_predicts_the_failures() {
    let mut feedback = etiology_spectra::FeedbackSpectrum::new();
    for age in (0..100).map(|step| f64::from(step) / 100.0) {
        feedback.push("disk", [("age", age.into())], if age > 0.6 { 1.0 } else { 0.36 }).unwrap();
        feedback.push("cache", [("age", age.into())], (age < 0.2).into()).unwrap();
    }
    let models = GoodnessModels::fit(feedback, GoodnessParams::new()).unwrap();
    let support = ["disk", "cache", "absent"].map(|name| models.support(name, &incident(1)));
    assert_eq!(support, [20.0, 1.0, 1.0]);
}
