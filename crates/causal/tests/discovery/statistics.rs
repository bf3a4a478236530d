//! Tests and scores against textbook values and laws.

use etiology_causal::{
    Bdeu, Bic, Categories, Correlations, FisherExact, FisherZ, GSquared, IndependenceTest,
    LocalScore,
};
use etiology_table::{Column, Table};
use itertools::Itertools;
use rand::RngExt;

use crate::simulation::*;

/// Columns x, y and stratum, from one 2 by 2 table of counts for each stratum.
fn counted(strata: &[[usize; 4]]) -> Categories {
    let cells = strata.iter().enumerate().flat_map(|(stratum, counts)| {
        counts.iter().enumerate().flat_map(move |(cell, &count)| {
            std::iter::repeat_n([cell / 2, cell % 2, stratum], count)
        })
    });
    let columns = (0..3).map(|column| cells.clone().map(|row| row[column] as f64).collect());
    Categories::of(&Table::new(named("x y z", columns)).unwrap()).unwrap()
}

#[test]
fn the_lady_tasting_tea_has_fishers_p_value() {
    let p = |strata, given| FisherExact::new(&counted(strata)).p_value(0, 1, given).unwrap();
    assert!((p(&[[3, 1, 1, 3]], &[]) - 34.0 / 70.0).abs() < 1e-12);
    // Each stratum is at one of its two extremes.
    assert!((p(&[[4, 0, 0, 4], [0, 4, 4, 0]], &[2]) - (2.0f64 / 70.0).powi(2)).abs() < 1e-12);
}

#[test]
fn g_squared_has_its_closed_form_and_no_answer_for_determined_variables() {
    // G² is 40 ln 2 on two degrees of freedom, whose tail is exp(−G²/2).
    let data = counted(&[[5, 0, 0, 5], [5, 0, 0, 5]]);
    assert!(
        (GSquared::new(&data).p_value(0, 1, &[2]).unwrap() / 0.5f64.powi(20) - 1.0).abs() < 1e-9
    );
    assert_eq!(GSquared::new(&data).p_value(0, 2, &[1]), None);
}

#[test]
fn fisher_z_is_uniform_without_dependence_for_numbers_and_categories() {
    let mut world = World::new(41, 60);
    let mut below = [0, 0];
    for _ in 0..400 {
        let mut columns = named("x z y", world.linear(3, &[(0, 1), (1, 2)]));
        columns.push(Column::categorical(
            "c",
            (0..60).map(|_| Some(["u", "v", "w"][world.rng.random_range(0..3)])),
        ));
        let data = Correlations::of(&Table::new(columns).unwrap()).unwrap();
        for (count, other) in below.iter_mut().zip([2, 3]) {
            *count += usize::from(FisherZ::new(&data).p_value(0, other, &[1]).unwrap() < 0.25);
        }
    }
    assert!(below.iter().all(|count| (75..125).contains(count)), "{below:?}");
}

#[test]
fn fisher_z_has_no_answer_without_rows_to_spare() {
    let data =
        Correlations::of(&Table::new(numbered(World::new(42, 5).linear(4, &[]))).unwrap()).unwrap();
    let test = FisherZ::new(&data);
    assert!(test.p_value(0, 1, &[2]).is_some());
    assert_eq!([test.p_value(0, 1, &[2, 3]), test.p_value(0, 9, &[])], [None, None]);
}

#[test]
fn equivalent_graphs_score_alike_and_shortcuts_agree_with_the_score() {
    let mut world = World::new(43, 400);
    let arcs = world.arcs(5, 7);
    let coarse = world
        .linear(5, &arcs)
        .iter()
        .map(|c| c.iter().map(|v| v.round().clamp(-1.0, 1.0)).collect())
        .collect();
    let mut columns = numbered(coarse);
    columns[4] = Column::categorical(
        "text",
        columns[4].values().iter().map(|&v| Some(["u", "v", "w"][(v + 1.0) as usize])),
    );
    let table = Table::new(columns).unwrap();
    let (correlations, categories) =
        (Correlations::of(&table).unwrap(), Categories::of(&table).unwrap());
    for score in [&Bic::new(&correlations) as &dyn LocalScore, &Bdeu::new(&categories)] {
        for [a, b, c] in (0..5).permutations(3).map(|p| [p[0], p[1], p[2]]) {
            let gain = |to, from| score.score(to, &[c, from]) - score.score(to, &[c]);
            assert!((gain(a, b) - gain(b, a)).abs() < 1e-8);
            assert!(
                (score.gains(a, &[c], &[b]).first().map_or(0.0, |g| g.1) - gain(a, b).max(0.0))
                    .abs()
                    < 1e-8
            );
            let family = score.select(a, &(0..5).filter(|&v| v != a).collect_vec(), 1);
            assert!((family.score - score.score(a, &family.parents)).abs() < 1e-8);
        }
    }
}
