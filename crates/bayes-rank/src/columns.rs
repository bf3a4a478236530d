//! The observations, reduced to what a likelihood needs, in an order that the input's does not affect.

use etiology_spectra::Tally;
use rayon::prelude::*;

use crate::Observations;
use crate::observations::{Activity, History};

/// Components that are alike in runs, goodness and prior, and so in any ranking.
pub(crate) struct Column {
    /// In the order of their names.
    pub(crate) members: Vec<usize>,
    pub(crate) tally: Tally,
    pub(crate) prior: f64,
    /// The rows that go through them, ascending.
    pub(crate) rows: Vec<u32>,
    pub(crate) profile: Option<Box<Profile>>,
}

/// What a state spectrum adds to a column.
pub(crate) struct Profile {
    pub(crate) is_modelled: bool,
    /// One for each of the column's rows.
    pub(crate) failing: Vec<Activity>,
    /// In the order of their values.
    pub(crate) passing: Vec<Activity>,
}

/// A *row* is a failing run that went through something. Passing runs matter only by their number.
pub(crate) struct Columns {
    /// In the order of their first members' names.
    pub(crate) columns: Vec<Column>,
    /// The run of each row.
    pub(crate) runs: Vec<usize>,
    /// The passing runs that went through something.
    pub(crate) passed: usize,
}

impl Columns {
    pub(crate) fn new(observations: &Observations) -> Self {
        let spectrum = observations.spectrum();
        let mut columns = alike(observations);
        columns.par_sort_unstable_by_key(|column| spectrum.component_name(column.members[0]));
        let mut led_by = vec![None; spectrum.component_count()];
        for (index, column) in columns.iter().enumerate() {
            led_by[column.members[0]] = Some(index as u32);
        }
        let columns_of =
            |run: usize| spectrum.runs()[run].hits().iter().filter_map(|hit| led_by[hit]);

        let mut content = vec![0_u64; spectrum.runs().len()];
        for (index, column) in columns.iter().enumerate() {
            let history = observations.history(column.members[0]);
            for activity in history.map_or(&[][..], |history| &history.runs) {
                let hash = mix(
                    index as u64,
                    mix(activity.activations.into(), activity.ln_goodness.to_bits()),
                );
                content[activity.run as usize] = content[activity.run as usize].wrapping_add(hash);
            }
        }
        let (mut runs, passing): (Vec<usize>, Vec<usize>) = (0..content.len())
            .filter(|&run| !spectrum.runs()[run].hits().is_empty())
            .partition(|&run| spectrum.runs()[run].outcome().is_fail());
        runs.par_sort_by_cached_key(|&run| {
            let hash = columns_of(run)
                .fold(content[run], |sum, column| sum.wrapping_add(mix(column.into(), 0)));
            (hash, spectrum.runs()[run].name())
        });

        let mut row_of = vec![None; content.len()];
        for (row, &run) in (0..).zip(&runs) {
            row_of[run] = Some(row);
            columns_of(run).for_each(|column| columns[column as usize].rows.push(row));
        }
        for column in &mut columns {
            let history = observations.history(column.members[0]);
            column.profile = history.map(|history| Box::new(Profile::new(history, &row_of)));
        }
        Self { columns, runs, passed: passing.len() }
    }
}

impl Profile {
    fn new(history: &History, row_of: &[Option<u32>]) -> Self {
        let row = |activity: &Activity| row_of[activity.run as usize];
        let (mut failing, mut passing): (Vec<_>, Vec<Activity>) =
            history.runs.iter().partition(|activity| row(activity).is_some());
        failing.sort_unstable_by_key(row);
        passing.sort_unstable_by_key(|activity| {
            (activity.activations, activity.ln_goodness.to_bits())
        });
        Self { is_modelled: history.is_modelled, failing, passing }
    }
}

/// The groups of identical hits, split further by prior and by state.
fn alike(observations: &Observations) -> Vec<Column> {
    let spectrum = observations.spectrum();
    let (groups, tallies) = rayon::join(|| spectrum.groups(), || spectrum.tallies());
    let signature = |component: usize| {
        let history = observations.history(component);
        let runs = history.iter().flat_map(|history| &history.runs);
        let states: Vec<_> = runs.map(|run| (run.activations, run.ln_goodness.to_bits())).collect();
        (
            observations.prior(component).to_bits(),
            history.map(|history| history.is_modelled),
            states,
        )
    };
    let split = |group: usize| {
        let members = groups.members(group).iter();
        let mut keyed: Vec<_> =
            members.map(|&one| (signature(one), spectrum.component_name(one), one)).collect();
        keyed.sort_unstable();
        let columns = keyed.chunk_by(|a, b| a.0 == b.0).map(|same| {
            let first = same[0].2;
            Column {
                members: same.iter().map(|member| member.2).collect(),
                tally: tallies[first],
                prior: observations.prior(first),
                rows: Vec::with_capacity(tallies[first].failed),
                profile: None,
            }
        });
        columns.collect::<Vec<_>>()
    };
    (0..groups.len()).into_par_iter().flat_map_iter(split).collect()
}

/// A hash of two numbers (the finaliser of SplitMix64) that is the same on every platform and release.
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let x = a.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ b;
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}
