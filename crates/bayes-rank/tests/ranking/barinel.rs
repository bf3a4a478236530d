use etiology_bayes_rank::{
    Barinel, Diagnoser, Leaky, Mmcs, Observations, PerHit, Similarity, Staccato, Stop,
};
use etiology_spectra::Tally;
use itertools::Itertools;

use super::{rank, spectrum};

#[test]
fn posteriors_are_those_at_the_maximum_likelihood() {
    for (rows, first, posterior) in
        [("110F 101F 100P", vec![0], 0.993), ("110F 011F 100F 101P", vec![0, 1], 0.871)]
    {
        let candidates = rank(&Barinel::default(), rows).candidates(10);
        assert_eq!((candidates.len(), &candidates[0].0), (2, &first));
        assert!(
            (candidates[0].1 - posterior).abs() < 5e-4
                && (candidates[1].1 - (1.0 - posterior)).abs() < 5e-4
        );
    }
}

#[test]
fn scores_follow_from_a_goodness_of_a_third_and_of_a_half() {
    let p: f64 = 0.001;
    let (single, double) = (p * (1.0 - p).powi(2) * 4.0 / 27.0, p * p * (1.0 - p) / 16.0);
    let scores = rank(&Barinel::default(), "110F 101F 111P").scores();
    assert!((scores[1] / scores[0] / (double / single) - 1.0).abs() < 1e-9);
}

#[test]
fn the_maximum_is_that_of_a_grid_search() {
    // The candidates are {1}, and {2, 3}, whose members overlap in a failing run.
    let grid = || (1..1000).map(|step| f64::from(step) / 1000.0);
    let pairs = grid().cartesian_product(grid());
    let double =
        pairs.map(|(a, b)| (1.0 - a) * (1.0 - b) * (1.0 - a * b) * a * a * b).fold(0.0, f64::max);
    let single = 0.75_f64.powi(3) * 0.25;
    let scores = rank(&Barinel::default().prior(0.5).unwrap(), "110F 101F 111F 010P 111P").scores();
    assert!((scores[1] / scores[0] / (double / single) - 1.0).abs() < 1e-4);
}

#[test]
fn a_group_counts_once_for_each_member() {
    let ranking = rank(&Barinel::default(), "111F 001P");
    assert_eq!(ranking.suspects[0].components, [0, 1]);
    assert!(
        ranking
            .scores()
            .iter()
            .zip([4.0, 4.0, 1.0])
            .all(|(score, ninths)| (score - ninths / 9.0).abs() < 1e-12)
    );
}

#[test]
fn priors_scale_the_odds() {
    let hits = spectrum("11F");
    let observations = Observations::from_hits(&hits).with_priors(vec![3.0, 1.0]).unwrap();
    assert!((Barinel::default().diagnose(&observations).unwrap().scores()[0] - 0.75).abs() < 1e-12);
}

#[test]
fn thousands_of_runs_do_not_underflow() {
    let ranking = rank(&Barinel::default(), &"11F 11P 01P ".repeat(3_000));
    assert_eq!(ranking.scores(), [1.0, 0.0]);
}

#[test]
fn a_leak_lets_an_unrelated_failure_go() {
    let rows = format!("{}01F {}", "10F ".repeat(5), "01P ".repeat(50));
    assert_eq!(rank(&Barinel::default(), &rows).candidates(1)[0].0, [0, 1]);
    let leaky = Barinel::default().policy(Leaky::new(PerHit, 0.01).unwrap());
    assert_eq!(rank(&leaky, &rows).candidates(1)[0].0, [0]);
}

#[test]
fn generators_agree_and_a_cut_off_is_reported() {
    let rows = "11000F 01101F 10011F 10100P";
    assert_eq!(
        rank(&Barinel::default().generator(Mmcs::default()), rows),
        rank(&Barinel::default(), rows)
    );
    assert_eq!(
        rank(&Barinel::default().generator(Staccato::default().limit(1)), rows).stop,
        Stop::Limit
    );
}

#[test]
fn invalid_parameters_are_refused() {
    let hits = spectrum("1F");
    for bad in [f64::NAN, -0.1, f64::INFINITY] {
        assert!(Barinel::default().prior(bad).is_err() && Leaky::new(PerHit, bad).is_err());
        assert!(Observations::from_hits(&hits).with_priors(vec![bad]).is_err());
    }
    assert!(Barinel::default().prior(0.0).is_err() && Leaky::new(PerHit, 1.0).is_err());
    assert!(Observations::from_hits(&hits).with_priors(vec![1.0; 2]).is_err());
}

#[test]
fn coefficients_have_their_textbook_values() {
    let (through, total) = (Tally { failed: 2, passed: 6 }, Tally { failed: 8, passed: 11 });
    let expected = [
        (Similarity::Ochiai, 0.25),
        (Similarity::DStar, 1.0 / 3.0),
        (Similarity::Tarantula, 0.25 / (0.25 + 6.0 / 11.0)),
        (Similarity::Op2, 1.5),
    ];
    for (coefficient, value) in expected {
        assert!((coefficient.score(through, total) - value).abs() < 1e-15, "{coefficient:?}");
        for rows in ["10F", "10P", "10F 01P"] {
            assert!(rank(&coefficient, rows).scores().iter().all(|score| score.is_finite()));
        }
    }
    assert_eq!(rank(&Similarity::DStar, "11F 11F 01P").suspects[0].components, [0]);
}
