//! OTLP's JSON encoding, and the plain protobuf mapping of the same messages, in which ids are
//! base64, enumerations are names, and keys may be in snake case.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use etiology_evidence::traces::{self, Spans, Value, Window};
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::conventions;
use super::scalar::{Scalar, or_default, time};

/// How many spans of one resource are parsed before they are handed over.
const BATCH_SPANS: usize = 4096;

/// Some of the spans of one resource.
pub(super) struct Batch<'a> {
    resource: Arc<Resource<'a>>,
    spans: Vec<Span<'a>>,
}

type Sink<'s, 'de> = &'s mut dyn FnMut(Batch<'de>) -> Result<(), String>;

/// Reads a list of `ResourceSpans`, in batches, since one of them can be gigabytes.
pub(super) fn read<'de, A: MapAccess<'de>>(
    object: &mut A,
    sink: Sink<'_, 'de>,
) -> Result<(), A::Error> {
    let mut pending = Pending { sink, resource: None, spans: Vec::new() };
    object.next_value_seed(Walk { pending: &mut pending, level: Level::Resources })
}

/// Spans that wait for more, or for their resource, which may come after them.
struct Pending<'s, 'de> {
    sink: Sink<'s, 'de>,
    resource: Option<Arc<Resource<'de>>>,
    spans: Vec<Span<'de>>,
}

impl Pending<'_, '_> {
    fn hand_over<E: de::Error>(&mut self) -> Result<(), E> {
        let resource = self.resource.clone().unwrap_or_default();
        (self.sink)(Batch { resource, spans: std::mem::take(&mut self.spans) }).map_err(E::custom)
    }
}

/// The kind of thing in a list.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Resources,
    Scopes,
    Spans,
}

struct Walk<'p, 's, 'de> {
    pending: &'p mut Pending<'s, 'de>,
    level: Level,
}

impl<'de> DeserializeSeed<'de> for Walk<'_, '_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_, '_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("OTLP's list of resources, scopes or spans")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let Self { pending, level } = self;
        if level != Level::Spans {
            while list.next_element_seed(Walk { pending, level })?.is_some() {}
            return Ok(());
        }
        while let Some(span) = list.next_element()? {
            pending.spans.push(span);
            if pending.spans.len() >= BATCH_SPANS && pending.resource.is_some() {
                pending.hand_over()?;
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let Self { pending, level } = self;
        while let Some(key) = object.next_key::<Scalar>()? {
            match (level, &*key.text()) {
                (Level::Resources, "resource") => {
                    pending.resource = object.next_value::<Option<_>>()?.map(Arc::new);
                }
                (
                    Level::Resources,
                    "scopeSpans"
                    | "scope_spans"
                    | "instrumentationLibrarySpans"
                    | "instrumentation_library_spans",
                ) => object.next_value_seed(Walk { pending, level: Level::Scopes })?,
                (Level::Scopes, "spans") => {
                    object.next_value_seed(Walk { pending, level: Level::Spans })?;
                }
                (Level::Spans, _) => return Err(de::Error::custom("`spans` must be a list")),
                _ => drop(object.next_value::<IgnoredAny>()?),
            }
        }
        if level == Level::Resources {
            pending.hand_over()?;
            pending.resource = None;
        }
        Ok(())
    }
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Resource<'a> {
    #[serde(default, deserialize_with = "or_default")]
    attributes: Vec<KeyValue<'a>>,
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

impl Batch<'_> {
    pub(super) fn push(&self, window: Window, spans: &mut Spans) -> Result<(), String> {
        let mut attributes: Vec<_> = self.resource.attributes.iter().map(KeyValue::pair).collect();
        let process = spans
            .process(conventions::service(&attributes), &attributes)
            .map_err(|error| error.to_string())?;
        for span in &self.spans {
            attributes.clear();
            attributes.extend(span.attributes.iter().map(KeyValue::pair));
            let error = has_error(&span.status.code)?
                .unwrap_or_else(|| conventions::reports_error(&attributes));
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
            spans.push(window, &span).map_err(|error| error.to_string())?;
        }
        Ok(())
    }
}

/// The name or the digit of an enumeration's value.
fn code<'a>(value: &'a Scalar<'_>) -> &'a str {
    match value {
        Scalar::Integer(digit @ 0..=5) => &"012345"[*digit as usize..][..1],
        Scalar::Float(digit @ 0.0..=5.0) if digit.fract() == 0.0 => {
            &"012345"[*digit as usize..][..1]
        }
        Scalar::Text(name) => name.trim().strip_suffix(".0").unwrap_or(name.trim()),
        Scalar::Other => "",
        _ => "?",
    }
}

/// Whether a status code reports an error, unless it is unset.
fn has_error(status: &Scalar<'_>) -> Result<Option<bool>, String> {
    let code = code(status);
    let is = |name: &str| {
        code.rsplit(['_', '.']).next().is_some_and(|word| word.eq_ignore_ascii_case(name))
    };
    match code {
        "" | "0" => Ok(None),
        _ if code == "2" || is("error") => Ok(Some(true)),
        _ if code == "1" || is("ok") => Ok(Some(false)),
        _ if is("unset") => Ok(None),
        _ => Err(format!(
            "{:?} is not a status code of OTLP, which has 0 (unset), 1 (ok) and 2 (error)",
            status.text()
        )),
    }
}
