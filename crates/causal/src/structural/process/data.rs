//! The rows of one fit, gathered by point.

use std::collections::hash_map::Entry;
use std::hash::{Hash, Hasher};

use foldhash::HashMap;
use rand::Rng;
use rand::seq::SliceRandom;

use super::block::{Block, Group};
use super::warp::Warp;

/// Up to this many points, the likelihood is exact.
const EXACT_POINTS: usize = 96;
/// Beyond, it is the product over blocks of this many, so that its cost is linear.
const BLOCK_POINTS: usize = 64;

pub(super) struct Data<'a> {
    groups: Vec<Group<'a>>,
    inputs: usize,
    pub(super) warps: Vec<Warp>,
    pub(super) repeats: bool,
    pub(super) varies: bool,
}

impl<'a> Data<'a> {
    /// None without a usable row.
    pub(super) fn new(
        rows: impl IntoIterator<Item = (&'a [f64], f64)>,
        inputs: usize,
        most_points: usize,
    ) -> Option<Self> {
        let groups = group(rows, inputs, most_points);
        let values: Vec<f64> = groups.iter().flat_map(|group| &group.values).copied().collect();
        let first = *values.first()?;
        Some(Self {
            warps: Warp::family(&values),
            repeats: values.len() > groups.len(),
            varies: values.iter().any(|&value| value != first),
            groups,
            inputs,
        })
    }

    pub(super) fn points(&self) -> usize {
        self.groups.len()
    }

    pub(super) fn is_exact(&self) -> bool {
        self.points() <= EXACT_POINTS
    }

    /// All the points as one block.
    pub(super) fn whole(&self) -> Block {
        Block::new(&self.groups, self.inputs, &self.warps)
    }

    /// The blocks whose likelihoods are multiplied.
    pub(super) fn blocks(&self, rng: &mut impl Rng) -> Vec<Block> {
        if self.is_exact() {
            return vec![self.whole()];
        }
        let mut shuffled = self.groups.clone();
        shuffled.shuffle(rng);
        let parts = shuffled.chunks(self.points().div_ceil(self.points().div_ceil(BLOCK_POINTS)));
        parts.map(|part| Block::new(part, self.inputs, &self.warps)).collect()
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

fn group<'a>(
    rows: impl IntoIterator<Item = (&'a [f64], f64)>,
    inputs: usize,
    most: usize,
) -> Vec<Group<'a>> {
    let (mut groups, mut index) = (Vec::new(), HashMap::default());
    for (point, value) in rows {
        if point.len() != inputs || !value.is_finite() || point.iter().any(|x| !x.is_finite()) {
            continue;
        }
        let known = match index.entry(Bits(point)) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) if groups.len() < most => {
                groups.push(Group { point, values: Vec::new() });
                *entry.insert(groups.len() - 1)
            }
            Entry::Vacant(_) => continue,
        };
        groups[known].values.push(value);
    }
    groups
}
