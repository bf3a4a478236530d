use std::array::from_fn;
use std::ops::{Add, AddAssign, Div, Mul, Sub};

/// The number of Markov chains that run side by side.
pub const LANES: usize = 8;

/// One number for each chain. Lanes never mix, so every instruction set gives the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub(crate) struct Lanes(pub(crate) [f64; LANES]);

impl Lanes {
    pub(crate) const ZERO: Self = Self([0.0; LANES]);
    pub(crate) const ONE: Self = Self([1.0; LANES]);

    #[inline(always)]
    pub(crate) fn splat(value: f64) -> Self {
        Self([value; LANES])
    }

    pub(crate) fn each(value: impl FnMut(usize) -> f64) -> Self {
        Self(from_fn(value))
    }

    #[inline(always)]
    pub(crate) fn zip(mut self, other: Self, join: impl Fn(f64, f64) -> f64) -> Self {
        for lane in 0..LANES {
            self.0[lane] = join(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        self.zip(self, |value, _| value.abs())
    }

    /// `self + a * b`, rounded once.
    #[inline(always)]
    pub(crate) fn plus(mut self, a: Self, b: Self) -> Self {
        for lane in 0..LANES {
            self.0[lane] = a.0[lane].mul_add(b.0[lane], self.0[lane]);
        }
        self
    }

    /// `self - a * b`, rounded once.
    #[inline(always)]
    pub(crate) fn less(self, a: Self, b: Self) -> Self {
        self.plus(a.zip(a, |a, _| -a), b)
    }

    /// `self` in the lanes where `mask` is not zero, and zero in the others.
    #[inline(always)]
    pub(crate) fn masked(self, mask: Self) -> Self {
        self.zip(mask, |value, mask| if mask != 0.0 { value } else { 0.0 })
    }
}

macro_rules! lane_by_lane {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, f64::$method)
            }
        }
    )*};
}

lane_by_lane!(Add add, Sub sub, Mul mul, Div div);

impl AddAssign for Lanes {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Keeps a loop over [`Lanes`] to one element a turn. Each already fills a register, yet the
/// compiler would take eight at once by gathers and scatters, which is several times slower.
#[inline(always)]
pub(crate) fn one_at_a_time() {
    std::hint::black_box(());
}

/// Runs `work`, which must be inlined with all it calls, on the widest vectors at hand.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
