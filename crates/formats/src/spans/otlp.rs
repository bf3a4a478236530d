//! OTLP's JSON encoding, and the plain protobuf mapping of the same messages, in which ids are
//! base64, enumerations are names, and keys may be in snake case.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use etiology_evidence::traces::{self, Spans, TraceError, Value, Window};
use serde::Deserialize;

use super::conventions;
use super::scalar::{Scalar, or_default, time};

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), rename_all = "camelCase")]
pub(super) struct ResourceSpans<'a> {
    #[serde(default, deserialize_with = "or_default")]
    resource: Resource<'a>,
    #[serde(default, deserialize_with = "or_default", alias = "scope_spans")]
    #[serde(alias = "instrumentationLibrarySpans", alias = "instrumentation_library_spans")]
    scope_spans: Vec<ScopeSpans<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Resource<'a> {
    #[serde(default, deserialize_with = "or_default")]
    attributes: Vec<KeyValue<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct ScopeSpans<'a> {
    #[serde(default, deserialize_with = "or_default")]
    spans: Vec<Span<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), rename_all = "camelCase")]
struct Span<'a> {
    #[serde(alias = "trace_id")]
    trace_id: Scalar<'a>,
    #[serde(alias = "span_id")]
    span_id: Scalar<'a>,
    #[serde(default, alias = "parent_span_id")]
    parent_span_id: Scalar<'a>,
    #[serde(default)]
    name: Scalar<'a>,
    #[serde(default)]
    kind: Scalar<'a>,
    #[serde(deserialize_with = "time::<_, 1>", alias = "start_time_unix_nano")]
    start_time_unix_nano: i64,
    /// Left out of a span that never ended.
    #[serde(default, deserialize_with = "time::<_, 1>", alias = "end_time_unix_nano")]
    end_time_unix_nano: i64,
    #[serde(default, deserialize_with = "or_default")]
    attributes: Vec<KeyValue<'a>>,
    #[serde(default, deserialize_with = "or_default")]
    status: Status<'a>,
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), default)]
struct Status<'a> {
    code: Scalar<'a>,
}

#[derive(Deserialize)]
struct KeyValue<'a> {
    #[serde(borrow, default)]
    key: Cow<'a, str>,
    #[serde(borrow, default, deserialize_with = "or_default")]
    value: AnyValue<'a>,
}

/// Lists, maps and bytes are no state, and are passed over.
#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), default)]
struct AnyValue<'a> {
    #[serde(
        alias = "stringValue",
        alias = "string_value",
        alias = "boolValue",
        alias = "bool_value"
    )]
    label: Scalar<'a>,
    #[serde(
        alias = "intValue",
        alias = "int_value",
        alias = "doubleValue",
        alias = "double_value"
    )]
    number: Scalar<'a>,
}

impl KeyValue<'_> {
    fn pair(&self) -> (&str, Value<'_>) {
        match &self.value.label {
            Scalar::Other => (&self.key, self.value.number.number()),
            label => (&self.key, label.value()),
        }
    }
}

/// An id of `bytes` bytes in hexadecimal. Base64 is told by its length.
fn id<'a>(written: &'a Scalar<'_>, bytes: usize) -> Cow<'a, str> {
    let text = written.text();
    let digits = text.trim_end_matches('=');
    let mut decoded = [0; 18];
    let engines = [&STANDARD_NO_PAD, &URL_SAFE_NO_PAD];
    let room = &mut decoded[16 - bytes..];
    if digits.len() == (4 * bytes).div_ceil(3)
        && engines.iter().any(|engine| engine.decode_slice(digits, room).is_ok())
    {
        let number = decoded[..16].iter().fold(0, |number, &byte| number << 8 | u128::from(byte));
        return format!("{number:0width$x}", width = 2 * bytes).into();
    }
    text
}

impl ResourceSpans<'_> {
    pub(super) fn push(&self, window: Window, spans: &mut Spans) -> Result<(), TraceError> {
        let mut attributes: Vec<_> = self.resource.attributes.iter().map(KeyValue::pair).collect();
        let process = spans.process(conventions::service(&attributes), &attributes)?;
        for span in self.scope_spans.iter().flat_map(|scope| &scope.spans) {
            attributes.clear();
            attributes.extend(span.attributes.iter().map(KeyValue::pair));
            let error = match code(&span.status.code) {
                "2" | "STATUS_CODE_ERROR" | "ERROR" => true,
                "1" | "STATUS_CODE_OK" | "OK" => false,
                _ => conventions::reports_error(&attributes),
            };
            let span = traces::Span {
                trace: &id(&span.trace_id, 16),
                id: &id(&span.span_id, 8),
                parent: Some(&id(&span.parent_span_id, 8)),
                process,
                operation: &span.name.text(),
                start: span.start_time_unix_nano,
                duration: span.end_time_unix_nano.saturating_sub(span.start_time_unix_nano),
                kind: conventions::kind(code(&span.kind)),
                error,
                attributes: &attributes,
            };
            spans.push(window, &span)?;
        }
        Ok(())
    }
}

/// The name or the digit of an enumeration's value.
fn code<'a>(value: &'a Scalar<'_>) -> &'a str {
    match value {
        Scalar::Integer(digit @ 0..=5) => &"012345"[*digit as usize..][..1],
        Scalar::Text(name) => name,
        _ => "",
    }
}
