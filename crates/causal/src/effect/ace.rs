//! The average causal effect, by regression on the cause and an adjustment set.

use etiology_table::{Column, Kind, Table};
use ndarray::{Array1, Array2, ShapeBuilder, s};
use statrs::distribution::{ContinuousCDF, FisherSnedecor, StudentsT};

use super::basis::{Shape, Term, normalise, terms};
use super::identification::{BackDoor, Identification, identify};
use crate::Admg;
use crate::linalg::{Cholesky, gram};

/// The share of the time that an interval misses.
const ALPHA: f64 = 0.1;
/// Keeps copies among the adjusted columns from making the equations singular.
const RIDGE: f64 = 1e-11;
/// Beyond this variance inflation the cause is a function of what is adjusted for.
const MOST_INFLATION: f64 = 1e8;
const MOST_TERMS: usize = 1000;

/// An average causal effect: the mean of `|E[effect | do(b)] − E[effect | do(a)]|` over the pairs
/// of values that the cause takes in the table. For a cause with two values it is the size of its
/// effect. For an effect made of categories it is the total variation distance.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Ace {
    /// The estimate, in the effect's units.
    pub value: f64,
    /// The lower end of a 90% interval; zero where the data allow no effect at all.
    pub low: f64,
    /// The upper end of that interval.
    pub high: f64,
    /// The estimate in standard deviations of the effect, which compares across units.
    pub strength: f64,
    /// The chance of so large a difference in means without any effect.
    pub p_value: f64,
    /// The variables that were adjusted for.
    pub adjusted_for: Vec<usize>,
}

/// Why an effect has no estimate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoEstimate {
    /// See [`Identification::NotIdentifiable`].
    #[error("not identifiable: a hidden common cause could explain it")]
    NotIdentifiable,
    /// See [`Identification::BeyondAdjustment`].
    #[error("identifiable, but not by adjustment")]
    BeyondAdjustment,
    /// The regression has no rows to spare, or over 1,000 terms.
    #[error("too few complete rows for so many levels")]
    TooFewRows,
    /// The cause is constant, or a function of the variables to adjust for.
    #[error("the cause never varies by itself")]
    Inseparable,
    /// The arguments do not fit together.
    #[error("the graph, the table and the two variables do not fit together")]
    Mismatch,
}

/// Estimates the ACE of `cause` on `effect`, along all paths.
///
/// The model is additive: a curve, or a mean for each level, in the cause and in each variable
/// adjusted for. Rows with a missing cell in those columns are left out.
pub fn average_causal_effect(
    table: &Table,
    graph: &Admg,
    cause: usize,
    effect: usize,
) -> Result<Ace, NoEstimate> {
    let variables = table.columns().len();
    if graph.variables() != variables || cause.max(effect) >= variables || cause == effect {
        return Err(NoEstimate::Mismatch);
    }
    let Some(back_door) = BackDoor::new(graph, cause, effect) else {
        return Ok(Ace { p_value: 1.0, ..Ace::default() });
    };
    let estimate = |set: &[usize]| {
        let adjusted = |shape| adjusted_effect(table, cause, effect, set, shape);
        adjusted(Shape::Flexible).or_else(|_| adjusted(Shape::Straight))
    };
    if let Some(Ok(ace)) = back_door.efficient_set().map(|set| estimate(&set)) {
        return Ok(ace);
    }
    match identify(graph, cause, effect) {
        Identification::Adjustment(set) => estimate(&set),
        Identification::BeyondAdjustment => Err(NoEstimate::BeyondAdjustment),
        _ => Err(NoEstimate::NotIdentifiable),
    }
}

fn adjusted_effect(
    table: &Table,
    cause: usize,
    effect: usize,
    set: &[usize],
    shape: Shape,
) -> Result<Ace, NoEstimate> {
    let used: Vec<_> = [effect, cause].iter().chain(set).map(|&v| &table.columns()[v]).collect();
    let complete = |row: &usize| used.iter().all(|column| !column.values()[*row].is_nan());
    let rows: Vec<_> = (0..table.rows()).filter(complete).collect();
    let used: Vec<_> = used.iter().map(|column| column.select(&rows)).collect();
    let design = Design::new(&used[1..], shape)?;

    let responses = responses(&used[0])?;
    let (mut ace, mut spread, mut p_value) = (0.0, 0.0, 1.0_f64);
    let (mut influence, mut classical) = (Array1::<f64>::zeros(rows.len()), 0.0);
    let share = if responses.len() > 1 { 0.5 } else { 1.0 };
    let tests = responses.len().saturating_sub(1).max(1) as f64;
    let mut unit = 0.0;
    for mut response in responses {
        let length = share * normalise(&mut response);
        // Sums are kept in units of the first response, whose square might not be finite.
        unit = if unit > 0.0 { unit } else { length };
        let weight = if length > 0.0 { length / unit } else { 0.0 };
        let fit = design.fit(response.into());
        ace += weight * fit.ace;
        spread += weight / (rows.len() as f64).sqrt();
        classical += weight * fit.standard_error;
        influence.scaled_add(weight, &fit.influence);
        p_value = p_value.min(tests * fit.p_value);
    }
    // The sandwich estimate allows for unequal noise; the classical one is steadier on few rows.
    let sandwich = (influence.dot(&influence) * rows.len() as f64 / design.freedom).sqrt();
    let t = StudentsT::new(0.0, 1.0, design.freedom).map_err(|_| NoEstimate::TooFewRows)?;
    let margin = t.inverse_cdf(1.0 - ALPHA / 2.0) * sandwich.max(classical);
    Ok(Ace {
        value: unit * ace,
        // Absolute differences are above zero even in pure noise, so the test has the last word.
        low: if p_value < ALPHA { unit * (ace - margin).max(0.0) } else { 0.0 },
        high: unit * (ace + margin),
        strength: if spread > 0.0 { ace / spread } else { 0.0 },
        p_value,
        adjusted_for: set.to_vec(),
    })
}

/// The effect's values, or the indicator of each of its categories.
fn responses(effect: &Column) -> Result<Vec<Vec<f64>>, NoEstimate> {
    if effect.kind() != Kind::Categorical {
        return Ok(vec![effect.values().to_vec()]);
    }
    let levels = effect.distinct();
    if levels.len() > MOST_TERMS {
        return Err(NoEstimate::TooFewRows);
    }
    let indicator = |level| effect.values().iter().map(|&v| Term::Is(level).at(v)).collect();
    Ok(levels.into_iter().map(indicator).collect())
}

/// Normalised regressors, the cause's first.
struct Design {
    x: Array2<f64>,
    inverse: Array2<f64>,
    /// The cause's regressors at each of its values, up to a shift.
    curve: Array2<f64>,
    /// The covariance of the cause's coefficients, for noise of variance one.
    covariance: Cholesky,
    freedom: f64,
}

struct Fit {
    ace: f64,
    standard_error: f64,
    /// Each row's part in the estimate's error.
    influence: Array1<f64>,
    p_value: f64,
}

impl Design {
    fn new(columns: &[Column], shape: Shape) -> Result<Self, NoEstimate> {
        let rows = columns[0].values().len();
        let bases: Vec<_> = columns.iter().map(|column| terms(column, shape)).collect();
        let (own, width) = (bases[0].len(), bases.iter().map(Vec::len).sum::<usize>());
        if rows < (width + 2).max(width * 3 / 2) || width > MOST_TERMS {
            return Err(NoEstimate::TooFewRows);
        }
        let (mut cells, mut lengths) = (Vec::with_capacity(rows * width), Vec::new());
        for (column, basis) in columns.iter().zip(&bases) {
            for term in basis {
                cells.extend(column.values().iter().map(|&value| term.at(value)));
                lengths.push(normalise(&mut cells[lengths.len() * rows..]));
            }
        }
        let x = Array2::from_shape_vec((rows, width).f(), cells).expect("a column for each term");
        let factor =
            |matrix: &Array2<f64>| Cholesky::new(matrix.view()).ok_or(NoEstimate::Inseparable);
        let inverse = factor(&(gram(x.view()) + Array2::<f64>::eye(width) * RIDGE))?.inverse();
        if own == 0 || (0..own).any(|j| inverse[[j, j]] > MOST_INFLATION) {
            return Err(NoEstimate::Inseparable);
        }
        let values = columns[0].distinct();
        let at = |i: usize, j: usize| bases[0][j].at(values[i]) / lengths[j];
        Ok(Self {
            curve: Array2::from_shape_fn((values.len(), own), |(i, j)| at(i, j) - at(0, j)),
            covariance: factor(&inverse.slice(s![..own, ..own]).to_owned())?,
            freedom: (rows - width - 1) as f64,
            x,
            inverse,
        })
    }

    fn fit(&self, y: Array1<f64>) -> Fit {
        let (values, own) = self.curve.dim();
        let moments: Array1<f64> = self.x.columns().into_iter().map(|x| x.dot(&y)).collect();
        let coefficients = self.inverse.dot(&moments);
        let residuals = y - self.combination(&coefficients);
        let noise = residuals.dot(&residuals) / self.freedom;
        let coefficients = coefficients.slice(s![..own]);

        // With the fitted means in order, the mean absolute difference is a linear contrast.
        let means = self.curve.dot(&coefficients);
        let mut order: Vec<_> = (0..values).collect();
        order.sort_unstable_by(|&a, &b| means[a].total_cmp(&means[b]));
        let pairs = values as f64 * (values - 1) as f64 / 2.0;
        let mut contrast = Array1::zeros(own);
        for (rank, value) in order.into_iter().enumerate() {
            let weight = (2.0 * rank as f64 + 1.0 - values as f64) / pairs;
            contrast.scaled_add(weight, &self.curve.row(value));
        }
        let leverage = self.combination(&self.inverse.slice(s![.., ..own]).dot(&contrast));

        let f = coefficients.dot(&self.covariance.solve(coefficients)) / (own as f64 * noise);
        let p_value = match FisherSnedecor::new(own as f64, self.freedom) {
            Ok(law) if f > 0.0 => law.sf(f.min(1e100)),
            _ => 1.0,
        };
        Fit {
            ace: contrast.dot(&coefficients),
            standard_error: (noise * leverage.dot(&leverage)).sqrt(),
            influence: leverage * residuals,
            p_value,
        }
    }

    /// `X w`, a column at a time, which is how `X` is stored.
    fn combination(&self, weights: &Array1<f64>) -> Array1<f64> {
        let mut sum = Array1::zeros(self.x.nrows());
        self.x.columns().into_iter().zip(weights).for_each(|(x, &w)| sum.scaled_add(w, &x));
        sum
    }
}
