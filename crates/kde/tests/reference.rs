//! Bandwidths and densities against R 4.2.2.

use etiology_kde::{Bandwidth, BandwidthRule, Gaussian, Kde, Scott, SheatherJones, Silverman};
use serde_json::Value;

fn numbers(array: &Value) -> Vec<f64> {
    serde_json::from_value(array.clone()).unwrap()
}

#[test]
#[ignore = "needs the reference data"]
fn bandwidths_and_densities_equal_those_of_r() {
    let path = std::env::var("ETIOLOGY_SHARED").unwrap() + "/data/causal/kde.json";
    let sets: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert_eq!(sets.as_object().unwrap().len(), 3);
    for (name, set) in sets.as_object().unwrap() {
        let sample = numbers(&set["data"]);
        // Even R's fine Sheather-Jones bandwidth is binned, to a millionth of the range.
        let rules: [(&dyn BandwidthRule, _, _); 3] = [
            (&Silverman, &set["bandwidth"]["nrd0"], 1e-12),
            (&Scott, &set["bandwidth"]["nrd"], 1e-12),
            (&SheatherJones, &set["bandwidth_fine"]["sj"], 1e-5),
        ];
        for (rule, expected, tolerance) in rules {
            let ratio = rule.bandwidth(&sample).unwrap().get() / expected.as_f64().unwrap();
            assert!((ratio - 1.0).abs() < tolerance, "{name}: {ratio} times {expected}");
        }
        for (rule, expected) in set["density"].as_object().unwrap() {
            let width = Bandwidth::new(set["bandwidth"][rule].as_f64().unwrap()).unwrap();
            let ours =
                Kde::new(&sample, Gaussian, width).unwrap().densities(&numbers(&set["points"]));
            for (ours, theirs) in ours.into_iter().zip(numbers(expected)) {
                assert!((ours / theirs - 1.0).abs() < 1e-11, "{name}, {rule}: {ours}, {theirs}");
            }
        }
    }
}
