//! Figure 1 of the CADET paper: growth raises latency through swap, and lowers it directly.

use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::StandardNormal;

use super::system::{METHODS, options, repaired};
use crate::folder::Folder;

const ROLES: &str = "runs.csv --options growth --minimize latency --json";

/// The first row has no growth, and the second has one unit.
fn runs() -> Folder {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let rows = (0..300).map(|row| {
        let growth = if row < 2 { f64::from(row) } else { rng.random() };
        let [pressure, first, second] = [(); 3].map(|()| rng.sample::<f64, _>(StandardNormal));
        let swap = 4.0 - 3.0 * growth - 0.5 * pressure + 0.1 * first;
        format!("{growth},{pressure},{swap},{}\n", 10.0 - 2.0 * swap - 2.0 * growth + 0.1 * second)
    });
    Folder::new()
        .with("runs.csv", &format!("growth,pressure,swap,latency\n{}", String::from_iter(rows)))
}

#[test]
fn a_unit_of_growth_adds_four_and_with_swap_held_takes_two_off() {
    let folder = runs();
    let swap =
        folder.read("runs.csv").lines().nth(1).unwrap().split(',').nth(2).unwrap().to_owned();
    for (question, expected) in [
        ("growth=1".to_owned(), 4.0),
        (format!("growth=1 swap={swap}"), -2.0),
        ("growth=1 --hold swap".to_owned(), -2.0),
        ("growth=0".to_owned(), 0.0),
    ] {
        let answer = folder.run(&format!("what-if {ROLES} --fault 1 --set {question}"), &[]).json();
        let change = answer["objectives"]["latency"]["change"].as_f64().unwrap();
        assert!((change - expected).abs() <= 0.1 * expected.abs(), "{question}: {change}");
    }
}

#[test]
fn both_methods_blame_growth_through_swap_and_lower_it() {
    let folder = runs();
    for method in METHODS {
        let answer = folder.run(&format!("repair {ROLES} --fault 2 --method {method}"), &[]).json();
        assert_eq!(options(&answer["causes"]), ["growth"]);
        let mut paths = answer["paths"].as_array().unwrap().iter();
        let path =
            paths.find(|path| path["nodes"] == serde_json::json!(["growth", "swap", "latency"]));
        // Half of 3 E|U − U'| + 2 E|swap − swap'|.
        assert!((path.unwrap()["pace"].as_f64().unwrap() - 1.65).abs() < 0.2, "{method}: {path:?}");
        let fault = answer["fault"]["objectives"]["latency"].as_f64().unwrap();
        assert!(repaired(&answer, "latency") < fault - 3.0, "{method}: {answer}");
    }
}

#[test]
fn a_question_that_cannot_be_put_says_why() {
    let folder = runs();
    let ask = |question| folder.run(&format!("what-if {ROLES} --set {question}"), &[]);
    ask("growht=1")
        .assert_fails(1, r#"runs.csv: there is no column "growht"; did you mean "growth"?"#);
    ask("growth=much").assert_fails(1, "it takes numbers");
    ask("growth=1 --fault 301").assert_fails(1, "300 rows");
    ask("growth").assert_fails(2, "COLUMN=VALUE");
    ask("growth=1 growth=0").assert_fails(2, "twice");
    for flags in ["--ignore swop", "--forbid swop latency"] {
        folder.run(&format!("repair {ROLES} {flags}"), &[]).assert_fails(1, r#"mean "swap"?"#);
    }
    folder.run("what-if runs.csv --set growth=1", &[]).assert_fails(2, "--minimize");
}
