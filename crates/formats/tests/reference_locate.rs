//! Rankings and hitting sets against other tools' output and real bugs.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use etiology_bayes_rank::{
    Barinel, CandidateGenerator, Conflicts, Diagnoser, Mmcs, NoisyOr, Observations, Ranking,
    Similarity, Staccato, Stop,
};
use etiology_evidence::priors::{Changes, Priors};
use etiology_formats::{coverage, gzoltar, hypergraph};
use etiology_spectra::HitSpectrum;
use itertools::Itertools;

fn within(variable: &str, path: &str) -> PathBuf {
    Path::new(&std::env::var_os(variable).expect(variable)).join(path)
}

fn sample(path: &str) -> PathBuf {
    within("ETIOLOGY_SHARED", "data/locate/formats").join(path)
}

fn sets(generator: &impl CandidateGenerator, conflicts: &Conflicts) -> BTreeSet<Vec<usize>> {
    let (sets, _) = generator.sets(conflicts).unwrap();
    assert!(sets.iter().all_unique());
    sets.into_iter().collect()
}

#[test]
#[ignore = "needs the reference data"]
fn ochiai_equals_gzoltars_own_ranking() {
    for folder in ["gzoltar-1.7/calculator", "gzoltar-1.7/action"].map(sample) {
        let spectrum = gzoltar::read(&folder).unwrap().spectrum;
        let scores =
            Similarity::Ochiai.diagnose(&Observations::from_hits(&spectrum)).unwrap().scores();
        let theirs = fs::read_to_string(folder.join("ochiai.ranking.csv")).unwrap();
        assert_eq!(theirs.lines().count(), scores.len() + 1);
        for (name, score) in theirs.lines().skip(1).filter_map(|line| line.rsplit_once(';')) {
            let ours = scores[spectrum.component_index(name).unwrap()];
            assert!((ours - score.parse::<f64>().unwrap()).abs() < 1e-14, "{name}");
        }
    }
    let tallies = |folder| gzoltar::read(&sample(folder)).unwrap().spectrum.tallies();
    assert_eq!(tallies("gzoltar-old"), tallies("gzoltar-1.7/calculator"));
}

#[test]
#[ignore = "needs the reference data"]
fn hitting_sets_equal_those_of_mhs2() {
    let spectra = coverage::read_mhs2(&sample("mhs2/in.txt")).unwrap();
    let output = fs::read_to_string(sample("mhs2/out.txt")).unwrap();
    // Members count from 1; a 0 ends a set, and a second one a spectrum's list.
    let numbers =
        output.split_whitespace().map(|word| word.parse::<usize>().unwrap()).collect_vec();
    let theirs = numbers
        .split(|&number| number == 0)
        .map(|set| set.iter().map(|member| member - 1).sorted().collect_vec());
    let theirs = theirs.collect_vec();
    assert_eq!(spectra.len(), 30);
    let mut lists = theirs.split(Vec::is_empty);
    for spectrum in &spectra {
        let (conflicts, expected) =
            (Conflicts::from_spectrum(spectrum), lists.next().unwrap().iter().cloned().collect());
        assert_eq!(sets(&Mmcs::default(), &conflicts), expected);
        assert_eq!(sets(&Staccato::exhaustive(), &conflicts), expected);
        assert!(sets(&Staccato::default().limit(100), &conflicts).is_subset(&expected));
    }
}

#[test]
#[ignore = "needs the reference data"]
fn hitting_sets_are_as_many_as_were_counted() {
    let folder = within("ETIOLOGY_CASES", "hypergraphs");
    for line in fs::read_to_string(folder.join("counts.csv")).unwrap().lines().skip(1) {
        let cells = line.split(',').collect_vec();
        let conflicts = hypergraph::read(&folder.join(cells[0])).unwrap();
        for generator in [&Mmcs::default() as &dyn CandidateGenerator, &Staccato::exhaustive()] {
            let (count, stop) = generator.count(&conflicts, None).unwrap();
            assert_eq!((&*count.to_string(), stop), (cells[3], Stop::Complete), "{line}");
        }
    }
}

/// The chance of a fault among the first 1, 5 and 10 components, with ties broken at random.
fn found(ranking: &Ranking, spectrum: &HitSpectrum, faults: &str) -> [f64; 3] {
    let is_faulty =
        |&component: &usize| faults.lines().contains(&spectrum.component_name(component));
    let rank = ranking
        .suspects
        .iter()
        .find(|suspect| suspect.components.iter().any(is_faulty))
        .unwrap()
        .rank;
    let tied = ranking
        .suspects
        .iter()
        .filter(|suspect| suspect.rank == rank)
        .flat_map(|suspect| &suspect.components);
    let (all, sound) =
        (tied.clone().count(), tied.filter(|component| !is_faulty(component)).count());
    [1_usize, 5, 10].map(|top| {
        let seen = 0..(top + 1).saturating_sub(rank).min(all);
        1.0 - seen
            .map(|drawn| sound.saturating_sub(drawn) as f64 / (all - drawn) as f64)
            .product::<f64>()
    })
}

#[test]
#[ignore = "needs the reference data"]
fn ochiai_gives_the_published_baselines_and_the_default_is_no_worse() {
    let baselines = [
        ("defects4j", [8.1, 26.1, 37.5], [8.1, 26.1, 37.5]),
        ("bugsjar", [3.4, 21.2, 32.3], [8.6, 26.0, 33.6]),
        ("quixbugs", [12.1, 27.1, 32.4], [12.1, 27.1, 32.4]),
    ];
    for (set, published, bar) in baselines {
        let (mut ochiai, mut ours) = ([0.0; 3], [0.0; 3]);
        let cases =
            fs::read_dir(within("ETIOLOGY_CASES", set)).unwrap().map(|entry| entry.unwrap().path());
        for case in cases.filter(|case| case.is_dir()) {
            let faults = fs::read_to_string(case.join("faults.txt")).unwrap();
            let run = if gzoltar::recognises(&case) {
                gzoltar::read(&case)
            } else {
                coverage::read(&[case], &[])
            }
            .unwrap();
            let priors = Priors::new(&run, &Changes::default()).factors().to_vec();
            let observations = Observations::from_hits(&run.spectrum).with_priors(priors).unwrap();
            assert!(!Barinel::default().diagnose(&observations).unwrap().diagnoses.is_empty());
            for (sums, method) in [
                (&mut ochiai, &Similarity::Ochiai as &dyn Diagnoser),
                (&mut ours, &NoisyOr::default()),
            ] {
                let found = found(&method.diagnose(&observations).unwrap(), &run.spectrum, &faults);
                sums.iter_mut().zip(found).for_each(|(sum, found)| *sum += found);
            }
        }
        // The baselines are rounded to one decimal.
        assert!(
            (0..3).all(|top| (ochiai[top] - published[top]).abs() < 0.051),
            "{set}: {ochiai:?}"
        );
        assert!((1..3).all(|top| ours[top] > bar[top] - 0.05), "{set}: {ours:?}");
    }
}
