//! Suspects as SARIF 2.1.0, which code review tools show beside the lines.

use serde_json::{Value, json};

use super::shortlist::{Entry, Member};
use super::view::Digest;
use super::{LocateView, answer};
use crate::wording::{number, percent};

const RULE: &str = "suspect";
/// Suspects are reported up to this rank, unless a number of them was asked for.
const LAST_RANK: usize = 10;
const MAX_RESULTS: usize = 100;

impl LocateView {
    /// The first suspects as a SARIF log.
    pub fn sarif(&self) -> Value {
        let digest = &self.digest;
        let entries =
            digest.entries.iter().take_while(|entry| entry.rank <= digest.top.unwrap_or(LAST_RANK));
        let results = entries.flat_map(|entry| {
            entry.members.iter().map(move |member| result(digest, entry, member))
        });
        let rule = json!({
            "id": RULE,
            "shortDescription": { "text": "Likely cause of failing runs" },
            "fullDescription": { "text": "The failing runs go through this code more than the passing ones." },
        });
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": { "name": "etiology", "version": env!("CARGO_PKG_VERSION"), "rules": [rule] } },
                "results": results.take(digest.top.unwrap_or(MAX_RESULTS)).collect::<Vec<_>>(),
            }],
        })
    }
}

fn result(digest: &Digest, entry: &Entry, member: &Member) -> Value {
    let figure = match digest.method.gives_probabilities() {
        true => format!("{} likely to have caused a failure", percent(entry.score)),
        false => format!("{} score {}", digest.method.name(), number(entry.score)),
    };
    let alone = Entry { members: vec![member.clone()], ..*entry };
    let mut location = json!({ "logicalLocations": [{ "fullyQualifiedName": member.name }] });
    if let Some(file) = &member.file {
        location["physicalLocation"] = json!({ "artifactLocation": { "uri": uri(file) } });
        if let Some(line) = member.line.filter(|&line| line > 0) {
            location["physicalLocation"]["region"] = json!({ "startLine": line });
        }
    }
    json!({
        "ruleId": RULE,
        "level": if entry.rank == 1 { "warning" } else { "note" },
        "message": { "text": format!("Rank {}: {figure}. {}", entry.rank, answer::evidence(digest, &alone)) },
        "locations": [location],
        "properties": { "rank": entry.rank, "score": entry.score },
    })
}

/// A path as a URI reference (RFC 3986).
fn uri(path: &str) -> String {
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    let bytes =
        path.bytes().map(|byte| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        });
    scheme.to_owned() + &bytes.collect::<String>()
}
