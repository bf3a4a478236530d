use etiology_bayes_rank::{CandidateGenerator, Conflicts, Mmcs, Staccato, Stop};
use itertools::Itertools;
use proptest::prelude::*;

const VERTICES: usize = 9;

fn hypergraphs() -> impl Strategy<Value = Vec<Vec<usize>>> {
    let few = prop::collection::vec(prop::collection::vec(0..VERTICES, 1..5), 0..8);
    prop_oneof![few, prop::collection::vec(prop::collection::vec(0..VERTICES, 4..9), 60..140)]
}

fn brute_force(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let hits =
        |set: usize| edges.iter().all(|edge| edge.iter().any(|vertex| set >> vertex & 1 == 1));
    let members = |set: usize| (0..VERTICES).filter(move |vertex| set >> vertex & 1 == 1);
    let minimal = (0..1 << VERTICES)
        .filter(|&set| hits(set) && members(set).all(|vertex| !hits(set ^ 1 << vertex)));
    minimal.map(|set| members(set).collect()).sorted().collect()
}

fn sorted(generator: &impl CandidateGenerator, edges: &[Vec<usize>]) -> (Vec<Vec<usize>>, Stop) {
    let (sets, stop) = generator.sets(&Conflicts::new(edges)).unwrap();
    (sets.into_iter().sorted().collect(), stop)
}

proptest! {
    #![proptest_config(super::seeded(200))]

    #[test]
    fn both_searches_find_the_sets_of_brute_force(edges in hypergraphs()) {
        let expected = (brute_force(&edges), Stop::Complete);
        prop_assert_eq!(&sorted(&Mmcs::default(), &edges), &expected);
        prop_assert_eq!(&sorted(&Staccato::exhaustive(), &edges), &expected);
        prop_assert_eq!(&sorted(&Staccato::default(), &edges), &expected);
        let (count, _) = Mmcs::default().count(&Conflicts::new(&edges), None).unwrap();
        prop_assert_eq!(count, expected.0.len().into());
    }

    #[test]
    fn a_cut_off_search_finds_only_minimal_sets_and_says_so(edges in hypergraphs(), cut in 0..4_usize) {
        let all = brute_force(&edges);
        let (some, stop) = sorted(&Staccato::default().limit(cut), &edges);
        prop_assert!(some.iter().all_unique() && some.iter().all(|set| all.contains(set)));
        prop_assert!(some.len() >= cut.min(all.len()));
        prop_assert_eq!(stop == Stop::Complete, some == all);

        let small = all.iter().filter(|set| set.len() <= cut).cloned().collect_vec();
        for (some, stop) in [sorted(&Mmcs::default().max_size(cut), &edges), sorted(&Staccato::default().max_size(cut), &edges)] {
            prop_assert_eq!(&some, &small);
            prop_assert!(stop == Stop::Size || some == all);
        }
    }
}

#[test]
fn an_empty_conflict_cannot_be_hit() {
    let edges = [vec![1], vec![]];
    assert_eq!(sorted(&Mmcs::default(), &edges), (vec![], Stop::Complete));
    assert_eq!(sorted(&Staccato::default(), &edges), (vec![], Stop::Complete));
}

#[test]
fn counts_beyond_a_machine_word_are_exact() {
    let tens = (0..50).map(|edge| (10 * edge..10 * edge + 10).collect_vec());
    let (count, stop) = Mmcs::default().count(&Conflicts::new(tens), None).unwrap();
    assert_eq!((count.to_string(), stop), (format!("1{}", "0".repeat(50)), Stop::Complete));
}

#[test]
fn a_hopeless_search_ends_at_its_effort() {
    let triangles = (0..40)
        .flat_map(|at| [[0, 1], [1, 2], [0, 2]].map(|edge| edge.map(|vertex| 3 * at + vertex)));
    let conflicts = Conflicts::new(triangles);
    assert_eq!(Mmcs::default().effort(100_000).count(&conflicts, None).unwrap().1, Stop::Effort);
    let (sets, stop) = Staccato::default().limit(5).sets(&conflicts).unwrap();
    assert_eq!((sets.len(), sets[0].len(), stop), (5, 80, Stop::Limit));
}

#[test]
fn the_deepest_search_fits_the_stack() {
    let forced = |count: usize| Conflicts::new((0..count).map(|vertex| [vertex]));
    assert_eq!(Mmcs::default().count(&forced(2_000), None).unwrap(), (1_u8.into(), Stop::Complete));
    assert_eq!(Staccato::default().count(&forced(2_000), None).unwrap().0, 1_u8.into());
    assert_eq!(Mmcs::default().count(&forced(2_001), None).unwrap().1, Stop::Size);
}
