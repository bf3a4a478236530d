//! The first lines: what was found, how sure it is, why, and what to do next.

use etiology_causal::{EdgeKind, Method, Model};
use etiology_table::Role;
use itertools::Itertools;

use super::DiscoverView;
use super::effects::Outcome;
use super::view::Link;
use crate::Document;
use crate::wording::{count, list, percent};

/// An edge that comes back in this share of the resamples is called stable.
const STABLE: f64 = 0.8;

impl DiscoverView {
    pub(super) fn answer(&self) -> Document {
        let document = Document::new("discover", self.headline())
            .fact("How sure", self.sureness())
            .fact("Why", self.grounds())
            .fact("Next", self.next_step());
        if !(self.options_assumed && self.has_options()) {
            return document;
        }
        let options = self.columns.iter().filter(|column| column.role == Role::Option);
        let options = list(&options.map(|column| &column.name).collect_vec(), 8);
        document.fact(
            "Assumed",
            format!("Columns without a role are options, which nothing causes: {options}."),
        )
    }

    fn has_options(&self) -> bool {
        self.columns.iter().any(|column| column.role == Role::Option)
    }

    /// The `-->` links, without those that the resamples often mark otherwise.
    fn clear_causes(&self) -> impl Iterator<Item = &Link> {
        self.of_kind(EdgeKind::Directed)
            .filter(|link| link.kind_frequency.is_none_or(|share| share >= STABLE))
    }

    fn headline(&self) -> String {
        let columns = count(self.columns.iter().filter(|column| column.used).count(), "column");
        let objective = (0..self.columns.len())
            .filter(|&column| self.is_objective(column))
            .find_map(|column| self.causes_of(column));
        match (objective, self.clear_causes().count(), self.edges.len()) {
            (_, _, 0) => format!("The data show no link among {columns}."),
            (Some(causes), ..) => causes,
            (None, 0, all) => format!(
                "Found {} among {columns}, but none has a clear direction.",
                count(all, "link")
            ),
            (None, causes, all) => {
                let named = self
                    .clear_causes()
                    .map(|link| format!("{} causes {}", link.from, link.to))
                    .collect_vec();
                let which = if causes == all {
                    String::new()
                } else {
                    format!(", {causes} with a clear direction")
                };
                format!("Found {} among {columns}{which}: {}.", count(all, "link"), list(&named, 2))
            }
        }
    }

    /// The options that move an objective or, without those, its direct causes.
    fn causes_of(&self, objective: usize) -> Option<String> {
        let name = &self.columns[objective].name;
        let moves =
            |outcome: &Outcome| matches!(outcome, Outcome::Estimate { low, .. } if *low > 0.0);
        let effects =
            self.effects.iter().filter(|effect| effect.to == *name && moves(&effect.outcome));
        let direct = self.of_kind(EdgeKind::Directed).filter(|link| link.edge.to == objective);
        match (
            effects.map(|effect| &effect.from).collect_vec(),
            direct.map(|link| &link.from).collect_vec(),
        ) {
            (movers, _) if self.has_options() && movers.len() > 1 => Some(format!(
                "{name} is moved most by {}, then by {}.",
                movers[0],
                list(&movers[1..], 3)
            )),
            (movers, _) if self.has_options() && movers.len() == 1 => {
                Some(format!("{name} is moved by {}.", movers[0]))
            }
            (_, direct) => (!direct.is_empty())
                .then(|| format!("{name} is directly caused by {}.", list(&direct, 4))),
        }
    }

    fn sureness(&self) -> String {
        let stable = |share: fn(&Link) -> Option<f64>| {
            self.edges.iter().filter(|link| share(link) >= Some(STABLE)).count()
        };
        if self.edges.is_empty() {
            format!(
                "Weak links would not show in {}. U-shapes, and causes that act only together, may not show in any number.",
                count(self.rows, "row")
            )
        } else if self.resamples == 0 {
            "Not measured. Add --bootstrap 50 to see how often each link comes back when the rows are drawn again.".into()
        } else {
            format!(
                "{} of {} came back in at least {} of {} of the rows, {} with the same direction.",
                stable(|link| link.frequency),
                count(self.edges.len(), "link"),
                percent(STABLE),
                count(self.resamples, "resample"),
                stable(|link| link.kind_frequency),
            )
        }
    }

    fn grounds(&self) -> String {
        let method = match self.method {
            Method::Boss => "BOSS, which assumes that no cause is hidden",
            Method::Notears => {
                "NOTEARS, which assumes that no cause is hidden and reads directions off the variances"
            }
            Method::Fci => "FCI, which allows for hidden causes",
            Method::Cadet => "FCI, with NOTEARS guessing the directions left open",
            _ => "BOSS-FCI, which allows for hidden causes",
        };
        let model = match self.model {
            Model::Counts => "counts of categories",
            Model::Ranks => "relations between ranks",
            _ => "linear relations",
        };
        let repeats = self
            .configurations
            .map_or(String::new(), |groups| format!(" of {}", count(groups, "configuration")));
        format!(
            "Two columns are linked where the others do not explain why they vary together. From {model} in {}{repeats}, by {method}.",
            count(self.rows, "row")
        )
    }

    fn next_step(&self) -> &'static str {
        let has_objective = (0..self.columns.len()).any(|column| self.is_objective(column));
        if self.edges.is_empty() {
            "Try `etiology repair` or `etiology what-if`, which fit curves and interactions, or measure more rows."
        } else if !self.has_options() {
            "Name the columns that you set with --options, which decides more directions. Confirm a cause by changing it."
        } else if has_objective {
            "Run `etiology repair` with the same roles to learn which values to set."
        } else {
            "Name an objective with --minimize or --maximize to see each option's effect on it."
        }
    }
}
