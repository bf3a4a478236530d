//! Markov chains over the covariance function and the warp.

use std::array::from_fn;
use std::collections::hash_map::Entry;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use foldhash::HashMap;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt, SeedableRng};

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
const WARP_PROPOSALS: usize = 3;

/// Fits a [`Process`]. The chains go on from where they were, so a fit to a few more rows is quick.
#[derive(Clone, Debug)]
pub struct Sampler {
    axes: Arc<[Axis]>,
    relevances: Vec<[Relevance; LANES]>,
    characters: [Character; LANES],
    /// Which parameter moves next.
    turn: usize,
    started: bool,
    most_points: usize,
    sparse: bool,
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
        Self { axes: axes.into(), relevances, characters: from_fn(Character::start), turn: 0, started: false, most_points: MOST_POINTS, sparse: false, rng }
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
        let data = Data::new(rows, self)?;
        // Many points leave little doubt about the parameters, and make each set of draws dear.
        let (sweeps, sets) = if data.groups.len() <= EXACT_POINTS { (128, 8) } else { (64, 1) };
        let mut walk = Walk::new(self, &data);
        let chance = walk.chance(data.groups.len() > FEW_POINTS);
        let sweep = walk.parameters();
        walk.burn_in(sweep * sweeps / 2);
        let (mut draws, mut fit) = (Vec::new(), 0.0);
        for left in (0..sweeps / 2).rev() {
            walk.advance(sweep);
            fit += walk.ln_likelihood.0.iter().sum::<f64>() / (LANES * sweeps / 2) as f64;
            if left % (sweeps / 2 / sets) == 0 {
                let whole = data.block(&data.groups);
                draws.push(walk.draws(whole, &data.warps, true));
            }
        }
        let evidence = if data.varies { fit - chance } else { 0.0 };
        Some(Process::new(self.axes.clone(), draws, evidence))
    }

    /// As [`fit`](Self::fit), but takes only so many steps, for a quick decision. The process has
    /// one set of members and is not compared with noise.
    pub fn update<'a>(
        &mut self,
        rows: impl IntoIterator<Item = (&'a [f64], f64)>,
        steps: usize,
    ) -> Option<Process> {
        let data = Data::new(rows, self)?;
        let mut walk = Walk::new(self, &data);
        if walk.sampler.started {
            walk.advance(steps);
            walk.rescue();
        } else {
            walk.burn_in(steps);
        }
        let draws = match walk.blocks.len() {
            1 => {
                let whole = walk.blocks.remove(0);
                walk.draws(whole, &data.warps, false)
            }
            _ => walk.draws(data.block(&data.groups), &data.warps, true),
        };
        Some(Process::new(self.axes.clone(), vec![draws], 0.0))
    }
}

struct Data<'a> {
    groups: Vec<Group<'a>>,
    warps: Vec<Warp>,
    inputs: usize,
    repeats: bool,
    varies: bool,
}

impl<'a> Data<'a> {
    fn new(rows: impl IntoIterator<Item = (&'a [f64], f64)>, sampler: &Sampler) -> Option<Self> {
        let inputs = sampler.axes.len();
        let mut groups = group(rows, inputs, sampler.most_points);
        let values: Vec<f64> = groups.iter().flat_map(|group| &group.values).copied().collect();
        let first = *values.first()?;
        let focus = super::knobs().focus;
        if focus != 0.0 { for g in &mut groups { let r = values.iter().filter(|v| **v < g.values[0]).count() as f64 / values.len() as f64; g.inflation = (focus * r).exp(); } }
        Some(Self {
            warps: Warp::family(&values),
            repeats: values.len() > groups.len(),
            varies: values.iter().any(|&value| value != first),
            groups,
            inputs,
        })
    }

    fn block(&self, groups: &[Group]) -> Block {
        Block::new(groups, self.inputs, &self.warps)
    }

    fn blocks(&self, rng: &mut impl Rng) -> Vec<Block> {
        let points = self.groups.len();
        if points <= EXACT_POINTS {
            return vec![self.block(&self.groups)];
        }
        let mut shuffled = self.groups.clone();
        shuffled.shuffle(rng);
        let parts = shuffled.chunks(points.div_ceil(points.div_ceil(BLOCK_POINTS)));
        parts.map(|part| self.block(part)).collect()
    }
}

/// Finite numbers as a key.
#[derive(PartialEq)]
struct Bits<'a>(&'a [f64]);

impl Eq for Bits<'_> {}

impl Hash for Bits<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.iter().for_each(|number| state.write_u64((number + 0.0).to_bits()));
    }
}

fn group<'a>(rows: impl IntoIterator<Item = (&'a [f64], f64)>, inputs: usize, most: usize) -> Vec<Group<'a>> {
    let (mut groups, mut index) = (Vec::new(), HashMap::default());
    for (point, value) in rows {
        if point.len() != inputs || !value.is_finite() || point.iter().any(|x| !x.is_finite()) {
            continue;
        }
        let known = match index.entry(Bits(point)) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) if groups.len() < most => {
                groups.push(Group { point, values: Vec::new(), inflation: 1.0 });
                *entry.insert(groups.len() - 1)
            }
            Entry::Vacant(_) => continue,
        };
        groups[known].values.push(value);
    }
    groups
}

impl<'a> Walk<'a> {
    fn new(sampler: &'a mut Sampler, data: &Data) -> Self {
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

    fn misfit(&mut self, variogram: &Variogram, warps: &[usize; LANES], proposed: Option<usize>) -> Misfit {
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
        let misfit = self.misfit(&self.variogram(characters), &characters.map(|c| c.warp), proposed);
        self.score(misfit)
    }

    /// The best log likelihood of any warp if no input matters.
    fn chance(&mut self, nugget: bool) -> f64 {
        let ratio = |lane: usize| if lane == 0 { 0.0 } else { 1e-2 * 8f64.powf((lane * lane) as f64 / 4.0) };
        let nugget = if nugget && self.repeats { Lanes::each(ratio) } else { Lanes::ZERO };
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
    fn parameters(&self) -> usize {
        1 + Character::MOVES - usize::from(!self.repeats) + self.metrics.len()
    }

    /// Lets each chain settle under its first warp, and then lets the warps compete.
    fn burn_in(&mut self, steps: usize) {
        let held = (steps as f64 * super::knobs().hold) as usize;
        self.advance(held);
        self.sampler.started = true;
        for _ in 0..2 {
            self.rescue();
            self.advance((steps - held) / 2);
        }
    }

    /// Restarts each chain that is stuck far below the best from one of those that are not.
    fn rescue(&mut self) {
        let least = self.ln_likelihood.0.into_iter().fold(f64::MIN, f64::max) - super::knobs().lag;
        let (sound, stuck): (Vec<_>, Vec<_>) = (0..LANES).partition(|&lane| self.ln_likelihood.0[lane] >= least);
        if stuck.is_empty() {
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
        self.metrics = axes.iter().zip(relevances).map(|(a, chains)| Relevance::metric(a, chains)).collect();
        self.weights = relevances.iter().map(weights).collect();
        self.blocks.iter_mut().for_each(|block| block.measure(axes, &self.metrics));
    }

    fn advance(&mut self, steps: usize) {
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
        let characters = &self.sampler.characters.clone();
        let Sampler { axes, relevances, rng, sparse, .. } = &mut *self.sampler;
        let (axis, mut chains) = (&axes[input], relevances[input]);
        let proposal = chains.map(|chain| chain.moved(axis, *sparse, rng));
        let metric = Relevance::metric(axis, &proposal);
        for block in &mut self.blocks {
            block.propose(input, axis, &self.metrics[input], &metric);
        }
        self.weights[input] = weights(&proposal);
        let score = self.likelihood(characters, Some(input));
        let accepted = self.accept(score, &mut chains, &proposal);
        let axis = &self.sampler.axes[input];
        self.metrics[input] = Relevance::metric(axis, &chains);
        for block in &mut self.blocks {
            block.settle(input, axis, &self.metrics[input], accepted);
        }
        self.weights[input] = weights(&chains);
        self.sampler.relevances[input] = chains;
    }

    fn draws(&mut self, mut whole: Block, family: &[Warp], fresh: bool) -> Draws {
        let characters = self.sampler.characters;
        let (mut variogram, warps) = (self.variogram(&characters), characters.map(|c| c.warp));
        if fresh {
            whole.measure(&self.sampler.axes, &self.metrics);
        }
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
