//! `sensor_msgs/PointCloud2`.

use super::wire::Wire;
use crate::CloudFile;
use crate::error::{Parsed, quote};
use crate::table::Scalar::{self, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use crate::table::{Layout, cut_off, within_limit, zeroed};

/// The types of `PointField`, from 1 on. The last is a boolean.
const TYPES: [Scalar; 11] = [I8, U8, I16, U16, I32, U32, F32, F64, I64, U64, U8];

const SHORT: &str = "a PointCloud2 message is cut off or damaged";

pub(crate) fn decode(mut wire: Wire) -> Parsed<CloudFile> {
    let mut head = || Some((wire.header()?, wire.size()?, wire.size()?, wire.size()?));
    let (header, height, width, field_count) = head().ok_or(SHORT)?;
    let (mut layout, mut end) = (Layout::default(), 0);
    for _ in 0..field_count {
        let mut field = || Some((wire.text()?, wire.size()?, wire.u8()?, wire.size()?));
        let (name, offset, kind, count) = field().ok_or(SHORT)?;
        // PCL names padding so.
        if name != "_" {
            let scalar = usize::from(kind).checked_sub(1).and_then(|index| TYPES.get(index));
            let scalar = *scalar.ok_or_else(|| format!("field {} has the unknown type {kind}", quote(&name)))?;
            layout.stride = offset;
            // Drivers that leave the count at 0 mean one value, and ROS reads them so.
            layout.push_array(if name.is_empty() { "unnamed" } else { &name }, scalar, count.max(1) as u64)?;
            end = layout.stride.max(end);
        }
    }
    let mut tail = || Some((wire.u8()? != 0, wire.size()?, wire.size()?, wire.bytes()?));
    let (is_big_endian, point_step, row_step, data) = tail().ok_or(SHORT)?;
    let count = width as u64 * height as u64;
    // An empty cloud is often sent without fields.
    if count == 0 && layout.coordinates().is_err() {
        layout = Layout::xyz(F32);
    } else if end > point_step && count > 0 {
        return Err(format!("a cloud's fields need {end} bytes, but its point_step is {point_step}"));
    } else {
        layout.stride = point_step.max(end);
    }
    layout.coordinates()?;

    // Rows may be padded. Other drivers get row_step wrong, and their points simply follow each other.
    let row = width * layout.stride;
    let is_padded = height > 1 && row_step > row && data.len() / row_step >= height;
    if !is_padded && (data.len() / layout.stride) < count as usize {
        return Err(cut_off(count, (data.len() / layout.stride) as u64));
    }
    let mut records = zeroed(within_limit(count)? * layout.stride)?;
    let rows = data.chunks(if is_padded { row_step } else { row.max(1) });
    records.chunks_mut(row.max(1)).zip(rows).for_each(|(out, bytes)| out.copy_from_slice(&bytes[..row]));
    if is_big_endian {
        layout.swap_bytes(&mut records);
    }
    let comments = vec![("stamp ", format!("{:.6}", header.stamp)), ("frame_id ", header.frame)];
    let height = if count > 0 { height } else { 1 };
    Ok(CloudFile { comments, height, ..CloudFile::new("MCAP PointCloud2", layout, records)? })
}
