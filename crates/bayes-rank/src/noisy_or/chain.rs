//! One Gibbs chain over the faults and the leak.
//!
//! The faults sit in a fixed number of slots. A step empties one slot and refills it from its exact
//! conditional distribution, over every kind and goodness at once and over staying empty, so a fault can
//! appear, vanish or jump to a rival explanation. The estimates average those conditionals, not the draws.

use std::collections::BTreeMap;

use etiology_numeric::{exp_in_place, softmax_in_place};
use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::kinds::Problem;
use super::rows::Rows;

#[derive(Clone, Copy)]
struct Fault {
    kind: usize,
    /// In the grid of goodness; one past its end for a fault that follows its model.
    level: usize,
}

/// Sums over a chain's sweeps.
#[derive(Default)]
pub(super) struct Sums {
    /// For each kind on offer, the expected number of its members that caused a failure.
    pub(super) blame: Vec<f64>,
    /// How often the faults that caused failures were of each list of kinds.
    pub(super) causes: BTreeMap<Vec<usize>, u32>,
    /// For each row, how often no fault caused it.
    pub(super) unrelated: Vec<u32>,
    pub(super) most_faults: usize,
    pub(super) sweeps: usize,
}

pub(super) struct Chain<'a> {
    problem: &'a Problem<'a>,
    random: Xoshiro256PlusPlus,
    slots: Vec<Option<Fault>>,
    /// In the grid of leaks.
    leak: usize,
    rows: Rows,
    /// The conditional of the slot last refilled: each kind on offer, and then none.
    chances: Vec<f64>,
    /// For each kind on offer, its chance of being drawn although every failure would happen without it.
    idle: Vec<f64>,
}

impl<'a> Chain<'a> {
    /// Starts with no faults, and so with a leak that explains every failure.
    pub(super) fn new(problem: &'a Problem<'a>, seed: u64) -> Self {
        let mut chain = Self {
            problem,
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            slots: Vec::new(),
            leak: 0,
            rows: Rows::default(),
            chances: Vec::new(),
            idle: Vec::new(),
        };
        chain.draw_leak();
        chain
    }

    pub(super) fn faults(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().flatten().map(|fault| fault.kind)
    }

    pub(super) fn cells(&self) -> usize {
        self.rows.cell_count()
    }

    /// Makes room for `count` faults, or for those there are.
    pub(super) fn set_slots(&mut self, count: usize) {
        self.slots.retain(Option::is_some);
        self.slots.resize(count.max(self.slots.len()), None);
        // Each arrangement of the faults is equally likely, and a sweep starts from one drawn at random.
        for last in 1..self.slots.len() {
            self.slots.swap(last, self.random.random_range(0..=last as u32) as usize);
        }
    }

    /// The kinds that it is in, and the `count` of `offered` that it would soonest add; ascending.
    pub(super) fn likeliest(&mut self, offered: &[usize], count: usize) -> Vec<usize> {
        self.slots.push(None);
        self.weigh(offered);
        self.slots.pop();
        let chances = offered.iter().zip(&self.chances);
        let best = chances.k_largest_by(count, |a, b| a.1.total_cmp(b.1)).map(|(&kind, _)| kind);
        best.chain(self.faults()).sorted_unstable().dedup().collect()
    }

    /// Refills every slot from the kinds `offered`, which are ascending, and then redraws the leak.
    pub(super) fn sweep(&mut self, offered: &[usize], sums: &mut Sums) {
        sums.blame.resize(offered.len(), 0.0);
        let mut is_weighed = false;
        for slot in 0..self.slots.len() {
            let was_filled = self.slots[slot].take().is_some();
            if slot == sums.sweeps % self.slots.len() {
                self.jump_leak(offered);
            } else if was_filled || !is_weighed {
                self.weigh(offered);
            }
            for ((blame, chance), idle) in sums.blame.iter_mut().zip(&self.chances).zip(&self.idle)
            {
                *blame += (chance - idle).max(0.0);
            }
            self.slots[slot] = offered.get(draw(&self.chances, &mut self.random)).map(|&kind| {
                let mut levels =
                    self.rows.ln_odds_by_level(&self.problem.kinds[kind], self.problem);
                softmax_in_place(&mut levels);
                Fault { kind, level: draw(&levels, &mut self.random) }
            });
            is_weighed = self.slots[slot].is_none();
        }
        self.draw_leak();
        self.draw_causes(sums);
        sums.sweeps += 1;
        sums.most_faults = sums.most_faults.max(self.faults().count());
    }

    /// Proposes another leak with an empty slot summed out, and leaves that slot weighed. The leak and a
    /// fault that most runs go through explain the same failures, and could not trade places one at a time.
    fn jump_leak(&mut self, offered: &[usize]) {
        let ln_weights = self.ln_leak_weights();
        let mut proposal = ln_weights.clone();
        softmax_in_place(&mut proposal);
        let priors = self.problem.leak.ln_prior.iter().map(|prior| prior.exp());
        proposal
            .iter_mut()
            .zip(priors)
            .for_each(|(chance, prior)| *chance = (*chance + prior) / 2.0);
        let (old, new) = (self.leak, draw(&proposal, &mut self.random));
        let ln_chance = self.random.random::<f64>().ln();
        let mut ln_importance = |leak: usize| {
            self.leak = leak;
            ln_weights[leak] + self.weigh(offered) - proposal[leak].ln()
        };
        let proposed = ln_importance(new);
        if new != old && ln_chance < proposed - ln_importance(old) {
            ln_importance(new);
        }
    }

    /// Works out the conditional of an empty slot, and returns the logarithm of its total odds.
    fn weigh(&mut self, offered: &[usize]) -> f64 {
        self.update_rows(self.problem.leak.ln_pass[self.leak]);
        self.rows.tabulate_gains(&self.problem.goodness.fail);
        // The number of faults is geometric, and n faults fill the slots in S!/(S − n)! ways.
        let others: Vec<usize> = self.faults().collect();
        let ways = (others.len() + 1) as f64 / (self.slots.len() - others.len()) as f64;
        let ln_another = (self.problem.another_fault * ways).ln();
        self.chances.clear();
        self.idle.clear();
        for &index in offered {
            let kind = &self.problem.kinds[index];
            let free = kind.members - others.iter().filter(|&&other| other == index).count();
            let ln_places = ln_another + if free == 1 { 0.0 } else { (free as f64).ln() };
            self.chances.push(ln_places + self.rows.ln_odds(kind, self.problem));
            self.idle.push(ln_places + kind.ln_idle);
        }
        self.chances.push(0.0);
        let ln_total = softmax_in_place(&mut self.chances);
        self.idle.iter_mut().for_each(|idle| *idle -= ln_total);
        exp_in_place(&mut self.idle);
        ln_total
    }

    /// Each row of `fault`, with the logarithm of its goodness there.
    fn exposure(
        problem: &'a Problem,
        fault: Fault,
    ) -> impl Iterator<Item = (usize, f64)> + use<'a> {
        let kind = &problem.kinds[fault.kind];
        let constant = problem.goodness.ln_pass.get(fault.level).copied();
        let modelled = kind.model.as_ref().map_or(&[][..], |model| &model.ln_goodness);
        kind.rows
            .iter()
            .enumerate()
            .map(move |(at, &row)| (row as usize, constant.unwrap_or_else(|| modelled[at])))
    }

    fn update_rows(&mut self, ln_no_leak: f64) {
        self.rows.ln_pass.clear();
        self.rows.ln_pass.resize(self.problem.rows, ln_no_leak);
        for &fault in self.slots.iter().flatten() {
            Self::exposure(self.problem, fault)
                .for_each(|(row, ln_goodness)| self.rows.ln_pass[row] += ln_goodness);
        }
        self.rows.form_cells();
    }

    /// The logarithm of each leak's posterior weight, given the faults.
    fn ln_leak_weights(&mut self) -> Vec<f64> {
        self.update_rows(0.0);
        let levels = self.problem.leak.after(self.problem.passed).zip(&self.problem.leak.ln_pass);
        levels.map(|(weight, &level)| weight + self.rows.ln_all_fail(level)).collect()
    }

    fn draw_leak(&mut self) {
        let mut chances = self.ln_leak_weights();
        softmax_in_place(&mut chances);
        self.leak = draw(&chances, &mut self.random);
    }

    /// Draws which faults broke in each failing run, given that something did.
    fn draw_causes(&mut self, sums: &mut Sums) {
        let faults: Vec<Fault> = self.slots.iter().flatten().copied().collect();
        let ln_no_leak = self.problem.leak.ln_pass[self.leak];
        let mut ln_rest: Vec<f64> =
            self.rows.ln_pass.iter().map(|faults| faults + ln_no_leak).collect();
        // For each row, a bit for each fault.
        let mut broken = vec![0_u64; ln_rest.len()];
        for (place, &fault) in faults.iter().enumerate() {
            for (row, ln_goodness) in Self::exposure(self.problem, fault) {
                let given = if broken[row] == 0 { -ln_rest[row].exp_m1() } else { 1.0 };
                let breaks = self.random.random::<f64>() * given < -ln_goodness.exp_m1();
                ln_rest[row] -= ln_goodness;
                broken[row] |= u64::from(breaks) << place;
            }
        }
        sums.unrelated.resize(broken.len(), 0);
        sums.unrelated
            .iter_mut()
            .zip(&broken)
            .for_each(|(sum, &faults)| *sum += u32::from(faults == 0));

        let needed =
            broken.iter().filter(|faults| faults.is_power_of_two()).fold(0, |all, one| all | one);
        // Where two faults stand in for each other throughout, neither is needed, and no set is the cause.
        if needed != 0 && broken.iter().all(|&faults| faults == 0 || faults & needed != 0) {
            let causes = faults.iter().enumerate().filter(|(place, _)| needed >> place & 1 == 1);
            *sums
                .causes
                .entry(causes.map(|(_, fault)| fault.kind).sorted().collect())
                .or_default() += 1;
        }
    }
}

/// An index, drawn with `chances` that sum to one.
fn draw(chances: &[f64], random: &mut Xoshiro256PlusPlus) -> usize {
    let mut left: f64 = random.random();
    let drawn = chances.iter().position(|chance| {
        left -= chance;
        left < 0.0
    });
    // Rounding may leave a sliver past the end.
    drawn.or_else(|| chances.iter().rposition(|&chance| chance > 0.0)).unwrap_or(0)
}
