//! Traces as Jaeger's query service and its "Download JSON" write them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use etiology_evidence::traces::{self, Kind, Spans, Value, Window};
use serde::Deserialize;

use super::conventions;
use super::scalar::{Scalar, or_default, time};

#[derive(Default)]
pub(super) struct Trace<'a> {
    pub(super) spans: Vec<Span<'a>>,
    pub(super) processes: BTreeMap<String, Process<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), rename_all = "camelCase")]
pub(super) struct Span<'a> {
    #[serde(rename = "traceID")]
    trace_id: Scalar<'a>,
    #[serde(rename = "spanID")]
    span_id: Scalar<'a>,
    /// Older than `references`.
    #[serde(default, rename = "parentSpanID")]
    parent_span_id: Scalar<'a>,
    #[serde(default)]
    operation_name: Scalar<'a>,
    #[serde(default, deserialize_with = "or_default")]
    references: Vec<Reference<'a>>,
    #[serde(deserialize_with = "time::<_, 1000>")]
    start_time: i64,
    #[serde(deserialize_with = "time::<_, 1000>")]
    duration: i64,
    #[serde(default, deserialize_with = "or_default")]
    tags: Vec<Tag<'a>>,
    #[serde(default, rename = "processID")]
    process_id: Scalar<'a>,
    process: Option<Process<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), default)]
struct Reference<'a> {
    #[serde(rename = "refType")]
    kind: Scalar<'a>,
    #[serde(rename = "traceID")]
    trace_id: Scalar<'a>,
    #[serde(rename = "spanID")]
    span_id: Scalar<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Process<'a> {
    #[serde(borrow)]
    service_name: Cow<'a, str>,
    #[serde(borrow, default, deserialize_with = "or_default")]
    tags: Vec<Tag<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), default)]
struct Tag<'a> {
    #[serde(borrow)]
    key: Cow<'a, str>,
    r#type: Scalar<'a>,
    value: Scalar<'a>,
}

impl Tag<'_> {
    fn pair(&self) -> (&str, Value<'_>) {
        let value = match &*self.r#type.text() {
            "int64" | "float64" => self.value.number(),
            "binary" => Value::Missing,
            _ => self.value.value(),
        };
        (&self.key, value)
    }
}

impl Span<'_> {
    /// The parent's id, and whether it goes on without waiting. A reference to another trace is a
    /// link, not a parent.
    fn parent(&self) -> (Cow<'_, str>, bool) {
        let trace = self.trace_id.text();
        let within = self.references.iter().filter(|reference| {
            let other = reference.trace_id.text();
            other.is_empty() || other.trim_start_matches('0') == trace.trim_start_matches('0')
        });
        let parents = within.map(|to| (to.span_id.text(), to.kind.text() == "FOLLOWS_FROM"));
        parents.min_by_key(|parent| parent.1).unwrap_or_else(|| (self.parent_span_id.text(), false))
    }
}

impl Trace<'_> {
    pub(super) fn push(&self, window: Window, spans: &mut Spans) -> Result<(), String> {
        let register = |process: &Process<'_>, spans: &mut Spans| {
            let tags: Vec<_> = process.tags.iter().map(Tag::pair).collect();
            spans.process(&process.service_name, &tags).map_err(|error| error.to_string())
        };
        let mut processes = BTreeMap::new();
        for (name, process) in &self.processes {
            processes.insert(name.as_str(), register(process, spans)?);
        }
        let mut attributes = Vec::new();
        for span in &self.spans {
            let (id, process_id) = (span.span_id.text(), span.process_id.text());
            let process = match (processes.get(&*process_id), &span.process) {
                (Some(&process), _) => process,
                (None, Some(process)) => register(process, spans)?,
                (None, None) => {
                    return Err(format!(
                        "span {id:?} ran in process {process_id:?}, which its trace does not list"
                    ));
                }
            };
            attributes.clear();
            attributes.extend(span.tags.iter().map(Tag::pair));
            let (parent, follows) = span.parent();
            let kind = match span.tags.iter().find(|tag| tag.key == "span.kind") {
                Some(tag) => conventions::kind(&tag.value.text()),
                None if follows => Kind::Consumer,
                None => Kind::Unspecified,
            };
            let span = traces::Span {
                trace: &span.trace_id.text(),
                id: &id,
                parent: Some(&parent),
                process,
                operation: &span.operation_name.text(),
                start: span.start_time,
                duration: span.duration,
                kind,
                error: conventions::reports_error(&attributes),
                attributes: &attributes,
            };
            spans.push(window, &span).map_err(|error| error.to_string())?;
        }
        Ok(())
    }
}
