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
    folder.write("more.csv", &folder.read("feedback.csv").replace(",age,", ",years,"));
    let both = folder.json("goodness feedback.csv more.csv");
    assert_ne!(both["models"], fitted["models"]);
    assert_eq!(folder.json("goodness models.json more.csv --save models.json"), both);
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
        (
            "goodness feedback.csv --at bad.csv",
            "component,Age\ndisk,old\n",
            r#"line 2, column "Age""#,
        ),
        (
            "locate bad.csv --feedback feedback.csv",
            "transaction,outcome,component,age\nt,fail,disk,old\n",
            r#"bad.csv: `age` of "disk" is "old""#,
        ),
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

#[test]
fn a_correction_takes_back_the_saved_case_or_is_refused() {
    let folder = wear();
    folder.json("confirm incident.csv --culprit cache --models models.json");
    let mut bare: serde_json::Value = serde_json::from_str(&folder.read("models.json")).unwrap();
    for place in bare["confirmed"].as_object_mut().unwrap().values_mut() {
        place[1] = json!(1_000_000);
    }
    folder.write("bare.json", &bare.to_string());
    let correct = |file| format!("confirm incident.csv --culprit disk --models {file}");
    assert_eq!(folder.json(&correct("models.json"))["replaced"], json!(["cache"]));
    folder.json(&correct("fresh.json"));
    assert_eq!(folder.read("models.json"), folder.read("fresh.json"));
    folder.assert_refuses(&correct("bare.json"), "cannot take that back");
}

#[test]
fn a_number_is_looked_up_as_the_label_that_it_is_in_the_feedback() {
    let rows = "a,fail,1.10\na,pass,beta\na,pass,rc\n".repeat(20);
    let folder = Folder::new()
        .with("feedback.csv", &format!("component,outcome,version\n{rows}"))
        .with("at.csv", "component,version\na,1.10\n");
    assert!(
        folder.json("goodness feedback.csv --at at.csv")["goodness"][0].as_f64().unwrap() < 0.1
    );
}

/// Traces through `front`, `cart` and `db`. Errors start at `cart` where its version is `bad`.
fn shop(good: &str, bad: &str) -> String {
    let trace = |id| {
        let (status, version) = if id % 3 == 0 { ("error", bad) } else { ("ok", good) };
        format!(
            "{id},1,,front,get,0,30,{status},\n{id},2,1,cart,get,1,20,{status},{version}\n{id},3,2,db,get,2,10,ok,\n"
        )
    };
    let header =
        "trace_id,span_id,parent_id,service,operation,start_ms,duration_ms,status,version\n";
    (1..=30).map(trace).fold(header.to_owned(), |all, rows| all + &rows)
}

#[test]
fn an_attribute_with_numbers_and_text_is_labels_in_any_order_of_cases() {
    let folder = Folder::new()
        .with("numbers.csv", &shop("1.3", "1.4"))
        .with("mixed.csv", &shop("1.3", "1.5-canary"))
        .with("at.csv", "component,version\ncart,1.3\ncart,1.4\n");
    for cases in [["numbers", "mixed"], ["mixed", "numbers"]] {
        let models = format!("{}.json", cases[0]);
        for case in cases {
            folder.json(&format!("confirm {case}.csv --culprit cart --models {models}"));
        }
        let goodness = &folder.json(&format!("goodness {models} --at at.csv"))["goodness"];
        assert!(goodness[0].as_f64().unwrap() > 0.9 && goodness[1].as_f64().unwrap() < 0.2);
    }
    folder.json("confirm @traces/slow.csv --baseline @traces/healthy.csv --culprit catalog --models sample.json");
}

#[test]
fn models_add_to_the_diagnosis_of_traces() {
    let folder =
        Folder::new().with("a.csv", &shop("old", "new")).with("b.csv", &shop("new", "old"));
    folder.json("confirm a.csv --culprit cart --models models.json");
    let first = |line| folder.json(line)["components"][0].clone();
    let (plain, informed) = (first("locate a.csv"), first("locate a.csv --models models.json"));
    assert!(informed["probability"].as_f64() > plain["probability"].as_f64());
    assert_eq!(
        (&informed["name"], &informed["findings"][0]),
        (&json!("cart"), &plain["findings"][0])
    );
    assert_eq!(informed["operations"][0]["name"], "get");
    // A fault that the model has not seen is diagnosed as it is without the model.
    assert_eq!(first("locate b.csv --models models.json"), first("locate b.csv"));
}

#[test]
fn errors_that_the_baseline_has_too_accuse_nobody() {
    let folder = Folder::new().with("a.csv", &shop("old", "new"));
    assert!(folder.text("locate a.csv --baseline a.csv").starts_with("No service stands out."));
}

#[test]
fn a_file_that_is_given_twice_counts_once() {
    let folder = wear().with("runs/a.mhs2", "2 2\n1 0 x\n1 1 .\n");
    for (once, again) in [
        ("locate incident.csv", "./incident.csv"),
        ("goodness feedback.csv", "runs/../feedback.csv"),
        ("locate runs", "runs/a.mhs2"),
    ] {
        assert_eq!(folder.json(&format!("{once} {again}")), folder.json(once));
    }
}

/// Forty traces in which `front`, `cart` and `db` take about these times of their own.
fn timed(name: &str, [front, cart, db]: [u32; 3]) -> String {
    let trace = |id: u32| {
        let [all, inner, db] = [front + cart + db, cart + db, db].map(|ms| ms * (1000 + id));
        format!(
            "{name}{id},1,,front,0,{all}\n{name}{id},2,1,cart,1,{inner}\n{name}{id},3,2,db,2,{db}\n"
        )
    };
    let header = "trace_id,span_id,parent_id,service,start_us,duration_us\n";
    (0..40).map(trace).fold(header.to_owned(), |all, rows| all + &rows)
}

#[test]
fn the_baseline_passes() {
    let folder = Folder::new()
        .with("good.csv", &timed("a", [10, 10, 10]))
        .with("bad.csv", &timed("b", [10, 10, 50]))
        .with("at.csv", "component,self_time\ndb,0.0102\ndb,0.051\n");
    folder.json("confirm bad.csv --baseline good.csv --culprit db --models models.json");
    let goodness = &folder.json("goodness models.json --at at.csv")["goodness"];
    assert!(goodness[0].as_f64().unwrap() > 0.9 && goodness[1].as_f64().unwrap() < 0.1);
    assert_eq!(folder.json("locate bad.csv --baseline good.csv --method ochiai")["passing"], 40);
}

#[test]
fn a_slowdown_of_all_of_a_few_services_blames_none() {
    let folder = Folder::new().with("good.csv", &timed("a", [10, 10, 10]));
    folder.write("bad.csv", &timed("b", [50, 50, 50]));
    let line = "locate bad.csv --baseline good.csv";
    assert!(folder.text(line).starts_with("No service stands out."));
    assert!(folder.json(line)["warnings"].to_string().contains("about 4.9 times slower"));
    folder.write("bad.csv", &timed("b", [10, 50, 50]));
    assert_eq!(folder.json(line)["components"][2]["name"], "front");
    assert!(folder.json(line)["components"][1]["probability"].as_f64().unwrap() > 0.5);
}

#[test]
fn labels_that_never_recur_are_a_warning() {
    let rows = (10..40).map(|minute| format!("a,pass,2024-05-17T09:{minute}:00Z\n"));
    let folder = Folder::new()
        .with("a.csv", &rows.fold("component,outcome,when\n".to_owned(), |all, row| all + &row));
    assert!(folder.json("goodness a.csv")["warnings"].to_string().contains("read as labels"));
}

#[test]
fn a_component_that_is_spelled_otherwise_in_the_feedback_is_pointed_out() {
    let incident = std::fs::read_to_string(crate::folder::sample("wear/incident.csv")).unwrap();
    let folder = Folder::new().with("incident.csv", &incident.replace("cache", "Cache"));
    let ran = folder.run("locate incident.csv --feedback @wear/feedback.csv", &[]);
    assert!(ran.stderr.contains(r#"for Cache, there is no feedback; if it is "cache""#));
}

#[test]
fn feedback_that_saved_models_already_hold_counts_once() {
    let folder = Folder::new();
    let once = folder.json("goodness @wear/feedback.csv --save new/m.json");
    let twice = folder.json("goodness new/m.json @wear/feedback.csv");
    assert_eq!(once["models"], twice["models"]);
    assert!(twice["warnings"][0].as_str().unwrap().contains("repeats 150 rows"));
}

#[test]
fn a_label_that_is_spelled_otherwise_in_the_feedback_is_pointed_out() {
    let rows = "db,pass,West\ndb,fail,East\n".repeat(20);
    let folder = Folder::new()
        .with("f.csv", &format!("component,outcome,zone\n{rows}"))
        .with("at.csv", "component,zone\ndb,east\n");
    let ran = folder.run("goodness f.csv --at at.csv", &[]);
    assert!(ran.stderr.contains(r#""east" is not in the feedback; if it is "East""#));
}
