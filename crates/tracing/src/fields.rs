//! Reads a span's fields: those that are state, and those that report its outcome.

use std::fmt::{self, Write};

use etiology_spectra::Value;
use tracing::field::{Field, Visit};

/// A longer text is a message or a payload, and not a category.
const MAX_TEXT: usize = 64;

const ERROR_FIELDS: [&str; 4] = ["error", "err", "error.type", "exception.message"];
const STATUS_FIELDS: [&str; 7] = [
    "status",
    "status_code",
    "outcome",
    "otel.status_code",
    "http.status",
    "http.status_code",
    "http.response.status_code",
];
const ERROR_WORDS: [&str; 5] = ["error", "err", "fail", "failed", "failure"];
const SECRET_WORDS: [&str; 9] =
    ["pass", "pwd", "secret", "token", "auth", "cookie", "credential", "key", "session"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stored {
    Number(f64),
    Text(Box<str>),
}

impl Stored {
    pub(crate) fn value(&self) -> Value<'_> {
        match self {
            Self::Number(number) => Value::Number(*number),
            Self::Text(text) => Value::Category(text),
        }
    }
}

/// Whether a field says how its span ended. As state, it would predict every failure and explain none.
pub(crate) fn is_outcome(name: &str) -> bool {
    ERROR_FIELDS.contains(&name) || STATUS_FIELDS.contains(&name)
}

fn looks_secret(name: &str) -> bool {
    let mut words = SECRET_WORDS.iter().map(|word| word.as_bytes());
    words
        .any(|word| name.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word)))
}

pub(crate) type FieldFilter = dyn Fn(&str) -> bool + Send + Sync;

/// Collects the fields of one call. A value that cannot be kept is `None`, and erases an earlier one.
pub(crate) struct Reader<'a> {
    filter: Option<&'a FieldFilter>,
    pub(crate) fields: Vec<(&'static str, Option<Stored>)>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(filter: Option<&'a FieldFilter>) -> Self {
        Self { filter, fields: Vec::new() }
    }

    fn keep(&mut self, field: &Field, is_text: bool, value: impl FnOnce() -> Option<Stored>) {
        let name = field.name();
        let by_default = || !(is_text && looks_secret(name));
        if self.filter.map_or_else(by_default, |filter| filter(name) || is_outcome(name)) {
            self.fields.push((name, value()));
        }
    }
}

impl Visit for Reader<'_> {
    fn record_f64(&mut self, field: &Field, value: f64) {
        self.keep(field, false, || value.is_finite().then_some(Stored::Number(value)));
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.record_f64(field, value as f64);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.record_f64(field, value as f64);
    }

    fn record_i128(&mut self, field: &Field, value: i128) {
        self.record_f64(field, value as f64);
    }

    fn record_u128(&mut self, field: &Field, value: u128) {
        self.record_f64(field, value as f64);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.keep(field, false, || Some(Stored::Text(value.to_string().into())));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.keep(field, true, || text(field, format_args!("{value}")));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.keep(field, true, || {
            let text = text(field, format_args!("{value:?}"))?;
            let Stored::Text(written) = &text else { return Some(text) };
            // `#[instrument]` formats whole arguments, whose inner fields no filter has seen.
            if written.contains(['{', '(', '[']) && !is_outcome(field.name()) {
                return None;
            }
            let number = written.parse().ok().filter(|number: &f64| number.is_finite());
            Some(number.map_or(text, Stored::Number))
        });
    }
}

/// A short text. Of a long one, an outcome keeps the start and state keeps nothing.
fn text(field: &Field, value: fmt::Arguments<'_>) -> Option<Stored> {
    struct Short(String);

    impl Write for Short {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let fits = text.floor_char_boundary(MAX_TEXT - self.0.len());
            self.0.push_str(&text[..fits]);
            if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }

    let mut short = Short(String::new());
    let is_whole = short.write_fmt(value).is_ok();
    (is_whole || is_outcome(field.name())).then(|| Stored::Text(short.0.into()))
}

/// Whether a field and its value say that a span failed.
pub(crate) fn reports_error(name: &str, value: &Stored) -> bool {
    let is_server_error = |code: f64| (500.0..600.0).contains(&code);
    match value {
        Stored::Number(code) if ERROR_FIELDS.contains(&name) => *code != 0.0,
        Stored::Text(text) if ERROR_FIELDS.contains(&name) => {
            !["", "false", "None"].contains(&&**text)
        }
        _ if !STATUS_FIELDS.contains(&name) => false,
        Stored::Number(code) => is_server_error(*code),
        Stored::Text(text) => {
            let mut words =
                text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            words.next().is_some_and(|first| {
                ERROR_WORDS.iter().any(|word| first.eq_ignore_ascii_case(word))
                    || first.parse().is_ok_and(is_server_error)
            })
        }
    }
}
