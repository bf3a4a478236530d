//! Stored goodness models and state spectra. What loads survives being saved and loaded again.

#![no_main]

use etiology_bayes_rank::GoodnessModels;
use etiology_spectra::StateSpectrum;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(models) = etiology_formats::states::load_models(&etiology_fuzz::file("m.json", data))
    {
        let saved = serde_json::to_string(&models).unwrap();
        let again: GoodnessModels = serde_json::from_str(&saved).unwrap();
        assert_eq!(serde_json::to_string(&again).unwrap(), saved);
        for (_, model) in models.iter() {
            etiology_fuzz::assert_probability(model.goodness(1.0));
        }
    }
    if let Ok(spectrum) = serde_json::from_slice::<StateSpectrum>(data) {
        spectrum.hits().unwrap();
    }
});
