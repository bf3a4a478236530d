use std::array::from_fn;
use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::axis::Axis;
use super::data::Data;
use super::lanes::LANES;
use super::posterior::Process;
use super::prior::{Character, Relevance};
use super::walk::Walk;

/// A process is conditioned on no more than this many different points.
pub const MOST_POINTS: usize = 512;
/// Among no more points than this, any difference that repeats is structure.
const FEW_POINTS: usize = 8;

/// Fits a [`Process`]. The chains go on from where they were, so a fit to a few more rows is quick.
#[derive(Clone, Debug)]
pub struct Sampler {
    pub(super) axes: Arc<[Axis]>,
    pub(super) relevances: Vec<[Relevance; LANES]>,
    pub(super) characters: [Character; LANES],
    /// Which parameter moves next.
    pub(super) turn: usize,
    /// Whether the chains have settled under their first warps, and may now change them.
    pub(super) started: bool,
    pub(super) sparse: bool,
    pub(super) rng: Xoshiro256PlusPlus,
    most_points: usize,
}

impl Sampler {
    /// A sampler for a function of these inputs.
    pub fn new(axes: Vec<Axis>, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let relevances = axes.iter().map(|a| from_fn(|_| Relevance::start(a, &mut rng))).collect();
        Self {
            axes: axes.into(),
            relevances,
            characters: from_fn(Character::start),
            turn: 0,
            started: false,
            most_points: MOST_POINTS,
            sparse: false,
            rng,
        }
    }

    /// Gives each input an even chance of having no effect at all. That suits inputs which may be
    /// mere correlates; in a search it would hide the small effects that decide among the best.
    pub(crate) fn sparse(self) -> Self {
        Self { sparse: true, ..self }
    }

    /// Takes fewer points than [`MOST_POINTS`], for speed.
    pub(crate) fn most_points(self, most_points: usize) -> Self {
        Self { most_points, ..self }
    }

    /// Samples thoroughly, for conclusions.
    ///
    /// Rows that are not all finite or not of the right length are left out, and so are those
    /// after the first [`MOST_POINTS`] different points. None if no row is left.
    pub fn fit<'a>(&mut self, rows: impl IntoIterator<Item = (&'a [f64], f64)>) -> Option<Process> {
        let data = Data::new(rows, self.axes.len(), self.most_points)?;
        // Many points leave little doubt about the parameters, and make each set of draws dear.
        let (sweeps, sets) = if data.is_exact() { (128, 8) } else { (64, 1) };
        let mut walk = Walk::new(self, &data);
        let chance = walk.chance(data.points() > FEW_POINTS);
        let sweep = walk.parameters();
        walk.burn_in(sweep * sweeps / 2);
        let (mut draws, mut fit) = (Vec::new(), 0.0);
        for left in (0..sweeps / 2).rev() {
            walk.advance(sweep);
            fit += walk.fit() / (sweeps / 2) as f64;
            if left % (sweeps / 2 / sets) == 0 {
                draws.push(walk.draws(&data));
            }
        }
        let evidence = if data.varies { fit - chance } else { 0.0 };
        Some(Process::new(self.axes.clone(), draws, evidence))
    }

    /// As [`fit`](Self::fit), but takes only so many steps, for a quick decision. The process has
    /// one set of members, and never [beats noise](Process::beats_noise).
    pub fn update<'a>(
        &mut self,
        rows: impl IntoIterator<Item = (&'a [f64], f64)>,
        steps: usize,
    ) -> Option<Process> {
        let data = Data::new(rows, self.axes.len(), self.most_points)?;
        // A search gains more from chains that disagree than from restarting the laggards.
        self.started = true;
        let mut walk = Walk::new(self, &data);
        walk.advance(steps);
        let draws = walk.into_draws(&data);
        Some(Process::new(self.axes.clone(), vec![draws], 0.0))
    }
}
