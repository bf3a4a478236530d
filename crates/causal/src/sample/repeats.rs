//! Repeated measurements of one configuration, and how much less they say than new ones.

use etiology_numeric::dot;
use itertools::Itertools;

use super::features::Feature;
use super::{Features, Variable};

/// With fewer spare configurations than this, their own noise cannot be told from an interaction.
const MIN_SPARE_CONFIGURATIONS: usize = 5;
/// The most cells, configurations times products of two options, searched for interactions.
const MAX_INTERACTION_CELLS: usize = 1 << 20;

/// The rows in an order that depends on their values alone, cut where the options change.
pub(crate) struct Configurations {
    pub(crate) rows: Vec<usize>,
    ends: Vec<usize>,
}

impl Configurations {
    /// Groups the rows that agree on the variables in `key`.
    pub(crate) fn new(variables: &[Variable], key: &[usize]) -> Self {
        let rest = (0..variables.len()).filter(|variable| !key.contains(variable));
        let columns: Vec<&[f64]> =
            key.iter().copied().chain(rest).map(|v| &*variables[v].values).collect();
        let Some((first, others)) = columns.split_first() else {
            return Self { rows: Vec::new(), ends: Vec::new() };
        };
        let mut keyed: Vec<(f64, usize)> = first.iter().copied().zip(0..).collect();
        keyed.sort_unstable_by(|a, b| {
            let others = others.iter().map(|column| column[a.1].total_cmp(&column[b.1]));
            a.0.total_cmp(&b.0)
                .then_with(|| others.into_iter().find(|o| o.is_ne()).unwrap_or(a.1.cmp(&b.1)))
        });
        let differ = |a: (f64, usize), b: (f64, usize)| {
            key.is_empty() || a.0 != b.0 || columns[..key.len()].iter().any(|c| c[a.1] != c[b.1])
        };
        let ends = (1..=keyed.len())
            .filter(|&end| end == keyed.len() || differ(keyed[end - 1], keyed[end]));
        Self { ends: ends.collect(), rows: keyed.iter().map(|&(_, row)| row).collect() }
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// The rows of one configuration.
    pub(crate) fn group(&self, index: usize) -> &[usize] {
        &self.rows[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    pub(crate) fn groups(&self) -> impl Iterator<Item = &[usize]> {
        (0..self.len()).map(|index| self.group(index))
    }
}

/// Moulton's (1986) correction. If the rows of a configuration share noise, the evidence for a
/// link between `x` and `y` is overstated by `1 + (m − 1) ρx ρy`, where `m` is the number of
/// repeats and `ρ` is the shared part of a variable's noise: all of it, for an option.
#[derive(Clone, Debug, Default)]
pub(crate) struct Repeats {
    /// `ρ √(m − 1)` for each variable; empty if no configuration repeats.
    loadings: Vec<f64>,
}

impl Repeats {
    pub(crate) fn estimate(
        features: &Features,
        options: &[usize],
        groups: &Configurations,
    ) -> Self {
        if groups.len() == features.rows {
            return Self::default();
        }
        let n = features.rows as f64;
        let roots: Vec<f64> = groups.groups().map(|rows| (rows.len() as f64).sqrt()).collect();
        let repeats = roots.iter().map(|root| root.powi(4)).sum::<f64>() / n;
        // Means weighted by root counts, so that their squares sum to the scatter between groups.
        let means = |feature: &Feature| -> Vec<f64> {
            let sums =
                groups.groups().map(|rows| rows.iter().map(|&r| feature.standard(r)).sum::<f64>());
            sums.zip(&roots).map(|(sum, root)| sum / root).collect()
        };
        let settings: Vec<_> =
            options.iter().flat_map(|&o| &features.blocks[o]).map(means).collect();
        let mut additive = Basis::default();
        additive.add(roots.clone());
        settings.iter().for_each(|setting| additive.add(setting.clone()));
        let mut products = Vec::new();
        if settings.len().pow(2) / 2 * groups.len() <= MAX_INTERACTION_CELLS {
            products.extend(settings.iter().tuple_combinations().map(|(a, b)| {
                additive.residual(
                    a.iter().zip(b).zip(&roots).map(|((a, b), root)| a * b / root).collect(),
                )
            }));
        }
        let shared = |feature: &Feature| {
            let means = means(feature);
            let within = (n - dot(&means, &means)).max(0.0) / (n - groups.len() as f64);
            let spare = groups.len() - additive.0.len().min(groups.len());
            let Some(between) = unexplained(additive.residual(means), spare, &products) else {
                return 0.0;
            };
            let own = (between - within).max(0.0) / (n / groups.len() as f64);
            if own > super::EXACT_FIT { own / (own + within) } else { 0.0 }
        };
        let loading = |(variable, block): (usize, &Vec<_>)| {
            let share = if options.contains(&variable) {
                1.0
            } else {
                block.iter().map(shared).sum::<f64>() / block.len() as f64
            };
            share * (repeats - 1.0).sqrt()
        };
        Self { loadings: features.blocks.iter().enumerate().map(loading).collect() }
    }

    /// By what factor the rows overstate the evidence for a link between `x` and `y`.
    pub(crate) fn inflation(&self, x: usize, y: usize) -> f64 {
        if self.loadings.is_empty() { 1.0 } else { 1.0 + self.loadings[x] * self.loadings[y] }
    }
}

/// The mean square of `residual` over its `spare` degrees of freedom, after taking out the
/// `products` that stand out. An interaction of two options is an effect of theirs, not noise.
fn unexplained(mut residual: Vec<f64>, mut spare: usize, products: &[Vec<f64>]) -> Option<f64> {
    let threshold = 2.0 * (products.len().max(1) as f64).ln() + 6.0;
    let mut taken = Basis::default();
    while spare >= MIN_SPARE_CONFIGURATIONS {
        let total = dot(&residual, &residual);
        let gains = products.iter().map(|p| (dot(p, &residual).powi(2) / (dot(p, p) + 1e-9), p));
        match gains.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((gain, product))
                if total > 1e-9 && -(spare as f64) * (-gain / total).ln_1p() > threshold =>
            {
                taken.add(product.clone());
                residual = taken.residual(residual);
                spare -= 1;
            }
            _ => return Some(total / spare as f64),
        }
    }
    None
}

/// Orthonormal vectors.
#[derive(Default)]
struct Basis(Vec<Vec<f64>>);

impl Basis {
    fn residual(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for axis in &self.0 {
            let along = dot(axis, &vector);
            vector.iter_mut().zip(axis).for_each(|(v, a)| *v -= along * a);
        }
        vector
    }

    fn add(&mut self, vector: Vec<f64>) {
        let residual = self.residual(vector);
        let length = dot(&residual, &residual).sqrt();
        if length > 1e-6 {
            self.0.push(residual.into_iter().map(|v| v / length).collect());
        }
    }
}
