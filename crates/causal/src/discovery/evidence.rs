//! Chooses the test and the score from the columns' types, and runs a method on them.

use etiology_table::Kind;
use itertools::Itertools;
use ndarray::Array2;

use super::{Discovery, Method, Test};
use crate::boss::DEFAULT_EFFORT;
use crate::merge::may_direct;
use crate::sample::{Features, Variable};
use crate::{
    Admg, Bdeu, Bic, Boss, Categories, Correlations, Error, Fci, FisherExact, FisherZ, GSquared,
    IndependenceTest, Knowledge, LocalScore, Searched, merge, notears,
};

/// Numbers with more levels than this are not counted as categories unless the user says so.
const DISCRETE_LEVELS: usize = 5;
/// With fewer rows than this, a linear model of ordered levels has more power than their table.
const DISCRETE_ROWS: usize = 200;

/// Whether the variables are better counted than regressed.
pub(super) fn is_discrete(variables: &[Variable], rows: usize) -> bool {
    let levels = |variable: &Variable| variable.levels.as_ref().map_or(usize::MAX, Vec::len);
    let numbers =
        || variables.iter().filter(|variable| variable.kind != Kind::Categorical).map(levels);
    // Counting ignores the order of levels, which loses too much where many columns have one.
    let ordered = numbers().filter(|&levels| levels > 2).count();
    rows >= DISCRETE_ROWS
        && numbers().all(|levels| levels <= DISCRETE_LEVELS)
        && 3 * ordered < variables.len()
}

/// The rows as a search sees them.
pub(super) struct Evidence<'a> {
    pub(super) features: &'a Features<'a>,
    /// The features before any was reshaped.
    pub(super) plain: &'a Features<'a>,
    /// The rows drawn, if this is a resample.
    pub(super) drawn: Option<Vec<usize>>,
    pub(super) correlations: Correlations,
    /// Present if tests and scores are to count categories.
    pub(super) categories: Option<Categories>,
}

impl Evidence<'_> {
    /// The same evidence from the given rows, which may repeat.
    pub(super) fn resampled(&self, rows: Vec<usize>) -> Self {
        let mut correlations = Correlations::of_features(self.features, Some(&rows));
        correlations.repeats = self.correlations.repeats.clone();
        let categories = self.categories.as_ref().map(|all| all.resampled(&rows));
        Self { correlations, categories, drawn: Some(rows), ..*self }
    }

    /// Runs the method of `settings`. The second part of the answer has no circles.
    pub(super) fn search(
        &self,
        settings: &Discovery,
        knowledge: &Knowledge,
    ) -> Result<(Searched, Admg), Error> {
        let categories = self.categories.clone().map(Categories::merged);
        let (score, test): (Box<dyn LocalScore>, Box<dyn IndependenceTest>) =
            match (&categories, settings.test) {
                (Some(data), Test::FisherExact) => (
                    Box::new(Bdeu::new(data)),
                    Box::new(FisherExact::new(data).steps(exact_steps(data.rows()))),
                ),
                (Some(data), _) => (Box::new(Bdeu::new(data)), Box::new(GSquared::new(data))),
                (None, _) => (
                    Box::new(Bic::new(&self.correlations)),
                    Box::new(FisherZ::new(&self.correlations)),
                ),
            };
        // What one test or score costs, if a regression on single numbers costs 1.
        let width = self.correlations.matrix().nrows() / knowledge.variables().max(1);
        let cost = categories.as_ref().map_or(width.max(1).pow(2), |data| 10 + data.rows() / 100);
        let boss = Boss::new().seed(settings.seed).effort(DEFAULT_EFFORT / cost.min(100));
        let boss = if self.drawn.is_some() { boss.hurried() } else { boss };
        let exact = if settings.test == Test::FisherExact { 10 } else { 1 };
        let fci = Fci::new().alpha(settings.alpha).effort(Some(1_000_000 / cost.min(100) / exact));
        let arrows = |dag: &Admg| dag.edges().map(|edge| (edge.from, edge.to)).collect_vec();
        Ok(match settings.method {
            Method::Boss => boss.classed(&*score, knowledge)?,
            Method::Notears => notears::search(&self.covariance(settings.raw_scale), knowledge),
            Method::BossFci => {
                let (found, dag) = boss.ancestral(&*score, &*test, settings.alpha, knowledge)?;
                let admg =
                    merge(&found.graph, arrows(&dag).into_iter().chain(any_direction(&found)));
                (found, admg)
            }
            Method::Fci => {
                let found = fci.run(&*test, knowledge)?;
                let admg = merge(&found.graph, any_direction(&found));
                (found, admg)
            }
            Method::Cadet => self.resolve_circles(fci.run(&*test, knowledge)?, settings, knowledge),
        })
    }

    /// NOTEARS weighs only the directions that FCI left possible, so it cannot overrule a mark.
    fn resolve_circles(
        &self,
        mut found: Searched,
        settings: &Discovery,
        knowledge: &Knowledge,
    ) -> (Searched, Admg) {
        let covariance = self.covariance(settings.raw_scale);
        let (arcs, bounds) =
            notears::fit(&covariance, knowledge, |from, to| may_direct(&found.graph, from, to));
        // One number cannot stand for several categories, so NOTEARS has no say on their edges.
        let has_levels = |variable| self.correlations.block(variable).len() > 1;
        let unweighed =
            any_direction(&found).filter(|&(from, to)| has_levels(from) || has_levels(to));
        let admg = merge(&found.graph, arcs.iter().map(|arc| (arc.from, arc.to)).chain(unweighed));
        found.graph = admg.marked();
        found.bounds.extend(bounds);
        (found, admg)
    }

    /// The covariance of each variable's first feature.
    fn covariance(&self, raw_scale: bool) -> Array2<f64> {
        let square = |data: &Correlations, scale: &dyn Fn(usize) -> f64| {
            let cell =
                |(a, b)| data.row(data.block(a).start)[data.block(b).start] * scale(a) * scale(b);
            Array2::from_shape_fn((data.variables(), data.variables()), cell)
        };
        if raw_scale {
            let plain = Correlations::of_features(self.plain, self.drawn.as_deref());
            square(&plain, &|variable| self.plain.blocks[variable][0].deviation())
        } else {
            notears::rounded(&square(&self.correlations, &|_| 1.0))
        }
    }
}

/// The steps allowed for one exact test. Many rows need more than any search can spend, and gain
/// little over G², so they give up sooner.
fn exact_steps(rows: usize) -> usize {
    if rows <= 100 { 200_000 } else { 10_000 }
}

/// Proposes every edge both ways, so that an open one is directed if it can be.
fn any_direction(found: &Searched) -> impl Iterator<Item = (usize, usize)> {
    found.graph.edges().flat_map(|edge| [(edge.from, edge.to), (edge.to, edge.from)])
}
