//! Keeping a COPC file's octree: its chunks hold the same points as before, but are longer.

use std::collections::HashMap;

use super::placed;
use crate::formats::las::{Envelope, Record};
use crate::table::first;

const INFO: (&str, u16) = ("copc", 1);
const HIERARCHY: (&str, u16) = ("copc", 1000);
/// The place of the root page's offset within the info record.
const ROOT_AT: usize = 40;

pub(super) fn is_part(record: &Record) -> bool {
    record.is(INFO) || record.is(HIERARCHY)
}

/// Whether the file has an octree, and still all the points that were read with it.
pub(super) fn is_whole(las: &Envelope, points: usize) -> bool {
    let has_info = las.records.first().is_some_and(|record| record.is(INFO) && record.data.len() >= ROOT_AT + 8);
    let in_chunks: u64 = las.chunks.iter().map(|chunk| chunk.point_count).sum();
    has_info
        && in_chunks == points as u64
        && las.records.iter().any(|record| record.is(HIERARCHY) && record.is_extended)
}

/// Points the octree at `chunks`, for a file whose points lie from `start` to `end`.
pub(super) fn reindex(las: &Envelope, records: &mut [Record], start: usize, chunks: &[Vec<u8>], end: usize) {
    let (mut old, mut new) = (u64::from(las.header.offset_to_point_data) + 8, start as u64 + 8);
    let mut moves = HashMap::new();
    for (before, chunk) in las.chunks.iter().zip(chunks) {
        moves.insert(old, (new, chunk.len() as u32));
        (old, new) = (old + before.byte_count, new + chunk.len() as u64);
    }
    let place =
        |records, start| placed(records, start).find(|(_, record)| record.is(HIERARCHY)).map_or(0, |(at, _)| at);
    let old_end = las.header.evlr.map_or(0, |extended| extended.start_of_first_evlr as usize);
    let shift = place(records, end).wrapping_sub(place(&las.records, old_end));
    let offset = |bytes: &[u8]| u64::from_le_bytes(first(bytes));
    let move_page = |bytes: &mut [u8]| {
        let moved = offset(bytes).wrapping_add(shift);
        bytes[..8].copy_from_slice(&moved.to_le_bytes());
    };

    move_page(&mut records[0].data[ROOT_AT..]);
    let pages = records.iter_mut().filter(|record| record.is(HIERARCHY));
    // An entry is a key of 16 bytes, an offset, a size, and a count of points, which is -1 for a further page.
    for entry in pages.flat_map(|record| record.data.as_chunks_mut::<32>().0) {
        if i32::from_le_bytes(first(&entry[28..])) == -1 {
            move_page(&mut entry[16..]);
        } else if let Some((at, size)) = moves.get(&offset(&entry[16..])) {
            entry[16..24].copy_from_slice(&at.to_le_bytes());
            entry[24..28].copy_from_slice(&size.to_le_bytes());
        }
    }
}
