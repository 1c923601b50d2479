//! The binary side of E57: pages with checksums, and in them packets of one bit stream for each field.

use e57::RecordDataType;
use rayon::prelude::*;

use crate::error::Parsed;
use crate::table::{Scalar, first};

const CHECKSUM: usize = 4;
const DATA_PACKET: u8 = 1;

/// The bytes of a file without its pages' checksums.
pub(super) struct Pages {
    bytes: Vec<u8>,
    page_size: usize,
}

impl Pages {
    /// The size of a page is over 4 and divides that of the file.
    pub(super) fn new(mut bytes: Vec<u8>, page_size: usize) -> Parsed<Self> {
        let size = page_size - CHECKSUM;
        let is_sound = |page: &[u8]| crc32c::crc32c(&page[..size]).to_be_bytes() == page[size..];
        if !bytes.par_chunks_exact(page_size).with_min_len(1024).all(is_sound) {
            return Err("a page does not match its checksum; the file is damaged".into());
        }
        let count = bytes.len() / page_size;
        (0..count).for_each(|page| bytes.copy_within(page * page_size..page * page_size + size, page * size));
        bytes.truncate(count * size);
        Ok(Self { bytes, page_size })
    }

    fn logical(&self, physical: u64) -> Option<usize> {
        let physical = usize::try_from(physical).ok()?;
        Some(physical - physical / self.page_size * CHECKSUM)
    }

    /// Each field's stream, from the section that starts at this place in the file.
    pub(super) fn streams(&self, section: u64, fields: usize) -> Option<Vec<Vec<u8>>> {
        let start = self.logical(section)?;
        let head = self.bytes.get(start..)?.get(..32).filter(|head| head[0] == 1)?;
        let [length, data] = [8, 16].map(|at| u64::from_le_bytes(first(&head[at..])));
        let mut packets = self.bytes.get(self.logical(data)?..start.checked_add(usize::try_from(length).ok()?)?)?;
        let mut pieces = vec![Vec::new(); fields];
        let short = |bytes: &[u8], at: usize| Some(usize::from(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?)));
        while packets.len() >= 4 {
            let packet = packets.split_off(..short(packets, 2)? + 1)?;
            if packet[0] == DATA_PACKET {
                let mut rest = packet.get(6 + 2 * fields..).filter(|_| short(packet, 4) == Some(fields))?;
                for (field, pieces) in pieces.iter_mut().enumerate() {
                    pieces.push(rest.split_off(..short(packet, 6 + 2 * field)?)?);
                }
            }
        }
        Some(pieces.par_iter().map(|pieces| pieces.concat()).collect())
    }
}

/// The values of one field of one scan.
pub(super) struct Stream<'a> {
    pub(super) bytes: Vec<u8>,
    pub(super) kind: &'a RecordDataType,
}

/// The bits that a value takes.
pub(super) fn bits(kind: &RecordDataType) -> u64 {
    match *kind {
        RecordDataType::Single { .. } => 32,
        RecordDataType::Double { .. } => 64,
        RecordDataType::Integer { min, max } | RecordDataType::ScaledInteger { min, max, .. } => {
            (64 - max.abs_diff(min).leading_zeros()).into()
        }
    }
}

impl Stream<'_> {
    #[inline]
    pub(super) fn value(&self, index: usize) -> f64 {
        match *self.kind {
            RecordDataType::Single { .. } => Scalar::F32.load(&self.bytes[4 * index..]),
            RecordDataType::Double { .. } => Scalar::F64.load(&self.bytes[8 * index..]),
            RecordDataType::Integer { min, .. } => self.whole(index, min) as f64,
            RecordDataType::ScaledInteger { min, scale, offset, .. } => self.whole(index, min) as f64 * scale + offset,
        }
    }

    /// Whole numbers are packed lowest bit first, as their distance from the least.
    #[inline]
    pub(super) fn whole(&self, index: usize, min: i64) -> i64 {
        let width = bits(self.kind) as usize;
        let rest = &self.bytes[index * width / 8..];
        let window =
            rest.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0)));
        min.wrapping_add(((u128::from_le_bytes(window) >> (index * width % 8)) & ((1 << width) - 1)) as i64)
    }
}
