//! CADET as published (Iqbal, Krishna, Javidian, Ray and Jamshidi, 2020).
//!
//! Each round learns a causal graph from all measurements, ranks its paths to the objectives, tries
//! in the model every value of each option on the best paths, and measures the change with the
//! largest individual treatment effect. Changes from earlier rounds stay.
//!
//! ```
//! use etiology_repair::cadet::Cadet;
//! use etiology_repair::{Configuration, Domain, Outcome, Problem, Session, Space};
//! use etiology_table::Roles;
//!
//! let space = Space::new([("cache", Domain::integers(1, 20)), ("log", Domain::integers(0, 9))])?;
//! let fault = space.configuration([("cache", 1.into()), ("log", 3.into())])?;
//! let problem = Problem::new(space, Roles::new().minimize("latency")).fault(fault);
//! let mut system = |configuration: &Configuration| {
//!     let value = |option| configuration.number(option).unwrap();
//!     Outcome::measured([("latency", 21.0 - value("cache") + 0.1 * (7.0 * value("log")).sin())])
//! };
//!
//! let diagnosis = Session::new(problem, Cadet::new(0))?.budget(50).run(&mut system)?;
//! assert_eq!(diagnosis.causes[0].option, "cache");
//! assert_eq!(diagnosis.repair.configuration.number("cache"), Some(20.0));
//! # Ok::<(), etiology_repair::Error>(())
//! ```

mod ranking;
mod rounds;
mod treatment;

use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use self::ranking::Ranking;
use self::rounds::Rounds;
use self::treatment::treatments;
use crate::standings::{Standings, distance};
use crate::{Diagnosis, Error, Evidence, Method, Proposal, Repair, Stop, Warning};

/// The paper starts from two dozen observations.
const OBSERVATIONS: usize = 24;
/// Without a target, a fault is fixed once it has improved by this part, as in the authors' code.
const FIXED_GAIN: f64 = 0.8;
/// Random draws in which to find a configuration that has not been measured.
const DRAWS: usize = 2000;

/// The published method.
#[derive(Clone, Debug)]
pub struct Cadet {
    seed: u64,
    paths: usize,
}

impl Cadet {
    /// The method with the 25 best paths to each objective.
    pub fn new(seed: u64) -> Self {
        Self { seed, paths: 25 }
    }

    /// Keeps this many paths to each objective. The authors use 3 to 25.
    pub fn paths(self, paths: usize) -> Self {
        Self { paths: paths.max(1), ..self }
    }

    /// More observational data: configurations at random.
    fn observe(&self, evidence: &Evidence, count: usize) -> Proposal {
        let round = (evidence.trials.len() + evidence.pending.len()) as u64;
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(self.seed ^ round.rotate_left(32));
        let (space, draws) = (&evidence.space, DRAWS.saturating_add(count.saturating_mul(10)));
        let points = (0..draws).map(|_| space.draw(rng));
        let fresh = points.filter(|point| space.admits(point) && !evidence.knows(point)).unique();
        // One change from the current configuration would pass for a round, so those come last.
        let rounds = Rounds::new(evidence);
        let current = rounds.as_ref().map(Rounds::current).or(evidence.fault.as_ref());
        let fresh = fresh.sorted_by_key(|point| current.is_some_and(|c| distance(c, point) == 1));
        match fresh.take(count).map(|point| space.decode(&point)).collect_vec() {
            none if none.is_empty() => Proposal::Stop(Stop::Exhausted),
            batch => Proposal::Measure(batch),
        }
    }
}

impl Method for Cadet {
    fn propose(&mut self, evidence: &Evidence, count: usize) -> Result<Proposal, Error> {
        let Some((standings, rounds)) = Standings::new(evidence).zip(Rounds::new(evidence)) else {
            return Ok(self.observe(evidence, count));
        };
        if rounds.have_fixed(&standings) {
            return Ok(Proposal::Stop(Stop::Fixed));
        }
        // At least half of a budget is left for repairs.
        let spare = evidence.remaining.is_none_or(|left| left > evidence.history.len());
        if evidence.trials.len() < OBSERVATIONS
            && spare
            && let observations @ Proposal::Measure(_) = self.observe(evidence, count)
        {
            return Ok(observations);
        }
        let ranking = Ranking::learn(evidence, self.paths, self.seed)?;
        let mut treatments = treatments(evidence, &ranking, &rounds, self.seed)?;
        if treatments.is_empty() {
            return Ok(self.observe(evidence, count));
        }
        treatments.retain(|each| each.effect > 0.0 && !evidence.is_known(&each.configuration));
        Ok(match treatments.into_iter().take(count).map(|each| each.configuration).collect_vec() {
            none if none.is_empty() => Proposal::Stop(Stop::Converged),
            batch => Proposal::Measure(batch),
        })
    }

    fn diagnose(&mut self, evidence: &Evidence) -> Result<Diagnosis, Error> {
        let mut diagnosis = Diagnosis::new(evidence)?;
        let Some((standings, rounds)) = Standings::new(evidence).zip(Rounds::new(evidence)) else {
            return Ok(diagnosis);
        };
        let ranking = Ranking::learn(evidence, self.paths, self.seed)?;
        let supported = ranking.explain(&mut diagnosis);
        let own = if !evidence.history.is_empty() {
            rounds.best(&standings).map(|entry| standings.repair(evidence, entry))
        } else if supported && !rounds.have_fixed(&standings) {
            let best = treatments(evidence, &ranking, &rounds, self.seed)?.into_iter().next();
            best.filter(|best| best.effect > 0.0).map(|best| {
                Repair::measured(evidence, &best.configuration).unwrap_or_else(|| {
                    Repair::predicted(evidence, best.configuration, best.objectives)
                })
            })
        } else {
            None
        };
        // Where the method has no repair of its own, the best observation stands.
        if let Some(repair) = own {
            use Warning::{NothingBetter, OnlyTradeOffs, TargetMissed};
            diagnosis
                .warnings
                .retain(|w| !matches!(w, NothingBetter | OnlyTradeOffs | TargetMissed));
            diagnosis
                .warnings
                .extend((repair.meets_targets == Some(false)).then_some(TargetMissed));
            diagnosis.by_changes.retain(|other| other.changes.len() != repair.changes.len());
            diagnosis.by_changes.push(repair.clone());
            diagnosis.by_changes.sort_by_key(|other| other.changes.len());
            diagnosis.repair = repair;
        }
        // If no other value does better, no value made a fault.
        if diagnosis.repair.changes.is_empty() {
            diagnosis.causes.clear();
        }
        Ok(diagnosis)
    }
}
