//! With a test that never errs, FCI agrees with the definition of an ancestral graph.

use etiology_causal::{Admg, DSeparation, Fci, IndependenceTest, Knowledge, Mark};
use itertools::Itertools;
use rand::seq::SliceRandom;

use crate::simulation::World;

#[test]
fn edges_join_inseparable_pairs_and_marks_tell_ancestry() {
    let mut decided = 0;
    for seed in 0..150 {
        let mut world = World::new(seed, 0);
        let mut label = (0..10).collect_vec();
        label.shuffle(&mut world.rng);
        let dag = Admg::from_directed(
            10,
            world.arcs(10, 13).into_iter().map(|(a, b)| (label[a], label[b])),
        )
        .unwrap();
        let hidden = [7, 8, 9];
        let (latent, selection) = hidden.split_at(3 - usize::from(seed % 3 == 0));
        let oracle = DSeparation::new(&dag, latent, selection).unwrap();
        let pag = Fci::new().effort(None).run(&oracle, &Knowledge::none(7)).unwrap().graph;
        for (a, b) in (0..7).cartesian_product(0..7).filter(|(a, b)| a != b) {
            let separable = (0..7)
                .filter(|z| ![a, b].contains(z))
                .powerset()
                .any(|given| oracle.p_value(a, b, &given) == Some(1.0));
            assert_eq!(pag.adjacent(a, b), !separable, "seed {seed}");
            let is_ancestor = dag.ancestors(&[selection, &[b]].concat())[a];
            if let Some(mark @ (Mark::Tail | Mark::Arrow)) = pag.mark(b, a) {
                assert_eq!(mark == Mark::Tail, is_ancestor, "seed {seed}");
                decided += 1;
            }
        }
    }
    assert!(decided > 500);
}
