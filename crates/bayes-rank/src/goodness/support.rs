//! How far a component's model speaks for it as the cause of a spectrum's failures.

use std::collections::BTreeMap;

use etiology_numeric::ln_1m_exp;
use etiology_spectra::StateSpectrum;

use super::{Goodness, GoodnessModels};

/// The share of transactions that may fail for other reasons.
const LEAK: f64 = 0.01;
/// Transactions are not independent, and a state can predict failures that it does not cause.
const MAX_SUPPORT: f64 = 20.0;

impl GoodnessModels {
    /// A factor from 1 to 20 on the prior of `component`, for a diagnosis that rests on other evidence.
    ///
    /// It is how much better the model predicts which of the component's transactions fail than an
    /// unknown constant rate does. It is never below 1, since a component can fail in a new way.
    pub fn support(&self, component: &str, spectrum: &StateSpectrum) -> f64 {
        let Some((model, activations)) = self.get(component).zip(spectrum.activations(component))
        else {
            return 1.0;
        };
        let mut ln_passes = BTreeMap::new();
        let each = activations.transactions().iter().zip(model.ln_goodness(activations.states()));
        for (&transaction, ln_goodness) in each {
            *ln_passes.entry(transaction as usize).or_insert((-LEAK).ln_1p()) += ln_goodness;
        }
        let (mut ln_factor, mut seen) = (0.0, [0.0_f64; 2]);
        for (transaction, ln_pass) in ln_passes {
            let failed = spectrum.outcomes()[transaction].is_fail();
            // Jeffreys' prior, one outcome at a time.
            let by_rate = (seen[usize::from(failed)] + 0.5) / (seen[0] + seen[1] + 1.0);
            ln_factor += if failed { ln_1m_exp(ln_pass) } else { ln_pass } - by_rate.ln();
            seen[usize::from(failed)] += 1.0;
        }
        if seen[1] == 0.0 { 1.0 } else { ln_factor.exp().clamp(1.0, MAX_SUPPORT) }
    }
}
