//! Spans as they arrive: in any order, from any number of files.

use std::ops::Range;

use etiology_spectra::Value;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::TraceError;
use super::attributes::Attributes;
use super::names::{id_number, is_bare_method, span_number, template};

const MAX_SPANS: usize = 100_000_000;
const MAX_SERVICES: usize = 10_000;
/// Times are clamped to this many nanoseconds, 146 years, so that their sums cannot overflow.
const MAX_TIME: i64 = i64::MAX / 2;

/// The period that a span belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Window {
    /// A period known to be healthy.
    Baseline,
    /// The period to diagnose.
    Incident,
}

/// A span's part in a call, as OpenTelemetry defines it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    /// Not recorded; it is inferred from the span's place in the trace.
    #[default]
    Unspecified,
    /// Work within a service.
    Internal,
    /// The handling of a request.
    Server,
    /// A request to another service.
    Client,
    /// The sending of a message.
    Producer,
    /// The handling of a message, for which its sender does not wait.
    Consumer,
}

/// A running instance of a service, from [`Spans::process`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process(u32);

/// One span, borrowed from wherever it was read.
#[derive(Clone, Copy, Debug)]
pub struct Span<'a> {
    /// The id of its trace.
    pub trace: &'a str,
    /// Its id within the trace.
    pub id: &'a str,
    /// The id of the span that caused it; none, empty or zero for a root.
    pub parent: Option<&'a str>,
    /// Where it ran.
    pub process: Process,
    /// Its name.
    pub operation: &'a str,
    /// When it started, in nanoseconds since 1970.
    pub start: i64,
    /// How long it took, in nanoseconds. A negative duration counts as zero.
    pub duration: i64,
    /// Its part in a call.
    pub kind: Kind,
    /// Whether it ended in an error.
    pub error: bool,
    /// Its state.
    pub attributes: &'a [(&'a str, Value<'a>)],
}

impl<'a> Span<'a> {
    /// A root span without error or attributes.
    pub fn new(
        trace: &'a str,
        id: &'a str,
        process: Process,
        operation: &'a str,
        start: i64,
        duration: i64,
    ) -> Self {
        let (parent, kind, error, attributes) = (None, Kind::Unspecified, false, &[]);
        Self { trace, id, parent, process, operation, start, duration, kind, error, attributes }
    }
}

/// A stored span.
#[derive(Clone, Debug)]
pub(super) struct Record {
    pub(super) id: u64,
    pub(super) parent: u64,
    pub(super) has_parent: bool,
    pub(super) start: i64,
    pub(super) duration: i64,
    pub(super) trace: u32,
    pub(super) operation: u32,
    pub(super) process: u32,
    pub(super) attributes: Range<u32>,
    pub(super) kind: Kind,
    pub(super) error: bool,
}

/// The spans of the period to diagnose and, if there is one, of a healthy period.
#[derive(Debug, Default)]
pub struct Spans {
    pub(super) records: Vec<Record>,
    /// Each service's operations, with their numbers.
    pub(super) services: IndexMap<Box<str>, HashMap<Box<str>, u32>, RandomState>,
    operation_count: u32,
    /// Each process's service and attributes, under the text of both.
    pub(super) processes: IndexMap<String, (usize, Range<u32>), RandomState>,
    /// Where each trace's id is in `trace_ids`.
    pub(super) traces: IndexMap<(Window, [u8; 16]), Range<usize>, RandomState>,
    pub(super) trace_ids: String,
    pub(super) attributes: Attributes,
}

impl Spans {
    /// No spans.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many spans have been pushed.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// Whether no span has been pushed.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// The instance of `service` that has these attributes, such as its version and host.
    ///
    /// # Errors
    /// Past 10,000 services.
    pub fn process(
        &mut self,
        service: &str,
        attributes: &[(&str, Value<'_>)],
    ) -> Result<Process, TraceError> {
        let service = if service.is_empty() { "unknown_service" } else { service };
        let text = format!("{service:?}{attributes:?}");
        if let Some(index) = self.processes.get_index_of(&text) {
            return Ok(Process(index as u32));
        }
        if self.services.len() == MAX_SERVICES && !self.services.contains_key(service) {
            return Err(TraceError::TooMany { what: "services", limit: MAX_SERVICES });
        }
        let entry = self.services.entry(service.into());
        let process = (entry.index(), self.attributes.store(attributes));
        entry.or_default();
        Ok(Process(self.processes.insert_full(text, process).0 as u32))
    }

    /// Adds a span. One that is pushed twice counts once.
    ///
    /// # Errors
    /// If an id is empty, if the process is not from this collection, or past 100,000,000 spans.
    pub fn push(&mut self, window: Window, span: &Span<'_>) -> Result<(), TraceError> {
        if span.trace.is_empty() || span.id.is_empty() {
            return Err(TraceError::MissingId(if span.id.is_empty() { "span" } else { "trace" }));
        }
        if self.records.len() == MAX_SPANS {
            return Err(TraceError::TooMany { what: "spans", limit: MAX_SPANS });
        }
        let record = Record {
            id: span_number(span.id),
            parent: span.parent.map_or(0, span_number),
            has_parent: span.parent.is_some_and(|parent| !parent.is_empty()),
            start: span.start.clamp(-MAX_TIME, MAX_TIME),
            duration: span.duration.clamp(0, MAX_TIME),
            operation: self.operation(span)?,
            trace: self.trace(window, span.trace),
            process: span.process.0,
            attributes: self.attributes.store(span.attributes),
            kind: span.kind,
            error: span.error,
        };
        self.records.push(record);
        Ok(())
    }

    fn trace(&mut self, window: Window, id: &str) -> u32 {
        let entry = self.traces.entry((window, id_number(id).to_be_bytes()));
        let index = entry.index();
        entry.or_insert_with(|| {
            self.trace_ids.push_str(id);
            self.trace_ids.len() - id.len()..self.trace_ids.len()
        });
        index as u32
    }

    fn operation(&mut self, span: &Span<'_>) -> Result<u32, TraceError> {
        let (_, &(service, _)) =
            self.processes.get_index(span.process.0 as usize).ok_or(TraceError::ForeignProcess)?;
        let operations = &mut self.services[service];
        let routed = route(span).map(|route| format!("{} {route}", span.operation));
        let name = routed.as_deref().unwrap_or(span.operation);
        if let Some(&number) = operations.get(name) {
            return Ok(number);
        }
        Ok(*operations.entry(template(name).into()).or_insert_with(|| {
            self.operation_count += 1;
            self.operation_count - 1
        }))
    }
}

/// The route of a request whose span is named after its method alone.
fn route<'a>(span: &Span<'a>) -> Option<&'a str> {
    if span.kind == Kind::Client || !is_bare_method(span.operation) {
        return None;
    }
    ["http.route", "url.path", "http.target"].iter().find_map(|wanted| {
        span.attributes.iter().find_map(|&(key, value)| match value {
            Value::Category(route) if key == *wanted => Some(route),
            _ => None,
        })
    })
}
