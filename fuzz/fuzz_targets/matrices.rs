//! TCM, MHS2, hypergraphs and stored test runs.

#![no_main]

use etiology_evidence::priors::{Changes, Priors};
use etiology_formats::{coverage, hypergraph};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let path = etiology_fuzz::file("matrix", data);
    drop(hypergraph::read(&path));
    drop(coverage::read_mhs2(&path));
    if let Ok(run) = coverage::read(&[path], &[]) {
        let priors = Priors::new(&run, &Changes::default());
        assert_eq!(priors.factors().len(), run.spectrum.tallies().len());
    }
});
