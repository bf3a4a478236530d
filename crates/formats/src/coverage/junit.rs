//! JUnit XML, with the additions of Surefire, nextest and GoogleTest.

use std::path::Path;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::recording::{TestResult, Verdict};
use crate::{Error, text};

pub(super) fn read(path: &Path) -> Result<Vec<TestResult>, Error> {
    let document = text::read(path)?;
    let mut reader = Reader::from_str(&document);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    Report::default().parse(&mut reader).map_err(|problem| {
        let offset = reader.buffer_position() as usize;
        Error::malformed(path, problem).at_line(text::line_of(document.as_bytes(), offset))
    })
}

#[derive(Default)]
struct Report {
    results: Vec<TestResult>,
    suite: String,
    case: Option<Case>,
}

struct Case {
    result: TestResult,
    /// The depth of the element whose end is the end of this case.
    depth: usize,
    message: String,
    stderr: String,
    /// Where text goes, until the element at the given depth ends.
    capture: Option<(Capture, usize)>,
}

#[derive(Clone, Copy)]
enum Capture {
    Trace,
    Stderr,
}

impl Report {
    fn parse(mut self, reader: &mut Reader<&[u8]>) -> Result<Vec<TestResult>, String> {
        let mut depth = 0;
        loop {
            match reader.read_event().map_err(|error| error.to_string())? {
                Event::Start(element) => {
                    depth += 1;
                    self.open(&element, depth)?;
                }
                Event::End(_) => {
                    self.close(depth);
                    depth -= 1;
                }
                Event::Text(text) => self.capture(|| String::from_utf8_lossy(&text).into_owned()),
                Event::CData(text) => self.capture(|| String::from_utf8_lossy(&text).into_owned()),
                Event::GeneralRef(name) => {
                    self.capture(|| plain(&[b"&", &*name, b";"].concat()));
                }
                Event::Eof if depth == 0 => return Ok(self.results),
                Event::Eof => {
                    return Err("the XML ends early; the run may not have finished".into());
                }
                _ => {}
            }
        }
    }

    fn open(&mut self, element: &BytesStart, depth: usize) -> Result<(), String> {
        let get = |name| attribute(element, name);
        let tag = element.local_name();
        match tag.as_ref() {
            b"testsuite" => self.suite = get("name")?,
            b"testcase" => {
                let (class, name) = (get("classname")?, get("name")?);
                let alone = class.is_empty() || class == name;
                let name = if alone { name } else { format!("{class}.{name}") };
                self.case = Some(Case::new(name, verdict_of(&get("status")?), depth));
            }
            // Ant reports a class that could not start as an error of the suite.
            b"error" | b"failure" if self.case.is_none() => {
                self.case = Some(Case::new(self.suite.clone(), Verdict::Failed, depth));
            }
            _ => {}
        }
        let Some(case) = &mut self.case else { return Ok(()) };
        let verdict = &mut case.result.verdict;
        match tag.as_ref() {
            b"error" | b"failure" => {
                *verdict = Verdict::Failed;
                case.message = get("message")?;
                case.capture = Some((Capture::Trace, depth));
            }
            b"flakyFailure" | b"flakyError" => *verdict = Verdict::Flaky.max(*verdict),
            b"skipped" if *verdict != Verdict::Failed => *verdict = Verdict::Skipped,
            b"system-err" if depth == case.depth + 1 => {
                case.capture = Some((Capture::Stderr, depth))
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, depth: usize) {
        if let Some(case) = self.case.take_if(|case| case.depth == depth) {
            self.results.push(case.finish());
        } else if let Some(case) = &mut self.case {
            case.capture.take_if(|(_, opened)| *opened == depth);
        }
    }

    fn capture(&mut self, text: impl FnOnce() -> String) {
        let Some(case) = &mut self.case else { return };
        match case.capture {
            Some((Capture::Trace, _)) => case.result.text.push_str(&text()),
            Some((Capture::Stderr, _)) => case.stderr.push_str(&text()),
            None => {}
        }
    }
}

impl Case {
    fn new(name: String, verdict: Verdict, depth: usize) -> Self {
        let result = TestResult { name, verdict, text: String::new() };
        Self { result, depth, message: String::new(), stderr: String::new(), capture: None }
    }

    /// Standard error may log unrelated stack traces, so it only stands in for a missing one.
    fn finish(mut self) -> TestResult {
        let text = match self.result.text.trim() {
            _ if self.result.verdict != Verdict::Failed => String::new(),
            "" => format!("{}\n{}", self.message, self.stderr),
            trace => trace.to_owned(),
        };
        self.result.text = text.trim().replace("\r\n", "\n");
        self.result
    }
}

/// GoogleTest, CTest and a few others give a `status`, with or without a child element.
fn verdict_of(status: &str) -> Verdict {
    match status.to_ascii_lowercase().as_str() {
        "notrun" | "disabled" | "skipped" => Verdict::Skipped,
        "fail" | "failed" | "failure" | "error" => Verdict::Failed,
        _ => Verdict::Passed,
    }
}

fn attribute(element: &BytesStart, name: &str) -> Result<String, String> {
    let found = element.try_get_attribute(name).map_err(|error| error.to_string())?;
    Ok(found.map(|attribute| plain(&attribute.value)).unwrap_or_default())
}

/// Resolves references. Ones that XML forbids or does not define, which runners do write, stay.
fn plain(escaped: &[u8]) -> String {
    let escaped = String::from_utf8_lossy(escaped);
    unescape(&escaped).map_or_else(|_| escaped.to_string(), |text| text.into_owned())
}
