//! The likelihood of a candidate (NFGE, eq. 7 to 9 and 15), at its maximum over unknown goodness.

use etiology_numeric::ln_1m_exp;

use crate::columns::{Column, Columns};
use crate::observations::Activity;
use crate::{EpsilonPolicy, RankError};

/// The relative step in `−ln g` below which the maximum is reached.
const TOLERANCE: f64 = 1e-9;
const MAX_CYCLES: usize = 200;

/// A column's part in `−ln P(pass)`: the term itself if it has a model, or else the factor on its `−ln g`.
struct Exposure<'a> {
    is_modelled: bool,
    rows: &'a [u32],
    /// One for each row; empty if all are 1.
    failing: Vec<f64>,
    passing: f64,
}

impl<'a> Exposure<'a> {
    fn new(column: &'a Column, policy: &impl EpsilonPolicy) -> Result<Self, RankError> {
        let chances = |activations: u32| {
            let chances = policy.chances(activations as usize);
            let is_valid = chances > 0.0 && chances.is_finite();
            RankError::check(
                "a policy's number of chances",
                chances,
                is_valid,
                "finite and above 0",
            )
        };
        let rows = &column.rows[..];
        let Some(profile) = &column.profile else {
            // One factor on every term only rescales the unknown.
            let passing = column.tally.passed as f64;
            return Ok(Self { is_modelled: false, rows, failing: Vec::new(), passing });
        };
        let term = |run: &Activity| {
            let each = if profile.is_modelled {
                -run.ln_goodness / f64::from(run.activations)
            } else {
                1.0
            };
            Ok(chances(run.activations)? * each)
        };
        Ok(Self {
            is_modelled: profile.is_modelled,
            rows,
            failing: profile.failing.iter().map(term).collect::<Result<_, RankError>>()?,
            passing: profile.passing.iter().map(term).sum::<Result<_, RankError>>()?,
        })
    }

    fn terms(&self) -> impl Iterator<Item = (usize, f64)> {
        let terms = self.failing.iter().copied().chain(std::iter::repeat(1.0));
        self.rows.iter().map(|&row| row as usize).zip(terms)
    }
}

/// Failing runs that a candidate's members are exposed to alike.
#[derive(Clone)]
struct Block {
    runs: f64,
    /// `−ln P(pass)`.
    hazard: f64,
}

/// A member whose goodness is to be estimated.
struct Unknown {
    /// `−ln g`.
    hazard: f64,
    passing: f64,
    /// Its blocks, each with the factor on its hazard there.
    blocks: Vec<(usize, f64)>,
}

pub(super) struct Likelihood<'a> {
    exposures: Vec<Exposure<'a>>,
    rows: usize,
    leak_hazard: f64,
}

impl<'a> Likelihood<'a> {
    pub(super) fn new(
        table: &'a Columns,
        policy: &impl EpsilonPolicy,
        leak: f64,
    ) -> Result<Self, RankError> {
        let exposures = table.columns.iter().map(|column| Exposure::new(column, policy));
        let exposures = exposures.collect::<Result<_, _>>()?;
        Ok(Self { exposures, rows: table.runs.len(), leak_hazard: -(-leak).ln_1p() })
    }

    /// The logarithm of the likelihood, less the leak's part in the passing runs, which all share.
    pub(super) fn maximum(&self, candidate: &[usize]) -> f64 {
        let members: Vec<&Exposure> =
            candidate.iter().map(|&column| &self.exposures[column]).collect();
        let (block_of, mut blocks) = self.blocks(&members);
        let (mut unknowns, mut passing) = (Vec::new(), 0.0);
        let mut seen_by = vec![usize::MAX; blocks.len()];
        for (index, member) in members.iter().enumerate() {
            let terms = member.terms().map(|(row, term)| (block_of[row], term));
            let own: Vec<_> = terms
                .filter(|term| std::mem::replace(&mut seen_by[term.0], index) != index)
                .collect();
            let hazard = match member.is_modelled {
                true => 1.0,
                // Nothing speaks for a member that never passed: its goodness is 0.
                false if member.passing == 0.0 => f64::INFINITY,
                false => (member.rows.len() as f64 / member.passing).ln_1p(),
            };
            own.iter().for_each(|&(block, term)| blocks[block].hazard += term * hazard);
            if member.is_modelled {
                passing += member.passing;
            } else if hazard.is_finite() {
                unknowns.push(Unknown { hazard, passing: member.passing, blocks: own });
            }
        }
        // The logarithm is concave in the hazards, so improving one at a time reaches the maximum.
        for _ in 0..MAX_CYCLES {
            if unknowns.iter_mut().map(|unknown| unknown.improve(&mut blocks)).fold(0.0, f64::max)
                < TOLERANCE
            {
                break;
            }
        }
        passing += unknowns.iter().map(|unknown| unknown.passing * unknown.hazard).sum::<f64>();
        let failing = blocks.iter().filter(|block| block.runs > 0.0);
        failing.map(|block| block.runs * ln_1m_exp(-block.hazard)).sum::<f64>() - passing
    }

    /// Each row's block, and the blocks with the leak's hazard alone.
    fn blocks(&self, members: &[&Exposure]) -> (Vec<usize>, Vec<Block>) {
        let empty = Block { runs: 0.0, hazard: self.leak_hazard };
        let mut blocks = vec![Block { runs: self.rows as f64, ..empty }];
        let mut block_of = vec![0; self.rows];
        for member in members {
            let mut splits = foldhash::HashMap::default();
            for (row, term) in member.terms() {
                blocks[block_of[row]].runs -= 1.0;
                block_of[row] =
                    *splits.entry((block_of[row], term.to_bits())).or_insert_with(|| {
                        blocks.push(empty.clone());
                        blocks.len() - 1
                    });
                blocks[block_of[row]].runs += 1.0;
            }
        }
        (block_of, blocks)
    }
}

impl Unknown {
    /// Takes one Newton step, and returns its relative size.
    fn improve(&mut self, blocks: &mut [Block]) -> f64 {
        let (mut slope, mut curvature) = (-self.passing, 0.0);
        for &(block, factor) in &self.blocks {
            let odds = blocks[block].hazard.exp_m1().recip();
            slope += blocks[block].runs * factor * odds;
            curvature += blocks[block].runs * factor * factor * odds * (1.0 + odds);
        }
        // The slope is convex: a step up never overshoots, but a step down may pass zero.
        let step = (slope / curvature).max(-0.75 * self.hazard);
        self.blocks.iter().for_each(|&(block, factor)| blocks[block].hazard += factor * step);
        self.hazard += step;
        (step / self.hazard).abs()
    }
}
