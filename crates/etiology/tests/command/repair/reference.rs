//! The CADET authors' tables from Jetson boards.

use itertools::Itertools;
use serde_json::Value as Json;

use super::system::{METHODS, options};
use crate::folder::Folder;

fn repair(file: &str, method: &str) -> Json {
    let folder = format!("{}/data/repair/jetson", std::env::var("ETIOLOGY_SHARED").unwrap());
    let roles = std::fs::read_to_string(format!("{folder}/roles.json")).unwrap();
    let roles: Json = serde_json::from_str(&roles).unwrap();
    let names =
        roles[file]["options"].as_array().unwrap().iter().filter_map(Json::as_str).join(",");
    let words = format!("repair --minimize inference_time --json --method {method}");
    Folder::new().run(&words, &[&format!("{folder}/{file}"), "--options", &names]).json()
}

#[test]
#[ignore = "needs the reference data"]
fn the_memory_clock_is_named_first_and_raised() {
    for method in METHODS {
        let answer = repair("tx2_counters.csv", method);
        assert_eq!(options(&answer["causes"])[0], "emc_freq", "{method}");
        let change = &answer["repair"]["changes"][0];
        assert!(change["option"] == "emc_freq" && change["to"].as_f64() > change["from"].as_f64());
    }
}

#[test]
#[ignore = "needs the reference data"]
fn tables_without_structure_get_no_cause() {
    let files = ["tx2_image", "tx2_nlp", "xavier_image", "xavier_nlp"];
    for (file, method) in files.into_iter().cartesian_product(METHODS) {
        let answer = repair(&format!("{file}_initial.csv"), method);
        assert_eq!(options(&answer["causes"]), [""; 0], "{file}, {method}");
    }
}
