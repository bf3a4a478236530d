//! OTLP JSON, Jaeger JSON and span CSV, through to the analysis.

#![no_main]

use etiology_evidence::traces::{Options, Spans, Window};
use etiology_formats::{Hints, spans};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (path, mut all) = (etiology_fuzz::file("spans", data), Spans::new());
    if spans::read(&path, &Hints::default(), Window::Incident, &mut all).is_ok() {
        for service in all.analyse(&Options::new()).unwrap().services {
            etiology_fuzz::assert_probability(service.probability);
        }
    }
});
