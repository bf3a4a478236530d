//! Fast Causal Inference (Spirtes, Glymour and Scheines 2000), with Zhang's (2008) complete rules.

mod orientation;
mod paths;
mod possible_dsep;
mod rules;
mod skeleton;

pub(crate) use orientation::{Orientation, Separators};
use skeleton::Skeleton;

use crate::{Error, IndependenceTest, Knowledge, Pag};

/// A stage at which a search stopped early. Some of its edges may then be indirect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Bound {
    /// FCI did not try every subset of some variable's neighbours.
    Adjacency,
    /// FCI did not try every subset of some Possible-D-SEP set.
    PossibleDsep,
    /// BOSS met its limit of parents for a variable, or of effort.
    Order,
    /// NOTEARS stopped before its weights were free of cycles, so the weakest were cut.
    Acyclicity,
}

/// What a search found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Searched {
    /// The graph.
    pub graph: Pag,
    /// The bounds on effort that were hit.
    pub bounds: Vec<Bound>,
}

/// The FCI search, which allows for hidden causes and selection.
///
/// ```
/// use etiology_causal::{Admg, DSeparation, Fci, Knowledge};
///
/// // 0 → 1 ← 4 → 2 ← 3, where 4 is hidden.
/// let truth = Admg::from_directed(5, [(0, 1), (4, 1), (4, 2), (3, 2)])?;
/// let found = Fci::new().run(&DSeparation::new(&truth, &[4], &[])?, &Knowledge::none(4))?;
/// let edges: Vec<_> = found.graph.edges().map(|edge| edge.to_string()).collect();
/// assert_eq!(edges, ["0 o-> 1", "1 <-> 2", "3 o-> 2"]);
/// # Ok::<(), etiology_causal::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Fci {
    alpha: f64,
    effort: Option<usize>,
}

impl Default for Fci {
    fn default() -> Self {
        Self { alpha: DEFAULT_ALPHA, effort: Some(1_000_000) }
    }
}

pub(crate) const DEFAULT_ALPHA: f64 = 0.01;

pub(crate) fn check_alpha(alpha: f64) -> Result<(), Error> {
    if alpha > 0.0 && alpha < 1.0 { Ok(()) } else { Err(Error::Alpha(alpha)) }
}

impl Fci {
    /// The search at level 0.01, with an effort of a million.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the level: an edge goes when a p-value exceeds it.
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// Sets about how many tests each size of conditioning set may take. `None` lifts every bound,
    /// and the search may then take exponential time.
    pub fn effort(self, effort: Option<usize>) -> Self {
        Self { effort, ..self }
    }

    /// Finds the partial ancestral graph.
    pub fn run(
        &self,
        test: &dyn IndependenceTest,
        knowledge: &Knowledge,
    ) -> Result<Searched, Error> {
        check_alpha(self.alpha)?;
        knowledge.expect_variables(test.variables())?;
        let mut skeleton = Skeleton::search(test, knowledge, *self);
        skeleton.prune_by_possible_dsep();
        let graph =
            Orientation::new(&skeleton.graph, &skeleton.separators, knowledge).complete(true);
        Ok(Searched { graph, bounds: skeleton.bounds.into_iter().collect() })
    }
}
