//! One component's goodness along one variable, in words and as the NFGE paper's figure 2.

use etiology_bayes_rank::{ClassDensities, Estimate, GoodnessModel, Smoothing};
use etiology_spectra::{Column, Feedback, Value};
use itertools::Itertools;

use crate::Section;
use crate::picture::{Chart, Intervals, Tone};
use crate::wording::{count, number, percent};

/// Points on a curve, half of them evenly spaced and half where the observations are.
const POINTS: usize = 200;
const MAX_LABELS: usize = 16;

pub(super) struct Profile<'a> {
    variable: &'a str,
    model: &'a GoodnessModel,
    feedback: &'a Feedback,
    column: &'a Column,
    /// Numbers in rising order, or labels by rising goodness. Other variables are left missing.
    points: Vec<(Value<'a>, Estimate)>,
}

impl<'a> Profile<'a> {
    pub(super) fn new(
        model: &'a GoodnessModel,
        feedback: &'a Feedback,
        variable: &'a str,
    ) -> Option<Self> {
        let column = feedback.states().column(variable)?;
        let point = |value| (value, model.estimate(&[(variable, value)]));
        let points = match column {
            Column::Numeric(states) => {
                let known = states.iter().copied().filter(|state| !state.is_nan());
                let (low, high) = known.clone().minmax().into_option()?;
                let shares = (0..=POINTS / 2).map(|step| step as f64 / (POINTS / 2) as f64);
                let even = shares.map(|share| low * (1.0 - share) + high * share);
                let seen = known.step_by(states.len().div_ceil(POINTS / 2));
                even.chain(seen)
                    .sorted_by(f64::total_cmp)
                    .dedup()
                    .map(|state| point(state.into()))
                    .collect()
            }
            Column::Categorical(categories) => {
                let points = categories.labels().sorted().map(|label| point(label.into()));
                points.sorted_by(|a, b| a.1.goodness.total_cmp(&b.1.goodness)).collect()
            }
        };
        Some(Self { variable, model, feedback, column, points })
    }

    /// The points of least and of greatest goodness, with a preference for those that are well known.
    pub(super) fn extremes(&self) -> [(Value<'a>, Estimate); 2] {
        let by_goodness =
            self.points.iter().copied().minmax_by_key(|(_, at)| at.goodness + at.low + at.high);
        by_goodness.into_option().map_or([self.points[0]; 2], <[_; 2]>::from)
    }

    /// How goodness changes, such as `falls from 99% to 1% as age rises, halfway near 31`.
    pub(super) fn trend(&self) -> String {
        let (variable, [worst, best]) = (self.variable, self.extremes());
        let (least, most) = (percent(worst.1.goodness), percent(best.1.goodness));
        let middle = (worst.1.goodness + best.1.goodness) / 2.0;
        let is_high = |point: &(f64, Estimate)| point.1.goodness > middle;
        let curve = self.curve().collect_vec();
        let crossings = curve.windows(2).filter(|step| is_high(&step[0]) != is_high(&step[1]));
        // Crossings close together are one change, blurred by chance.
        if let Some((from, to)) = crossings.map(|step| step[1].0).minmax().into_option()
            && let [first, .., last] = &curve[..]
            && is_high(first) != is_high(last)
            && to - from <= (last.0 - first.0) / 4.0
        {
            let change = match is_high(first) {
                true => format!("falls from {most} to {least}"),
                false => format!("rises from {least} to {most}"),
            };
            return format!(
                "{change} as {variable} rises, halfway near {}",
                number(from.midpoint(to))
            );
        }
        format!(
            "is {least} where {variable} is {}, and {most} where it is {}",
            text(worst.0),
            text(best.0)
        )
    }

    pub(super) fn draw(&self, section: Section) -> Section {
        match self.column {
            Column::Numeric(states) => {
                self.draw_densities(self.draw_curve(section, states), states)
            }
            Column::Categorical(_) => self.draw_labels(section),
        }
    }

    fn curve(&self) -> impl Iterator<Item = (f64, Estimate)> + Clone {
        self.points.iter().filter_map(|&(value, estimate)| match value {
            Value::Number(state) => Some((state, estimate)),
            _ => None,
        })
    }

    /// Whether the states are positive, and most would share a corner of an even axis. If so, the
    /// observations come before nearly all of the evenly spaced points.
    fn is_skewed(&self) -> bool {
        let states = self.curve().map(|(state, _)| state).collect_vec();
        let median = states.get(states.len().saturating_sub(POINTS / 2) / 2);
        matches!((&states[..], median), ([low, .., high], Some(median)) if *low > 0.0 && 50.0 * median < *high)
    }

    fn draw_curve(&self, section: Section, states: &[f64]) -> Section {
        let observed =
            states.iter().zip(self.feedback.blame()).map(|(&state, blame)| (state, 1.0 - blame));
        let (passes, failures): (Vec<_>, Vec<_>) = observed.partition(|&(_, passed)| passed > 0.5);
        let chart = Chart::new(self.variable, "goodness (chance of a pass)")
            .logarithmic(self.is_skewed(), false)
            .band(
                "90% interval",
                Tone::Faint,
                self.curve().map(|(state, at)| (state, at.low, at.high)),
            )
            .points("passed", Tone::Good, passes)
            .points("failed", Tone::Bad, failures)
            .line("goodness", Tone::Ink, self.curve().map(|(state, at)| (state, at.goodness)));
        let mut caption = format!("Goodness {}. Each mark is a past activation.", self.trend());
        if self.feedback.blame().iter().any(|blame| (0.02..0.98).contains(blame)) {
            caption += " One between 0 and 1 shares the blame for a failure with others.";
        }
        section.picture(chart.draw(), caption)
    }

    fn draw_densities(&self, section: Section, states: &[f64]) -> Section {
        let is_skewed = self.is_skewed();
        let scale = |state: f64| if is_skewed { state.log10() } else { state };
        let mut scaled = Feedback::new();
        for (&state, &blame) in states.iter().zip(self.feedback.blame()) {
            // A missing state is refused, and has no place in the picture.
            scaled.push([(self.variable, scale(state).into())], blame).ok();
        }
        let own = ClassDensities::new(&scaled, self.variable, Smoothing::Silverman);
        let fitted = self.model.densities().filter(|_| !is_skewed);
        let Some(densities) = fitted.or(own.as_ref()) else { return section };
        let values =
            self.curve().map(|(state, _)| (state, densities.at(scale(state)))).collect_vec();
        let unit = if is_skewed { "factor of ten in" } else { "unit of" };
        let title = format!("activations per {unit} {}", self.variable);
        let mut chart = Chart::new(self.variable, &title).logarithmic(is_skewed, false);
        for (class, (label, tone)) in
            [("passed", Tone::Good), ("failed", Tone::Bad)].into_iter().enumerate()
        {
            let line = values.iter().map(|(state, densities)| (*state, densities[class]));
            chart = chart
                .band("", tone, line.clone().map(|(state, density)| (state, 0.0, density)))
                .line(label, tone, line);
        }
        section.picture(chart.draw(), "Where the passes and the failures lie. Goodness is high where the passes outnumber the failures.")
    }

    fn draw_labels(&self, section: Section) -> Section {
        let mut rows = Intervals::new(&format!("goodness by {}", self.variable), f64::NAN);
        for &(label, at) in self.points.iter().take(MAX_LABELS) {
            rows = rows.row(&text(label), Tone::Ink, at.goodness, (at.low, at.high));
        }
        let which = match self.points.len() {
            labels if labels > MAX_LABELS => {
                format!("the worst {MAX_LABELS} of {}", count(labels, "value"))
            }
            _ => "each value".to_owned(),
        };
        section.picture(
            rows.draw(),
            format!(
                "The chance of a pass for {which} of {}, with its 90% interval.",
                self.variable
            ),
        )
    }
}

pub(super) fn text(value: Value<'_>) -> String {
    match value {
        Value::Missing => "missing".to_owned(),
        Value::Number(state) => number(state),
        Value::Category(label) => label.to_owned(),
    }
}

pub(super) fn interval(estimate: Estimate) -> String {
    format!("{} to {}", percent(estimate.low), percent(estimate.high))
}
