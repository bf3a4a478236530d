//! One component's goodness, learned from its feedback.

use etiology_numeric::ln_1p_exp;
use etiology_spectra::{Column, Feedback, States, Value};
use rayon::prelude::*;

use super::adaptive::{Adaptive, Relevance, number, strongest_numeric};
use super::{ClassDensities, Estimate, Goodness, GoodnessError, GoodnessParams, Smoothing};

/// The probability that a component passes, as a function of its state.
///
/// The default model chooses its smoothing and its variables from the feedback. Its goodness is never
/// 0 or 1, and does not depend on the variables' units. Beyond the states that it has seen, it keeps
/// the goodness of the nearest one, as far as that is between 0.1 and 0.9, and widens the interval. A
/// look-up takes the same time however much feedback there was.
///
/// ```
/// use etiology_bayes_rank::GoodnessModel;
/// use etiology_spectra::Feedback;
///
/// let mut feedback = Feedback::new();
/// feedback.extend_pass([5.0, 7.0, 15.0, 20.0, 40.0])?;
/// feedback.extend_fail([40.0, 44.0, 60.0])?;
/// let model = GoodnessModel::fit(&feedback)?;
/// assert!(model.goodness(10.0) > 0.75);
/// assert!(model.goodness(500.0) < 0.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct GoodnessModel {
    estimator: Estimator,
    /// The variables that the estimator reads, in its order.
    inputs: Vec<String>,
    relevance: Vec<Relevance>,
    /// The input that a bare number stands for.
    primary: Option<usize>,
}

#[derive(Clone, Debug)]
enum Estimator {
    Adaptive(Adaptive),
    /// The pass rate (NFGE, eq. 17) stands in where the densities say nothing.
    Paper {
        densities: Option<Box<ClassDensities>>,
        passes: f64,
        failures: f64,
    },
}

impl GoodnessModel {
    /// Learns from `feedback` with the defaults.
    pub fn fit(feedback: &Feedback) -> Result<Self, GoodnessError> {
        Self::fit_with(feedback, &GoodnessParams::new())
    }

    /// Learns from `feedback`. The paper's rule takes the numeric variable that predicts best.
    pub fn fit_with(feedback: &Feedback, params: &GoodnessParams) -> Result<Self, GoodnessError> {
        if feedback.is_empty() {
            return Err(GoodnessError::NoFeedback);
        }
        let mut columns: Vec<_> = feedback.states().columns().collect();
        columns.retain(|(name, _)| params.allows(name));
        columns.sort_by_key(|&(name, _)| name);
        Ok(match params.smoothing() {
            Smoothing::Auto => Self::adaptive(feedback, &columns),
            smoothing => Self::paper(feedback, &columns, smoothing),
        })
    }

    fn adaptive(feedback: &Feedback, columns: &[(&str, &Column)]) -> Self {
        let (adaptive, relevance) = Adaptive::fit(columns, feedback.blame());
        let primary = relevance.iter().find_map(|Relevance { variable, .. }| {
            let mut columns = columns.iter();
            columns
                .position(|(name, column)| name == variable && matches!(column, Column::Numeric(_)))
        });
        let inputs = columns.iter().map(|&(name, _)| name.to_owned()).collect();
        Self { estimator: Estimator::Adaptive(adaptive), inputs, relevance, primary }
    }

    fn paper(feedback: &Feedback, columns: &[(&str, &Column)], smoothing: Smoothing) -> Self {
        let variable = strongest_numeric(columns, feedback.blame());
        let densities = variable.and_then(|name| ClassDensities::new(feedback, name, smoothing));
        let inputs = Vec::from_iter(variable.filter(|_| densities.is_some()).map(str::to_owned));
        Self {
            primary: densities.as_ref().map(|_| 0),
            estimator: Estimator::Paper {
                densities: densities.map(Box::new),
                passes: feedback.passes(),
                failures: feedback.failures(),
            },
            relevance: inputs.iter().map(|name| Relevance::certain(name)).collect(),
            inputs,
        }
    }

    /// The goodness of a component whose state is one number. In a model of several variables, that
    /// is the most relevant numeric one, and the others are missing. NaN is a missing value.
    pub fn goodness(&self, state: f64) -> f64 {
        let value = |input| if Some(input) == self.primary { state.into() } else { Value::Missing };
        self.look_up(value).goodness
    }

    /// The goodness in a state of any number of variables, with its interval. Where a variable is
    /// missing, the model relies on the others.
    ///
    /// ```
    /// use etiology_bayes_rank::GoodnessModel;
    ///
    /// let mut feedback = etiology_spectra::Feedback::new();
    /// for size in 0..40 {
    ///     let (zone, blame) = if size % 2 == 0 { ("east", 0.0) } else { ("west", 1.0) };
    ///     feedback.push([("zone", zone.into()), ("size", f64::from(size).into())], blame)?;
    /// }
    /// let model = GoodnessModel::fit(&feedback)?;
    /// assert!(model.variables().eq(["zone"]));
    /// assert!(model.estimate(&[("zone", "west".into())]).high < 0.2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn estimate(&self, state: &[(&str, Value<'_>)]) -> Estimate {
        self.look_up(|input| {
            let given = state.iter().find(|(name, _)| *name == self.inputs[input]);
            given.map_or(Value::Missing, |&(_, value)| value)
        })
    }

    /// The [`estimate`](Self::estimate) in each row of `states`, on all threads.
    pub fn estimates(&self, states: &States) -> Vec<Estimate> {
        self.each_row(states, |value| self.look_up(value))
    }

    /// The variables that goodness depends on, the most relevant first.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let selected = self.relevance.iter().filter(|relevance| relevance.selected);
        selected.map(|relevance| relevance.variable.as_str())
    }

    /// What the feedback says of each variable that was considered, the most relevant first.
    pub fn relevance(&self) -> &[Relevance] {
        &self.relevance
    }

    /// The densities of a model that follows the paper's rule.
    pub fn densities(&self) -> Option<&ClassDensities> {
        match &self.estimator {
            Estimator::Paper { densities, .. } => densities.as_deref(),
            Estimator::Adaptive(_) => None,
        }
    }

    fn look_up<'a>(&self, value: impl Fn(usize) -> Value<'a>) -> Estimate {
        self.look_up_with_logarithm(value).0
    }

    /// The paper's rule also gives ln g, since its g underflows in the tails.
    fn look_up_with_logarithm<'a>(
        &self,
        value: impl Fn(usize) -> Value<'a>,
    ) -> (Estimate, Option<f64>) {
        match &self.estimator {
            Estimator::Adaptive(adaptive) => (adaptive.estimate(value), None),
            Estimator::Paper { densities, passes, failures } => {
                let local =
                    densities.as_ref().and_then(|densities| densities.ln_odds(number(value(0))?));
                let (ln_odds, support) =
                    local.unwrap_or(((passes / failures).ln(), passes + failures));
                let ln_goodness = -ln_1p_exp(-ln_odds);
                (Estimate::new(ln_goodness.exp(), support), Some(ln_goodness))
            }
        }
    }

    fn each_row<'a, T: Send>(
        &self,
        states: &'a States,
        result: impl Fn(&dyn Fn(usize) -> Value<'a>) -> T + Sync,
    ) -> Vec<T> {
        let in_any_case =
            |name: &str| states.columns().find(|(other, _)| other.eq_ignore_ascii_case(name));
        let column = |name: &String| states.column(name).or_else(|| Some(in_any_case(name)?.1));
        let columns: Vec<_> = self.inputs.iter().map(column).collect();
        let rows = (0..states.len()).into_par_iter().with_min_len(512);
        rows.map(|row| result(&|input| columns[input].map_or(Value::Missing, |c| c.value(row))))
            .collect()
    }
}

impl Goodness for GoodnessModel {
    fn ln_goodness(&self, states: &States) -> Vec<f64> {
        self.each_row(states, |value| {
            let (estimate, ln_goodness) = self.look_up_with_logarithm(value);
            ln_goodness.unwrap_or_else(|| estimate.goodness.ln())
        })
    }
}
