//! Every method obeys background knowledge, even where the data disagree.

use etiology_causal::{Discovery, Knowledge, Mark, Method};
use etiology_table::{Column, Roles, Table};
use rand::seq::SliceRandom;

use crate::simulation::*;

#[test]
fn random_knowledge_holds_in_every_method() {
    for seed in 0..15 {
        let mut world = World::new(seed, 300);
        let arcs = world.arcs(9, 16);
        let columns = numbered(world.linear(9, &arcs));
        let mut names: Vec<String> = (0..9).map(name).collect();
        names.shuffle(&mut world.rng);
        let pair = |a: usize, b: usize| (names[a].clone(), names[b].clone());
        let mut roles = Roles::new().options(&names[..2]).minimize(&names[7]).maximize(&names[8]);
        roles.tiers = vec![names[2..4].to_vec(), names[4..6].to_vec()];
        roles.require = vec![pair(3, 5), pair(6, 0)];
        roles.forbid = vec![pair(2, 6), pair(6, 2), pair(1, 7), pair(3, 4)];
        let table = Table::new(columns.clone()).unwrap();
        let knowledge = Knowledge::from_roles(&table, &roles).unwrap();
        let at = |index: usize| table.position(&names[index]).unwrap();
        for method in METHODS {
            let found = discover(Discovery::new(method), &columns, &roles).1;
            let graph = found.graph();
            for (a, b) in
                graph.edges().flat_map(|edge| [(edge.from, edge.to), (edge.to, edge.from)])
            {
                assert!(
                    knowledge.allows(a, b) || graph.mark(b, a) == Some(Mark::Arrow),
                    "{method:?} {seed}"
                );
            }
            assert!(
                found.admg().parents(at(5)).contains(&at(3))
                    && found.admg().parents(at(0)) == [at(6)]
            );
            assert_eq!(graph.mark(at(5), at(3)), Some(Mark::Tail));
            assert!(
                !graph.adjacent(at(2), at(6))
                    && !graph.adjacent(at(1), at(7))
                    && !graph.adjacent(at(0), at(1))
            );
        }
    }
}

#[test]
fn objectives_that_move_together_share_a_hidden_cause() {
    let mut world = World::new(31, 800);
    let (a, hidden) = (world.sum(&[]), world.sum(&[]));
    let (y, z) = (world.sum(&[(1.0, &a), (1.5, &hidden)]), world.sum(&[(1.5, &hidden)]));
    let (columns, roles) =
        (named("a y z", [a, y, z]), Roles::new().options(["a"]).minimize("y").minimize("z"));
    for method in [Method::BossFci, Method::Fci, Method::Cadet] {
        assert_eq!(discover(Discovery::new(method), &columns, &roles).0, ["a --> y", "y <-> z"]);
    }
}

#[test]
fn a_required_edge_holds_for_a_constant_column() {
    let mut columns = World::new(32, 200).clean();
    columns.push(Column::numeric("k", vec![1.0; 200]));
    let mut roles = Roles::new();
    roles.require.push(("k".into(), "d".into()));
    assert!(discover(Discovery::default(), &columns, &roles).0.contains(&"k --> d".into()));
}
