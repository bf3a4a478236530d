//! Best Order Score Search (Andrews, Ramsey, Sanchez-Romero, Camchong and Kummerfeld 2023).

mod cpdag;
mod families;
mod hidden_causes;
mod order;
mod tree;

use order::Order;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use crate::fci::check_alpha;
use crate::score::TOLERANCE;
use crate::{Admg, Bound, Error, IndependenceTest, Knowledge, LocalScore, Searched};

/// The search for the order of the variables whose DAG scores best.
///
/// ```
/// use etiology_causal::{Bic, Boss, Correlations, Knowledge};
/// use etiology_table::{Column, Table};
///
/// let wave = |rate: f64| (0..200).map(move |row| (rate * f64::from(row)).sin());
/// let sum = wave(1.0).zip(wave(2.3)).zip(wave(0.4)).map(|((a, b), noise)| a + b + noise);
/// let table = Table::new(vec![
///     Column::numeric("a", wave(1.0).collect()),
///     Column::numeric("b", wave(2.3).collect()),
///     Column::numeric("sum", sum.collect()),
/// ])?;
/// let found = Boss::new().run(&Bic::new(&Correlations::of(&table)?), &Knowledge::none(3))?;
/// let edges: Vec<_> = found.graph.edges().map(|edge| edge.to_string()).collect();
/// assert_eq!(edges, ["0 --> 2", "1 --> 2"]);
/// # Ok::<(), etiology_causal::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Boss {
    seed: u64,
    effort: usize,
    hurried: bool,
}

impl Default for Boss {
    fn default() -> Self {
        Self { seed: 0, effort: DEFAULT_EFFORT, hurried: false }
    }
}

pub(crate) const DEFAULT_EFFORT: usize = 2_000_000_000;
const EFFORT_PER_PAIR: usize = 2000;
/// A small search starts afresh until it has placed about this many variables.
const STARTED_VARIABLES: usize = 150;
/// Restarts and reversals, which BOSS can do without, get the effort divided by this.
const POLISH_SHARE: usize = 10;
const MAX_STARTS: usize = 6;

impl Boss {
    /// The search with seed 0 and an effort of two billion.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the seed of the first order and of the moves.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the bound on the search, in about as many multiplications as [`Bic`](crate::Bic) needs.
    /// Each pair of variables adds 2,000, which a sparse search needs.
    pub fn effort(self, effort: usize) -> Self {
        Self { effort, ..self }
    }

    /// Starts from one random order only, and polishes it less.
    pub(crate) fn hurried(self) -> Self {
        Self { hurried: true, ..self }
    }

    /// Finds the best class of equivalent DAGs, assuming that no cause is hidden. An edge is `---`
    /// where the class has it both ways.
    pub fn run(&self, score: &dyn LocalScore, knowledge: &Knowledge) -> Result<Searched, Error> {
        self.classed(score, knowledge).map(|(found, _)| found)
    }

    /// BOSS-FCI: finds a partial ancestral graph, which allows for hidden causes. `test`, at level
    /// `alpha`, removes the edges that a DAG needs only to imitate them.
    pub fn run_with_hidden_causes(
        &self,
        score: &dyn LocalScore,
        test: &dyn IndependenceTest,
        alpha: f64,
        knowledge: &Knowledge,
    ) -> Result<Searched, Error> {
        self.ancestral(score, test, alpha, knowledge).map(|(found, _)| found)
    }

    /// The answer of [`run`](Self::run), and one DAG of its class.
    pub(crate) fn classed(
        &self,
        score: &dyn LocalScore,
        knowledge: &Knowledge,
    ) -> Result<(Searched, Admg), Error> {
        let (dag, bounds) = self.dag(score, knowledge)?;
        Ok((Searched { graph: cpdag::of(&dag, knowledge), bounds }, dag))
    }

    /// The answer of BOSS-FCI, and the DAG that it started from.
    pub(crate) fn ancestral(
        &self,
        score: &dyn LocalScore,
        test: &dyn IndependenceTest,
        alpha: f64,
        knowledge: &Knowledge,
    ) -> Result<(Searched, Admg), Error> {
        check_alpha(alpha)?;
        knowledge.expect_variables(test.variables())?;
        let (dag, bounds) = self.dag(score, &knowledge.with_linked_objectives())?;
        Ok((Searched { graph: hidden_causes::pag(&dag, test, alpha, knowledge), bounds }, dag))
    }

    fn dag(
        &self,
        score: &dyn LocalScore,
        knowledge: &Knowledge,
    ) -> Result<(Admg, Vec<Bound>), Error> {
        knowledge.expect_variables(score.variables())?;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let count = score.variables();
        let effort = self.effort.saturating_add(EFFORT_PER_PAIR * count * count);
        let polish = effort / if self.hurried { 10 * POLISH_SHARE } else { POLISH_SHARE };
        let starts =
            if self.hurried { 1 } else { (STARTED_VARIABLES / count.max(1)).clamp(1, MAX_STARTS) };
        let mut order = Order::new(score, knowledge, effort);
        let mut best: Option<(f64, Admg)> = None;
        for _ in 0..starts {
            order.restart(first_sequence(knowledge, &mut rng)?);
            climb(&mut order, polish, &mut rng);
            if best.as_ref().is_none_or(|(total, _)| order.total() > total + TOLERANCE) {
                best = Some((order.total(), order.dag()));
            }
            if order.work() >= polish {
                break;
            }
        }
        let bounded = order.is_out_of_work() || order.has_cut_family();
        Ok((
            best.map_or_else(|| order.dag(), |(_, dag)| dag),
            bounded.then_some(Bound::Order).into_iter().collect(),
        ))
    }
}

/// Improves the order until no slide and no new parent helps, and then until no reversal of an edge
/// does either, as long as that takes no more than the work so far plus `polish`.
fn climb(order: &mut Order, polish: usize, rng: &mut Xoshiro256PlusPlus) {
    let mut limit = None;
    while !order.is_out_of_work() {
        order.settle();
        if !order.regrow() {
            let limit = *limit.get_or_insert(order.work().saturating_mul(2).saturating_add(polish));
            let mut edges: Vec<_> = order.edges().collect();
            edges.shuffle(rng);
            let improving = edges.into_iter().filter(|&(parent, child)| {
                order.work() < limit && order.try_reversal(parent, child)
            });
            if improving.count() == 0 && !order.regrow() {
                return;
            }
        }
    }
}

/// A random order that agrees with roles, tiers and required edges.
fn first_sequence(
    knowledge: &Knowledge,
    rng: &mut Xoshiro256PlusPlus,
) -> Result<Vec<usize>, Error> {
    let mut wished: Vec<usize> = (0..knowledge.variables()).collect();
    wished.shuffle(rng);
    wished.sort_by_key(|&node| knowledge.stage(node));
    let required = Admg::from_directed(wished.len(), knowledge.select(&wished).required())?;
    Ok(required.topological_order().into_iter().map(|place| wished[place]).collect())
}
