//! Bayesian regression for one mechanism.

mod axis;
mod block;
mod chains;
mod factor;
mod lanes;
mod posterior;
mod prior;
mod warp;

pub use axis::Axis;
pub use chains::{MOST_POINTS, Sampler};
pub use lanes::LANES;
pub use posterior::{Belief, Process};

/// KNOB
pub fn knob(name: &str, default: &[f64]) -> Vec<f64> {
    std::env::var(name).map_or(default.to_vec(), |v| v.split(',').map(|x| x.parse().unwrap()).collect())
}
struct Knobs { lag: f64, hold: f64, moves: Vec<f64>, steps: Vec<f64>, tail: f64, focus: f64, gate: f64, gap: f64, off: f64, spread: f64, ordered: f64, layouts: Vec<f64>, textures: Vec<f64>, warps: Vec<f64>, noise: Vec<f64>, curve: Vec<f64>, odds: Vec<f64> }
fn knobs() -> &'static Knobs {
    static K: std::sync::LazyLock<Knobs> = std::sync::LazyLock::new(|| {
        Knobs {
        lag: knob("LAG", &[7.])[0], hold: knob("HOLD", &[0.5])[0], moves: knob("MOVES", &[2.,1.,1.,0.]), steps: knob("STEPS", &[0.1,0.3,0.6,1.]), tail: knob("TAIL", &[0.6])[0], focus: knob("FOCUS", &[0.])[0], gate: knob("GATE", &[4.0])[0], gap: knob("GAP", &[1.0])[0], off: knob("OFF", &[-9.])[0], spread: knob("SPREAD", &[2.3])[0], ordered: knob("ORD", &[1.5])[0],
        layouts: knob("LAYOUTS", &[1., 1., 1., 1., 1., 1., 0.5]), textures: knob("TEXTURES", &[1., 1., 1., 0.5]),
        warps: knob("WARPS", &[1., 1., 2., 0.5, 0.5]), noise: knob("NOISE", &[-5.5, 2.5, 3.]), curve: knob("CURVE", &[-1., 1.5]), odds: knob("ODDS", &[-1., 2.]),
    }});
    &K
}
