//! Which variables matter: a search over sets of them, scored by leaving observations out.

use etiology_numeric::softmax_in_place;
use etiology_spectra::Column;
use itertools::Itertools;
use rayon::prelude::*;

use super::axis::Axis;
use super::lattice::{Lattice, MAX_DIMENSIONS};
use super::smoothers::{Cell, Family, TEMPER};
use super::surface::Surface;

/// About how many sets of each size are tried. All pairs of up to eight variables fit.
const BREADTH: usize = 64;

/// Only so many of the variables that predict best alone are added to others.
const SHORTLIST: usize = 24;

/// The weight above which a variable of the best set is named.
const SELECTED: f64 = 0.75;

/// What the feedback says of one state variable.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Relevance {
    /// The variable's name.
    pub variable: String,
    /// The weight of the explanations that use it, from 0 to 1.
    pub weight: f64,
    /// Whether goodness depends on it, or on a variable that cannot be told from it.
    pub selected: bool,
    /// Other variables that explain the same outcomes as well as it does. The model follows all of
    /// them, and is unsure where they disagree.
    pub indistinguishable_from: Vec<String>,
}

impl Relevance {
    pub(crate) fn certain(variable: &str) -> Self {
        Self {
            variable: variable.to_owned(),
            weight: 1.0,
            selected: true,
            indistinguishable_from: Vec::new(),
        }
    }
}

/// A set of variables, scored.
pub(super) struct Candidate {
    /// In rising order.
    pub(super) variables: Vec<usize>,
    pub(super) ln_weight: f64,
    lattice: Lattice,
    scores: Vec<[f32; 2]>,
    /// The candidate that scores the observations in which one of these variables is missing.
    parent: usize,
}

pub(super) struct Search<'a> {
    blame: &'a [f64],
    pub(super) axes: Vec<Axis>,
    positions: Vec<Vec<f32>>,
    /// The variables that take more than one value.
    usable: Vec<usize>,
    shortlist: Vec<usize>,
    /// The first has no variables.
    pub(super) candidates: Vec<Candidate>,
}

/// The numeric variable that predicts best alone.
pub(crate) fn strongest_numeric<'a>(
    columns: &[(&'a str, &Column)],
    blame: &[f64],
) -> Option<&'a str> {
    let numeric =
        columns.iter().copied().filter(|(_, column)| matches!(column, Column::Numeric(_)));
    let numeric: Vec<_> = numeric.collect();
    let mut strongest = 0;
    if numeric.len() > 1 {
        let mut search = Search::new(&numeric, blame);
        search.extend(1);
        strongest = search
            .ranked(|size| size == 1)
            .first()
            .map_or(0, |&best| search.candidates[best].variables[0]);
    }
    numeric.get(strongest).map(|&(name, _)| name)
}

impl<'a> Search<'a> {
    pub(super) fn new(columns: &[(&str, &Column)], blame: &'a [f64]) -> Self {
        let (axes, positions): (Vec<_>, _) =
            columns.par_iter().map(|(_, column)| Axis::fit(column)).unzip();
        // With one kind of outcome, no variable can explain more than another.
        let has_contrast = !blame.iter().all_equal();
        let usable =
            (0..axes.len()).filter(|&variable| has_contrast && axes[variable].varies()).collect();
        let mut search =
            Self { blame, axes, positions, usable, shortlist: Vec::new(), candidates: Vec::new() };
        search.add(vec![(Vec::new(), 0)]);
        search
    }

    /// Grows the best sets by one variable at a time. Pairs are tried even if no single variable helps,
    /// since two may matter only together.
    pub(super) fn run(&mut self) {
        self.extend(1);
        let singles = self.ranked(|size| size == 1).into_iter().take(SHORTLIST);
        self.shortlist = singles.map(|single| self.candidates[single].variables[0]).collect();
        for size in 2..=MAX_DIMENSIONS {
            self.extend(size);
            let mut leaders =
                self.ranked(|_| true).into_iter().map(|index| &self.candidates[index]);
            if leaders.next().is_none_or(|best| best.variables.len() < size) {
                break;
            }
        }
    }

    fn extend(&mut self, size: usize) {
        let parents = self.ranked(|other| other + 1 == size);
        let parents = parents.into_iter().take((BREADTH / self.usable.len().max(1)).max(2));
        self.add(parents.flat_map(|parent| self.children(parent)).collect());
    }

    fn children(&self, parent: usize) -> impl Iterator<Item = (Vec<usize>, usize)> {
        let known = &self.candidates[parent].variables;
        let partners = if known.is_empty() { &self.usable } else { &self.shortlist };
        let others = partners.iter().filter(|variable| !known.contains(variable));
        others.map(move |variable| {
            (known.iter().chain([variable]).copied().sorted().collect(), parent)
        })
    }

    /// Scores the sets that are new, each with its parent.
    fn add(&mut self, sets: Vec<(Vec<usize>, usize)>) {
        let new = sets.into_iter().filter(|(variables, _)| self.find(variables).is_none());
        let new: Vec<_> = new.unique_by(|(variables, _)| variables.clone()).collect();
        let scored: Vec<_> =
            new.into_par_iter().filter_map(|(set, parent)| self.score(set, parent)).collect();
        self.candidates.extend(scored);
    }

    fn find(&self, variables: &[usize]) -> Option<usize> {
        self.candidates.iter().position(|candidate| candidate.variables == variables)
    }

    /// The index of a set, which is scored first if it is new, and so are its subsets.
    pub(super) fn ensure(&mut self, variables: &[usize]) -> Option<usize> {
        if let Some((_, rest)) = variables.split_last() {
            let parent = self.ensure(rest)?;
            self.add(vec![(variables.to_vec(), parent)]);
        }
        self.find(variables)
    }

    fn score(&self, variables: Vec<usize>, parent: usize) -> Option<Candidate> {
        let lattice = Lattice::new(&variables, &self.axes, self.blame.len())?;
        let mut elsewhere = 0.0;
        let family = self.family(&lattice, |row| elsewhere += self.ln_probability(parent, row));
        // Some variable probably matters. But one of many will look good by chance, and each further
        // one must earn its place.
        let size = variables.len() as f64;
        let ln_prior = 2.0 * size.min(1.0) - size * (1.0 + (self.usable.len().max(1) as f64).ln());
        let ln_weight = ln_prior + family.ln_evidence() + TEMPER * elsewhere;
        Some(Candidate {
            scores: family.best_scores(lattice.cells()),
            variables,
            ln_weight,
            lattice,
            parent,
        })
    }

    fn family(&self, lattice: &Lattice, mut missing: impl FnMut(usize)) -> Family {
        let mut cells = vec![Cell::default(); lattice.cells()];
        for (row, &blame) in self.blame.iter().enumerate() {
            match lattice.cell(&self.positions, row) {
                Some(cell) => cells[cell].add(blame),
                None => missing(row),
            }
        }
        Family::new(lattice, &cells)
    }

    pub(super) fn surface(&self, candidate: usize) -> Surface {
        let lattice = &self.candidates[candidate].lattice;
        Surface::new(lattice.clone(), &self.family(lattice, |_| ()))
    }

    /// The log probability that a candidate gives an observation which was left out.
    fn ln_probability(&self, candidate: usize, row: usize) -> f64 {
        let Candidate { lattice, scores, parent, .. } = &self.candidates[candidate];
        let Some(cell) = lattice.cell(&self.positions, row) else {
            return self.ln_probability(*parent, row);
        };
        let ([pass, fail], blame) = (scores[cell].map(f64::from), self.blame[row]);
        (1.0 - blame) * pass + blame * fail
    }

    /// The candidates of the wanted sizes, the best first.
    pub(super) fn ranked(&self, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let all = &self.candidates;
        let indices = (0..all.len()).filter(|&index| wanted(all[index].variables.len()));
        indices.sorted_by(|&a, &b| all[b].ln_weight.total_cmp(&all[a].ln_weight)).collect()
    }

    /// How much better one candidate predicts than another, and the standard error of that (Vuong 1989).
    fn lead(&self, ahead: usize, behind: usize) -> (f64, f64) {
        let gaps = (0..self.blame.len())
            .map(|row| self.ln_probability(ahead, row) - self.ln_probability(behind, row));
        let (sum, squares) =
            gaps.fold((0.0, 0.0), |(sum, squares), gap| (sum + gap, squares + gap * gap));
        (sum, (squares - sum * sum / self.blame.len() as f64).max(0.0).sqrt())
    }

    /// For each variable of the best set, itself and the others that can stand in for it. A set with
    /// such a stand-in gets the best set's weight, since chance alone has put it behind.
    fn rivals(&mut self) -> Vec<Vec<usize>> {
        let best = self.ranked(|_| true)[0];
        let chosen = self.candidates[best].variables.clone();
        let mut groups = Vec::new();
        for &variable in &chosen {
            let rest: Vec<usize> =
                chosen.iter().copied().filter(|&other| other != variable).collect();
            let mut group = vec![variable];
            if let Some(without) = self.ensure(&rest) {
                let swaps: Vec<_> =
                    self.children(without).filter(|(set, _)| *set != chosen).collect();
                self.add(swaps.clone());
                let (gain, _) =
                    if swaps.is_empty() { (0.0, 0.0) } else { self.lead(best, without) };
                for (set, _) in swaps {
                    let Some(swap) = self.find(&set) else { continue };
                    let (lead, error) = self.lead(best, swap);
                    // A stand-in explains most of what the variable does, and lags by no more than chance,
                    // or rounding to cells, accounts for.
                    if gain > 3.0 && lead <= (2.0 * error + 2.0).clamp(0.01 * gain, 0.2 * gain) {
                        self.candidates[swap].ln_weight = self.candidates[best].ln_weight;
                        group.extend(set.iter().filter(|other| !rest.contains(other)));
                    }
                }
            }
            groups.push(group);
        }
        groups
    }

    /// Settles the candidates' weights, and sums them up for each variable.
    pub(super) fn conclude(&mut self, columns: &[(&str, &Column)]) -> Vec<Relevance> {
        let groups = self.rivals();
        let mut shares: Vec<f64> =
            self.candidates.iter().map(|candidate| candidate.ln_weight).collect();
        softmax_in_place(&mut shares);
        let weight = |group: &[usize]| {
            let uses = |candidate: &Candidate| {
                group.iter().any(|variable| candidate.variables.contains(variable))
            };
            let using =
                self.candidates.iter().zip(&shares).filter(|(candidate, _)| uses(candidate));
            using.fold(0.0, |sum, (_, share)| sum + share).min(1.0)
        };
        let relevance = (0..columns.len()).map(|variable| {
            let group =
                groups.iter().find(|group| group.contains(&variable) && weight(group) > SELECTED);
            let others = group.into_iter().flatten().filter(|&&other| other != variable);
            Relevance {
                variable: columns[variable].0.to_owned(),
                weight: weight(&[variable]),
                selected: group.is_some(),
                indistinguishable_from: others.map(|&other| columns[other].0.to_owned()).collect(),
            }
        });
        relevance
            .sorted_by(|a, b| b.selected.cmp(&a.selected).then(b.weight.total_cmp(&a.weight)))
            .collect()
    }
}
