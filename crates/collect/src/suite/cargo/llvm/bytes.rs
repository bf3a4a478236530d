//! The little-endian integers and packed strings that LLVM's formats are made of.

use std::borrow::Cow;
use std::io::Read;

use flate2::read::ZlibDecoder;

use super::Problem;

pub(super) struct Bytes<'a>(pub(super) &'a [u8]);

impl<'a> Bytes<'a> {
    pub(super) fn take(&mut self, count: u64) -> Result<&'a [u8], Problem> {
        let count = usize::try_from(count).map_err(|_| Problem::Damaged)?;
        self.0.split_off(..count).ok_or(Problem::Damaged)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Problem> {
        self.take(N as u64)?.try_into().map_err(|_| Problem::Damaged)
    }

    pub(super) fn u32(&mut self) -> Result<u64, Problem> {
        Ok(u32::from_le_bytes(self.array()?).into())
    }

    pub(super) fn u64(&mut self) -> Result<u64, Problem> {
        Ok(u64::from_le_bytes(self.array()?))
    }

    pub(super) fn leb128(&mut self) -> Result<u64, Problem> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let [byte] = self.array()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(Problem::Damaged)
    }

    /// Skips the padding after a record of `length` bytes. The last record may have none.
    pub(super) fn align(&mut self, length: u64) {
        self.0 = self.0.get((length.wrapping_neg() % 8) as usize..).unwrap_or_default();
    }

    /// A plain length, a compressed length that is zero if there is no compression, and the data.
    pub(super) fn packed(&mut self) -> Result<Cow<'a, [u8]>, Problem> {
        let (plain, compressed) = (self.leb128()?, self.leb128()?);
        if compressed == 0 {
            return Ok(self.take(plain)?.into());
        }
        let mut data = Vec::new();
        let read = ZlibDecoder::new(self.take(compressed)?).take(plain).read_to_end(&mut data);
        read.map(|_| data.into()).map_err(|_| Problem::Damaged)
    }
}
