//! GZoltar's three files.

#![no_main]

use etiology_evidence::priors::{Changes, Priors};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    etiology_fuzz::files(["matrix.txt", "spectra.csv", "tests.csv"], data);
    if let Ok(run) = etiology_formats::gzoltar::read(etiology_fuzz::folder()) {
        let priors = Priors::new(&run, &Changes::default());
        assert_eq!(priors.factors().len(), run.spectrum.tallies().len());
    }
});
