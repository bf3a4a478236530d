//! Numbers and names, worded the same way in every result.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// A number to three significant digits; whole numbers below a million keep all of theirs.
///
/// ```
/// use etiology_report::wording::number;
///
/// assert_eq!([0.32771, 1234.6, 2.0, 4.08e7].map(number), ["0.328", "1235", "2", "4.08e7"]);
/// ```
pub fn number(value: f64) -> String {
    let without_zeros = |digits: &str| {
        let fraction = digits.contains('.');
        if fraction { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }
            .to_owned()
    };
    if !value.is_finite() {
        "unknown".to_owned()
    } else if value == 0.0 {
        "0".to_owned()
    } else if (1e-4..1e6).contains(&value.abs()) {
        let decimals = (2.0 - value.abs().log10().floor()).max(0.0) as usize;
        without_zeros(&format!("{value:.decimals$}"))
    } else {
        let scientific = format!("{value:.2e}");
        let (digits, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
        format!("{}e{exponent}", without_zeros(digits))
    }
}

/// A share as a percentage that never rounds to certainty or to nothing.
///
/// ```
/// use etiology_report::wording::percent;
///
/// assert_eq!([0.62, 0.034, 0.99999, 1e-9].map(percent), ["62%", "3.4%", ">99.9%", "<0.1%"]);
/// ```
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        points if !points.is_finite() => "unknown".to_owned(),
        points if points > 0.0 && points < 0.1 => "<0.1%".to_owned(),
        points if points > 99.9 && points < 100.0 => ">99.9%".to_owned(),
        points if (0.1..9.95).contains(&points) || points > 99.0 && points < 100.0 => {
            format!("{points:.1}%")
        }
        points => format!("{points:.0}%"),
    }
}

/// A count with its noun, which takes an `s` in the plural: `1 test`, `4,278 tests`.
pub fn count(count: usize, noun: &str) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    format!("{} {noun}{}", groups.collect::<Vec<_>>().join(","), if count == 1 { "" } else { "s" })
}

/// Names in a sentence, at most `most` of them: `a, b and 3 more`.
pub fn list(names: &[impl AsRef<str>], most: usize) -> String {
    let mut parts: Vec<String> = names.iter().take(most).map(|n| n.as_ref().to_owned()).collect();
    if names.len() > most {
        parts.push(format!("{} more", names.len() - most));
    }
    match parts.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => parts.concat(),
    }
}

/// Text with its control characters and changes of writing direction spelled out as escapes.
///
/// ```
/// assert_eq!(etiology_report::wording::printable("a\u{1b}[2J\n"), r"a\u{1b}[2J\n");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(acts) {
        return Cow::Borrowed(text);
    }
    let spelled = |c: char| if acts(c) { c.escape_default().to_string() } else { c.to_string() };
    Cow::Owned(text.chars().map(spelled).collect())
}

/// A name cut to `width` columns. Its end is kept, since paths and packages differ there.
pub fn shortened(name: &str, width: usize) -> Cow<'_, str> {
    if name.width() <= width {
        return Cow::Borrowed(name);
    }
    let mut used = 1;
    let fitting = name.char_indices().rev().take_while(|(_, c)| {
        used += c.width().unwrap_or(0);
        used <= width
    });
    Cow::Owned(format!("…{}", &name[fitting.last().map_or(name.len(), |(start, _)| start)..]))
}
