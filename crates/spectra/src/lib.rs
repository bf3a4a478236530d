//! Hit, state and feedback spectra: what ran in each passing and failing run.

pub mod state;
