//! Lines, bands and points over two numeric axes.

use itertools::Itertools;

use super::axis::Axis;
use super::canvas::{Canvas, Point, width_of};
use super::{Picture, Tone};

const WIDTH: f64 = 760.0;
const PLOT_HEIGHT: f64 = 240.0;
const LEFT: f64 = 64.0;
const RIGHT: f64 = WIDTH - 24.0;
const ROW: f64 = 20.0;

#[derive(Clone, Debug)]
enum Drawing {
    Line,
    Points,
    Band,
    Level,
    Ticks(Vec<(f64, String)>),
}

#[derive(Clone, Debug)]
struct Series {
    label: String,
    tone: Tone,
    drawing: Drawing,
    points: Vec<Point>,
}

/// A chart with a legend. Series are drawn in the order added; an empty label is left out of the
/// legend, and points that are not finite are left out of the chart.
#[derive(Clone, Debug)]
pub(crate) struct Chart {
    titles: (String, String),
    logarithmic: (bool, bool),
    series: Vec<Series>,
}

impl Chart {
    /// An empty chart with the titles of its axes.
    pub(crate) fn new(x: &str, y: &str) -> Self {
        Self { titles: (x.into(), y.into()), logarithmic: (false, false), series: Vec::new() }
    }

    /// Makes each chosen axis logarithmic if its values are positive and span a factor of ten.
    pub(crate) fn logarithmic(mut self, x: bool, y: bool) -> Self {
        self.logarithmic = (x, y);
        self
    }

    /// Adds a line through the points. In the tone for failures it is dashed.
    pub(crate) fn line(
        self,
        label: &str,
        tone: Tone,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        self.add(label, tone, Drawing::Line, points)
    }

    /// Adds separate points.
    pub(crate) fn points(
        self,
        label: &str,
        tone: Tone,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        self.add(label, tone, Drawing::Points, points)
    }

    /// Adds a shaded band through `(x, low, high)`. With `low` at zero it is an area.
    pub(crate) fn band(
        self,
        label: &str,
        tone: Tone,
        spans: impl IntoIterator<Item = (f64, f64, f64)>,
    ) -> Self {
        let (lower, upper): (Vec<Point>, Vec<Point>) =
            spans.into_iter().map(|(x, low, high)| ((x, low), (x, high))).unzip();
        self.add(label, tone, Drawing::Band, upper.into_iter().chain(lower.into_iter().rev()))
    }

    /// Adds a dashed horizontal line, such as a target.
    pub(crate) fn level(self, label: &str, tone: Tone, y: f64) -> Self {
        self.add(label, tone, Drawing::Level, [(0.0, y)])
    }

    /// Labels the horizontal axis with these texts in place of round numbers.
    pub(crate) fn x_labels(self, labels: impl IntoIterator<Item = (f64, String)>) -> Self {
        self.add("", Tone::Faint, Drawing::Ticks(labels.into_iter().collect()), [])
    }

    /// The picture.
    pub(crate) fn draw(&self) -> Picture {
        let mut canvas = Canvas::default();
        let top = self.legend(&mut canvas) + ROW;
        let bottom = top + PLOT_HEIGHT;
        let placed = self.series.iter().filter(|series| !matches!(series.drawing, Drawing::Level));
        let xs = placed.flat_map(|series| &series.points).map(|point| point.0).collect_vec();
        let ys = self.series.iter().flat_map(|series| &series.points).map(|p| p.1).collect_vec();
        let x = Axis::over(&xs, self.logarithmic.0, (LEFT, RIGHT));
        let y = Axis::over(&ys, self.logarithmic.1, (bottom, top));
        for (at, label) in y.ticks() {
            canvas.line("rule", 1.0, false, &[(LEFT, at), (RIGHT, at)]);
            canvas.text("faint", "end", (LEFT - 8.0, at), &label);
        }
        for (at, label) in self.x_ticks(&x) {
            canvas.line("rule", 1.0, false, &[(at, top), (at, bottom)]);
            canvas.text("faint", "middle", (at, bottom + 12.0), &label);
        }
        let title = |text: &str, axis: &Axis| {
            format!("{text}{}", if axis.is_logarithmic() { " (log scale)" } else { "" })
        };
        canvas.text("", "start", (4.0, top - 12.0), &title(&self.titles.1, &y));
        let below = ((LEFT + RIGHT) / 2.0, bottom + 32.0);
        canvas.text("", "middle", below, &title(&self.titles.0, &x));
        for series in &self.series {
            let points = series.points.iter().map(|point| (x.place(point.0), y.place(point.1)));
            series.draw(&mut canvas, &points.collect_vec(), (LEFT, RIGHT));
        }
        canvas.finish(WIDTH, bottom + 44.0, &format!("{} by {}", self.titles.1, self.titles.0))
    }

    fn add(
        mut self,
        label: &str,
        tone: Tone,
        drawing: Drawing,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        self.series.push(Series { label: label.to_owned(), tone, drawing, points });
        self
    }

    fn x_ticks(&self, axis: &Axis) -> Vec<(f64, String)> {
        let named = self.series.iter().find_map(|series| match &series.drawing {
            Drawing::Ticks(ticks) => Some(ticks),
            _ => None,
        });
        let place = |(value, label): &(f64, String)| (axis.place(*value), label.clone());
        named.map_or_else(|| axis.ticks(), |ticks| ticks.iter().map(place).collect())
    }

    /// Draws the legend, and returns its height.
    fn legend(&self, canvas: &mut Canvas) -> f64 {
        let (mut x, mut y) = (LEFT, ROW / 2.0);
        for series in self.series.iter().filter(|s| !s.label.is_empty() && !s.points.is_empty()) {
            let width = 44.0 + width_of(&series.label);
            if x + width > WIDTH && x > LEFT {
                (x, y) = (LEFT, y + ROW);
            }
            let (end, above, below) = (x + 20.0, y - 6.0, y + 6.0);
            let sample = match series.drawing {
                Drawing::Points => vec![(x + 10.0, y)],
                Drawing::Band => vec![(x, above), (end, above), (end, below), (x, below)],
                _ => vec![(x, y), (end, y)],
            };
            series.draw(canvas, &sample, (x, end));
            canvas.text("", "start", (x + 26.0, y), &series.label);
            x += width;
        }
        y + ROW / 2.0 + 4.0
    }
}

impl Series {
    fn draw(&self, canvas: &mut Canvas, points: &[Point], (left, right): (f64, f64)) {
        let class = self.tone.class();
        match (&self.drawing, points) {
            (_, []) | (Drawing::Ticks(_), _) => {}
            (Drawing::Line, _) => {
                let width = if self.tone == Tone::Ink { 2.2 } else { 1.5 };
                canvas.line(class, width, self.tone == Tone::Bad, points);
            }
            (Drawing::Band, _) => canvas.polygon(&format!("wash {class}"), points),
            (Drawing::Level, [(_, y), ..]) => {
                canvas.line(class, 1.2, true, &[(left, *y), (right, *y)])
            }
            (Drawing::Points, _) => {
                // Points that fall on one another are drawn once, which bounds the file's size.
                let cell = |point: &&Point| ((point.0 / 3.0) as i32, (point.1 / 3.0) as i32);
                points.iter().unique_by(cell).for_each(|point| canvas.marker(self.tone, *point));
            }
        }
    }
}
