//! Hit spectra against plain sets.

use std::collections::BTreeSet;

use etiology_spectra::{HitSpectrum, Hits, Outcome, SpectrumError, SuiteRun};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

type Rows = Vec<(bool, Vec<usize>)>;

fn rows() -> impl Strategy<Value = Rows> {
    let hits = prop_oneof![
        prop::collection::vec(0..12_usize, 0..12),
        prop::collection::vec(0..150_usize, 0..6)
    ];
    prop::collection::vec((any::<bool>(), hits), 0..8)
}

fn spectrum(rows: &[(bool, Vec<usize>)]) -> HitSpectrum {
    let mut spectrum = HitSpectrum::new();
    for (failed, hits) in rows {
        spectrum
            .record("run", Outcome::from_failed(*failed), hits.iter().map(usize::to_string))
            .unwrap();
    }
    spectrum
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn hits_are_the_same_set_in_either_storage(set in prop::collection::btree_set(0..200_usize, 0..20)) {
        let mut words = [0_u64; 5];
        set.iter().for_each(|bit| words[bit / 64] |= 1 << (bit % 64));
        let hits: Hits = set.iter().copied().rev().collect();
        prop_assert_eq!(&hits, &Hits::from_bits(&words));
        prop_assert!(hits.iter().eq(set.iter().copied()) && hits.len() == set.len());
        prop_assert!((0..400).all(|index| hits.contains(index) == set.contains(&index)));
    }

    #[test]
    fn components_share_a_group_exactly_when_their_columns_are_equal(rows in rows()) {
        let spectrum = spectrum(&rows);
        let column = |component| spectrum.runs().iter().map(|run| run.hits().contains(component)).collect::<Vec<_>>();
        let (groups, count) = (spectrum.groups(), spectrum.component_count());
        for a in 0..count {
            let equal: Vec<_> = (0..count).filter(|&b| column(a) == column(b)).collect();
            prop_assert_eq!(groups.members(groups.group_of(a)), equal);
        }
        prop_assert_eq!(groups.len(), (0..count).map(column).collect::<BTreeSet<_>>().len());
    }

    #[test]
    fn parts_merged_in_any_bracketing_equal_one_pass(a in rows(), b in rows(), c in rows()) {
        let merged = |mut first: HitSpectrum, second| first.merge(second).map(|()| first).unwrap();
        let whole = spectrum(&[a.clone(), b.clone(), c.clone()].concat());
        prop_assert_eq!(&merged(merged(spectrum(&a), spectrum(&b)), spectrum(&c)), &whole);
        prop_assert_eq!(&merged(spectrum(&a), merged(spectrum(&b), spectrum(&c))), &whole);
    }
}

#[test]
fn a_run_through_an_unknown_component_is_refused() {
    for hits in [vec![1], vec![0, 1, 2, 3], vec![usize::MAX]] {
        let added =
            spectrum(&[(true, vec![0])]).add_run("late", Outcome::Pass, hits.into_iter().collect());
        assert!(matches!(added, Err(SpectrumError::UnknownComponent { count: 1, .. })));
    }
}

#[test]
fn test_code_keeps_its_names_through_a_merge() {
    let mut all = SuiteRun::from(spectrum(&[(false, vec![1, 2])]));
    all.merge(SuiteRun { test_code: vec![0], ..spectrum(&[(true, vec![9, 1])]).into() }).unwrap();
    assert_eq!(all.test_code, [all.spectrum.component_index("9").unwrap()]);
}

#[cfg(feature = "serde")]
#[test]
fn the_stored_form_round_trips_and_a_newer_one_is_refused() {
    let original = spectrum(&[(true, vec![3, 1]), (false, vec![])]);
    let stored = serde_json::to_string(&original).unwrap();
    assert_eq!(serde_json::from_str::<HitSpectrum>(&stored).unwrap(), original);
    let newer =
        serde_json::from_str::<HitSpectrum>(&stored.replace("\"version\":1", "\"version\":2"));
    assert!(newer.unwrap_err().to_string().contains("version 2"));
}
