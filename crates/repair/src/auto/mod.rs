//! The default method: Bayesian optimisation that ends in the smallest repair and its causes.

mod acquisition;
mod attribution;
mod conclusion;
mod explanation;
mod noise;
mod one_at_a_time;
mod plan;
mod pruning;
mod search;
mod surrogate;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use self::plan::{Step, explore, is_confirming, is_early};
use self::surrogate::{Effort, Learner, Surrogate};
use crate::space::Point;
use crate::standings::Standings;
use crate::{Diagnosis, Error, Evidence, Method, Proposal, Stop};

/// A step allows for no more open questions than this, or a batch's work would grow with its cube.
const MOST_ASSUMED: usize = 64;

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
        // The latest, and the earlier ones at even steps.
        let open: Vec<_> = open.rev().collect();
        let (latest, earlier) = open.split_at(open.len().min(MOST_ASSUMED / 2));
        let earlier = earlier.iter().step_by(earlier.len().div_ceil(MOST_ASSUMED / 2).max(1));
        let assumed: Vec<_> = latest.iter().chain(earlier).rev().map(|p| assume(p)).collect();
        let informed = (!assumed.is_empty())
            .then(|| self.learner.clone().fit(evidence, &assumed, Effort::None));
        let surrogate = informed.as_ref().and_then(Option::as_ref).unwrap_or(surrogate);
        Step { surrogate, standings: &standings, chosen, hints: &mut self.hints }
            .choose(&mut self.rng)
    }
}

impl Method for Auto {
    fn propose(&mut self, evidence: &Evidence, count: usize) -> Result<Proposal, Error> {
        // What is confirmed must be what the diagnosis will choose, so it is judged as carefully.
        let noisy = || Standings::new(evidence).is_some_and(|standings| standings.is_noisy());
        let surrogate = match is_confirming(evidence, 0) && noisy() {
            true => Learner::new(self.seed).fit(evidence, &[], Effort::Thorough),
            false => self.learner.fit(evidence, &[], Effort::Follow),
        };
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
