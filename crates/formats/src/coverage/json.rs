//! JSON documents of any size.

use std::io::{BufReader, Read};
use std::path::Path;

use serde::de::DeserializeSeed;
use serde_json::Deserializer;

use crate::{Error, text};

/// A document is parsed several times faster from memory. Larger ones than this are streamed.
const IN_MEMORY_BYTES: u64 = 512 << 20;

pub(super) fn read<T>(
    path: &Path,
    seed: impl for<'de> DeserializeSeed<'de, Value = T>,
) -> Result<T, Error> {
    let (mut rest, mut start) = (text::open(path)?, Vec::new());
    let length = (&mut rest).take(IN_MEMORY_BYTES).read_to_end(&mut start);
    let parsed = if (length.map_err(|error| Error::io(path, error))? as u64) < IN_MEMORY_BYTES {
        parse(Deserializer::from_slice(&start), seed)
    } else {
        parse(Deserializer::from_reader(BufReader::new(start.chain(rest))), seed)
    };
    parsed.map_err(|error| Error::malformed(path, error))
}

fn parse<'de, S: DeserializeSeed<'de>>(
    mut document: Deserializer<impl serde_json::de::Read<'de>>,
    seed: S,
) -> serde_json::Result<S::Value> {
    let value = seed.deserialize(&mut document)?;
    document.end().map(|()| value)
}
