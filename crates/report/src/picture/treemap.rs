//! Nested rectangles, squarified (Bruls, Huizing and van Wijk 2000).

use itertools::Itertools;

use super::Picture;
use super::canvas::{CHARACTER, Canvas, Rectangle};
use crate::wording::shortened;

const WHOLE: Rectangle = Rectangle { x: 0.0, y: 0.0, width: 960.0, height: 460.0 };
const TITLE: f64 = 18.0;
const LINE: f64 = 13.0;
/// In square pixels: a tile any smaller could be neither seen nor pointed at.
const SMALLEST: f64 = 36.0;

/// A rectangle of a [`Treemap`], such as a file, with the parts inside it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tile {
    /// Written on it where there is room.
    pub(crate) label: String,
    /// Shown when the pointer rests on it.
    pub(crate) tip: String,
    /// Its area, relative to its siblings'.
    pub(crate) size: f64,
    /// How strongly to shade it, from 0 to 1.
    pub(crate) shade: f64,
    /// The tiles inside it.
    pub(crate) parts: Vec<Tile>,
}

/// Tiles whose areas show size and whose shades show suspicion.
#[derive(Clone, Debug, Default)]
pub(crate) struct Treemap {
    /// The outermost tiles.
    pub(crate) tiles: Vec<Tile>,
}

impl Treemap {
    /// The picture.
    pub(crate) fn draw(&self) -> Picture {
        let mut canvas = Canvas::default();
        draw_tiles(&mut canvas, &self.tiles, WHOLE);
        canvas.finish(WHOLE.width, WHOLE.height, "treemap")
    }
}

fn draw_tiles(canvas: &mut Canvas, tiles: &[Tile], within: Rectangle) {
    let sized = tiles.iter().filter(|tile| tile.size > 0.0 && tile.size.is_finite());
    let tiles = sized.sorted_by(|a, b| b.size.total_cmp(&a.size)).collect_vec();
    let areas = squarify(&tiles.iter().map(|tile| tile.size).collect_vec(), within);
    for (tile, area) in tiles.into_iter().zip(areas) {
        // A suspect is drawn however small it is.
        if area.width * area.height < SMALLEST && tile.shade < 0.1 {
            continue;
        }
        let nested = !tile.parts.is_empty() && area.width > 24.0 && area.height > TITLE + 12.0;
        canvas.group("", &tile.tip, |canvas| {
            canvas.shaded("tile", area, 2.0, if nested { 0.25 * tile.shade } else { tile.shade });
            let room = ((area.width - 8.0) / CHARACTER) as usize;
            let rows = if nested { 1 } else { ((area.height - 3.0) / LINE) as usize };
            for (row, text) in label_lines(&tile.label, room, rows).iter().enumerate() {
                let place = (area.x + 4.0, area.y + TITLE / 2.0 + LINE * row as f64);
                canvas.text("mono", "start", place, text);
            }
        });
        if nested {
            let (width, height) = (area.width - 6.0, area.height - TITLE - 3.0);
            let inside = Rectangle { x: area.x + 3.0, y: area.y + TITLE, width, height };
            draw_tiles(canvas, &tile.parts, inside);
        }
    }
}

/// A label broken into at most `rows` lines of `room` characters; nothing if too little would show.
fn label_lines(label: &str, room: usize, rows: usize) -> Vec<String> {
    let length = label.chars().count();
    if room < length.min(6) || room * rows < length.min(12) {
        return Vec::new();
    }
    let shown = shortened(label, room * rows);
    shown.chars().chunks(room.max(1)).into_iter().map(String::from_iter).collect()
}

/// Rectangles that fill `free` in proportion to `sizes`, which are in decreasing order.
fn squarify(sizes: &[f64], mut free: Rectangle) -> Vec<Rectangle> {
    let scale = free.width * free.height / sizes.iter().sum::<f64>();
    let mut placed = Vec::with_capacity(sizes.len());
    while placed.len() < sizes.len() {
        let rest = &sizes[placed.len()..];
        let side = free.width.min(free.height).max(f64::EPSILON);
        let elongation = |total: f64, last: f64| {
            let square = (scale * total / side).powi(2);
            (scale * rest[0] / square).max(square / (scale * last))
        };
        let (mut count, mut total) = (1, rest[0]);
        while let Some(&next) = rest.get(count)
            && elongation(total + next, next) <= elongation(total, rest[count - 1])
        {
            (count, total) = (count + 1, total + next);
        }
        let (thickness, upright) = (scale * total / side, free.width >= free.height);
        let mut offset = 0.0;
        for length in rest[..count].iter().map(|size| side * size / total) {
            placed.push(if upright {
                Rectangle { x: free.x, y: free.y + offset, width: thickness, height: length }
            } else {
                Rectangle { x: free.x + offset, y: free.y, width: length, height: thickness }
            });
            offset += length;
        }
        if upright {
            (free.x, free.width) = (free.x + thickness, free.width - thickness);
        } else {
            (free.y, free.height) = (free.y + thickness, free.height - thickness);
        }
    }
    placed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn areas_equal_sizes_and_stay_inside() {
        let sizes = [6.0, 6.0, 4.0, 3.0, 2.0, 2.0, 1.0];
        let placed = squarify(&sizes, Rectangle { x: 0.0, y: 0.0, width: 6.0, height: 4.0 });
        assert_eq!((placed[0].width, placed[0].height), (3.0, 2.0));
        for (size, area) in sizes.iter().zip(placed) {
            assert!((area.width * area.height - size).abs() < 1e-9);
            assert!(area.x + area.width < 6.0 + 1e-9 && area.y + area.height < 4.0 + 1e-9);
        }
    }
}
