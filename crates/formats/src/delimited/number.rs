//! Numbers as people write them.

/// The sign between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// What a cell holds, if its column is numeric.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reading {
    Number(f64),
    Missing,
    /// A number that depends on, or goes against, the file's decimal mark.
    Unclear,
    Text,
}

const MISSING: [&str; 6] = ["", "na", "n/a", "#n/a", "nan", "null"];

#[inline]
pub(super) fn read(text: &str, mark: Option<DecimalMark>) -> Reading {
    if mark == Some(DecimalMark::Point)
        && let Some(number) = finite(text)
    {
        return Reading::Number(number);
    }
    if MISSING.iter().any(|word| text.eq_ignore_ascii_case(word)) {
        return Reading::Missing;
    }
    match (under(text, DecimalMark::Point), under(text, DecimalMark::Comma), mark) {
        (None, None, _) => Reading::Text,
        (Some(point), Some(comma), None) if point != comma => Reading::Unclear,
        (Some(number), _, None | Some(DecimalMark::Point))
        | (_, Some(number), None | Some(DecimalMark::Comma)) => Reading::Number(number),
        _ => Reading::Unclear,
    }
}

/// The decimal mark that most of the cells prove. A point needs no proof unless the file has a
/// comma in a number, or the semicolons that go with decimal commas.
pub(super) fn decimal_mark<'a>(
    cells: impl Iterator<Item = &'a str>,
    separator: u8,
) -> Option<DecimalMark> {
    let (mut points, mut commas, mut doubt) = (0, 0, separator == b';');
    for cell in cells {
        match (under(cell, DecimalMark::Point), under(cell, DecimalMark::Comma)) {
            (Some(_), None) => points += 1,
            (None, Some(_)) if cell.contains(',') => commas += 1,
            (Some(_), Some(_)) => doubt |= cell.contains(','),
            _ => {}
        }
    }
    if commas > points {
        Some(DecimalMark::Comma)
    } else {
        (points > 0 || !doubt).then_some(DecimalMark::Point)
    }
}

/// Whether `text` is a number dressed up: `12 ms`, `40%`, `$3`, `(0.5)`.
pub(super) fn is_quantity(text: &str) -> bool {
    const LONGEST_UNIT: usize = 8;
    let rest = text.trim_start_matches(['$', '€', '£', '(', '~', '<', '>']);
    let number = rest.trim_end_matches(|c: char| c.is_alphabetic() || "%/°)€- ".contains(c));
    rest.len() - number.len() <= LONGEST_UNIT
        && matches!(read(number, None), Reading::Number(_) | Reading::Unclear)
}

fn finite(text: &str) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|number: &f64| number.is_finite())
}

/// The number that `text` is where `mark` is the decimal mark.
fn under(text: &str, mark: DecimalMark) -> Option<f64> {
    if !text.ends_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    if !text.bytes().any(|byte| matches!(byte, b'.' | b',' | b' ' | b'\'' | 0x80..)) {
        return finite(text);
    }
    let (decimal, thousands) = match mark {
        DecimalMark::Point => ('.', ','),
        DecimalMark::Comma => (',', '.'),
    };
    let (sign, digits) = text.strip_prefix(['-', '−']).map_or(("", text), |rest| ("-", rest));
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let groups: Vec<&str> = whole.split([thousands, ' ', '\'', '\u{a0}', '\u{202f}']).collect();
    let well_grouped = match groups.as_slice() {
        [only] => fraction.is_empty() || !only.contains(['e', 'E']),
        [first, rest @ ..] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && rest.iter().all(|group| group.len() == 3)
        }
        [] => false,
    };
    let point = if fraction.is_empty() { "" } else { "." };
    finite(&format!("{sign}{}{point}{fraction}", groups.concat())).filter(|_| well_grouped)
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{Comma, Point};
    use super::*;

    #[test]
    fn numbers_with_one_reading_need_no_mark() {
        for text in ["1234.5", "1,234.5", "1.234,5", "1\u{a0}234,5", "1234,5", "1,2345e3"] {
            assert_eq!(read(text, None), Reading::Number(1234.5), "{text}");
        }
        assert_eq!(read("−0,25", None), Reading::Number(-0.25));
    }

    #[test]
    fn three_digits_after_a_comma_depend_on_the_mark() {
        assert_eq!(read("1,234", None), Reading::Unclear);
        assert_eq!(read("1,234", Some(Point)), Reading::Number(1234.0));
        assert_eq!(read("1,234", Some(Comma)), Reading::Number(1.234));
    }

    #[test]
    fn addresses_dates_and_infinity_are_text() {
        for text in ["10.0.0.1", "2027-01-02", "inf", "1e999", "12 ms", "1,2,3"] {
            assert_eq!(read(text, Some(Point)), Reading::Text, "{text}");
        }
        assert!(is_quantity("12 ms") && !is_quantity("2027-01-02"));
    }
}
