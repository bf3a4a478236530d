//! coverage.py's JSON or LCOV, with JUnit XML.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [coverage, junit] = etiology_fuzz::files(["coverage", "junit.xml"], data);
    if let Ok(run) = etiology_formats::coverage::read(&[coverage], &[junit]) {
        assert_eq!(run.spectrum.tallies().len(), run.spectrum.component_count());
    }
});
