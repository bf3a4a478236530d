//! The view, which is also the JSON.

use etiology_causal::{Discovered, Edge, EdgeKind, Knowledge, Method, Model};
use etiology_table::{Role, Table};
use itertools::Itertools;
use serde::Serialize;

use super::effects::{self, Effect};
use crate::{Document, View};

/// A discovered graph with its columns' names.
///
/// ```
/// use etiology_causal::{Discovery, Knowledge};
/// use etiology_report::discover::DiscoverView;
/// use etiology_table::{Column, Roles, Table};
///
/// let load: Vec<f64> = (0..100).map(|row| f64::from(row).sin()).collect();
/// let delay = load.iter().zip(0..).map(|(load, row)| 3.0 * load + f64::from(row * row).cos());
/// let delay = Column::numeric("delay", delay.collect());
/// let table = Table::new(vec![Column::numeric("load", load), delay])?;
/// let knowledge = Knowledge::from_roles(&table, &Roles::new().options(["load"]))?;
/// let found = Discovery::default().run(&table, &knowledge)?;
/// let view = DiscoverView::new(&table, &knowledge, &found, &[]);
/// assert!(view.dot().contains(r#""load" -> "delay""#));
/// # Ok::<(), etiology_causal::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
pub struct DiscoverView {
    /// The surest first.
    pub(super) edges: Vec<Link>,
    pub(super) effects: Vec<Effect>,
    #[serde(serialize_with = "used_columns")]
    pub(super) columns: Vec<Variable>,
    pub(super) set_aside: Vec<SetAside>,
    #[serde(serialize_with = "method_name")]
    pub(super) method: Method,
    #[serde(serialize_with = "model_name")]
    pub(super) model: Model,
    pub(super) rows: usize,
    pub(super) configurations: Option<usize>,
    pub(super) resamples: usize,
    warnings: Vec<String>,
    #[serde(skip)]
    pub(super) top: usize,
    #[serde(skip)]
    pub(super) options_assumed: bool,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Link {
    pub(super) from: String,
    pub(super) to: String,
    pub(super) kind: &'static str,
    /// The share of resamples that join its ends.
    pub(super) frequency: Option<f64>,
    /// The share that also give it this kind.
    pub(super) kind_frequency: Option<f64>,
    #[serde(skip)]
    pub(super) edge: Edge,
}

#[derive(Clone, Debug)]
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) role: Role,
    pub(super) used: bool,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct SetAside {
    pub(super) column: String,
    pub(super) reason: String,
}

impl DiscoverView {
    /// The view of what was `found` in `table`, with the effect of each (cause, effect) pair of
    /// columns in `asked`. If none is asked for, it has each option's effect on each objective or,
    /// in a small graph without those roles, the effect along each edge.
    ///
    /// # Panics
    /// If `knowledge`, `found` or `asked` is about other columns than the table's.
    pub fn new(
        table: &Table,
        knowledge: &Knowledge,
        found: &Discovered,
        asked: &[(usize, usize)],
    ) -> Self {
        let variable = |(name, &role): (&str, &Role)| Variable {
            name: name.into(),
            role,
            used: role != Role::Ignored,
        };
        let mut columns = table.names().zip(knowledge.roles()).map(variable).collect_vec();
        found.set_aside().iter().for_each(|(column, _)| columns[*column].used = false);
        let name = |column: usize| columns[column].name.clone();
        let link = |mut edge: Edge| {
            // By name, so that the order of the columns changes nothing.
            if edge.kind.marks().0 == edge.kind.marks().1 && name(edge.from) > name(edge.to) {
                (edge.from, edge.to) = (edge.to, edge.from);
            }
            let shares = found.frequency(edge.from, edge.to);
            let (frequency, kind_frequency) =
                shares.map(|shares| (shares.adjacent, shares.identical)).unzip();
            Link {
                from: name(edge.from),
                to: name(edge.to),
                kind: edge.kind.symbol(),
                frequency,
                kind_frequency,
                edge,
            }
        };
        let mut edges = found.graph().edges().map(link).collect_vec();
        let doubt = |link: &Link| {
            [link.frequency, link.kind_frequency].map(|share| (-1e6 * share.unwrap_or(0.0)) as i64)
        };
        edges.sort_by_cached_key(|link| {
            (doubt(link), link.edge.kind, link.from.clone(), link.to.clone())
        });
        Self {
            effects: effects::estimate(table, found, &columns, &edges, asked),
            set_aside: found
                .set_aside()
                .iter()
                .map(|(column, reason)| SetAside {
                    column: name(*column),
                    reason: reason.to_string(),
                })
                .collect(),
            edges,
            columns,
            method: found.method(),
            model: found.model(),
            rows: found.rows(),
            configurations: found.configurations(),
            resamples: found.resamples(),
            warnings: found.notes().iter().map(ToString::to_string).collect(),
            top: 15,
            options_assumed: false,
        }
    }

    /// Shows this many rows of each table at first, in place of 15. The JSON always has all.
    pub fn top(self, top: usize) -> Self {
        Self { top, ..self }
    }

    /// Says that the options were not named, but are the columns left over.
    pub fn options_assumed(self, options_assumed: bool) -> Self {
        Self { options_assumed, ..self }
    }

    pub(super) fn is_objective(&self, column: usize) -> bool {
        matches!(self.columns[column].role, Role::Objective(_))
    }

    pub(super) fn of_kind(&self, kind: EdgeKind) -> impl Iterator<Item = &Link> {
        self.edges.iter().filter(move |link| link.edge.kind == kind)
    }
}

impl View for DiscoverView {
    fn document(&self) -> Document {
        self.sections().into_iter().fold(self.answer(), Document::section)
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

fn used_columns<S: serde::Serializer>(columns: &[Variable], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(columns.iter().filter(|column| column.used).map(|column| &column.name))
}

fn method_name<S: serde::Serializer>(method: &Method, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(method.name())
}

fn model_name<S: serde::Serializer>(model: &Model, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(&format!("{model:?}").to_lowercase())
}
