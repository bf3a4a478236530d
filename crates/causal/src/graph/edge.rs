//! Edges and the marks at their ends.

use std::fmt;

/// What an edge says about the variable at one of its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    /// It is a cause of the other end (or of selection into the sample).
    Tail,
    /// It is not a cause of the other end.
    Arrow,
    /// The data cannot tell.
    Circle,
}

/// The six ways to mark an edge, read from [`Edge::from`] to [`Edge::to`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum EdgeKind {
    /// `-->`: the first causes the second.
    Directed,
    /// `o->`: the second does not cause the first.
    PartlyDirected,
    /// `<->`: neither causes the other; they share a hidden cause.
    Bidirected,
    /// `o-o`: related, in an unknown way.
    Undecided,
    /// `---`: undirected. In a PAG, both cause selection; in a CPDAG, either may be the cause.
    Undirected,
    /// `--o`: the first causes the second or selection.
    PartlyUndirected,
}

impl EdgeKind {
    const ALL: [Self; 6] = [
        Self::Directed,
        Self::PartlyDirected,
        Self::Bidirected,
        Self::Undecided,
        Self::Undirected,
        Self::PartlyUndirected,
    ];

    /// The marks at the first and the second end.
    pub fn marks(self) -> (Mark, Mark) {
        match self {
            Self::Directed => (Mark::Tail, Mark::Arrow),
            Self::PartlyDirected => (Mark::Circle, Mark::Arrow),
            Self::Bidirected => (Mark::Arrow, Mark::Arrow),
            Self::Undecided => (Mark::Circle, Mark::Circle),
            Self::Undirected => (Mark::Tail, Mark::Tail),
            Self::PartlyUndirected => (Mark::Tail, Mark::Circle),
        }
    }

    /// The usual three characters, such as `o->`.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Directed => "-->",
            Self::PartlyDirected => "o->",
            Self::Bidirected => "<->",
            Self::Undecided => "o-o",
            Self::Undirected => "---",
            Self::PartlyUndirected => "--o",
        }
    }
}

/// An edge, written so that its kind reads from left to right. A symmetric kind starts at the
/// lower number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Edge {
    /// The first end.
    pub from: usize,
    /// The second end.
    pub to: usize,
    /// The marks at the two ends.
    pub kind: EdgeKind,
}

impl Edge {
    /// The edge with the given mark at each of two variables.
    pub(crate) fn between(one: (usize, Mark), other: (usize, Mark)) -> Self {
        let (low, high) = if one.0 < other.0 { (one, other) } else { (other, one) };
        [(low, high), (high, low)]
            .into_iter()
            .find_map(|((from, at_from), (to, at_to))| {
                let kind = EdgeKind::ALL.into_iter().find(|k| k.marks() == (at_from, at_to))?;
                Some(Self { from, to, kind })
            })
            .expect("every pair of marks is one of the six kinds, read one way or the other")
    }
}

impl fmt::Display for Edge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.from, self.kind.symbol(), self.to)
    }
}
