//! Finds OTLP's and Jaeger's batches of spans in JSON files of any size.
//!
//! A file is one document or several in a row. Documents of one line each are parsed in parallel;
//! from the first that is not, the file is parsed in one pass.

use std::fmt;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

use etiology_evidence::traces::{Spans, Window};
use rayon::prelude::*;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::scalar::Scalar;
use super::{jaeger, otlp};
use crate::{Error, text};

/// How much of a file of lines is parsed at a time.
const BLOCK_BYTES: u64 = 4 << 20;
/// A document up to this size is parsed from memory, which is faster than streaming it.
const MEMORY_BYTES: u64 = 256 << 20;

pub(super) fn starts(head: &str) -> bool {
    let mut signs = head.chars().filter(|sign| !sign.is_whitespace());
    matches!((signs.next(), signs.next()), (Some('{'), _) | (Some('['), Some('{' | '[' | ']')))
}

pub(super) fn recognises(head: &str) -> bool {
    const KEYS: [&str; 5] = ["resourceSpans", "resource_spans", "batches", "traceID", "traceId"];
    let has = |key: &str| head.contains(&format!("\"{key}\""));
    // The last is Jaeger's answer to a query that matched nothing.
    KEYS.into_iter().any(has) || ["data", "total", "offset"].into_iter().all(has)
}

enum Batch<'a> {
    Otlp(otlp::Batch<'a>),
    Jaeger(jaeger::Trace<'a>),
}

impl Batch<'_> {
    fn push(&self, window: Window, spans: &mut Spans) -> Result<(), String> {
        match self {
            Self::Otlp(batch) => batch.push(window, spans),
            Self::Jaeger(trace) => trace.push(window, spans),
        }
    }
}

pub(super) fn read(path: &Path, window: Window, spans: &mut Spans) -> Result<(), Error> {
    let io = |error| Error::io(path, error);
    let (mut reader, mut block, mut lines_before) = (text::open(path)?, Vec::new(), 0);
    loop {
        block.clear();
        (&mut reader).take(BLOCK_BYTES).read_to_end(&mut block).map_err(io)?;
        (&mut reader).take(BLOCK_BYTES * 4).read_until(b'\n', &mut block).map_err(io)?;
        if block.is_empty() {
            return Ok(());
        }
        let Some(lines) = parse_lines(&block) else { break };
        for batches in lines {
            lines_before += 1;
            let pushed = batches.iter().try_for_each(|batch| batch.push(window, spans));
            pushed.map_err(|message| Error::malformed(path, message).at_line(lines_before))?;
        }
    }
    (&mut reader).take(MEMORY_BYTES).read_to_end(&mut block).map_err(io)?;
    let parsed = match (reader.fill_buf().map_err(io)?.is_empty(), str::from_utf8(&block)) {
        (true, Ok(text)) => {
            parse(serde_json::Deserializer::from_str(text), |b| b.push(window, spans))
        }
        _ => {
            let whole = BufReader::with_capacity(1 << 16, Cursor::new(block).chain(reader));
            parse(serde_json::Deserializer::from_reader(whole), |b| b.push(window, spans))
        }
    };
    parsed.map_err(|error| {
        if error.is_io() {
            return io(error.into());
        }
        let place = format!(" at line {} column {}", error.line(), error.column());
        let message = error.to_string().replace(&place, &format!(" at column {}", error.column()));
        let hint = if error.is_eof() { "; the file is cut short" } else { "" };
        Error::malformed(path, message + hint).at_line(lines_before + error.line() as u64)
    })
}

/// The batches of each line, if every line is whole documents.
fn parse_lines(block: &[u8]) -> Option<Vec<Vec<Batch<'_>>>> {
    let lines: Vec<&str> = str::from_utf8(block).ok()?.lines().collect();
    let parse_line = |line| {
        let mut batches = Vec::new();
        let keep = |batch| {
            batches.push(batch);
            Ok(())
        };
        parse(serde_json::Deserializer::from_str(line), keep).ok().map(|()| batches)
    };
    lines.into_par_iter().map(parse_line).collect()
}

fn parse<'de>(
    mut json: serde_json::Deserializer<impl serde_json::de::Read<'de>>,
    mut sink: impl FnMut(Batch<'de>) -> Result<(), String>,
) -> serde_json::Result<()> {
    loop {
        match json.end() {
            Err(error) if !error.is_io() => Walk(&mut sink).deserialize(&mut json)?,
            ended => return ended,
        }
    }
}

/// Goes down through lists and the objects that servers wrap their answers in, and hands over
/// each batch as soon as it is read.
struct Walk<'s, 'de>(&'s mut dyn FnMut(Batch<'de>) -> Result<(), String>);

impl<'de> DeserializeSeed<'de> for Walk<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("OTLP's or Jaeger's traces")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(Walk(self.0))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let mut trace = jaeger::Trace::default();
        while let Some(key) = object.next_key::<Scalar>()? {
            match &*key.text() {
                "resourceSpans" | "resource_spans" | "batches" => {
                    otlp::read(&mut object, &mut |batch| self.0(Batch::Otlp(batch)))?;
                }
                "data" | "result" | "trace" => {
                    object.next_value_seed(Walk(self.0))?;
                }
                "spans" => trace.spans = object.next_value::<Option<_>>()?.unwrap_or_default(),
                "processes" => {
                    trace.processes = object.next_value::<Option<_>>()?.unwrap_or_default()
                }
                _ => drop(object.next_value::<IgnoredAny>()?),
            }
        }
        if trace.spans.is_empty() {
            return Ok(());
        }
        self.0(Batch::Jaeger(trace)).map_err(de::Error::custom)
    }
}
