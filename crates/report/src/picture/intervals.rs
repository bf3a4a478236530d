//! Estimates with their intervals, one a row.

use itertools::Itertools;

use super::axis::Axis;
use super::canvas::{Canvas, width_of};
use super::{Picture, Tone};
use crate::wording::{number, shortened};

const WIDTH: f64 = 760.0;
const ROW: f64 = 26.0;
const LONGEST_LABEL: usize = 38;

/// Estimates on one axis, against a reference value.
#[derive(Clone, Debug)]
pub(crate) struct Intervals {
    title: String,
    reference: f64,
    rows: Vec<(String, Tone, [f64; 3])>,
}

impl Intervals {
    /// No rows yet. A line is drawn at `reference`, such as zero for effects, unless it is NaN.
    pub(crate) fn new(title: &str, reference: f64) -> Self {
        Self { title: title.to_owned(), reference, rows: Vec::new() }
    }

    /// Adds an estimate and the ends of its interval.
    pub(crate) fn row(
        mut self,
        label: &str,
        tone: Tone,
        value: f64,
        (low, high): (f64, f64),
    ) -> Self {
        self.rows.push((label.to_owned(), tone, [value, low, high]));
        self
    }

    /// The picture.
    pub(crate) fn draw(&self) -> Picture {
        let labels = self.rows.iter().map(|row| shortened(&row.0, LONGEST_LABEL)).collect_vec();
        let left = 16.0 + labels.iter().map(|label| width_of(label)).fold(0.0, f64::max);
        let bottom = ROW * self.rows.len() as f64 + 4.0;
        let values = self.rows.iter().flat_map(|row| row.2).chain([self.reference]).collect_vec();
        let axis = Axis::over(&values, false, (left, WIDTH - 84.0));
        let mut canvas = Canvas::default();
        for (at, label) in axis.ticks() {
            canvas.line("rule", 1.0, false, &[(at, 0.0), (at, bottom)]);
            canvas.text("faint", "middle", (at, bottom + 12.0), &label);
        }
        if self.reference.is_finite() {
            let at = axis.place(self.reference);
            canvas.line("faint", 1.2, true, &[(at, 0.0), (at, bottom)]);
        }
        for (index, ((name, tone, values), label)) in self.rows.iter().zip(&labels).enumerate() {
            let y = ROW * (index as f64 + 0.5);
            let [value, low, high] = values.map(number);
            canvas.group("", &format!("{name}: {value} ({low} to {high})"), |canvas| {
                let [centre, from, to] = values.map(|value| (axis.place(value), y));
                canvas.text("mono", "end", (left - 12.0, y), label);
                if values.iter().all(|value| value.is_finite()) {
                    canvas.line(tone.class(), 2.0, false, &[from, to]);
                }
                if values[0].is_finite() {
                    canvas.circle(&format!("solid {}", tone.class()), centre, 4.5);
                }
                canvas.text("", "end", (WIDTH - 8.0, y), &value);
            });
        }
        canvas.text("", "middle", ((left + WIDTH - 84.0) / 2.0, bottom + 32.0), &self.title);
        canvas.finish(WIDTH, bottom + 44.0, &self.title)
    }
}
