use unicode_normalization::UnicodeNormalization;

use crate::Error;

/// Below this Jaro-Winkler similarity a suggestion is more puzzling than helpful.
const SIMILAR: f64 = 0.7;

/// Finds a column by its exact name or, if only one fits, ignoring letter case and how spaces and
/// accents are written.
///
/// ```
/// use etiology_table::position_of;
///
/// assert_eq!(position_of("latency", ["swap", "Latency"]), Ok(1));
/// assert_eq!(position_of("page_faults", [" Page Faults"]), Ok(0));
/// let error = position_of("latncy", ["swap", "Latency"]).unwrap_err();
/// assert_eq!(error.to_string(), r#"there is no column "latncy"; did you mean "Latency"?"#);
/// ```
pub fn position_of<'a>(
    name: &str,
    names: impl IntoIterator<Item = &'a str, IntoIter: Clone>,
) -> Result<usize, Error> {
    let names = names.into_iter();
    if let Some(position) = names.clone().position(|other| other == name) {
        return Ok(position);
    }
    let wanted = fold(name);
    let mut alike = names.clone().enumerate().filter(|(_, other)| fold(other) == wanted);
    if let (Some((position, _)), None) = (alike.next(), alike.next()) {
        return Ok(position);
    }
    let nearest = nearest(name, names).map(str::to_owned);
    Err(Error::UnknownColumn { name: name.to_owned(), nearest })
}

/// The one of `names` that a mistyped `name` most resembles, if any is close.
pub fn nearest<'a>(name: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = fold(name);
    (names.into_iter())
        .map(|other| (strsim::jaro_winkler(&wanted, &fold(other)), other))
        .filter(|(similarity, _)| *similarity >= SIMILAR)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, other)| other)
}

/// A text without the differences that people do not mean: letter case, outer spaces, a space for
/// an underscore, and Unicode's other forms of the same letters.
pub fn fold(text: &str) -> String {
    let letters = text.trim().nfkc().flat_map(char::to_lowercase);
    letters.map(|letter| if letter == ' ' { '_' } else { letter }).collect()
}
