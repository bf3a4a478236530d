//! LCOV tracefiles, as geninfo(1) describes them. Only `TN`, `SF` and `DA` records matter here.

use std::path::Path;

use itertools::Itertools;

use super::contexts::Contexts;
use super::digits::{is_positive, quoted, whole};
use crate::{Error, text};

/// Sections belong to the test named by the last `TN`. Without one they belong to the test that
/// their file is named after, and so they do if every file starts with the same `TN`: some
/// converters put their own name there.
pub(super) fn read(paths: &[&Path], contexts: &mut Contexts) -> Result<(), Error> {
    let first_names: Vec<_> = paths.iter().map(|path| first_test_name(path)).try_collect()?;
    let shared = first_names.iter().all_equal_value().ok().filter(|_| paths.len() > 1);
    let nameless = shared.map_or("", String::as_str);
    paths.iter().try_for_each(|path| read_file(path, nameless, contexts))
}

fn first_test_name(path: &Path) -> Result<String, Error> {
    let head = text::head(path, 4096)?;
    let name = text::lines(&head).find_map(|line| line.trim().strip_prefix("TN:"));
    Ok(name.unwrap_or_default().trim().to_owned())
}

fn read_file(path: &Path, nameless: &str, contexts: &mut Contexts) -> Result<(), Error> {
    let by_file_name = contexts.named(&stem(path));
    let (mut test, mut file) = (by_file_name, None);
    text::for_each_line(path, |number, record| {
        let wrong = |problem: &str| {
            Error::malformed(path, format!("{} {problem}", quoted(record))).at_line(number)
        };
        let name = |bytes| str::from_utf8(bytes).map_err(|_| text::not_utf8(path).at_line(number));
        match record {
            [b'D', b'A', b':', data @ ..] => {
                let file = file.ok_or_else(|| wrong("has no SF: record before it"))?;
                let (line, ran) = line_data(data).ok_or_else(|| wrong("is not DA:LINE,COUNT"))?;
                // Some converters file code that has no source under line 0.
                if line > 0 {
                    let line = contexts.recording.line(file, line);
                    if ran {
                        contexts.hit(test, line);
                    }
                }
            }
            [b'T', b'N', b':', rest @ ..] => {
                let name = name(rest)?.trim();
                let is_nameless = name.is_empty() || name == nameless;
                test = if is_nameless { by_file_name } else { contexts.named(name) };
            }
            [b'S' | b'K', b'F', b':', rest @ ..] => {
                file = Some(contexts.recording.file(name(rest)?.trim()));
            }
            b"end_of_record" => file = None,
            [b'#', ..] => {}
            [b'A'..=b'Z', b'A'..=b'Z', ..] if record.contains(&b':') => {}
            _ => return Err(wrong("is not an LCOV record")),
        }
        Ok(())
    })?;
    match file {
        Some(_) => Err(Error::malformed(path, "ends before end_of_record; it may be cut short")),
        None => Ok(()),
    }
}

/// `LINE,COUNT[,CHECKSUM]`, as the line and whether it ran.
fn line_data(data: &[u8]) -> Option<(u32, bool)> {
    let mut fields = data.split(|&byte| byte == b',').map(<[u8]>::trim_ascii);
    Some((whole(fields.next()?)?, is_positive(fields.next()?)?))
}

fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let endings = [".gz", ".info", ".lcov", ".dat"];
    endings.iter().fold(&*name, |name, end| name.strip_suffix(end).unwrap_or(name)).to_owned()
}
