//! Places a graph in layers, with few crossings (Sugiyama, Tagawa and Toda 1981).

use std::collections::BTreeSet;

use itertools::Itertools;

/// A layer's nodes may be this wide together; the others move down.
const WIDEST_LAYER: f64 = 860.0;
const NODE_GAP: f64 = 22.0;
const EDGE_GAP: f64 = 5.0;
const SWEEPS: usize = 40;
/// How much harder the inner parts of a long edge pull on each other than its ends do.
const STRAIGHTNESS: f64 = 12.0;

/// A node, or the place where a long edge passes through a layer.
pub(super) struct Slot {
    pub(super) layer: usize,
    pub(super) x: f64,
    width: f64,
    neighbours: Vec<usize>,
}

pub(super) struct Layout {
    /// The nodes first, in their order.
    pub(super) slots: Vec<Slot>,
    /// For each edge, its slots from the upper end to the lower.
    pub(super) routes: Vec<Vec<usize>>,
    pub(super) width: f64,
}

/// `edges` are `(from, to, directed)`, and no edge is a loop. Directed edges point down unless
/// they close a cycle; a node lies below all those of an earlier tier.
pub(super) fn arrange(widths: &[f64], tiers: &[usize], edges: &[(usize, usize, bool)]) -> Layout {
    let layers = assign_layers(widths, tiers, edges);
    let node = |(layer, width)| Slot { layer, x: 0.0, width, neighbours: Vec::new() };
    let mut slots = layers.iter().copied().zip(widths.iter().copied()).map(node).collect_vec();
    let mut routes = Vec::new();
    for &(a, b, _) in edges {
        let (upper, lower) = if layers[a] < layers[b] { (a, b) } else { (b, a) };
        let first = slots.len();
        slots.extend((layers[upper] + 1..layers[lower]).map(|layer| node((layer, 0.0))));
        let route = [upper].into_iter().chain(first..slots.len()).chain([lower]).collect_vec();
        for (&above, &below) in route.iter().tuple_windows() {
            slots[above].neighbours.push(below);
            slots[below].neighbours.push(above);
        }
        routes.push(route);
    }
    let width = spread(&mut slots);
    Layout { slots, routes, width }
}

fn assign_layers(widths: &[f64], tiers: &[usize], edges: &[(usize, usize, bool)]) -> Vec<usize> {
    let count = widths.len();
    let (mut parents, mut around) = (vec![0; count], vec![Vec::new(); count]);
    for &(from, to, directed) in edges {
        parents[to] += usize::from(directed);
        around[from].push((to, directed));
        around[to].push((from, false));
    }
    let mut waiting: BTreeSet<_> = (0..count).map(|n| (tiers[n], parents[n], n)).collect();
    let (mut layers, mut filled) = (vec![None; count], Vec::<f64>::new());
    let (mut tier, mut floor) = (0, 0);
    while let Some((next_tier, _, node)) = waiting.pop_first() {
        if next_tier != tier {
            (tier, floor) = (next_tier, filled.len());
        }
        let below_neighbours = around[node].iter().filter_map(|&(other, _)| layers[other]);
        let mut layer = below_neighbours.map(|layer: usize| layer + 1).fold(floor, usize::max);
        while filled.get(layer).is_some_and(|used| used + widths[node] > WIDEST_LAYER) {
            layer += 1;
        }
        filled.resize(filled.len().max(layer + 1), 0.0);
        filled[layer] += widths[node] + NODE_GAP;
        layers[node] = Some(layer);
        for &(child, _) in around[node].iter().filter(|(_, directed)| *directed) {
            if waiting.remove(&(tiers[child], parents[child], child)) {
                parents[child] -= 1;
                waiting.insert((tiers[child], parents[child], child));
            }
        }
    }
    layers.into_iter().flatten().collect()
}

/// Moves each slot towards the mean of its neighbours, layer by layer; returns the width.
fn spread(slots: &mut [Slot]) -> f64 {
    let depth = slots.iter().map(|slot| slot.layer + 1).max().unwrap_or(0);
    let mut rows = vec![Vec::new(); depth];
    slots.iter().enumerate().for_each(|(index, slot)| rows[slot.layer].push(index));
    let room = rows.iter().map(|row| offsets(slots, row).1).fold(WIDEST_LAYER, f64::max);
    for sweep in 0..SWEEPS {
        let downwards = sweep % 2 == 0;
        for layer in (0..depth).map(|step| if downwards { step } else { depth - 1 - step }) {
            // One side at a time settles the order; both sides then straighten the edges.
            let pulls = |other: &&Slot| sweep >= SWEEPS / 2 || (other.layer < layer) == downwards;
            let wish = |slot: &Slot| {
                let (mut sum, mut total) = (0.0, 0.0);
                for other in slot.neighbours.iter().map(|&n| &slots[n]).filter(pulls) {
                    let weight = if slot.width + other.width == 0.0 { STRAIGHTNESS } else { 1.0 };
                    (sum, total) = (sum + weight * other.x, total + weight);
                }
                if total > 0.0 { sum / total } else { slot.x }
            };
            let wishes = rows[layer].iter().map(|&index| (index, wish(&slots[index])));
            let (row, wishes): (Vec<_>, Vec<_>) =
                wishes.sorted_by(|a, b| a.1.total_cmp(&b.1)).unzip();
            settle(slots, &row, &wishes, room);
            rows[layer] = row;
        }
    }
    let left = slots.iter().map(|slot| slot.x - slot.width / 2.0).fold(f64::MAX, f64::min);
    slots.iter_mut().for_each(|slot| slot.x -= left);
    slots.iter().map(|slot| slot.x + slot.width / 2.0).fold(0.0, f64::max)
}

/// The centres of a row's slots when packed tightly from zero, and the row's width.
fn offsets(slots: &[Slot], row: &[usize]) -> (Vec<f64>, f64) {
    let mut end = 0.0;
    let centres = row.iter().map(|&index| {
        let width = slots[index].width;
        let taken = width + if width > 0.0 { NODE_GAP } else { EDGE_GAP };
        end += taken;
        end - taken / 2.0
    });
    (centres.collect(), end)
}

/// The positions nearest to `wishes` that keep the slots apart: pools adjacent violators.
fn settle(slots: &mut [Slot], row: &[usize], wishes: &[f64], room: f64) {
    let (centres, width) = offsets(slots, row);
    let mut pools: Vec<(f64, usize)> = Vec::new();
    for (wish, centre) in wishes.iter().zip(&centres) {
        let (mut sum, mut count) = (wish - centre, 1);
        while let Some(pool) = pools.pop_if(|(s, c)| *s / *c as f64 > sum / count as f64) {
            (sum, count) = (sum + pool.0, count + pool.1);
        }
        pools.push((sum, count));
    }
    let shifts = pools.iter().flat_map(|&(sum, n)| std::iter::repeat_n(sum / n as f64, n));
    for ((&index, centre), shift) in row.iter().zip(centres).zip(shifts) {
        slots[index].x = centre + shift.min(room / 2.0 - width).max(-room / 2.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arrows_point_down_and_nodes_do_not_overlap() {
        let pairs = (0..40).tuple_combinations().filter(|(a, b)| (a * 7 + b * 3) % 11 == 0);
        let edges = pairs.map(|(a, b)| (b, a, true)).collect_vec();
        let slots = arrange(&[120.0; 40], &[0; 40], &edges).slots;
        assert!(edges.iter().all(|&(from, to, _)| slots[from].layer < slots[to].layer));
        for (a, b) in slots[..40].iter().tuple_combinations() {
            assert!(a.layer != b.layer || (a.x - b.x).abs() >= 120.0);
        }
    }

    #[test]
    fn a_cycle_gets_a_layer_for_each_node() {
        let layout = arrange(&[9.0; 3], &[0; 3], &[(0, 1, true), (1, 2, true), (2, 0, true)]);
        assert_eq!(layout.slots[..3].iter().map(|slot| slot.layer).collect_vec(), [0, 1, 2]);
    }
}
