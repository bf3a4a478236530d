//! Whether observations determine `P(effect | do(cause))`, and what to adjust for.

use crate::Admg;

/// How the effect of one variable on another follows from observations, given the graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Identification {
    /// No directed path joins them, so the effect is zero.
    NoCausalPath,
    /// By adjusting for these variables, none of which can be left out.
    Adjustment(Vec<usize>),
    /// By a formula of the do-calculus, such as the front door, but by no adjustment.
    BeyondAdjustment,
    /// Not at all: systems with different effects give the same observations.
    NotIdentifiable,
}

/// Decides whether and how the effect of `cause` on `effect` is identified.
///
/// ```
/// use etiology_causal::Admg;
/// use etiology_causal::effect::{Identification, identify};
///
/// let mut graph = Admg::from_directed(3, [(0, 1), (0, 2), (1, 2)])?;
/// assert_eq!(identify(&graph, 1, 2), Identification::Adjustment(vec![0]));
/// graph.add_bidirected(1, 2)?;
/// assert_eq!(identify(&graph, 1, 2), Identification::NotIdentifiable);
/// # Ok::<(), etiology_causal::Error>(())
/// ```
pub fn identify(graph: &Admg, cause: usize, effect: usize) -> Identification {
    let Some(back_door) = BackDoor::new(graph, cause, effect) else {
        return Identification::NoCausalPath;
    };
    match back_door.minimal_set() {
        Some(set) => Identification::Adjustment(set),
        None if has_hedge(graph, cause, effect) => Identification::NotIdentifiable,
        None => Identification::BeyondAdjustment,
    }
}

/// The adjustment criterion of Shpitser, VanderWeele and Robins (2010), in the constructive form of
/// van der Zander, Liśkiewicz and Textor (2014).
pub(super) struct BackDoor {
    cause: usize,
    effect: usize,
    /// The graph without the first edge of each causal path.
    cut: Admg,
    /// The variables after the cause on its directed paths to the effect.
    on_path: Vec<usize>,
    forbidden: Vec<bool>,
}

impl BackDoor {
    /// `None` if there is no causal path.
    pub(super) fn new(graph: &Admg, cause: usize, effect: usize) -> Option<Self> {
        let (below, above) = (graph.descendants(&[cause]), graph.ancestors(&[effect]));
        let variables = 0..graph.variables();
        let on_path: Vec<_> =
            variables.clone().filter(|&v| v != cause && below[v] && above[v]).collect();
        if on_path.is_empty() {
            return None;
        }
        let mut forbidden = graph.descendants(&on_path);
        forbidden[cause] = true;
        // Only ancestors of the effect are ever adjusted for, so the rest cannot open a path.
        let mut cut = Admg::new(graph.variables());
        for to in variables.filter(|&v| above[v]) {
            for &from in graph.parents(to).iter().filter(|&&from| from != cause) {
                cut.add_acyclic(from, to);
            }
            for &spouse in graph.spouses(to).iter().filter(|&&spouse| above[spouse]) {
                cut.add_bidirected(spouse, to).expect("the ends come from a graph of this size");
            }
        }
        Some(Self { cause, effect, cut, on_path, forbidden })
    }

    fn is_blocked_by(&self, set: &[usize]) -> bool {
        self.cut.separated(self.cause, self.effect, set)
    }

    /// A valid set with nothing to spare, if any set is valid.
    pub(super) fn minimal_set(&self) -> Option<Vec<usize>> {
        if self.is_blocked_by(&[]) {
            return Some(Vec::new());
        }
        let ancestors = self.cut.ancestors(&[self.cause, self.effect]);
        let mut set: Vec<_> =
            (0..ancestors.len()).filter(|&v| ancestors[v] && !self.forbidden[v]).collect();
        if !self.is_blocked_by(&set) {
            return None;
        }
        for at in (0..set.len()).rev() {
            let variable = set.remove(at);
            if !self.is_blocked_by(&set) {
                set.insert(at, variable);
            }
        }
        Some(set)
    }

    /// The other parents of the causal paths, if they are a valid set. In a DAG none gives a
    /// narrower interval (Henckel, Perković and Maathuis 2022).
    pub(super) fn efficient_set(&self) -> Option<Vec<usize>> {
        let parents = self.on_path.iter().flat_map(|&v| self.cut.parents(v));
        let mut set: Vec<_> = parents.copied().filter(|&v| !self.forbidden[v]).collect();
        set.sort_unstable();
        set.dedup();
        self.is_blocked_by(&set).then_some(set)
    }
}

/// Whether the ID algorithm fails (Tian and Pearl 2002; Shpitser and Pearl 2006).
fn has_hedge(graph: &Admg, cause: usize, effect: usize) -> bool {
    let ancestors = |of: &[usize], within: &[usize]| closure(of, within, |v| graph.parents(v));
    let district = |of: &[usize], within: &[usize]| closure(of, within, |v| graph.spouses(v));
    let all: Vec<_> = (0..graph.variables()).collect();
    let others: Vec<_> = all.iter().copied().filter(|&v| v != cause).collect();
    let relevant = ancestors(&[effect], &others);
    relevant.iter().any(|&member| {
        let wanted = district(&[member], &relevant);
        let mut known = district(&wanted, &all);
        loop {
            let above = ancestors(&wanted, &known);
            if above == wanted || above == known {
                return above != wanted;
            }
            known = district(&wanted, &above);
        }
    })
}

/// The variables reached from `start` by `next` without leaving `within`. All are ascending.
fn closure<'g>(
    start: &[usize],
    within: &[usize],
    next: impl Fn(usize) -> &'g [usize],
) -> Vec<usize> {
    let mut seen = vec![false; within.len()];
    let mut pending = start.to_vec();
    while let Some(variable) = pending.pop() {
        if let Ok(at) = within.binary_search(&variable)
            && !std::mem::replace(&mut seen[at], true)
        {
            pending.extend(next(variable));
        }
    }
    within.iter().zip(seen).filter(|(_, seen)| *seen).map(|(&v, _)| v).collect()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;

    use super::Identification::*;
    use super::*;

    fn graph(size: usize, directed: &[(usize, usize)], hidden: &[(usize, usize)]) -> Admg {
        let mut graph = Admg::from_directed(size, directed.iter().copied()).unwrap();
        hidden.iter().for_each(|&(a, b)| graph.add_bidirected(a, b).unwrap());
        graph
    }

    #[test]
    fn textbook_graphs_get_their_known_verdicts() {
        let chain = [(0, 1), (1, 2), (2, 3)];
        let front_door = graph(3, &chain[..2], &[(0, 2)]);
        assert_eq!(identify(&front_door, 0, 2), BeyondAdjustment);
        assert_eq!(identify(&front_door, 1, 2), Adjustment(vec![0]));
        assert_eq!(identify(&front_door, 2, 0), NoCausalPath);
        let napkin = graph(4, &chain, &[(0, 2), (0, 3)]);
        assert_eq!(identify(&napkin, 2, 3), BeyondAdjustment);
        let instrument = graph(3, &chain[..2], &[(1, 2)]);
        assert_eq!(identify(&instrument, 1, 2), NotIdentifiable);
        let m_bias = graph(3, &[(0, 1)], &[(0, 2), (1, 2)]);
        assert_eq!(identify(&m_bias, 0, 1), Adjustment(vec![]));
        // Pearl's Causality, figure 3.9(c).
        let confounded_mediator = graph(3, &[(0, 1), (1, 2), (0, 2)], &[(0, 1)]);
        assert_eq!(identify(&confounded_mediator, 0, 2), NotIdentifiable);
    }

    #[test]
    fn variables_beyond_the_graph_have_no_path() {
        assert_eq!(identify(&graph(2, &[(0, 1)], &[]), 7, 1), NoCausalPath);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_set_is_found_whenever_pearls_back_door_criterion_has_one(
            kinds in proptest::collection::vec(0..8u8, 15),
        ) {
            let of_kinds = |wanted: &[u8]| -> Vec<(usize, usize)> {
                let pairs = (0..6).tuple_combinations().zip(&kinds);
                pairs.filter(|(_, kind)| wanted.contains(kind)).map(|(pair, _)| pair).collect()
            };
            let (directed, hidden) = (of_kinds(&[0, 1, 2, 3]), of_kinds(&[3, 4]));
            let whole = graph(6, &directed, &hidden);
            let (cause, effect) = (3, 5);
            prop_assume!(whole.descendants(&[cause])[effect]);
            let kept: Vec<_> = directed.into_iter().filter(|edge| edge.0 != cause).collect();
            let cut = graph(6, &kept, &hidden);
            let blocks = |set: &[usize]| cut.separated(cause, effect, set);
            let allowed = [0, 1, 2, 4].into_iter().filter(|&v| !whole.descendants(&[cause])[v]);
            let exists = allowed.powerset().any(|set| blocks(&set));
            match identify(&whole, cause, effect) {
                Adjustment(set) => prop_assert!(blocks(&set) && !has_hedge(&whole, cause, effect)),
                _ => prop_assert!(!exists),
            }
        }
    }
}
