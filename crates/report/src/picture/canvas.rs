//! SVG elements.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::{Picture, Tone};
use crate::html::{escaped, unit};
use crate::wording::printable;

pub(super) type Point = (f64, f64);

/// The width of a character in the fixed-width font; the other font is narrower.
pub(super) const CHARACTER: f64 = 7.3;

pub(super) fn width_of(text: &str) -> f64 {
    printable(text).width() as f64 * CHARACTER
}

#[derive(Clone, Copy)]
pub(super) struct Rectangle {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) width: f64,
    pub(super) height: f64,
}

#[derive(Default)]
pub(super) struct Canvas(String);

impl Canvas {
    /// Markup that holds no user's text.
    pub(super) fn raw(&mut self, markup: &str) {
        self.0 += markup;
    }

    /// Groups what `draw` adds, under a text shown when the pointer rests on it.
    pub(super) fn group(&mut self, class: &str, tip: &str, draw: impl FnOnce(&mut Self)) {
        self.0 += &format!(r#"<g class="{class}"><title>{}</title>"#, escaped(tip));
        draw(self);
        self.0 += "</g>\n";
    }

    pub(super) fn text(&mut self, class: &str, anchor: &str, (x, y): Point, text: &str) {
        let place = format!(r#"x="{x:.1}" y="{y:.1}" text-anchor="{anchor}""#);
        self.0 += &format!(r#"<text class="{class}" {place}>{}</text>"#, escaped(text));
    }

    pub(super) fn line(&mut self, class: &str, width: f64, dashed: bool, points: &[Point]) {
        self.stroke(class, width, dashed, &outline(points));
    }

    pub(super) fn stroke(&mut self, class: &str, width: f64, dashed: bool, path: &str) {
        let dashes = if dashed { r#" stroke-dasharray="5 4""# } else { "" };
        self.0 += &format!(
            r#"<path class="line {class}" stroke-width="{width:.1}"{dashes} d="{path}"/>"#
        );
    }

    pub(super) fn polygon(&mut self, class: &str, points: &[Point]) {
        self.0 += &format!(r#"<path class="{class}" d="{}"/>"#, outline(points));
    }

    pub(super) fn circle(&mut self, class: &str, (x, y): Point, radius: f64) {
        self.0 += &format!(r#"<circle class="{class}" cx="{x:.1}" cy="{y:.1}" r="{radius}"/>"#);
    }

    pub(super) fn shaded(&mut self, class: &str, area: Rectangle, rounding: f64, shade: f64) {
        let Rectangle { x, y, width, height } = area;
        self.0 += &format!(
            r#"<rect class="box {class}" x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="{rounding}" style="--shade:{:.2}"/>"#,
            unit(shade)
        );
    }

    /// A data point, in the shape that goes with its tone.
    pub(super) fn marker(&mut self, tone: Tone, (x, y): Point) {
        match tone {
            Tone::Ink => {
                self.polygon("solid", &[(x - 6.0, y), (x, y - 6.0), (x + 6.0, y), (x, y + 6.0)]);
            }
            Tone::Good => self.circle("solid good", (x, y), 3.2),
            Tone::Bad => {
                self.stroke("bad", 1.8, false, &format!("M{x:.1} {y:.1}m-3.5-3.5l7 7m0-7l-7 7"));
            }
            Tone::Faint => self.circle("line faint", (x, y), 2.6),
        }
    }

    pub(super) fn finish(self, width: f64, height: f64, description: &str) -> Picture {
        Picture(format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" class="pic" role="img" aria-label="{}" width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}" style="min-width:{:.0}px"><style>{}</style>{}</svg>"#,
            escaped(description),
            // Any smaller and its text could not be read; the page scrolls instead.
            0.7 * width,
            include_str!("picture.css"),
            self.0,
        ))
    }
}

fn outline(points: &[Point]) -> String {
    let commands = std::iter::once('M').chain(std::iter::repeat('L'));
    commands.zip(points).map(|(command, (x, y))| format!("{command}{x:.1} {y:.1}")).join("")
}
