//! State spectra and feedback as CSV.

#![no_main]

use etiology_formats::{Hints, states};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let path = etiology_fuzz::file("states.csv", data);
    drop(states::read_feedback(&path, &Hints::default()));
    if let Ok(spectrum) = states::read_spectrum(&path, &Hints::default()) {
        assert_eq!(spectrum.hits().unwrap().runs().len(), spectrum.outcomes().len());
        states::write_spectrum(&spectrum, &mut Vec::new()).unwrap();
    }
});
