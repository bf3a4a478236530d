//! The whole program as a treemap: folders, and the files in them.

use std::collections::BTreeMap;

use etiology_evidence::priors::Location;
use itertools::Itertools;

use super::{Case, Method};
use crate::Section;
use crate::picture::{Tile, Treemap};
use crate::wording::{count, number, percent};

/// Files beyond this many are drawn as one.
const MAX_FILES: usize = 400;

/// A file, or a component that is in none.
#[derive(Debug)]
struct Part {
    path: String,
    components: usize,
    /// The sum of its components' probabilities, or the highest of their scores.
    suspicion: f64,
}

#[derive(Debug)]
pub(super) struct Overview {
    /// The most suspect first.
    parts: Vec<Part>,
    has_files: bool,
}

impl Overview {
    pub(super) fn new(case: &Case) -> Self {
        let (mut files, mut has_files) = (BTreeMap::<_, (usize, f64)>::new(), false);
        for suspect in &case.ranking.suspects {
            for name in
                suspect.components.iter().map(|&component| case.spectrum.component_name(component))
            {
                let file = Location::parse(name).map(|location| location.file);
                has_files |= file.is_some();
                let (components, suspicion) = files.entry(file.unwrap_or(name.into())).or_default();
                *components += 1;
                *suspicion = match case.method.gives_probabilities() {
                    true => (*suspicion + suspect.score).min(1.0),
                    false => suspicion.max(suspect.score),
                };
            }
        }
        let mut files =
            files.into_iter().sorted_by(|a, b| b.1.1.total_cmp(&a.1.1).then(b.1.0.cmp(&a.1.0)));
        let part = |(path, (components, suspicion)): (std::borrow::Cow<str>, _)| Part {
            path: path.into(),
            components,
            suspicion,
        };
        let mut parts = files.by_ref().take(MAX_FILES).map(part).collect_vec();
        if files.len() > 0 {
            let path = count(files.len(), "other");
            parts.push(Part { path, components: files.map(|file| file.1.0).sum(), suspicion: 0.0 });
        }
        Self { parts, has_files }
    }

    pub(super) fn section(&self, method: Method) -> Option<Section> {
        let highest = self
            .parts
            .get(1)
            .and(self.parts.first())
            .filter(|first| first.suspicion > 0.0)?
            .suspicion;
        let figure = |part: &Part| {
            if method.gives_probabilities() {
                percent(part.suspicion)
            } else {
                number(part.suspicion)
            }
        };
        let mut folders = BTreeMap::<&str, Vec<Tile>>::new();
        for part in &self.parts {
            let (folder, name) =
                part.path.rsplit_once('/').filter(|_| self.has_files).unwrap_or(("", &part.path));
            folders.entry(folder).or_default().push(Tile {
                label: name.strip_suffix(".java").unwrap_or(name).to_owned(),
                tip: format!(
                    "{}: {}, {}",
                    part.path,
                    figure(part),
                    count(part.components, "component")
                ),
                size: part.components as f64,
                shade: part.suspicion / highest,
                parts: Vec::new(),
            });
        }
        let first = folders.keys().next().copied().unwrap_or_default();
        let mut prefixes = first.rmatch_indices('/').map(|(end, _)| &first[..=end]);
        let shared = prefixes
            .find(|prefix| folders.keys().all(|folder| folder.starts_with(prefix)))
            .map_or(0, str::len);
        let tiles = folders.into_iter().flat_map(|(folder, parts)| match folder {
            "" => parts,
            _ => {
                let size = parts.iter().map(|part| part.size).sum();
                vec![Tile {
                    label: folder[shared..].to_owned(),
                    tip: folder.to_owned(),
                    size,
                    shade: 0.0,
                    parts,
                }]
            }
        });
        let caption = match self.has_files {
            true => {
                "Each tile is a file, inside its folder. Its area is its amount of recorded code; the stronger its shade, the more suspect it is."
            }
            false => "Each tile is a component. The stronger its shade, the more suspect it is.",
        };
        Some(
            Section::new("Overview")
                .page_only()
                .picture(Treemap { tiles: tiles.collect() }.draw(), caption),
        )
    }
}
