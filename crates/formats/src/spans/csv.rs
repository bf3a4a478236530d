//! Spans as a table, one to a row. Columns that are not understood are attributes.

use std::path::Path;

use etiology_evidence::traces::{Kind, Process, Span, Spans, Value, Window};
use foldhash::HashMap;

use super::clock::Clock;
use super::conventions;
use crate::delimited::{Delimited, Row};
use crate::{Error, Hints};

const TRACE: &[&str] = &["trace_id", "trace", "context.trace_id"];
const SPAN: &[&str] = &["span_id", "span", "context.span_id", "id"];
const PARENT: &[&str] = &["parent_id", "parent_span_id", "parent", "parent_span"];
const SERVICE: &[&str] = &["service", "service_name"];
const POD: &[&str] = &["pod", "pod_name", "k8s.pod.name"];
const OPERATION: &[&str] = &["operation", "operation_name", "span_name", "name"];
const HTTP: &[&str] = &["http_status", "http_code", "response_code", "response_status"];
const START: &[&str] = &["start", "start_time", "timestamp"];
const END: &[&str] = &["end", "end_time"];
/// How databases and data frames write that a cell has no value.
const NULL: [&str; 12] =
    ["", "null", "(null)", "none", "nil", "<nil>", "nan", "na", "<na>", "n/a", "-", "\\N"];
const NO: [&str; 5] = ["false", "0", "no", "f", "n"];
const NO_ERROR: [&str; 3] = ["ok", "success", "no error"];

fn is_among(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// A table with two of the three ids is meant as spans, and is told which column it lacks.
pub(super) fn recognises(path: &Path, head: &str) -> bool {
    let head = head.to_ascii_lowercase();
    let ids =
        |table: Delimited| [TRACE, SPAN, PARENT].iter().filter_map(|id| table.find(id)).count();
    (head.contains("trace") || head.contains("span"))
        && Delimited::open(path, &Hints::default()).is_ok_and(|table| ids(table) >= 2)
}

enum Length {
    End(Clock),
    Duration(Clock),
}

struct Columns {
    trace: usize,
    span: usize,
    parent: usize,
    /// The service's column, or else the pod's.
    service: usize,
    pod: Option<usize>,
    operation: Option<usize>,
    start: Clock,
    length: Length,
    status: Option<usize>,
    /// Whether the status is known to be a code, so that 1 is OTLP's "ok".
    coded: bool,
    error: Option<usize>,
    success: Option<usize>,
    kind: Option<usize>,
    attributes: Vec<(usize, String)>,
}

impl Columns {
    fn find(table: &Delimited) -> Result<Self, Error> {
        let lacks = |what: &str| Error::malformed(table.path(), format!("has no column {what}"));
        let (trace, span, parent) =
            (table.require(TRACE)?, table.require(SPAN)?, table.require(PARENT)?);
        let pod = table.find(POD);
        let service = table.find(SERVICE).or(pod).map_or_else(|| table.require(SERVICE), Ok)?;
        let start = Clock::find(table, START).ok_or_else(|| lacks("start_time; add one"))?;
        let (end, duration) = (Clock::find(table, END), Clock::find(table, &["duration"]));
        let length = match (duration, end) {
            (Some(duration), _) if duration.has_unit() => Length::Duration(duration),
            (_, Some(end)) => Length::End(end),
            (Some(duration), None) => {
                let fix =
                    "has no unit; name it duration_ns, duration_us, duration_ms or duration_s";
                return Err(
                    Error::ambiguous(table.path(), fix).in_column(&table.names()[duration.column])
                );
            }
            (None, None) => return Err(lacks("end_time or duration_ms; add one")),
        };
        let code = table.find(&["status_code", "otel.status_code"]);
        let status =
            code.or_else(|| table.find(&["status", "outcome"])).or_else(|| table.find(HTTP));
        let error = table.find(&["error", "is_error", "has_error", "failed"]);
        let success = table.find(&["success", "is_success", "succeeded", "ok"]);
        let (operation, kind) = (table.find(OPERATION), table.find(&["kind", "span_kind"]));
        let clocks = [Some(start), end, duration].map(|clock| clock.map(|clock| clock.column));
        let mut known = vec![trace, span, parent, service];
        known.extend(
            [pod, operation, status, error, success, kind].into_iter().chain(clocks).flatten(),
        );
        let others = table.names().iter().cloned().enumerate();
        let attributes = others.filter(|(column, _)| !known.contains(column)).collect();
        let coded = code.is_some();
        Ok(Self {
            trace,
            span,
            parent,
            service,
            pod,
            operation,
            start,
            length,
            status,
            coded,
            error,
            success,
            kind,
            attributes,
        })
    }

    /// What the row says about an error, if anything.
    fn error(&self, row: &Row<'_>) -> Result<Option<bool>, Error> {
        let filled =
            |column: Option<usize>| column.filter(|&column| !is_among(row.text(column), &NULL));
        // Anything else is true, or the error's message.
        let says_no = |column| is_among(whole(row.text(column)), &NO);
        let flag = filled(self.error).map(|c| !(says_no(c) || is_among(row.text(c), &NO_ERROR)));
        let flag = flag.max(filled(self.success).map(says_no));
        let Some(column) = filled(self.status).filter(|_| flag != Some(true)) else {
            return Ok(flag);
        };
        let text = whole(row.text(column));
        let word = text.rsplit(['_', '.']).next().unwrap_or(text);
        Ok(match text.parse::<u16>() {
            Ok(1) if self.coded => Some(false),
            Ok(0) if self.coded => None,
            Ok(2) if self.coded => Some(true),
            Ok(http @ 100..600) => Some(http >= 500),
            Ok(2..) => {
                let fix = match self.coded {
                    true => "write ok or error, OTLP's 0, 1 or 2, or an HTTP status",
                    false => {
                        "write ok or error, or name the column status_code for OTLP's 0, 1 and 2"
                    }
                };
                return Err(row.error(column, format!("{text:?} is not a known status; {fix}")));
            }
            _ if word.eq_ignore_ascii_case("unset") => None,
            _ if word.eq_ignore_ascii_case("ok") => Some(false),
            _ if word.eq_ignore_ascii_case("error") => Some(true),
            _ if is_among(text, &["0", "1", "true", "false", "yes", "no"]) => {
                Some(row.failed(column)?)
            }
            _ => Some(row.failed(column).map_err(|_| {
                row.error(column, format!("{text:?} is not a known status; write ok or error"))
            })?),
        })
    }

    fn process(&self, row: &Row<'_>, spans: &mut Spans) -> Result<Process, Error> {
        let name = row.required_text(self.service)?;
        let service =
            if self.pod == Some(self.service) { conventions::workload(name) } else { name };
        let pod = self.pod.map(|pod| ("pod", Value::Category(row.text(pod))));
        spans.process(service, pod.as_slice()).map_err(|error| row.error(self.service, error))
    }
}

/// A whole number without the `.0` that pandas adds in a column with gaps.
fn whole(text: &str) -> &str {
    text.strip_suffix(".0").unwrap_or(text)
}

pub(super) fn read(
    path: &Path,
    hints: &Hints,
    window: Window,
    spans: &mut Spans,
) -> Result<(), Error> {
    let mut table = Delimited::open(path, hints)?;
    let columns = Columns::find(&table)?;
    let (mut processes, mut key) = (HashMap::<String, Process>::default(), String::new());
    while let Some(row) = table.next_row()? {
        let text = |column: Option<usize>| column.map_or("", |column| row.text(column));
        key.clear();
        key.extend([row.text(columns.service), "\0", text(columns.pod)]);
        let process = match processes.get(&key) {
            Some(&process) => process,
            None => *processes.entry(key.clone()).or_insert(columns.process(&row, spans)?),
        };
        let start = columns.start.read(&row)?;
        let duration = match columns.length {
            Length::End(end) => end.read(&row)?.saturating_sub(start),
            Length::Duration(duration) => duration.read(&row)?,
        };
        let attributes = columns.attributes.iter().map(|(column, name)| {
            let label = Value::Category(row.text(*column));
            (
                name.as_str(),
                row.number(*column).map_or(label, |n| n.map_or(Value::Missing, Value::Number)),
            )
        });
        let attributes: Vec<_> = attributes.collect();
        let parent = whole(row.text(columns.parent));
        let span = Span {
            trace: whole(row.required_text(columns.trace)?),
            id: whole(row.required_text(columns.span)?),
            parent: Some(parent)
                .filter(|id| !(is_among(id, &NULL) || is_among(id, &["root", "-1"]))),
            process,
            operation: columns.operation.map_or("(unnamed)", |column| row.text(column)),
            start,
            duration,
            kind: columns
                .kind
                .map_or(Kind::Unspecified, |column| conventions::kind(row.text(column))),
            error: columns.error(&row)?.unwrap_or_else(|| conventions::reports_error(&attributes)),
            attributes: &attributes,
        };
        spans
            .push(window, &span)
            .map_err(|error| Error::malformed(path, error).at_line(row.line()))?;
    }
    Ok(())
}
