//! Densities against direct sums, and kernels and rules against their definitions.

use etiology_kde::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Cauchy, Distribution, Normal};

fn draw(distribution: impl Distribution<f64>, count: usize) -> Vec<f64> {
    distribution.sample_iter(Xoshiro256PlusPlus::seed_from_u64(7)).take(count).collect()
}

fn normal(count: usize) -> Vec<f64> {
    draw(Normal::new(0.0, 1.0).unwrap(), count)
}

fn width(width: f64) -> Bandwidth {
    Bandwidth::new(width).unwrap()
}

fn direct(sample: &[f64], kernel: &impl Kernel, width: f64, at: f64) -> f64 {
    let sum: f64 = sample.iter().map(|x| kernel.density((x - at).abs() / width)).sum();
    sum / width / sample.len() as f64
}

macro_rules! for_each_kernel {
    ($check:ident) => {
        $check(Gaussian);
        $check(Laplace);
        $check(BoxKernel);
        $check(Triangular);
        $check(Epanechnikov);
        $check(Biweight);
        $check(Triweight);
        $check(Tricube);
        $check(Cosine);
    };
}

#[test]
fn every_kernel_has_unit_mass_and_unit_variance() {
    fn check(kernel: impl Kernel) {
        let step = kernel.reach(0.0) / 20_000.0;
        let places = (0..20_000).map(|index| (f64::from(index) + 0.5) * step);
        for power in [0, 2] {
            let moment: f64 = places.clone().map(|z| z.powi(power) * kernel.density(z)).sum();
            assert!((2.0 * step * moment - 1.0).abs() < 1e-6);
        }
    }
    for_each_kernel!(check);
}

#[test]
fn densities_equal_the_direct_sum_even_in_the_tails() {
    fn check(kernel: impl Kernel + Copy) {
        let sample = normal(6000);
        let kde = Kde::new(&sample, kernel, width(0.3)).unwrap();
        let at: Vec<f64> = (-30..30).map(|index| f64::from(index) * 0.41).collect();
        for ((&at, fast), exact) in at.iter().zip(kde.densities(&at)).zip(kde.exact_densities(&at))
        {
            let expected = direct(&sample, &kernel, 0.3, at);
            assert!((exact - expected).abs() <= 1e-12 * expected, "{exact} at {at}");
            assert!((fast - expected).abs() <= 1e-9 * expected, "{fast} at {at}");
        }
    }
    for_each_kernel!(check);
}

#[test]
fn grouped_sums_hold_beside_a_crowded_edge_and_far_from_zero() {
    for offset in [0.0, 1e3, 1e4, 1e9] {
        let sample: Vec<f64> =
            (0..20_000).map(|index| offset + f64::from(index).sqrt() / 50.0).collect();
        let kde = Kde::new(&sample, Gaussian, width(1.0)).unwrap();
        let at: Vec<f64> = (-25..25).map(|index| offset + f64::from(index)).collect();
        for (fast, exact) in kde.densities(&at).into_iter().zip(kde.exact_densities(&at)) {
            assert!((fast / exact - 1.0).abs() < 1e-9, "{fast} against {exact} at {offset}");
        }
    }
}

#[test]
fn a_binned_grid_is_within_its_error_bound() {
    fn check(kernel: impl Kernel) {
        // A heavy tie between two bins is the worst case.
        let mut sample = draw(Cauchy::new(0.0, 1.0).unwrap(), 20_000);
        sample.extend([0.123_456; 20_000]);
        let weights: Vec<f64> = (0..sample.len()).map(|index| (index % 3) as f64).collect();
        let kde = Kde::new(&sample, kernel, width(0.2)).unwrap().weighted(weights).unwrap();
        let grid = kde.grid(-2.0, 3.0, 101).unwrap();
        assert!(grid.error_bound > 0.0);
        for (binned, exact) in grid.densities.iter().zip(kde.exact_densities(&grid.points)) {
            assert!((binned - exact).abs() <= grid.error_bound, "{binned} against {exact}");
        }
    }
    for_each_kernel!(check);
    let grid = Kde::new(normal(50_000), Gaussian, width(0.1)).unwrap().grid(-4.0, 4.0, 64).unwrap();
    assert!(grid.error_bound < 5e-5 / 0.1);
}

#[test]
fn rules_approach_the_optimal_bandwidth_of_a_normal_sample() {
    let sample = normal(20_000);
    let optimal = (4.0 / 3.0 / 20_000f64).powf(0.2);
    for rule in [&Scott as &dyn BandwidthRule, &SheatherJones] {
        assert!((rule.bandwidth(&sample).unwrap().get() / optimal - 1.0).abs() < 0.05);
    }
}

#[test]
fn bandwidths_follow_the_unit() {
    let sample = normal(200);
    for rule in [&Silverman as &dyn BandwidthRule, &Scott, &SheatherJones] {
        let expected = rule.bandwidth(&sample).unwrap().get();
        for unit in [1e-250, 1e250] {
            let scaled: Vec<f64> = sample.iter().map(|x| (x + 10.0) * unit).collect();
            assert!((rule.bandwidth(&scaled).unwrap().get() / unit / expected - 1.0).abs() < 1e-8);
        }
    }
}

#[test]
fn equal_quartiles_leave_the_standard_deviation() {
    let bandwidth = Silverman.bandwidth(&[1.0, 1.0, 1.0, 1.0, 6.0]).unwrap();
    assert!((bandwidth.get() - 0.9 * 5f64.sqrt() * 5f64.powf(-0.2)).abs() < 1e-12);
}

#[test]
fn a_spread_that_underflows_or_overflows_gives_no_bandwidth() {
    let tiny = [&[0.0; 41][..], &[5e-324]].concat();
    let huge = [-f64::MAX, -f64::MAX, f64::MAX, f64::MAX];
    for rule in [&Silverman as &dyn BandwidthRule, &Scott, &SheatherJones] {
        assert!(matches!(rule.bandwidth(&tiny), Err(Error::Bandwidth(_))));
        assert!(matches!(rule.bandwidth(&huge), Err(Error::Bandwidth(_))));
    }
}

#[test]
fn each_invalid_input_has_its_error() {
    let error = |sample: &[f64]| Kde::new(sample, Gaussian, Silverman).unwrap_err();
    assert_eq!(error(&[]), Error::Empty);
    assert_eq!(error(&[2.0, 2.0]), Error::NoSpread { count: 2, value: 2.0 });
    assert_eq!(error(&[1.0, f64::INFINITY]), Error::NotFinite { index: 1, value: f64::INFINITY });
    for width in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(Bandwidth::new(width).is_err());
    }
    let kde = Kde::new(&[1.0, 2.0], Gaussian, Silverman).unwrap();
    for weights in [&[1.0][..], &[0.0, 0.0], &[-1.0, 2.0], &[f64::NAN, 1.0]] {
        assert_eq!(kde.clone().weighted(weights).unwrap_err(), Error::Weights);
    }
    for (low, high, count) in
        [(0.0, 1.0, 1), (1.0, 0.0, 5), (0.0, f64::NAN, 5), (0.0, 1.0, usize::MAX)]
    {
        assert_eq!(kde.grid(low, high, count), Err(Error::Grid));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_finite_numbers_give_an_error_or_a_density(
        sample in prop::collection::vec(any::<f64>(), 0..50),
        (low, high) in any::<(f64, f64)>(),
    ) {
        for rule in [&Silverman as &dyn BandwidthRule, &SheatherJones] {
            let Ok(bandwidth) = rule.bandwidth(&sample) else { continue };
            let kde = Kde::new(&sample, Gaussian, bandwidth).unwrap();
            prop_assert!(kde.density(low) >= 0.0);
            if let Ok(grid) = kde.grid(low, high, 9) {
                prop_assert!(grid.densities.iter().all(|&density| density >= 0.0));
            }
        }
    }
}
