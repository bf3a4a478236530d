//! A memo of the best parents within small pools.

use foldhash::HashMap;

use crate::score::Family;
use crate::{Knowledge, LocalScore};

/// Names a family in the memo.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Id(u32);

pub(super) struct Families<'a> {
    score: &'a dyn LocalScore,
    knowledge: &'a Knowledge,
    all: Vec<Family>,
    /// By a hash of the target and the pool, long enough never to collide.
    selected: HashMap<u64, Id>,
    pool: Vec<usize>,
    /// About how many multiplications a linear score has spent here.
    pub(super) work: usize,
}

impl<'a> Families<'a> {
    pub(super) fn new(score: &'a dyn LocalScore, knowledge: &'a Knowledge) -> Self {
        Self {
            score,
            knowledge,
            all: Vec::new(),
            selected: HashMap::default(),
            pool: Vec::new(),
            work: 0,
        }
    }

    pub(super) fn add(&mut self, family: Family) -> Id {
        self.all.push(family);
        Id(self.all.len() as u32 - 1)
    }

    /// The best parents of `target` among those of two families and `extra`.
    pub(super) fn select(
        &mut self,
        target: usize,
        sources: [Id; 2],
        extra: Option<usize>,
        without: usize,
    ) -> Id {
        let [first, second] = sources.map(|id| &self.all[id.0 as usize].parents);
        let members = || {
            first
                .iter()
                .chain(second.iter().filter(|p| !first.contains(p)))
                .copied()
                .filter(|&p| p != without)
                .chain(extra)
        };
        let key =
            members().fold(scramble(!target), |key, member| key.wrapping_add(scramble(member)));
        self.work += 50;
        if let Some(&id) = self.selected.get(&key) {
            return id;
        }
        self.pool.clear();
        self.pool.extend(members().filter(|&member| self.knowledge.allows(member, target)));
        self.pool
            .sort_unstable_by_key(|&member| (!self.knowledge.requires(member, target), member));
        let required = self.pool.partition_point(|&member| self.knowledge.requires(member, target));
        self.work += (self.pool.len() + 6).pow(3);
        let id = self.add(self.score.select(target, &self.pool, required));
        self.selected.insert(key, id);
        id
    }
}

impl std::ops::Index<Id> for Families<'_> {
    type Output = Family;

    fn index(&self, id: Id) -> &Family {
        &self.all[id.0 as usize]
    }
}

/// The finaliser of SplitMix64.
fn scramble(value: usize) -> u64 {
    let mixed = (value as u64).wrapping_add(0x9E37_79B9_7F4A_7C15);
    let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ (mixed >> 31)
}
