//! The same two spans in every form that exporters write them.

use std::io::Write;
use std::path::{Path, PathBuf};

use etiology_evidence::traces::{Analysis, Options, Spans, Value, Window};
use etiology_formats::{Error, Hints, spans};
use serde_json::{Value as Json, json};

const TRACE: &str = "000102030405060708090a0b0c0d0e0f";
const START: i64 = 1_700_000_000_000_000_000;
const MS: i64 = 1_000_000;

fn read(path: &Path) -> Result<Analysis, Error> {
    let mut all = Spans::new();
    spans::read(path, &Hints::default(), Window::Incident, &mut all)?;
    assert!(spans::recognises(path));
    Ok(all.analyse(&Options::new()).unwrap())
}

fn load(name: &str, content: impl AsRef<[u8]>) -> Result<Analysis, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    read(&folder.path().join(name))
}

/// `web` takes 12 ms, of which 9 ms in `db`, which has `rows` 7 and fails.
#[track_caller]
fn assert_is_the_example(content: impl AsRef<[u8]>, name: &str) {
    let analysis = load(name, content).unwrap();
    assert_eq!(analysis.services[0].name, "db");
    assert_eq!(analysis.services[0].operations[0].name, "query");
    assert_eq!((analysis.traces, analysis.failing, &analysis.warnings[..]), (1, 1, &[][..]));
    assert_eq!(analysis.example_trace.as_deref(), Some(TRACE));
    let spectrum = analysis.state_spectrum().unwrap();
    let state = |service, name| spectrum.activations(service).unwrap().states().value(0, name);
    assert!(matches!(state("web", "self_time"), Value::Number(s) if (s - 0.003).abs() < 1e-6));
    assert_eq!(state("db", "rows"), Value::Number(7.0));
}

fn otlp_batches() -> [Json; 2] {
    let batch = |service: &str, span: Json| {
        let name = json!({"key": "service.name", "value": {"stringValue": service}});
        json!({"resource": {"attributes": [name]}, "scopeSpans": [{"scope": {}, "spans": [span]}]})
    };
    let child = json!({
        "traceId": TRACE, "spanId": "00000000000000fb", "parentSpanId": "00000000000000FA",
        "name": "query", "kind": 2, "status": {"code": 2, "message": "no"}, "unknown": [{}],
        "startTimeUnixNano": START + MS, "endTimeUnixNano": (START + 10 * MS).to_string(),
        "attributes": [
            {"key": "rows", "value": {"intValue": "7"}},
            {"key": "list", "value": {"arrayValue": {"values": [{"boolValue": true}]}}},
        ],
    });
    let root = json!({
        "traceId": TRACE, "spanId": "00000000000000fa", "parentSpanId": "", "name": "GET /",
        "startTimeUnixNano": START.to_string(), "endTimeUnixNano": (START + 12 * MS).to_string(),
        "attributes": [{"key": "http.response.status_code", "value": {"intValue": 503}}],
    });
    [batch("db", child), batch("web", root)]
}

#[test]
fn otlp_is_read_as_a_document_as_lines_and_as_documents_in_a_row() {
    let whole = json!({"resourceSpans": otlp_batches()});
    let [first, second] = otlp_batches().map(|batch| json!({"resourceSpans": [batch]}));
    assert_is_the_example(format!("{whole:#}"), "a.json");
    assert_is_the_example(format!("\u{feff}{first}\r\n\r\n{second}"), "a.jsonl");
    assert_is_the_example(format!("{first:#}{second:#}"), "a.txt");
    assert_is_the_example(json!({"result": whole}).to_string(), "a.json");
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    write!(packed, "{whole}").unwrap();
    assert_is_the_example(packed.finish().unwrap(), "a.json.gz");
}

#[test]
fn the_protobuf_mapping_with_base64_ids_equals_otlp() {
    let text = json!({"batches": otlp_batches()}).to_string();
    let changes = [
        (TRACE, "AAECAwQFBgcICQoLDA0ODw=="),
        ("00000000000000FA", "AAAAAAAAAPo="),
        ("\"code\":2", "\"code\":\"STATUS_CODE_ERROR\""),
        ("\"kind\":2", "\"kind\":\"SPAN_KIND_SERVER\""),
        ("scopeSpans", "instrumentationLibrarySpans"),
        ("traceId", "trace_id"),
    ];
    assert_is_the_example(changes.iter().fold(text, |text, (a, b)| text.replace(a, b)), "a.json");
}

#[test]
fn a_long_batch_has_its_resource_whether_that_comes_first_or_last() {
    let span = |id: u32| json!({"traceId": id, "spanId": "1", "startTimeUnixNano": 0});
    let scopes = json!([{"spans": (0..5000).map(span).collect::<Vec<_>>()}]);
    let resource = &otlp_batches()[0]["resource"];
    let first = json!({"resource": resource, "scopeSpans": scopes});
    for batch in [first, json!({"scopeSpans": scopes, "resource": resource})] {
        let analysis = load("a.json", json!({"resourceSpans": [batch]}).to_string()).unwrap();
        let services: Vec<_> = analysis.services.iter().map(|s| (&*s.name, s.passing)).collect();
        assert_eq!(services, [("db", 5000)]);
    }
}

fn jaeger_trace() -> Json {
    let error = json!({"key": "error", "type": "bool", "value": true});
    json!({
        "traceID": TRACE,
        "spans": [
            {
                "traceID": TRACE, "spanID": "fb", "operationName": "query", "processID": "p2",
                "references": [
                    {"refType": "FOLLOWS_FROM", "traceID": "77", "spanID": "1"},
                    {"refType": "CHILD_OF", "traceID": TRACE, "spanID": "00000000000000fa"},
                ],
                "startTime": (START + MS) / 1000, "duration": 9000,
                "tags": [error, {"key": "rows", "type": "int64", "value": 7}],
            },
            {
                "traceID": TRACE, "spanID": "fa", "operationName": "GET /", "processID": "p1",
                "references": null, "startTime": START / 1000, "duration": 12000, "tags": [error],
            },
        ],
        "processes": {"p1": {"serviceName": "web"}, "p2": {"serviceName": "db", "tags": null}},
    })
}

#[test]
fn jaeger_is_read_as_an_answer_as_a_bare_trace_and_as_a_list() {
    let trace = jaeger_trace();
    for document in [json!({"data": [trace], "errors": null}), json!([trace]), trace] {
        assert_is_the_example(format!("{document:#}"), "a.json");
    }
}

#[test]
fn span_tables_are_read_in_their_usual_forms() {
    let tables = [
        "trace_id,span_id,parent_id,service,operation,start_ms,duration_ms,status,rows\n\
         @,1,,web,GET /,0,12,error,\n@,2,1.0,db,query,1,9,STATUS_CODE_ERROR,7\n",
        "Export\n\nTraceID;SpanID;ParentID;PodName;OperationName;StartTime;EndTime;Duration;Error;rows\n\
         @;b;a;db-0;query;1700000000,001;1700000000,010;9000;TRUE;7\n\
         @;a;root;web-6f6cfc45b-h5m2n;GET /;1700000000;1700000000,012;12000;TRUE;\n",
        "Timestamp\tTraceId\tSpanId\tParentSpanId\tSpanName\tServiceName\tDurationNano\tStatusCode\trows\n\
         2023-11-14 22:13:20\t@\ta\t\tGET /\tweb\t12000000\t2\t\n\
         2023-11-14T23:13:20.001+01:00\t@\tb\ta\tquery\tdb\t9000000\t2\t7\n",
    ];
    for table in tables {
        assert_is_the_example(table.replace('@', TRACE), "a.csv");
    }
}

#[test]
fn bad_files_are_refused_with_the_place_and_the_cause() {
    let table =
        |header: &str, row: &str| format!("trace,span,parent,service,{header}\nt,1,,a,{row}\n");
    let line = json!({"resourceSpans": otlp_batches()}).to_string();
    let cases = [
        (table("start_ms,duration", "0,5"), "column \"duration\": has no unit"),
        (table("start,end", "0,5"), "line 2, column \"start\": \"0\" is not Unix time"),
        (table("start,end", "1.7E+18,1.7E+18"), "has lost its last digits"),
        (table("start_ms,duration_ms", "0,12 ms"), "\"12 ms\" is not a finite number"),
        (table("start_ms,duration_ms,status", "0,1,1"), "could be a pass or a failure"),
        (format!("{line}\n{}", &line[..90]), "line 2: EOF while parsing"),
        (format!("{line}\n{}", line.replace("spanId", "id")), "line 2: missing field `spanId`"),
        (
            line.replace(&format!("\"{START}\""), "\"noon\""),
            "\"noon\" is not a time in nanoseconds",
        ),
        (jaeger_trace().to_string().replace("\"p2\":", "\"p3\":"), "process \"p2\", which its"),
        ("{\"data\": [], \"total\": 0}".to_owned(), "holds no spans"),
        ("[".repeat(10_000), "recursion limit"),
    ];
    for (content, expected) in cases {
        let message = load("a", content).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
#[ignore = "needs the reference data"]
fn other_tools_files_have_as_many_spans_as_a_plain_json_parser_finds() {
    fn count(json: &Json) -> usize {
        match json {
            Json::Array(items) => items.iter().map(count).sum(),
            Json::Object(object) => match object.get("spans") {
                Some(Json::Array(spans)) => spans.len(),
                _ => object.values().map(count).sum(),
            },
            _ => 0,
        }
    }
    let shared = PathBuf::from(std::env::var_os("ETIOLOGY_SHARED").unwrap());
    let folder = shared.join("data/locate/formats");
    let files =
        ["otlp", "jaeger"].map(|format| spans::files(&folder.join(format)).unwrap()).concat();
    assert_eq!(files.len(), 6);
    for file in files {
        let (text, mut all) = (std::fs::read(&file).unwrap(), Spans::new());
        spans::read(&file, &Hints::default(), Window::Incident, &mut all).unwrap();
        let documents = serde_json::Deserializer::from_slice(&text).into_iter::<Json>();
        assert_eq!(all.len(), documents.map(|json| count(&json.unwrap())).sum::<usize>());
    }
    // Jaeger made the second file from the first, and keeps whole microseconds.
    let [otlp, jaeger] = ["otlp/hex.jsonl", "jaeger/from-otlp.json"].map(|name| {
        let spectrum = read(&folder.join(name)).unwrap().state_spectrum().unwrap();
        let states = spectrum.activations("example-trace").unwrap().states();
        [0, 1, 2, 3].map(|row| match states.value(row, "self_time") {
            Value::Number(seconds) => seconds,
            other => panic!("{other:?}"),
        })
    });
    assert!(otlp.iter().zip(jaeger).all(|(a, b)| (a - b).abs() < 3e-6), "{otlp:?} {jaeger:?}");
}

#[test]
fn a_status_code_is_understood_or_refused() {
    let with = |code: Json| {
        let span = json!({"traceId": "a", "spanId": "1", "startTimeUnixNano": 1, "status": {"code": code}});
        load("a.json", json!({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}).to_string())
    };
    for code in [json!(2.0), json!("2.0"), json!("Error"), json!("StatusCode.ERROR")] {
        assert_eq!(with(code).unwrap().failing, 1);
    }
    for code in [json!(1.0), json!(0), json!(null), json!("Ok"), json!("STATUS_CODE_UNSET")] {
        assert_eq!(with(code).unwrap().failing, 0);
    }
    for code in [json!(3), json!(500), json!(1.5), json!("broken")] {
        assert!(with(code).unwrap_err().to_string().contains("is not a status code"));
    }
    assert!(load("a.json", "# saved\n{}").unwrap_err().to_string().contains("comment"));
}

#[test]
fn a_null_is_no_error_and_a_bad_status_is_told_what_would_do() {
    let with = |column: &str, cell: &str| {
        let header = "trace_id,span_id,parent_id,service,start_ms,duration_ms";
        load("a.csv", format!("{header},{column}\na,1,\\N,web,0,1,{cell}\n"))
    };
    for column in ["error", "status"] {
        for cell in ["-", "\\N", "NULL", "n/a", "<NA>", "OK"] {
            let analysis = with(column, cell).unwrap();
            assert!(analysis.failing == 0 && !analysis.warnings.concat().contains("parent"));
        }
    }
    assert_eq!(with("error", "timeout").unwrap().failing, 1);
    assert!(with("status", "timeout").unwrap_err().to_string().ends_with("write ok or error"));
    assert!(with("status_code", "14").unwrap_err().to_string().ends_with("an HTTP status"));
}

#[test]
fn a_table_may_mark_its_errors_by_http_status_or_by_success() {
    for (column, good, bad) in [("HTTP Status", "404", "500"), ("success", "True", "False")] {
        let header = format!("trace_id,span_id,parent_id,service,start_ms,duration_ms,{column}");
        let rows = format!("{header}\na,1,,web,0,5,{good}\nb,1,,db,0,5,{bad}\n");
        let analysis = load("a.csv", rows).unwrap();
        assert_eq!((analysis.failing, &*analysis.services[0].name), (1, "db"));
    }
}
