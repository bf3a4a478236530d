//! The edges on which all equivalent DAGs agree (Meek 1995).

use itertools::Itertools;

use crate::Mark::{Arrow, Tail};
use crate::{Admg, Knowledge, Pag};

/// The class of `dag`, narrowed to the members that agree with `knowledge`.
pub(super) fn of(dag: &Admg, knowledge: &Knowledge) -> Pag {
    let mut graph = Pag::new(dag.variables());
    let mut open: Vec<_> = dag.edges().map(|edge| (edge.from, edge.to)).collect();
    open.iter().for_each(|&(from, to)| graph.join(from, Tail, to, Tail));
    loop {
        let before = open.len();
        open.retain(|&(from, to)| {
            let in_collider =
                dag.parents(to).iter().any(|&other| other != from && !graph.adjacent(other, from));
            let compelled = in_collider || !knowledge.allows(to, from) || follows(&graph, from, to);
            if compelled {
                graph.set_mark(from, to, Arrow);
            }
            !compelled
        });
        if open.len() == before {
            return graph;
        }
    }
}

/// Whether one of Meek's four rules turns `a --- b` into `a --> b`.
fn follows(graph: &Pag, a: usize, b: usize) -> bool {
    let apart = |x, y| x != y && !graph.adjacent(x, y);
    let undirected = |x, y| graph.mark(x, y) == Some(Tail) && graph.mark(y, x) == Some(Tail);
    let around = || graph.neighbours(a).iter().copied();
    let into_b = around().filter(|&c| graph.is_parent(c, b)).collect_vec();
    around().any(|c| graph.is_parent(c, a) && apart(c, b))
        || into_b.iter().any(|&c| graph.is_parent(a, c))
        || into_b
            .iter()
            .tuple_combinations()
            .any(|(&c, &d)| undirected(a, c) && undirected(a, d) && apart(c, d))
        || into_b
            .iter()
            .any(|&c| around().any(|d| undirected(a, d) && graph.is_parent(d, c) && apart(d, b)))
}
