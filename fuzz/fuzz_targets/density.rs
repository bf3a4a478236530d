//! Kernel density estimates of arbitrary numbers.

#![no_main]

use etiology_fuzz::{numbers, show};
use etiology_kde::{Epanechnikov, Gaussian, Kde, Kernel, Scott, SheatherJones, Silverman};
use libfuzzer_sys::arbitrary::{Result, Unstructured};

fn check(input: &mut Unstructured<'_>, kernel: impl Kernel) -> Result<()> {
    let (rule, count) = (input.int_in_range(0..=2)?, input.int_in_range(0..=60)?);
    let (at, sample) = (numbers(input, 3)?, numbers(input, count)?);
    show(&(std::any::type_name_of_val(&kernel), rule, &at, &sample));
    let kde = match rule {
        0 => Kde::new(sample, kernel, Silverman),
        1 => Kde::new(sample, kernel, Scott),
        _ => Kde::new(sample, kernel, SheatherJones),
    };
    let Ok(kde) = kde else { return Ok(()) };
    for (at, density) in at.iter().zip(kde.densities(&at)) {
        assert!(density >= 0.0 || at.is_nan(), "the density at {at} is {density}");
    }
    if let Ok(grid) = kde.grid(at[0], at[1], 33) {
        assert!(grid.densities.iter().all(|&density| density >= 0.0), "{:?}", grid.densities);
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let input = &mut Unstructured::new(data);
    _ = if input.arbitrary() == Ok(true) {
        check(input, Gaussian)
    } else {
        check(input, Epanechnikov)
    };
});
