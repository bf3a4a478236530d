//! Monotone transforms of the response, under one of which its effects may add up.

/// asinh((y − centre) / width): linear near the centre and logarithmic far from it. It is scaled
/// so that the geometric mean of its slope over the data is 1 / range, which makes likelihoods
/// under different warps comparable (Box and Cox 1964).
#[derive(Clone, Copy, Debug)]
pub(super) struct Warp {
    centre: f64,
    width: f64,
    scale: f64,
    linear: bool,
}

/// Each step narrows the linear part by this factor.
const NARROWING: f64 = 3.0;
const WIDTHS: usize = 8;
/// The identity, the logarithm, and each width about the least, middle and greatest value.
pub(super) const WARPS: usize = 2 + 3 * WIDTHS;

impl Warp {
    /// The warps for these values, of which there is at least one.
    pub(super) fn family(values: &[f64]) -> Vec<Self> {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let (low, high) = (sorted[0], sorted[sorted.len() - 1]);
        let range = if high > low { (high - low).min(f64::MAX) } else { 1.0 };
        let identity = Self { centre: low, width: range, scale: 1.0, linear: true };
        let bent = |centre: f64, width: f64| {
            let width = width.max(range * 1e-12).max(f64::MIN_POSITIVE);
            let stretch = |y: &f64| 1.0 + ((y - centre) / width).powi(2);
            let logs = values.chunks(8).map(|part| libm::log(part.iter().map(stretch).product()));
            let scale = libm::exp(0.5 * logs.sum::<f64>() / values.len() as f64) * (width / range);
            if scale.is_normal() { Self { centre, width, scale, linear: false } } else { identity }
        };
        // A warp narrower than the gap to the nearest value would be rewarded for ties alone.
        let gap = |centre: f64| {
            let gaps = values.iter().map(|y| (y - centre).abs()).filter(|gap| *gap > 0.0);
            gaps.reduce(f64::min).unwrap_or(range)
        };
        let one_sign = low >= 0.0 || high <= 0.0;
        let mut family =
            vec![identity, if one_sign { bent(0.0, gap(0.0) / 4.0) } else { identity }];
        for centre in [low, sorted[sorted.len() / 2], high] {
            let least = gap(centre);
            let width = |step: usize| (range / NARROWING.powi(step as i32)).max(least);
            family.extend((0..WIDTHS).map(|step| bent(centre, width(step))));
        }
        family
    }

    pub(super) fn apply(&self, value: f64) -> f64 {
        let offset = (value - self.centre) / self.width;
        if self.linear { offset } else { self.scale * asinh(offset) }
    }

    /// The slope of the inverse, where it gives `value`.
    pub(super) fn stretch(&self, value: f64) -> f64 {
        if self.linear { self.width } else { (value - self.centre).hypot(self.width) / self.scale }
    }

    pub(super) fn invert(&self, warped: f64) -> f64 {
        let offset = if self.linear { warped } else { libm::sinh(warped / self.scale) };
        (self.centre + self.width * offset).clamp(f64::MIN, f64::MAX)
    }
}

/// Several times quicker than the standard one, which also keeps the last digits near zero.
fn asinh(x: f64) -> f64 {
    let size = x.abs().min(1e150);
    libm::log(size + (1.0 + size * size).sqrt()).copysign(x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_warp_is_increasing_and_has_its_inverse() {
        for values in [vec![0.5, 2.0, 9.0, 4e3], vec![-3.0, 0.0, 0.0, 1.0], vec![7.0]] {
            for warp in Warp::family(&values) {
                assert!(warp.apply(1.0) < warp.apply(1.5));
                assert!(values.iter().all(|&y| (warp.invert(warp.apply(y)) - y).abs() < 1e-6));
            }
        }
    }
}
