//! `goodness` and `confirm`, and the files that they read and write.

use std::fs;

use etiology::formats::{Hints, states};
use etiology::spectra::{Outcome, StateSpectrum};
use serde_json::json;

use crate::folder::{Folder, sample};

/// A folder with copies of the samples.
fn wear() -> Folder {
    let copy = |folder: Folder, name| {
        folder.with(name, &fs::read_to_string(sample("wear").join(name)).unwrap())
    };
    ["feedback.csv", "incident.csv", "states.csv"].into_iter().fold(Folder::new(), copy)
}

impl Folder {
    #[track_caller]
    fn assert_refuses(&self, line: &str, saying: &str) {
        self.run(line, &[]).assert_fails(1, saying);
    }
}

#[test]
fn the_papers_example_comes_out_of_a_spreadsheets_file() {
    let folder = wear();
    let rows = "hd;PASS;5\nhd;PASS;7\nhd;PASS;15,0\nhd;PASS;20\nhd;PASS;40\nhd;Failed;40\nhd;Failed;44\nhd;Failed;60\n";
    folder.write("disk.csv", &format!("\u{feff}Component;Outcome;AGE\r\n{rows}"));
    folder.write("at.csv", "age,component\n40,hd\n,hd\n");
    let result = folder.json("goodness disk.csv --at at.csv --bandwidth silverman");
    assert!((result["goodness"][0].as_f64().unwrap() - 0.3277).abs() < 5e-5);
    assert!((result["goodness"][1].as_f64().unwrap() - 0.625).abs() < 1e-12);
    assert!((result["models"][0]["bandwidths"][0].as_f64().unwrap() - 6.328).abs() < 5e-4);
}

#[test]
fn saved_models_give_the_same_answers_and_take_more_feedback() {
    let folder = wear();
    let fitted = folder.json("goodness feedback.csv --at states.csv --save models.json");
    let variables = [0, 1, 2].map(|model| &fitted["models"][model]["variables"]);
    assert_eq!(json!(variables), json!([["invocations"], ["invocations"], ["zone"]]));
    assert_eq!(folder.json("goodness models.json --at states.csv"), fitted);
    let twice = folder.json("goodness feedback.csv feedback.csv");
    assert_eq!(folder.json("goodness models.json feedback.csv --save models.json"), twice);
}

#[test]
fn a_confirmed_case_settles_the_next_diagnosis() {
    let folder = wear();
    let confirm = "confirm incident.csv --culprit cache --models models.json";
    assert_eq!(folder.json(confirm)["added"][0]["activations"], 48);
    assert_eq!(folder.json(confirm)["added"], json!([]));
    let first = &folder.json("locate incident.csv --models models.json")["components"][0];
    assert!(first["name"] == "cache" && first["probability"].as_f64().unwrap() > 0.99, "{first}");
}

#[test]
fn no_command_overwrites_what_it_cannot_restore() {
    let folder = wear();
    folder.json("confirm incident.csv --culprit cache --models models.json");
    folder.write(
        "newer.json",
        &folder.read("models.json").replacen(r#""version":1"#, r#""version":2"#, 1),
    );
    let files = || ["models.json", "newer.json", "feedback.csv"].map(|name| folder.read(name));
    let before = files();
    folder.assert_refuses("goodness feedback.csv --save models.json", "holds confirmed cases");
    folder.assert_refuses("goodness feedback.csv --save feedback.csv", "--save would replace");
    folder.assert_refuses(
        "confirm incident.csv --culprit disk --models newer.json",
        "format version 2",
    );
    folder.assert_refuses(
        "confirm incident.csv --culprit cach --models models.json",
        r#"did you mean "cache""#,
    );
    assert_eq!(files(), before);
}

#[test]
fn bad_files_are_refused_with_the_place() {
    let folder = wear();
    let cases = [
        (
            "goodness bad.csv",
            "component,outcome,age\na,pass,1\na,fail,12 ms\n",
            r#"line 3, column "age""#,
        ),
        ("goodness bad.csv", "component,outcome,age\na,1,1\n", "--one-means"),
        ("goodness bad.csv", "component,outcom,age\na,pass,1\n", r#"did you mean "outcom""#),
        ("goodness bad.csv", "component,outcome,age\n", "no data rows"),
        ("goodness bad.csv", "transaction,component,outcome\nt,a,pass\n", "etiology confirm"),
        ("goodness feedback.csv --at bad.csv", "component\ncache\ncach\n", "line 3"),
        ("goodness feedback.csv --variables agee", "", r#"did you mean "age""#),
        (
            "locate bad.csv",
            "transaction,outcome,component\nt,pass,a\nu,pass,a\nt,fail,b\n",
            "line 4",
        ),
    ];
    for (line, text, words) in cases {
        folder.write("bad.csv", text);
        folder.assert_refuses(line, words);
    }
}

#[test]
fn a_variable_that_the_states_lack_is_a_warning() {
    let folder = wear();
    folder.write("at.csv", "component,invocation\ncache,5\n");
    let warning = folder.json("goodness feedback.csv --at at.csv")["warnings"][0].to_string();
    assert!(warning.contains("invocations") && warning.contains("is it"), "{warning}");
}

#[test]
fn a_written_spectrum_reads_back() {
    let folder = wear();
    let rewrite = |spectrum: &StateSpectrum| {
        let path = folder.path("written.csv");
        states::write_spectrum(spectrum, &mut fs::File::create(&path).unwrap()).unwrap();
        states::read_spectrum(&path, &Hints::default()).unwrap()
    };
    let sample = states::read_spectrum(&folder.path("incident.csv"), &Hints::default()).unwrap();
    assert_eq!(rewrite(&sample), sample);

    let mut awkward = StateSpectrum::new();
    for outcome in [Outcome::Pass, Outcome::Fail] {
        let index = awkward.add_transaction("same", outcome).unwrap();
        awkward.add_activation(index, "=1+1", [("component", 1.234.into())]).unwrap();
    }
    assert_eq!(rewrite(&awkward).outcomes(), awkward.outcomes());
    assert!(!folder.read("written.csv").contains(",=1+1"));
}
