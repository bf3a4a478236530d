//! CADET's merge: a partial ancestral graph's circles, decided by a second opinion.

use crate::Mark::{Arrow, Tail};
use crate::{Admg, EdgeKind, Pag};

/// Turns a graph with circles into an ADMG that has its adjacencies, arrowheads and tails.
///
/// `proposals` are (cause, effect) pairs, the most trusted first. An open edge takes the direction
/// of its first proposal that agrees with its marks and closes no cycle; without one, it becomes
/// `<->`. An ADMG cannot say `---`, which is therefore open too.
///
/// ```
/// use etiology_causal::{Admg, DSeparation, Fci, Knowledge, merge};
///
/// let truth = Admg::from_directed(3, [(0, 2), (1, 2)])?;
/// let pag = Fci::new().run(&DSeparation::new(&truth, &[], &[])?, &Knowledge::none(3))?.graph;
/// // The PAG is 0 o-> 2 <-o 1, so the second proposal goes against an arrowhead.
/// let merged = merge(&pag, [(0, 2), (2, 1)]);
/// assert_eq!((merged.parents(2), merged.spouses(2)), (&[0][..], &[1][..]));
/// # Ok::<(), etiology_causal::Error>(())
/// ```
pub fn merge(pag: &Pag, proposals: impl IntoIterator<Item = (usize, usize)>) -> Admg {
    let of_kind =
        |kind| pag.edges().filter(move |edge| edge.kind == kind).map(|edge| (edge.from, edge.to));
    let either_way = of_kind(EdgeKind::Undirected).flat_map(|(a, b)| [(a, b), (b, a)]);
    let mut merged = Admg::new(pag.variables());
    let mut open = pag.clone();
    for (from, to) in of_kind(EdgeKind::Directed)
        .chain(of_kind(EdgeKind::PartlyUndirected))
        .chain(proposals)
        .chain(either_way)
    {
        if open.adjacent(from, to)
            && may_direct(pag, from, to)
            && merged.add_directed(from, to).is_ok()
        {
            open.separate(from, to);
        }
    }
    open.pairs().for_each(|(a, b)| merged.add_confounded(a, b));
    merged
}

/// Whether the graph has an edge that could be `from --> to`.
pub(crate) fn may_direct(pag: &Pag, from: usize, to: usize) -> bool {
    match (pag.mark(to, from), pag.mark(from, to)) {
        (None | Some(Arrow), _) => false,
        (at_from, Some(Tail)) => at_from == Some(Tail),
        _ => true,
    }
}
