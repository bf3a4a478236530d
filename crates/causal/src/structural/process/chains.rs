//! Markov chains over the covariance function and the warp.

use std::array::from_fn;

use foldhash::HashMap;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::axis::{Axis, Metric};
use super::block::{Block, Group, Misfit};
use super::lanes::{LANES, Lanes};
use super::posterior::{Draws, Process};
use super::prior::{Character, Relevance, Variogram};
use super::warp::{WARPS, Warp};

/// Up to this many points, the likelihood is exact.
const EXACT_POINTS: usize = 96;
/// Beyond, it is the product over blocks of this many, so that its cost is linear.
const BLOCK_POINTS: usize = 64;
/// A process is conditioned on no more than this many different points.
pub const MOST_POINTS: usize = 512;
/// Among no more points than this, any difference that repeats is structure.
const FEW_POINTS: usize = 8;

/// Fits a [`Process`]. The chains go on from where they were, so a fit to a few more rows is quick.
#[derive(Clone, Debug)]
pub struct Sampler {
    axes: Vec<Axis>,
    relevances: Vec<[Relevance; LANES]>,
    characters: [Character; LANES],
    most_points: usize,
    rng: Xoshiro256PlusPlus,
}

/// The chains' state on one set of data.
struct Walk<'a> {
    sampler: &'a mut Sampler,
    blocks: Vec<Block>,
    metrics: Vec<Metric>,
    weights: Vec<Lanes>,
    repeats: bool,
    freedom: f64,
    ln_likelihood: Lanes,
}

impl Sampler {
    /// A sampler for a function of these inputs.
    pub fn new(axes: Vec<Axis>, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let relevances = axes.iter().map(|a| from_fn(|_| Relevance::start(a, &mut rng))).collect();
        Self { axes, relevances, characters: Default::default(), most_points: MOST_POINTS, rng }
    }

    /// Takes fewer points than [`MOST_POINTS`], for speed.
    pub(crate) fn most_points(self, most_points: usize) -> Self {
        Self { most_points, ..self }
    }

    /// Runs `sweeps` passes over the parameters and keeps `keep` sets of draws from the later half.
    ///
    /// Rows that are not all finite or not of the right length are left out, and so are those
    /// after the first [`MOST_POINTS`] different points. None if no row is left.
    pub fn fit<'a>(
        &mut self,
        rows: impl IntoIterator<Item = (&'a [f64], f64)>,
        sweeps: usize,
        keep: usize,
    ) -> Option<Process> {
        let groups = group(rows, self.axes.len(), self.most_points);
        let values: Vec<f64> = groups.iter().flat_map(|group| group.values.clone()).collect();
        let warps = (!values.is_empty()).then(|| Warp::family(&values))?;
        let whole = Block::new(&groups, self.axes.len(), &warps);
        let exact = groups.len() <= EXACT_POINTS;
        let blocks = if exact {
            vec![whole.clone()]
        } else {
            let mut shuffled = groups.clone();
            shuffled.shuffle(&mut self.rng);
            let size = groups.len().div_ceil(groups.len().div_ceil(BLOCK_POINTS));
            shuffled.chunks(size).map(|part| Block::new(part, self.axes.len(), &warps)).collect()
        };

        // Many points leave little doubt about the parameters, and make each set of draws dear.
        let keep = if exact { keep.max(1) } else { 1 };
        let gap = (sweeps / (2 * keep)).max(1);
        let mut walk = Walk::new(self, blocks, values.len() > groups.len());
        let chance = walk.chance(groups.len() > FEW_POINTS);
        let (mut draws, mut fits) = (Vec::new(), Vec::new());
        let sweeps = sweeps.max(keep);
        for left in (0..sweeps).rev() {
            walk.sweep();
            if 2 * left < sweeps {
                fits.extend(walk.ln_likelihood.0);
            }
            if left % gap == 0 && left / gap < keep {
                draws.push(walk.draws(whole.clone(), &warps));
            }
        }
        let fit = fits.iter().sum::<f64>() / fits.len() as f64;
        let varies = values.iter().any(|&value| value != values[0]);
        Some(Process::new(self.axes.clone(), draws, if varies { fit - chance } else { 0.0 }))
    }
}

fn group<'a>(rows: impl IntoIterator<Item = (&'a [f64], f64)>, inputs: usize, most: usize) -> Vec<Group<'a>> {
    let (mut groups, mut index) = (Vec::new(), HashMap::default());
    for (point, value) in rows {
        if point.len() != inputs || !value.is_finite() || point.iter().any(|x| !x.is_finite()) {
            continue;
        }
        let key: Vec<u64> = point.iter().map(|x| x.to_bits()).collect();
        if groups.len() < most && !index.contains_key(&key) {
            index.insert(key.clone(), groups.len());
            groups.push(Group { point, values: Vec::new() });
        }
        if let Some(&group) = index.get(&key) {
            groups[group].values.push(value);
        }
    }
    groups
}

impl<'a> Walk<'a> {
    fn new(sampler: &'a mut Sampler, mut blocks: Vec<Block>, repeats: bool) -> Self {
        let each = sampler.axes.iter().zip(&sampler.relevances);
        let metrics: Vec<_> = each.map(|(axis, chains)| Relevance::metric(axis, chains)).collect();
        let weights = sampler.relevances.iter().map(weights).collect();
        blocks.iter_mut().for_each(|block| block.measure(&sampler.axes, &metrics));
        let freedom = blocks.iter().map(|block| block.measurements - 1).sum::<usize>() as f64;
        Self { sampler, blocks, metrics, weights, repeats, freedom, ln_likelihood: Lanes::ZERO }
    }

    fn variogram(&self, characters: &[Character; LANES]) -> Variogram {
        let total = self.weights.iter().fold(Lanes::ZERO, |sum, &weight| sum + weight);
        Variogram::new(characters, total, self.repeats)
    }

    fn misfit(&mut self, variogram: &Variogram, warps: &[usize; LANES], try_out: bool) -> Misfit {
        let mut total = Misfit::default();
        for block in &mut self.blocks {
            let misfit = block.misfit(variogram, warps, try_out);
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

    fn likelihood(&mut self, characters: &[Character; LANES], try_out: bool) -> Lanes {
        let misfit = self.misfit(&self.variogram(characters), &characters.map(|c| c.warp), try_out);
        self.score(misfit)
    }

    /// The best log likelihood of any warp if no input matters.
    fn chance(&mut self, nugget: bool) -> f64 {
        let ratio = |lane: usize| if lane == 0 { 0.0 } else { 1e-2 * 8f64.powf((lane * lane) as f64 / 4.0) };
        let nugget = if nugget && self.repeats { Lanes::each(ratio) } else { Lanes::ZERO };
        let variogram = Variogram { noise: Lanes::ONE, nugget, ..Default::default() };
        let misfit = self.misfit(&variogram, &[0; LANES], false);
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

    fn sweep(&mut self) {
        let mut characters = self.sampler.characters;
        let variogram = self.variogram(&characters);
        let misfit = self.misfit(&variogram, &characters.map(|c| c.warp), false);
        self.ln_likelihood = self.score(misfit);
        for _ in 0..4 {
            let proposal = characters.map(|chain| chain.rewarped(&mut self.sampler.rng));
            let score = self.rewarped(misfit, &variogram, &proposal.map(|c| c.warp));
            self.accept(score, &mut characters, &proposal);
        }
        for which in 0..Character::MOVES - usize::from(!self.repeats) {
            let proposal = characters.map(|chain| chain.moved(which, &mut self.sampler.rng));
            let score = self.likelihood(&proposal, false);
            self.accept(score, &mut characters, &proposal);
        }
        self.sampler.characters = characters;
        for input in 0..self.metrics.len() {
            self.move_input(input, &characters);
        }
    }

    fn move_input(&mut self, input: usize, characters: &[Character; LANES]) {
        let Sampler { axes, relevances, rng, .. } = &mut *self.sampler;
        let (axis, mut chains) = (&axes[input], relevances[input]);
        let proposal = chains.map(|chain| chain.moved(axis, rng));
        let metric = Relevance::metric(axis, &proposal);
        for block in &mut self.blocks {
            block.propose(input, axis, &self.metrics[input], &metric);
        }
        self.weights[input] = weights(&proposal);
        let score = self.likelihood(characters, true);
        let accepted = self.accept(score, &mut chains, &proposal);
        self.blocks.iter_mut().for_each(|block| block.settle(input, accepted));
        self.metrics[input] = Relevance::metric(&self.sampler.axes[input], &chains);
        self.weights[input] = weights(&chains);
        self.sampler.relevances[input] = chains;
    }

    fn draws(&mut self, mut whole: Block, family: &[Warp]) -> Draws {
        let characters = self.sampler.characters;
        let (mut variogram, warps) = (self.variogram(&characters), characters.map(|c| c.warp));
        whole.measure(&self.sampler.axes, &self.metrics);
        let mut squares = whole.misfit(&variogram, &warps, false).squares;
        // Rounding can break a factorisation with next to no noise; more noise always mends it.
        for _ in 0..8 {
            if squares.0.iter().all(|sum| sum.is_finite()) {
                break;
            }
            let mend = |noise, sum: f64| if sum.is_finite() { noise } else { noise * 100.0 };
            variogram.noise = variogram.noise.zip(squares, mend);
            squares = whole.misfit(&variogram, &warps, false).squares;
        }
        let rng = &mut self.sampler.rng;
        Draws::new(whole, self.metrics.clone(), variogram, squares, warps, family, rng)
    }
}

fn weights(chains: &[Relevance; LANES]) -> Lanes {
    Lanes::each(|lane| chains[lane].weight())
}
