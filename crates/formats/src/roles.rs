//! A table's roles, as a TOML file.

use std::path::Path;

use etiology_table::Roles;
use serde::Deserialize;

use crate::{Error, text};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    options: Names,
    events: Names,
    ignore: Names,
    minimize: Names,
    maximize: Names,
    categorical: Names,
    forbid: Vec<(String, String)>,
    require: Vec<(String, String)>,
    tiers: Vec<Vec<String>>,
    ordered: std::collections::BTreeMap<String, Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(untagged, expecting = "expected a name in quotes, or a list of such names")]
enum Names {
    #[default]
    #[serde(skip)]
    None,
    One(String),
    Many(Vec<String>),
}

impl Names {
    fn list(self) -> Vec<String> {
        match self {
            Self::None => Vec::new(),
            Self::One(name) => vec![name],
            Self::Many(names) => names,
        }
    }
}

/// Reads roles. Every key may be left out:
///
/// ```toml
/// options = ["threads", "preset"]
/// events = ["page_faults"]
/// ignore = ["started"]
/// minimize = "seconds"
/// maximize = ["quality"]
/// forbid = [["threads", "quality"]]
/// require = [["preset", "seconds"]]
/// tiers = [["threads", "preset"], ["page_faults"]]
/// categorical = ["threads"]
/// ordered = { preset = ["fast", "medium", "slow"] }
/// ```
pub fn read(path: &Path) -> Result<Roles, Error> {
    let source = text::read_toml(path)?;
    let file: File = toml::from_str(&source).map_err(|error| {
        let start = error.span().map_or(0, |span| span.start);
        Error::malformed(path, error.message()).at_line(text::line_of(source.as_bytes(), start))
    })?;
    let mut roles = Roles::new()
        .options(file.options.list())
        .events(file.events.list())
        .ignore(file.ignore.list());
    roles = file.minimize.list().into_iter().fold(roles, Roles::minimize);
    roles = file.maximize.list().into_iter().fold(roles, Roles::maximize);
    roles.categorical = file.categorical.list();
    roles.forbid = file.forbid;
    roles.require = file.require;
    roles.tiers = file.tiers;
    roles.ordered = file.ordered.into_iter().collect();
    Ok(roles)
}
