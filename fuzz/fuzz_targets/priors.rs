//! Components' names, a stack trace and a diff.

#![no_main]

use etiology_evidence::priors::{Changes, Priors};
use etiology_spectra::{Failure, HitSpectrum, Outcome, SuiteRun};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut parts = text.splitn(3, "\n----\n");
    let [names, trace, diff] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let mut spectrum = HitSpectrum::new();
    spectrum.record("test", Outcome::Fail, names.lines()).unwrap();
    let mut run = SuiteRun::from(spectrum);
    run.failures.push(Failure { test: "test".to_owned(), text: trace.to_owned() });
    let priors = Priors::new(&run, &Changes::from_diff(diff));
    assert!(priors.factors().iter().all(|factor| factor.is_finite() && *factor > 0.0));
});
