//! Raw profiles (`.profraw`), as LLVM's `InstrProfData.inc` lays them out for 64-bit targets.

use super::bytes::Bytes;
use super::{FunctionKey, Problem};

const MAGIC: u64 = u64::from_be_bytes(*b"\xfflprofr\x81");

/// What differs between versions.
struct Layout {
    header_words: usize,
    counters_delta_word: usize,
    record_bytes: u64,
    /// In a function's record, between the pointer to its counters and their number.
    other_pointers: u64,
}

fn layout(version: u64) -> Result<Layout, Problem> {
    // The upper half holds flags.
    let (header_words, counters_delta_word, record_bytes, other_pointers) = match version as u32 {
        10 => (16, 10, 64, 3),
        11 => (19, 13, 72, 4),
        other => return Err(Problem::Version("raw profile", other.into())),
    };
    Ok(Layout { header_words, counters_delta_word, record_bytes, other_pointers })
}

/// Calls `each` with the counters of every function that ran.
pub(super) fn for_each_function(
    profile: &[u8],
    mut each: impl FnMut(FunctionKey, &[[u8; 8]]),
) -> Result<(), Problem> {
    let mut file = Bytes(profile);
    let mut header = vec![file.u64()?, file.u64()?];
    if header[0] != MAGIC {
        return Err(Problem::Damaged);
    }
    let layout = layout(header[1])?;
    while header.len() < layout.header_words {
        header.push(file.u64()?);
    }
    let [build_ids, functions, padding, counters] = [2, 3, 4, 5].map(|word| header[word]);
    file.take(build_ids)?;
    let records = file.take(functions.saturating_mul(layout.record_bytes))?;
    file.take(padding)?;
    let (counters, _) = file.take(counters.saturating_mul(8))?.as_chunks::<8>();

    // A record points to its counters from its own address, and the delta from the first record's.
    let mut delta = header[layout.counters_delta_word];
    for record in records.chunks_exact(layout.record_bytes as usize) {
        let mut record = Bytes(record);
        let key = (record.u64()?, record.u64()?);
        let first = (record.u64()?.wrapping_sub(delta) / 8) as usize;
        record.take(8 * layout.other_pointers)?;
        let count = record.u32()? as usize;
        let own = counters.get(first..).and_then(|rest| rest.get(..count));
        let own = own.ok_or(Problem::Damaged)?;
        if own.iter().any(|counter| *counter != [0; 8]) {
            each(key, own);
        }
        delta = delta.wrapping_sub(layout.record_bytes);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two functions with two counters each, of which only the second function ran.
    fn profile(version: u64) -> Vec<u8> {
        let delta = 1000_u64;
        let mut words = vec![MAGIC, version, 0, 2, 0, 4, 0, 0, 0, 0, delta, 0, 0, 0, 0, 2];
        words.extend([11, 12, delta, 0, 0, 0, 2, 0]);
        words.extend([21, 22, delta - 64 + 16, 0, 0, 0, 2, 0]);
        words.extend([0, 0, 7, 0]);
        words.into_iter().flat_map(u64::to_le_bytes).collect()
    }

    #[test]
    fn only_functions_that_ran_are_reported() {
        let mut seen = Vec::new();
        for_each_function(&profile(10), |key, counters| seen.push((key, counters.to_vec())))
            .unwrap();
        assert_eq!(seen, [((21, 22), vec![7_u64.to_le_bytes(), [0; 8]])]);
    }

    #[test]
    fn a_short_or_newer_profile_is_refused() {
        let whole = profile(10);
        assert!((0..whole.len()).all(|end| for_each_function(&whole[..end], |_, _| ()).is_err()));
        let newer = for_each_function(&profile(99), |_, _| ());
        assert!(matches!(newer, Err(Problem::Version(_, 99))));
    }
}
