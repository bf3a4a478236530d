//! A sample with one bug: years that 400 divides are leap years.

/// Whether February has 29 days.
pub fn is_leap(year: u32) -> bool {
    if year.is_multiple_of(400) {
        return false;
    }
    year.is_multiple_of(4) && !year.is_multiple_of(100)
}

/// The days in a month, from 1 to 12.
pub fn days_in(year: u32, month: u32) -> u32 {
    match month {
        2 if is_leap(year) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_fourth_year_is_leap() {
        assert_eq!((days_in(2023, 2), days_in(2024, 2)), (28, 29));
    }

    #[test]
    fn centuries_are_not() {
        assert!(!is_leap(1900));
    }

    #[test]
    fn every_fourth_century_is() {
        assert!(is_leap(2000));
    }

    #[test]
    fn the_year_2000_had_366_days() {
        assert_eq!((1..=12).map(|month| days_in(2000, month)).sum::<u32>(), 366);
    }

    #[test]
    fn other_months_never_change() {
        assert_eq!((days_in(2000, 1), days_in(2000, 4)), (31, 30));
    }
}
