//! The default method.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::{Diagnosis, Error, Evidence, Method, Proposal, Stop};

/// The default [`Method`]. So far it measures at random.
#[derive(Debug)]
pub struct Auto {
    rng: Xoshiro256PlusPlus,
}

impl Auto {
    /// The same seed and calls give the same answers.
    pub fn new(seed: u64) -> Self {
        Self { rng: Xoshiro256PlusPlus::seed_from_u64(seed) }
    }
}

impl Method for Auto {
    fn propose(&mut self, evidence: &Evidence, _: usize) -> Result<Proposal, Error> {
        let mut draws = (0..1000).filter_map(|_| evidence.space.sample(&mut self.rng));
        let new = draws.find(|configuration| !evidence.is_known(configuration));
        Ok(new.map_or(Proposal::Stop(Stop::Exhausted), |new| Proposal::Measure(vec![new])))
    }

    fn diagnose(&mut self, evidence: &Evidence) -> Result<Diagnosis, Error> {
        Diagnosis::new(evidence)
    }
}
