//! Numbers that are mostly ordinary and tied, and sometimes anything at all.

use std::fmt::Debug;
use std::sync::LazyLock;

use libfuzzer_sys::arbitrary::{Result, Unstructured};

const EDGES: [f64; 8] =
    [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN, 5e-324, 1e-160, 1e160];

pub fn number(input: &mut Unstructured<'_>) -> Result<f64> {
    Ok(match input.arbitrary::<u8>()? {
        byte @ 0..128 => f64::from(byte % 4),
        128..240 => f64::from(input.arbitrary::<i16>()?) / 64.0,
        240..248 => input.arbitrary()?,
        byte => EDGES[usize::from(byte) % EDGES.len()],
    })
}

pub fn numbers(input: &mut Unstructured<'_>, count: usize) -> Result<Vec<f64>> {
    (0..count).map(|_| number(input)).collect()
}

#[track_caller]
pub fn assert_probability(value: f64) {
    assert!((0.0..=1.0 + 1e-9).contains(&value), "{value} is no probability");
}

/// Prints what an input's bytes stand for, if `SHOW` is set.
pub fn show(value: &dyn Debug) {
    static WANTED: LazyLock<bool> = LazyLock::new(|| std::env::var_os("SHOW").is_some());
    if *WANTED {
        eprintln!("{value:?}");
    }
}
