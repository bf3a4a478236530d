//! The tables and pictures below the answer.

use etiology_causal::EdgeKind;
use itertools::Itertools;

use super::DiscoverView;
use super::effects::Outcome;
use super::view::Link;
use crate::picture::{Intervals, Tone};
use crate::wording::{list, number};
use crate::{Cell, Section, Table};

/// The picture of effects shows this many.
const DRAWN_EFFECTS: usize = 20;

/// What an edge of this kind says of `a` and `b`.
pub(super) fn meaning(kind: EdgeKind, a: &str, b: &str) -> String {
    match kind {
        EdgeKind::Directed => format!("{a} causes {b}"),
        EdgeKind::PartlyDirected => format!("{a} causes {b}, or they share a hidden cause"),
        EdgeKind::Bidirected => format!("{a} and {b} share a hidden cause"),
        EdgeKind::Undecided | EdgeKind::Undirected => {
            format!("{a} and {b} are linked, direction unknown")
        }
        EdgeKind::PartlyUndirected => format!("{a} causes {b}, or affects which rows were kept"),
    }
}

impl DiscoverView {
    pub(super) fn sections(&self) -> Vec<Section> {
        let parts = [
            self.overview(),
            self.link_section(),
            self.effect_section(),
            self.whole_graph(),
            self.left_out(),
        ];
        parts.into_iter().flatten().collect()
    }

    /// What each kind of edge that occurs means.
    pub(super) fn key(&self) -> String {
        let kinds = self.edges.iter().map(|link| link.edge.kind).sorted().dedup();
        kinds.map(|kind| format!("A {} B: {}.", kind.symbol(), meaning(kind, "A", "B"))).join(" ")
    }

    fn link_section(&self) -> Option<Section> {
        let mut table = Table::new().name("from").text("edge").name("to").top(self.top);
        let mut section = Section::new("Links");
        if self.resamples > 0 {
            table = table.share("linked").share("same way");
            section = section.legend("The shares of the resamples that link the two columns at all, and that link them in the same way.");
        }
        // Links to the objectives go first; within each part the order stays by sureness.
        let aside = |link: &&Link| {
            !self.is_objective(link.edge.to) || link.edge.kind == EdgeKind::Bidirected
        };
        for link in self.edges.iter().sorted_by_key(aside) {
            let shares =
                [link.frequency, link.kind_frequency].into_iter().flatten().map(Cell::Share);
            table.push(
                [link.from.as_str(), link.kind, &link.to].map(Cell::from).into_iter().chain(shares),
            );
        }
        (!self.edges.is_empty()).then(|| section.table(table).text(self.key()))
    }

    fn effect_section(&self) -> Option<Section> {
        let mut table =
            Table::new().name("of").name("on").number("effect").text("90% interval").top(self.top);
        let mut picture =
            Intervals::new("effect, in standard deviations of the column affected", 0.0);
        let mut drawn = 0;
        let mut unknown = Vec::new();
        for effect in &self.effects {
            match &effect.outcome {
                Outcome::Estimate { ace, low, high, strength, .. } => {
                    let interval = format!("{} to {}", number(*low), number(*high));
                    table.push([
                        Cell::from(&*effect.from),
                        Cell::from(&*effect.to),
                        Cell::Number(*ace),
                        Cell::Text(interval),
                    ]);
                    if *ace > 0.0 && drawn < DRAWN_EFFECTS {
                        let (label, scale) =
                            (format!("{} on {}", effect.from, effect.to), strength / ace);
                        picture =
                            picture.row(&label, Tone::Ink, *strength, (low * scale, high * scale));
                        drawn += 1;
                    }
                }
                Outcome::Unknown { no_estimate } => {
                    unknown.push((no_estimate, format!("{} on {}", effect.from, effect.to)))
                }
            }
        }
        let mut section = Section::new("Effects");
        if unknown.len() < self.effects.len() {
            section = section.text("How far one column moves on average, in its own unit, when the other is set from one of its values to another.").table(table);
        }
        if drawn > 1 {
            section = section
                .picture(picture.draw(), "The strongest effects on one scale, with 90% intervals.");
        }
        for (why, pairs) in unknown.into_iter().into_group_map().into_iter().sorted() {
            section = section.text(format!("No estimate for {} ({why}).", list(&pairs, 3)));
        }
        (!self.effects.is_empty()).then_some(section)
    }

    fn left_out(&self) -> Option<Section> {
        let mut table = Table::new().name("column").text("reason");
        self.set_aside
            .iter()
            .for_each(|aside| table.push([&*aside.column, &aside.reason].map(Cell::from)));
        (!self.set_aside.is_empty())
            .then(|| Section::new("Columns set aside").page_only().table(table))
    }
}
