//! Numbers in line-based formats, read without a detour through `str`.

/// The value of a field of ASCII digits, if it is one and fits.
pub(super) fn whole(field: &[u8]) -> Option<u32> {
    if field.is_empty() {
        return None;
    }
    field.iter().try_fold(0_u32, |value, byte| {
        value.checked_mul(10)?.checked_add(char::from(*byte).to_digit(10)?)
    })
}

/// Whether an execution count is above zero. Tools write large counts as `1.2e+10`, and gcov's
/// unsynchronised counters can go negative, which lcov reads as zero.
pub(super) fn is_positive(field: &[u8]) -> Option<bool> {
    match whole(field) {
        Some(count) => Some(count > 0),
        None => fast_float2::parse(field).ok().filter(|n: &f64| n.is_finite()).map(|n| n > 0.0),
    }
}

/// The fields of a line, between runs of white space.
pub(super) fn fields(line: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty())
}

/// The start of a field, quoted for a message.
pub(super) fn quoted(field: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(&field[..field.len().min(60)]))
}
