//! The default method: Bayesian optimisation that ends in the smallest repair and its causes.

mod acquisition;
mod attribution;
mod conclusion;
mod explanation;
mod noise;
mod plan;
mod search;
mod surrogate;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use self::plan::{Step, explore, is_early};
use self::surrogate::{Effort, Learner, Surrogate};
use crate::space::Point;
use crate::standings::Standings;
use crate::{Diagnosis, Error, Evidence, Method, Proposal, Stop};

/// The default [`Method`].
///
/// It learns each objective as a mixture of Gaussian processes and measures where the expected
/// improvement is greatest. The last runs go to finding fewer changes that do as well, and to
/// confirming them if the system is noisy. It names causes only where the data beats noise.
#[derive(Clone, Debug)]
pub struct Auto {
    seed: u64,
    rng: Xoshiro256PlusPlus,
    learner: Learner,
    hints: Vec<Point>,
}

impl Auto {
    /// The same seed and calls give the same answers.
    pub fn new(seed: u64) -> Self {
        let rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self { seed, rng, learner: Learner::new(seed), hints: Vec::new() }
    }

    /// The next of a batch. Whatever is asked for and not yet told is assumed to turn out as
    /// `surrogate` expects, so that a batch does not ask one question several times.
    fn next(&mut self, surrogate: &Surrogate, chosen: &[Point]) -> Result<Point, Stop> {
        let evidence = surrogate.evidence;
        let mut standings = Standings::new(evidence).ok_or(Stop::Converged)?;
        noise::discount_luck(&mut standings, surrogate);
        let open = evidence.pending.iter().chain(chosen).filter(|p| evidence.trial(p).is_none());
        let floor = standings.best().map(|best| best.expected.clone());
        let assume = |point: &Point| {
            let cost = |k: usize| {
                let expected = surrogate.estimate(k, point).value;
                floor.as_ref().map_or(expected, |best| expected.max(best[k]))
            };
            (point.clone(), (0..evidence.objectives.len()).map(cost).collect())
        };
        let assumed: Vec<_> = open.map(assume).collect();
        let informed = (!assumed.is_empty()).then(|| self.learner.clone().fit(evidence, &assumed, Effort::None));
        let surrogate = informed.as_ref().and_then(Option::as_ref).unwrap_or(surrogate);
        Step { surrogate, standings: &standings, chosen, hints: &mut self.hints }.choose(&mut self.rng)
    }
}

impl Method for Auto {
    fn propose(&mut self, evidence: &Evidence, count: usize) -> Result<Proposal, Error> {
        let surrogate = self.learner.fit(evidence, &[], Effort::Follow);
        let mut chosen = Vec::new();
        while chosen.len() < count {
            let next = match surrogate.as_ref().filter(|_| !is_early(evidence, chosen.len())) {
                Some(surrogate) => self.next(surrogate, &chosen),
                None => explore(evidence, &chosen, &mut self.rng).ok_or(Stop::Exhausted),
            };
            match next {
                Ok(point) => chosen.push(point),
                Err(stop) if chosen.is_empty() => return Ok(Proposal::Stop(stop)),
                Err(_) => break,
            }
        }
        Ok(Proposal::Measure(chosen.iter().map(|point| evidence.space.decode(point)).collect()))
    }

    fn diagnose(&mut self, evidence: &Evidence) -> Result<Diagnosis, Error> {
        conclusion::diagnose(evidence, self.seed)
    }
}

struct Knobs { doubt: f64, lead: usize, patience: usize, burn: f64, sweeps: f64, decay: f64, cap: usize, effort: usize, acq: usize, thrift: f64, leap: f64, widen: f64, noisy: f64, confirm: f64, shrink: f64, hope: f64, share: f64, gate: f64, members: bool }
fn knobs() -> &'static Knobs {
    static K: std::sync::LazyLock<Knobs> = std::sync::LazyLock::new(|| {
        let k = |n: &str, d: f64| etiology_causal::structural::process::knob(n, &[d])[0];
        Knobs { doubt: k("DOUBT", 0.15), lead: k("LEAD", 1.) as usize, patience: k("PATIENCE", 1.) as usize, burn: k("BURN", 20.), sweeps: k("SWEEPS", 2.), decay: k("DECAY", 2.), cap: k("CAP", 12.) as usize, effort: k("EFFORT", 20.) as usize, acq: k("ACQ", 2.) as usize,
          thrift: k("THRIFT", 1.), leap: k("LEAP", 1.), widen: k("WIDEN", 1.), noisy: k("NOISY", 1.5), confirm: k("CONFIRM", 0.125), shrink: k("SHRINK", 0.28), hope: k("HOPE", 0.03), share: k("SHARE", 0.035), gate: k("GATE", 4.), members: k("MEMBERS", 0.) > 0. }
    });
    &K
}
