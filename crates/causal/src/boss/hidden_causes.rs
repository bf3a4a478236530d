//! From the best DAG to a partial ancestral graph, in the manner of GFCI (Ogarrio, Spirtes and
//! Ramsey 2016).
//!
//! A DAG imitates `x --> a <-> y` by `a --> y` and an extra edge `x --> y`, which undoes the
//! dependence that conditioning on `a` creates. The ends of such an edge are independent once `a`
//! is left out. So are those of a true edge whose effect happens to cancel, and therefore an edge
//! goes only if the rest of the DAG agrees that `a` is a collider.

use itertools::Itertools;
use rayon::prelude::*;

use super::cpdag;
use crate::fci::{Orientation, Separators};
use crate::{Admg, EdgeKind, IndependenceTest, Knowledge, Mark, Pag};

/// How many sets of colliders are tried for an edge, the smallest first.
const MAX_SETS: usize = 64;

pub(super) fn pag(
    dag: &Admg,
    test: &dyn IndependenceTest,
    alpha: f64,
    knowledge: &Knowledge,
) -> Pag {
    let mut skeleton = Pag::new(dag.variables());
    dag.edges().for_each(|edge| skeleton.join(edge.from, Mark::Circle, edge.to, Mark::Circle));
    let mut separators = Separators::of_dag(dag);
    let edges = dag
        .edges()
        .map(|edge| (edge.from, edge.to))
        .filter(|&(x, y)| !knowledge.requires(x, y))
        .collect_vec();
    let class = cpdag::of(dag, &knowledge.with_linked_objectives());
    let mut compelled = Admg::new(dag.variables());
    (class.edges().filter(|edge| edge.kind == EdgeKind::Directed))
        .for_each(|edge| compelled.add_acyclic(edge.from, edge.to));
    let search = Search { dag, compelled, skeleton: &skeleton, test, alpha, knowledge };
    let extra: Vec<_> =
        edges.par_iter().filter_map(|&(x, y)| Some((x, y, search.separator(x, y)?))).collect();
    for (x, y, given) in extra {
        skeleton.separate(x, y);
        separators.record(x, y, given);
    }
    Orientation::new(&skeleton, &separators, knowledge).complete(false)
}

struct Search<'a> {
    dag: &'a Admg,
    /// The edges whose direction all equivalent DAGs share.
    compelled: Admg,
    skeleton: &'a Pag,
    test: &'a dyn IndependenceTest,
    alpha: f64,
    knowledge: &'a Knowledge,
}

impl Search<'_> {
    /// The other parents of `y` that best separate it from its parent `x`, if any do.
    fn separator(&self, x: usize, y: usize) -> Option<Vec<usize>> {
        let others = || self.dag.parents(y).iter().copied().filter(|&parent| parent != x);
        others().next()?;
        let (below_x, above_x) = (self.dag.descendants(&[x]), self.compelled.ancestors(&[x]));
        let may_follow_x = |a: usize| below_x[a] || (self.skeleton.adjacent(a, x) && !above_x[a]);
        let suspects = others().filter(|&a| may_follow_x(a) && !self.knowledge.requires(a, y));
        let separating = suspects.powerset().skip(1).take(MAX_SETS).filter_map(|colliders| {
            let given = others().filter(|parent| !colliders.contains(parent)).collect_vec();
            let p = self.test.p_value(x, y, &given).filter(|&p| p > self.alpha)?;
            self.are_colliders(&colliders, y, &given).then_some((p, given))
        });
        separating.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, given)| given)
    }

    /// Whether the `colliders` could be no causes of `y`, whose parents would then be `given`.
    fn are_colliders(&self, colliders: &[usize], y: usize, given: &[usize]) -> bool {
        let above_y = self.compelled.ancestors(given);
        let reaches_y = |&parent: &usize| {
            !self.skeleton.adjacent(parent, y)
                && self.test.p_value(parent, y, given).is_some_and(|p| p < self.alpha / 10.0)
        };
        colliders.iter().all(|&collider| {
            !above_y[collider] && !self.compelled.parents(collider).iter().any(reaches_y)
        })
    }
}
