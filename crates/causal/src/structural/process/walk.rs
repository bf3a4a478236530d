//! Markov chains over the covariance function and the warp.

use rand::RngExt;

use super::axis::Metric;
use super::block::{Block, Misfit};
use super::data::Data;
use super::lanes::{LANES, Lanes};
use super::posterior::Draws;
use super::prior::{Character, Relevance, Variogram};
use super::sampler::Sampler;
use super::warp::{WARPS, Warp};

const WARP_PROPOSALS: usize = 3;
/// A chain is stuck if its log likelihood is this far below the best chain's.
const LAG: f64 = 7.0;
/// Where no input matters, the nugget is tried at these multiples of the noise.
const NUGGETS: [f64; LANES] = [0.0, 0.1, 0.5, 2.0, 10.0, 1e3, 1e6, 1e9];

/// The chains' state on one set of data.
pub(super) struct Walk<'a> {
    sampler: &'a mut Sampler,
    blocks: Vec<Block>,
    metrics: Vec<Metric>,
    weights: Vec<Lanes>,
    repeats: bool,
    freedom: f64,
    ln_likelihood: Lanes,
}

impl<'a> Walk<'a> {
    pub(super) fn new(sampler: &'a mut Sampler, data: &Data) -> Self {
        let blocks = data.blocks(&mut sampler.rng);
        let mut walk = Self {
            freedom: blocks.iter().map(|block| block.measurements - 1).sum::<usize>() as f64,
            repeats: data.repeats,
            metrics: Vec::new(),
            weights: Vec::new(),
            ln_likelihood: Lanes::ZERO,
            sampler,
            blocks,
        };
        walk.measure();
        walk
    }

    fn variogram(&self, characters: &[Character; LANES]) -> Variogram {
        let total = self.weights.iter().fold(Lanes::ZERO, |sum, &weight| sum + weight);
        let crowding = (self.weights.len() as f64 / (self.freedom + 1.0)).min(1.5);
        Variogram::new(characters, total, self.repeats, crowding)
    }

    fn misfit(
        &mut self,
        variogram: &Variogram,
        warps: &[usize; LANES],
        proposed: Option<usize>,
    ) -> Misfit {
        let mut total = Misfit::default();
        for block in &mut self.blocks {
            let misfit = block.misfit(variogram, warps, proposed);
            total.ln_determinant += misfit.ln_determinant;
            total.squares += misfit.squares;
        }
        total
    }

    /// The response's scale is integrated out, under the prior 1 / scale.
    fn score(&self, misfit: Misfit) -> Lanes {
        misfit.ln_determinant.zip(misfit.squares, |ln_determinant, squares| {
            let score = -0.5 * (ln_determinant + self.freedom * (squares + 1e-300).ln());
            if score.is_finite() { score } else { f64::MIN }
        })
    }

    fn likelihood(&mut self, characters: &[Character; LANES], proposed: Option<usize>) -> Lanes {
        let misfit =
            self.misfit(&self.variogram(characters), &characters.map(|c| c.warp), proposed);
        self.score(misfit)
    }

    /// The best log likelihood of any warp if no input matters.
    pub(super) fn chance(&mut self, nugget: bool) -> f64 {
        let nugget = if nugget && self.repeats { Lanes(NUGGETS) } else { Lanes::ZERO };
        let variogram = Variogram { noise: Lanes::ONE, nugget, ..Default::default() };
        let misfit = self.misfit(&variogram, &[0; LANES], None);
        let score = |warp| self.rewarped(misfit, &variogram, &[warp; LANES]).0;
        (0..WARPS).flat_map(score).fold(f64::MIN, f64::max)
    }

    fn rewarped(&mut self, last: Misfit, variogram: &Variogram, warps: &[usize; LANES]) -> Lanes {
        let each = self.blocks.iter_mut().map(|block| block.rewarp(variogram, warps));
        let squares = each.fold(Lanes::ZERO, |sum, squares| sum + squares);
        self.score(Misfit { squares, ..last })
    }

    /// The Metropolis rule: 1 in the lanes that move, where `state` becomes `proposal`.
    fn accept<T: Copy>(&mut self, score: Lanes, state: &mut [T], proposal: &[T]) -> Lanes {
        Lanes::each(|lane| {
            let gain = score.0[lane] - self.ln_likelihood.0[lane];
            let moves = gain >= 0.0 || self.sampler.rng.random::<f64>() < gain.exp();
            if moves {
                (self.ln_likelihood.0[lane], state[lane]) = (score.0[lane], proposal[lane]);
            }
            f64::from(moves)
        })
    }

    /// The number of steps in which each parameter moves once.
    pub(super) fn parameters(&self) -> usize {
        1 + Character::MOVES - usize::from(!self.repeats) + self.metrics.len()
    }

    /// Lets each chain settle under its first warp, and then lets the warps compete.
    pub(super) fn burn_in(&mut self, steps: usize) {
        let held = steps / 2;
        self.advance(held);
        self.sampler.started = true;
        for _ in 0..2 {
            self.rescue();
            self.advance((steps - held) / 2);
        }
    }

    /// Restarts each chain that is stuck far below the best from one of those that are not.
    fn rescue(&mut self) {
        let least = self.ln_likelihood.0.into_iter().fold(f64::MIN, f64::max) - LAG;
        let (sound, stuck): (Vec<_>, Vec<_>) =
            (0..LANES).partition(|&lane| self.ln_likelihood.0[lane] >= least);
        if stuck.is_empty() || sound.is_empty() {
            return;
        }
        let Sampler { relevances, characters, rng, .. } = &mut *self.sampler;
        for lane in stuck {
            let donor = sound[rng.random_range(0..sound.len())];
            characters[lane] = characters[donor];
            self.ln_likelihood.0[lane] = self.ln_likelihood.0[donor];
            relevances.iter_mut().for_each(|chains| chains[lane] = chains[donor]);
        }
        self.measure();
    }

    /// Works out afresh all that follows from the chains' parameters.
    fn measure(&mut self) {
        let Sampler { axes, relevances, .. } = &*self.sampler;
        self.metrics =
            axes.iter().zip(relevances).map(|(a, chains)| Relevance::metric(a, chains)).collect();
        self.weights = relevances.iter().map(weights).collect();
        self.blocks.iter_mut().for_each(|block| block.measure(axes, &self.metrics));
    }

    pub(super) fn advance(&mut self, steps: usize) {
        let shared = self.parameters() - self.metrics.len();
        if self.ln_likelihood == Lanes::ZERO {
            self.move_warps();
        }
        for _ in 0..steps {
            self.sampler.turn = (self.sampler.turn + 1) % self.parameters();
            match self.sampler.turn {
                0 => self.move_warps(),
                turn if turn < shared => self.move_character(turn - 1),
                turn => self.move_input(turn - shared),
            }
        }
    }

    /// One factorisation serves several proposals, since a warp changes only the response.
    fn move_warps(&mut self) {
        let mut characters = self.sampler.characters;
        let variogram = self.variogram(&characters);
        let misfit = self.misfit(&variogram, &characters.map(|c| c.warp), None);
        self.ln_likelihood = self.score(misfit);
        for _ in 0..WARP_PROPOSALS * usize::from(self.sampler.started) {
            let proposal = characters.map(|chain| chain.rewarped(&mut self.sampler.rng));
            let score = self.rewarped(misfit, &variogram, &proposal.map(|c| c.warp));
            self.accept(score, &mut characters, &proposal);
        }
        self.sampler.characters = characters;
    }

    fn move_character(&mut self, which: usize) {
        let mut characters = self.sampler.characters;
        let proposal = characters.map(|chain| chain.moved(which, &mut self.sampler.rng));
        let score = self.likelihood(&proposal, None);
        self.accept(score, &mut characters, &proposal);
        self.sampler.characters = characters;
    }

    fn move_input(&mut self, input: usize) {
        let characters = self.sampler.characters;
        let Sampler { axes, relevances, rng, sparse, .. } = &mut *self.sampler;
        let (axis, mut chains) = (&axes[input], relevances[input]);
        let proposal = chains.map(|chain| chain.moved(axis, *sparse, rng));
        let metric = Relevance::metric(axis, &proposal);
        for block in &mut self.blocks {
            block.propose(input, axis, &self.metrics[input], &metric);
        }
        self.weights[input] = weights(&proposal);
        let score = self.likelihood(&characters, Some(input));
        let accepted = self.accept(score, &mut chains, &proposal);
        let axis = &self.sampler.axes[input];
        self.metrics[input] = Relevance::metric(axis, &chains);
        for block in &mut self.blocks {
            block.settle(input, axis, &self.metrics[input], accepted);
        }
        self.weights[input] = weights(&chains);
        self.sampler.relevances[input] = chains;
    }

    /// The chains' mean log likelihood.
    pub(super) fn fit(&self) -> f64 {
        self.ln_likelihood.0.iter().map(|score| score / LANES as f64).sum()
    }

    /// The chains' present parameters, conditioned on all the data.
    pub(super) fn draws(&mut self, data: &Data) -> Draws {
        let mut whole = data.whole();
        whole.measure(&self.sampler.axes, &self.metrics);
        self.condition(whole, &data.warps)
    }

    pub(super) fn into_draws(mut self, data: &Data) -> Draws {
        match self.blocks.pop().filter(|_| data.is_exact()) {
            Some(whole) => self.condition(whole, &data.warps),
            None => self.draws(data),
        }
    }

    fn condition(&mut self, mut whole: Block, family: &[Warp]) -> Draws {
        let characters = self.sampler.characters;
        let (mut variogram, warps) = (self.variogram(&characters), characters.map(|c| c.warp));
        let mut squares = whole.misfit(&variogram, &warps, None).squares;
        // Rounding can break a factorisation with next to no noise; more noise always mends it.
        for _ in 0..8 {
            if squares.0.iter().all(|sum| sum.is_finite()) {
                break;
            }
            let mend = |noise, sum: f64| if sum.is_finite() { noise } else { noise * 100.0 };
            variogram.noise = variogram.noise.zip(squares, mend);
            squares = whole.misfit(&variogram, &warps, None).squares;
        }
        let rng = &mut self.sampler.rng;
        Draws::new(whole, self.metrics.clone(), variogram, squares, warps, family, rng)
    }
}

fn weights(chains: &[Relevance; LANES]) -> Lanes {
    Lanes::each(|lane| chains[lane].weight())
}
