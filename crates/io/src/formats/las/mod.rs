//! LAS 1.0 to 1.4 and LAZ, COPC included. Points stay in LAS's own records.
//!
//! The `las` crate reads the header. Its point reader allocates whatever a header asks for, so the sizes
//! are checked here.

mod compressed;
mod crs;
mod fields;
mod wkt;

use las::raw::Header;

use crate::CloudFile;
use crate::error::Parsed;
use crate::table::first;

/// A variable-length record, from before or after the points.
struct Record<'a> {
    user: &'a [u8],
    id: u16,
    data: &'a [u8],
}

pub(super) fn read(mut bytes: Vec<u8>) -> Parsed<CloudFile> {
    if !bytes.starts_with(b"LASF") {
        return Err("it does not start with \"LASF\", so it is not a LAS or LAZ file".into());
    }
    let cut_header = "it is cut off or damaged before its first point";
    let header = Header::read_from(bytes.as_slice()).map_err(|_| cut_header)?;
    let start = header.offset_to_point_data as usize;
    let before = bytes.get(header.header_size.into()..start).ok_or(cut_header)?;
    let mut records = records(before, header.number_of_variable_length_records, 2).ok_or(cut_header)?;
    let mut end = bytes.len();
    if let Some(extended) = header.evlr.filter(|extended| extended.number_of_evlrs > 0) {
        end = usize::try_from(extended.start_of_first_evlr).unwrap_or(usize::MAX).max(start);
        let after = bytes.get(end..).and_then(|after| self::records(after, extended.number_of_evlrs, 8));
        records.extend(after.ok_or("the records that should follow its points are missing; it is cut off or damaged")?);
    }

    let count = match (header.number_of_point_records, header.large_file) {
        (legacy, Some(large)) if legacy == 0 || large.number_of_point_records > 0 => large.number_of_point_records,
        (legacy, _) => legacy.into(),
    };
    let mut comments = Vec::new();
    let layout = fields::layout(&header, &records, &mut comments)?;
    let units = crs::read(&header, &records, &mut comments);
    // Even an empty LAZ file has a chunk table, of a few dozen bytes.
    if count == 0 && end - start > layout.stride + 128 {
        return Err("the header claims no points, but data follows; its writer may not have finished".into());
    }

    let (format, points) = if header.point_data_record_format & 0xc0 != 0 {
        let settings = find(&records, "laszip encoded", 22204).next().ok_or("its LASzip record is missing")?;
        ("LAZ", compressed::read(&bytes, start, settings, count, layout.stride)?)
    } else {
        bytes.truncate(start + layout.size_within(count, end - start)?);
        bytes.drain(..start);
        ("LAS", bytes)
    };
    Ok(CloudFile { units, comments, ..CloudFile::new(format, layout, points)? })
}

/// `count` records whose lengths take `length_size` bytes.
fn records(mut bytes: &[u8], count: u32, length_size: usize) -> Option<Vec<Record<'_>>> {
    let next = |_| {
        let head = bytes.split_off(..52 + length_size)?;
        let length = head[20..20 + length_size].iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
        let data = bytes.split_off(..usize::try_from(length).ok()?)?;
        Some(Record { user: until_nul(&head[2..18]), id: u16::from_le_bytes(first(&head[18..])), data })
    };
    (0..count).map(next).collect()
}

fn find<'a>(records: &[Record<'a>], user: &str, id: u16) -> impl Iterator<Item = &'a [u8]> {
    records.iter().filter(move |record| record.user == user.as_bytes() && record.id == id).map(|record| record.data)
}

fn until_nul(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == 0).next().unwrap_or_default().trim_ascii()
}
