//! The JSON that a measured command is given, and what it prints.

use etiology_table::Value;
use itertools::Itertools;
use serde_json::{Map, Value as Json};

/// How much of a line is quoted as the reason for a failure.
const QUOTED_CHARS: usize = 160;

/// The JSON object on the last line, if there is one. A value that is null, not finite or nested
/// is `None`.
pub(super) fn parse(stdout: &str) -> Option<Vec<(String, Option<Value>)>> {
    let line = last_line(stdout)?;
    let object: Map<String, Json> =
        serde_json::from_str(line).or_else(|_| serde_json::from_str(&with_nulls(line))).ok()?;
    let reading = |json: &Json| match json.as_str().map(|text| text.trim().parse::<f64>()) {
        Some(Ok(number)) => number.is_finite().then_some(Value::Number(number)),
        _ => from_json(json),
    };
    Some(object.iter().map(|(name, json)| (name.clone(), reading(json))).collect())
}

pub(super) fn to_json<'a>(values: impl Iterator<Item = (&'a str, &'a Value)>) -> Json {
    values.map(|(name, value)| (name, serde_json::json!(value))).collect()
}

pub(super) fn from_json(json: &Json) -> Option<Value> {
    match json {
        Json::Number(number) => number.as_f64().map(Value::Number),
        Json::String(text) => Some(text.as_str().into()),
        Json::Bool(truth) => Some((*truth).into()),
        _ => None,
    }
}

/// Python and C print `NaN` and `inf` where JSON has no word, which should cost one value only.
fn with_nulls(line: &str) -> String {
    let mend = |part: &str| {
        let (word, rest) = part.split_at(part.find([',', '}']).unwrap_or(part.len()));
        let undefined = word.trim().parse::<f64>().is_ok_and(|number| !number.is_finite());
        if undefined { format!("null{rest}") } else { part.to_owned() }
    };
    line.split(':').map(mend).join(":")
}

fn last_line(output: &str) -> Option<&str> {
    output.rsplit(['\n', '\r']).map(str::trim).find(|line| !line.is_empty())
}

/// The start of the last line, for a message.
pub(super) fn quote(output: &str) -> Option<String> {
    last_line(output).map(|line| line.chars().take(QUOTED_CHARS).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_line_counts_and_nan_costs_one_value() {
        let output =
            "{\"a\": 1}\n50%\r{\"a\": \"2.5\", \"b\": NaN, \"c\": \"x:y\", \"d\":-inf}\r\n\n";
        let values = parse(output).unwrap().into_iter().map(|(_, value)| value).collect_vec();
        assert_eq!(values, [Some(2.5.into()), None, Some("x:y".into()), None]);
        assert_eq!([parse("{\"a\": 1}\ndone"), parse("[1]"), parse("")], [None, None, None]);
    }
}
