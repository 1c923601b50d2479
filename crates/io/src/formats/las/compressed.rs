//! LAZ chunks, decoded on rayon's current pool once every size in them has been checked.

use std::panic::{AssertUnwindSafe, catch_unwind};

use laz::laszip::{ChunkTable, ChunkTableEntry};
use laz::{LazItem, LazItemType, LazVlr};

use crate::error::Parsed;
use crate::table::{cut_off, first, within_limit, zeroed};

const DAMAGED: &str = "its compressed points are cut off or damaged";

/// More than the coder reaches on identical points.
const MAX_POINTS_PER_BYTE: u64 = 10_000;

/// The records, and the chunks that they came in.
type Decoded = (Vec<u8>, Vec<ChunkTableEntry>);

/// Decodes `count` points, whose compressed data begins at `start`.
pub(super) fn read(file: &[u8], start: usize, settings: &[u8], count: u64, stride: usize) -> Parsed<Decoded> {
    if count == 0 {
        return Ok(Decoded::default());
    }
    // The decoder indexes by what it has decoded, which no check made beforehand can cover.
    catch_unwind(AssertUnwindSafe(|| decode(file, start, settings, count, stride)))
        .unwrap_or_else(|_| Err(DAMAGED.into()))
}

fn decode(file: &[u8], start: usize, settings: &[u8], count: u64, stride: usize) -> Parsed<Decoded> {
    let vlr = LazVlr::from_buffer(settings).map_err(|error| format!("its LASzip record is not valid: {error}"))?;
    let shapes: Vec<_> = vlr.items().iter().map(shape).collect();
    let is_sound = vlr.items().iter().zip(&shapes).all(|(item, shape)| item.size() == shape.0 && shape.0 > 0);
    if !is_sound || shapes.iter().map(|shape| usize::from(shape.0)).sum::<usize>() != stride {
        return Err("its LASzip record does not match its point format".into());
    }
    let (data, mut chunks) = match settings {
        // The first LASzip wrote one stream and no table.
        [1, 0, ..] => {
            (&file[start..], vec![ChunkTableEntry { point_count: count, byte_count: (file.len() - start) as u64 }])
        }
        _ => chunks(file, start, &vlr, stride)
            .ok_or("its table of compressed chunks is missing; it is cut off or damaged")?,
    };

    let layers = shapes.iter().map(|shape| usize::from(shape.1)).sum();
    let (mut rest, mut missing) = (data, count);
    for chunk in &mut chunks {
        let bytes = usize::try_from(chunk.byte_count).ok().and_then(|size| rest.split_off(..size)).ok_or(DAMAGED)?;
        chunk.point_count = chunk.point_count.min(missing).min(chunk.byte_count * MAX_POINTS_PER_BYTE);
        if layers > 0 && chunk.point_count > 0 {
            chunk.point_count = chunk.point_count.min(layered_count(bytes, stride, layers).ok_or(DAMAGED)?);
        }
        missing -= chunk.point_count;
    }
    if missing > 0 {
        return Err(cut_off(count, count - missing));
    }
    let mut records = zeroed(within_limit(count)?.saturating_mul(stride))?;
    laz::par_decompress(data, &mut records, &vlr, &chunks).map_err(|error| format!("{DAMAGED} ({error})"))?;
    Ok((records, chunks))
}

/// The bytes of all chunks, and their table.
fn chunks<'a>(file: &'a [u8], start: usize, vlr: &LazVlr, stride: usize) -> Option<(&'a [u8], Vec<ChunkTableEntry>)> {
    let offset =
        |bytes: &[u8]| usize::try_from(i64::from_le_bytes(*bytes.first_chunk()?)).ok().filter(|&at| at > start);
    // A writer that could not seek puts the table's offset last.
    let at = offset(&file[start..]).or_else(|| offset(file.last_chunk::<8>()?))?;
    let (data, table) = (file.get(start + 8..at)?, &file[at..]);
    let claimed = u32::from_le_bytes(first(table.get(4..8)?)) as usize;
    (claimed <= data.len() / stride + 1).then_some(())?;
    let is_variable = vlr.uses_variable_size_chunks();
    let mut chunks = ChunkTable::read(&mut std::io::Cursor::new(table), is_variable).ok()?.as_ref().to_vec();
    if !is_variable {
        chunks.iter_mut().for_each(|chunk| chunk.point_count = vlr.chunk_size().into());
    }
    Some((data, chunks))
}

/// The number of points in a layered chunk, if the layers that it claims fit in it.
fn layered_count(chunk: &[u8], stride: usize, layers: usize) -> Option<u64> {
    let (head, body) = chunk.get(stride..)?.split_at_checked(4 + 4 * layers)?;
    let mut numbers = head.as_chunks::<4>().0.iter().map(|&bytes| u64::from(u32::from_le_bytes(bytes)));
    numbers.next().filter(|_| numbers.sum::<u64>() <= body.len() as u64)
}

/// The bytes that an item must have, and its layers in a LAS 1.4 chunk.
fn shape(item: &LazItem) -> (u16, u16) {
    match item.item_type() {
        LazItemType::Point10 => (20, 0),
        LazItemType::GpsTime => (8, 0),
        LazItemType::RGB12 => (6, 0),
        LazItemType::WavePacket13 => (29, 0),
        LazItemType::Byte(size) => (size, 0),
        LazItemType::Point14 => (30, 9),
        LazItemType::RGB14 => (6, 1),
        LazItemType::RGBNIR14 => (8, 2),
        LazItemType::WavePacket14 => (29, 1),
        LazItemType::Byte14(size) => (size, size),
    }
}
