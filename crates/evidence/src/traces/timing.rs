//! Self times that have grown.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::bayes_factor::{Rate, Shift};
use super::finding::{Finding, Suspect, Symptom};
use super::forest::Forest;
use super::selection::{Selection, Side};
use super::sites::Site;
use super::spans::Kind;

/// This share of its traces' time is added to a self time before logarithms are taken, so that a
/// span too short to matter cannot look many times slower.
const NEGLIGIBLE: f64 = 0.01;
/// The typical logarithm of the factor by which a fault slows a span.
const FAULT: f64 = 1.5;
/// The least drift assumed, and the drift assumed with too few services to measure it.
const DRIFT: [f64; 2] = [0.04, 0.08];
/// With fewer services than this, their median may be the faulty one.
const QUORUM: usize = 4;
/// The slowest half of the spans is compared, then the slowest quarter, and so on.
const LEVELS: usize = 10;
/// A site with fewer healthy spans than this is also judged by its share of slow traces' time.
const FEW: usize = 3;
/// The most that a hint counts, as a log Bayes factor.
const HINT: f64 = 3.0;

impl Forest {
    /// The time for which a span was not waiting for another, in nanoseconds.
    pub(super) fn self_time(&self, index: usize) -> f64 {
        let node = &self.nodes[index];
        let is_call = self.site_of(index).callee.is_some();
        // Middleware is often recorded beside the call that it wraps, and not above it.
        let is_local_leaf = self.subtree(index).len() == 1
            && matches!(node.kind, Kind::Unspecified | Kind::Internal)
            && !(is_call || self.is_entry(index));
        let wrapped = self.next_sibling(index).filter(|_| is_local_leaf);
        let end = node.start + node.duration;
        let (mut waited, mut reached) = (0, node.start);
        for other in self.children(index).chain(wrapped) {
            let child = &self.nodes[other];
            let mut start = child.start;
            // A server runs within the request to it, whatever its own clock says.
            let answers = child.kind == Kind::Server
                || is_call && child.kind != Kind::Consumer && node.kind != Kind::Producer;
            if answers && Some(other) != wrapped {
                start = start.min(end - child.duration).max(node.start);
            }
            let stop = (start + child.duration).min(end);
            waited += stop.saturating_sub(start.max(reached)).max(0);
            reached = reached.max(stop);
        }
        (node.duration - waited) as f64
    }
}

/// One site's log self times on both sides, in ascending order. Each trace gives one, its mean:
/// a single stall that hits every turn of a loop is one observation.
struct Sample {
    site: usize,
    floor: f64,
    sides: [Vec<f64>; 2],
}

/// The value that `share` of the sorted values exceed.
fn exceeded_by(sorted: &[f64], share: f64) -> f64 {
    let position = (1.0 - share).clamp(0.0, 1.0) * (sorted.len() - 1) as f64;
    let (low, high) = (sorted[position as usize], sorted[position.ceil() as usize]);
    low + (high - low) * position.fract()
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let sorted = values.sorted_by(f64::total_cmp).collect_vec();
    (!sorted.is_empty()).then(|| exceeded_by(&sorted, 0.5))
}

fn share_at(level: usize) -> f64 {
    0.5f64.powi(level as i32 + 1)
}

/// The nodes of a site whose self time is known, with their side.
fn timed<'a>(
    forest: &'a Forest,
    selection: &'a Selection,
    site: &'a Site,
) -> impl Iterator<Item = (usize, Side)> {
    let complete = site.nodes().filter(|&node| !forest.nodes[node].incomplete);
    complete.filter_map(|node| Some((node, selection.role(forest, node).side?)))
}

impl Sample {
    fn new(forest: &Forest, selection: &Selection, latencies: &[f64], site: usize) -> Self {
        let mut sides = [Vec::new(), Vec::new()];
        let mut ln_latency = 0.0;
        let nodes = timed(forest, selection, &forest.sites[site]).collect_vec();
        for same in nodes.chunk_by(|a, b| forest.trace_of(a.0) == forest.trace_of(b.0)) {
            let (node, side) = same[0];
            let total: f64 = same.iter().map(|&(node, _)| forest.self_time(node)).sum();
            sides[side as usize].push(total / same.len() as f64);
            if side == Side::Healthy {
                ln_latency += latencies[forest.trace_of(node)];
            }
        }
        let floor = NEGLIGIBLE * (ln_latency / sides[0].len().max(1) as f64).exp();
        for times in &mut sides {
            times.iter_mut().for_each(|time| *time = (*time + floor).ln());
            times.sort_unstable_by(f64::total_cmp);
        }
        Self { site, floor, sides }
    }

    /// The healthy times' standard deviation, from their quartiles.
    fn spread(&self) -> Option<f64> {
        let healthy = &self.sides[0];
        (healthy.len() >= 8)
            .then(|| (exceeded_by(healthy, 0.25) - exceeded_by(healthy, 0.75)) / 1.349)
    }

    /// The shift at a level, if there are spans enough. A small sample understates its own
    /// spread, so it is given at least the `usual` one.
    fn shift(&self, level: usize, usual: f64) -> Option<Shift> {
        let ([healthy, suspect], share) = (&self.sides, share_at(level));
        let (m, n) = (healthy.len() as f64, suspect.len() as f64);
        if m == 0.0 || n == 0.0 || level > 0 && n * share < 2.0 {
            return None;
        }
        let noise = (1.0 / m + 1.0 / n).sqrt();
        let reach = noise * (share * (1.0 - share)).sqrt();
        let width = exceeded_by(healthy, share - reach) - exceeded_by(healthy, share + reach);
        Some(Shift {
            size: exceeded_by(suspect, share) - exceeded_by(healthy, share),
            standard_error: (width / 2.0).max(1.25 * usual * noise),
        })
    }

    /// How far a few stray pauses, or a tail that the healthy spans are too few to show, can move
    /// a level.
    fn fragility(&self, level: usize) -> f64 {
        let [healthy, suspect] =
            self.sides.each_ref().map(|side| side.len() as f64 * share_at(level));
        (0.5 / suspect.max(0.5)).hypot((-healthy).exp())
    }
}

/// How the typical service's times moved between the periods.
#[derive(Clone, Copy)]
struct Drift {
    centre: f64,
    scale: f64,
}

impl Drift {
    /// Each service has one vote, so that a faulty one with many operations is outvoted. Where they
    /// are too few to outvote it, only the slowdown that all of them share is drift.
    fn measure(forest: &Forest, samples: &[Sample], level: usize, usual: f64) -> Option<Self> {
        let mut by_service = BTreeMap::<_, Vec<Shift>>::new();
        for sample in samples {
            if let Some(shift) = sample.shift(level, usual) {
                by_service.entry(forest.sites[sample.site].service).or_default().push(shift);
            }
        }
        if by_service.len() < QUORUM {
            let votes =
                by_service.values().filter_map(|all| median(all.iter().map(|one| one.size)));
            let least = votes.min_by(f64::total_cmp).filter(|_| level == 0 && by_service.len() > 1);
            return least.map(|least| Self { centre: least.max(0.0), scale: DRIFT[1] });
        }
        let typical = |value: &dyn Fn(&Shift) -> f64| {
            let votes = by_service.values().filter_map(|shifts| median(shifts.iter().map(value)));
            votes.sorted_by(f64::total_cmp).nth((by_service.len() - 1) / 2)
        };
        let centre = typical(&|shift| shift.size)?;
        let variance = typical(&|shift| {
            (1.4826 * (shift.size - centre)).powi(2) - shift.standard_error.powi(2)
        })?;
        Some(Self { centre: centre.max(0.0), scale: variance.max(0.0).sqrt().max(DRIFT[0]) })
    }
}

/// A finding for every site that can be compared, since an unchanged time clears a service; and
/// the factor by which the typical service slowed.
pub(super) fn findings(forest: &Forest, selection: &Selection) -> (Vec<Finding>, f64) {
    if !selection.roles.iter().any(|role| role.side == Some(Side::Suspect)) {
        return (Vec::new(), 1.0);
    }
    let latencies =
        (0..forest.traces.len()).map(|t| (forest.latency(t) as f64).ln_1p()).collect_vec();
    let samples: Vec<_> = (0..forest.sites.len())
        .into_par_iter()
        .map(|site| Sample::new(forest, selection, &latencies, site))
        .collect();
    let usual = median(samples.iter().filter_map(Sample::spread)).unwrap_or(0.2);
    let mut drift = Drift { centre: 0.0, scale: DRIFT[1] };
    let drifts: [Drift; LEVELS] = std::array::from_fn(|level| {
        drift = Drift::measure(forest, &samples, level, usual).unwrap_or(drift);
        drift
    });
    let mut findings: Vec<_> = samples
        .par_iter()
        .filter_map(|sample| slower(forest, selection, sample, &drifts, usual))
        .collect();
    findings.extend(dominant(forest, selection, &samples));
    (findings, drifts[0].centre.exp())
}

fn slower(
    forest: &Forest,
    selection: &Selection,
    sample: &Sample,
    drifts: &[Drift],
    usual: f64,
) -> Option<Finding> {
    let weigh = |(level, drift): (usize, &Drift)| {
        let shift = sample.shift(level, usual)?;
        let excess = Shift { size: shift.size - drift.centre, ..shift };
        // Faults that slow most spans are taken to be commoner than those that slow a few.
        let prior = 1.0 / ((level + 1) * (level + 2)) as f64;
        Some(prior.ln() + excess.ln_factor(drift.scale.hypot(sample.fragility(level)), FAULT))
    };
    // A lost child's time passes for its parent's own, in about that share of the traces.
    let reliable = (1..LEVELS).take_while(|&level| share_at(level) > 3.0 * selection.loss).count();
    let levels = drifts[..=reliable].iter().enumerate().map_while(weigh).collect_vec();
    let share = share_at(levels.iter().copied().position_max_by(f64::total_cmp)?);
    let prior_total = 1.0 - 1.0 / (levels.len() + 1) as f64;
    let ln_factor = etiology_numeric::ln_sum_exp(&levels) - prior_total.ln();

    let [before, after] = sample.sides.each_ref().map(|side| exceeded_by(side, share));
    let threshold = before.midpoint(after).max(exceeded_by(&sample.sides[0], 0.1).min(after));
    let time = |ln_time: f64| (ln_time.exp() - sample.floor).max(0.0);
    let site = &forest.sites[sample.site];
    let is_slow = |node| (forest.self_time(node) + sample.floor).ln() >= threshold;
    let affected = timed(forest, selection, site)
        .take_while(|_| ln_factor > 0.0)
        .filter_map(|(node, side)| (side == Side::Suspect && is_slow(node)).then_some(node))
        .collect();
    let symptom = Symptom::Slow { share, times: [before, after].map(time) };
    Some(Finding { site: sample.site, symptom, ln_factor, suspects: suspects(site), affected })
}

/// Time in a call and outside its answer is mostly the network's, which is a cause of its own.
fn suspects(site: &Site) -> Vec<Suspect> {
    match site.callee {
        None => vec![Suspect::new(site.own(), 0.4)],
        Some(callee) => vec![Suspect::new(callee, 0.15), Suspect::new(site.own(), 0.03)],
    }
}

/// Sites where traces over the limit spend most time. That is all there is to know of one that
/// healthy traces hardly reach. Of another it is a hint if there is no baseline, since the traces
/// under the limit may have the fault too.
fn dominant(forest: &Forest, selection: &Selection, samples: &[Sample]) -> Vec<Finding> {
    let mut by_site = BTreeMap::<usize, Vec<usize>>::new();
    let slow = selection.incident().filter(|&trace| selection.roles[trace].over_limit);
    for trace in slow.clone() {
        let mut spent = BTreeMap::<usize, (f64, usize)>::new();
        for node in forest.traces[trace].nodes.clone() {
            let site = forest.nodes[node].site as usize;
            spent.entry(site).or_insert((0.0, node)).0 += forest.self_time(node);
        }
        if let Some((site, (_, node))) = spent.into_iter().max_by(|a, b| a.1.0.total_cmp(&b.1.0)) {
            by_site.entry(site).or_default().push(node);
        }
    }
    let slow = slow.count();

    let finding = |(site, affected): (usize, Vec<usize>)| {
        let rate = Rate::new(affected.len(), slow);
        let mut ln_factor = rate.ln_factor_above(Rate::new(5, 100), 0.3)?;
        if samples[site].sides[0].len() >= FEW {
            ln_factor = (!selection.has_baseline).then_some(ln_factor.min(HINT))?;
        }
        let suspects = suspects(&forest.sites[site]);
        Some(Finding { site, symptom: Symptom::Dominates { rate }, ln_factor, suspects, affected })
    };
    by_site.into_iter().filter_map(finding).collect()
}
