//! LAS 1.0 to 1.4 and LAZ, COPC included. Points stay in LAS's own records.
//!
//! The `las` crate reads the header. Its point reader allocates whatever a header asks for, so the sizes
//! are checked here.

mod compressed;
pub(crate) mod fields;
pub(crate) mod geokeys;

use std::sync::Arc;

use las::raw::Header;
use laz::laszip::ChunkTableEntry;

use crate::CloudFile;
use crate::error::Parsed;
use crate::table::{Records, first};

pub(crate) const EXTRA_BYTES: (&str, u16) = ("LASF_Spec", 4);
pub(crate) const LASZIP: (&str, u16) = ("laszip encoded", 22204);
pub(crate) const WAVEFORMS: (&str, u16) = ("LASF_Spec", 65535);

/// All that a file holds besides its points.
#[derive(Clone)]
pub(crate) struct Envelope {
    pub(crate) header: Header,
    pub(crate) records: Vec<Record>,
    /// The bytes between the records and the first point.
    pub(crate) gap: Vec<u8>,
    pub(crate) descriptors: Vec<fields::Descriptor>,
    /// The compressed chunks, to which a COPC index refers.
    pub(crate) chunks: Vec<ChunkTableEntry>,
}

/// A variable-length record.
#[derive(Clone)]
pub(crate) struct Record {
    pub(crate) reserved: [u8; 2],
    pub(crate) user: [u8; 16],
    pub(crate) id: u16,
    pub(crate) description: [u8; 32],
    pub(crate) data: Vec<u8>,
    /// Whether it follows the points.
    pub(crate) is_extended: bool,
}

impl Record {
    pub(crate) fn new((user, id): (&str, u16), description: &str, data: Vec<u8>) -> Self {
        let is_extended = data.len() > u16::MAX.into();
        Self { reserved: [0; 2], user: padded(user), id, description: padded(description), data, is_extended }
    }

    pub(crate) fn is(&self, (user, id): (&str, u16)) -> bool {
        until_nul(&self.user) == user.as_bytes() && self.id == id
    }
}

pub(super) fn read(bytes: Vec<u8>) -> Parsed<CloudFile> {
    if !bytes.starts_with(b"LASF") {
        return Err("it does not start with \"LASF\", so it is not a LAS or LAZ file".into());
    }
    let cut_header = "it is cut off or damaged before its first point";
    let header = Header::read_from(bytes.as_slice()).map_err(|_| cut_header)?;
    if header.version.major != 1 || (header.version.minor > 3 && header.large_file.is_none()) {
        return Err(format!("LAS {} is not supported; 1.0 to 1.4 are", header.version));
    }
    let start = header.offset_to_point_data as usize;
    let mut gap = bytes.get(header.header_size.into()..start).ok_or(cut_header)?;
    let mut records = records(&mut gap, header.number_of_variable_length_records, false).ok_or(cut_header)?;
    let gap = gap.to_vec();
    let mut end = bytes.len();
    // LAS 1.3 has one record after its points, if it holds its own waveforms.
    let waveforms = header.start_of_waveform_data_packet_record.filter(|_| header.global_encoding & 2 != 0);
    let extended = header.evlr.map(|extended| (extended.start_of_first_evlr, extended.number_of_evlrs));
    let waveforms = waveforms.filter(|&at| at < end as u64).map(|at| (at, 1));
    if let Some((at, count)) = extended.filter(|extended| extended.1 > 0).or(waveforms) {
        end = usize::try_from(at).unwrap_or(usize::MAX).max(start);
        let after = bytes.get(end..).and_then(|mut after| self::records(&mut after, count, true));
        records.extend(after.ok_or("the records that should follow its points are missing; it is cut off or damaged")?);
    }

    let count = match (header.number_of_point_records, header.large_file) {
        (legacy, Some(large)) if legacy == 0 || large.number_of_point_records > 0 => large.number_of_point_records,
        (legacy, _) => legacy.into(),
    };
    let mut comments = Vec::new();
    let (layout, descriptors) = fields::layout(&header, &records, &mut comments)?;
    let (units, crs) = geokeys::read(&header, &records, &mut comments);
    // Even an empty LAZ file has a chunk table, of a few dozen bytes.
    if count == 0 && end - start > layout.stride + 128 {
        return Err("the header claims no points, but data follows; its writer may not have finished".into());
    }

    let (format, points, chunks) = if header.point_data_record_format & 0xc0 != 0 {
        let settings = find(&records, LASZIP.0, LASZIP.1).next().ok_or("its LASzip record is missing")?;
        let (points, chunks) = compressed::read(&bytes, start, settings, count, layout.stride)?;
        ("LAZ", points.into(), chunks)
    } else {
        ("LAS", Records::within(bytes, start, layout.size_within(count, end - start)?), Vec::new())
    };
    let las = Some(Arc::new(Envelope { header, records, gap, descriptors, chunks }));
    Ok(CloudFile { units, crs, comments, las, ..CloudFile::new(format, layout, points)? })
}

/// Takes `count` records off the front of `bytes`.
fn records(bytes: &mut &[u8], count: u32, is_extended: bool) -> Option<Vec<Record>> {
    let text_at = if is_extended { 28 } else { 22 };
    let next = |_| {
        let head = bytes.split_off(..text_at + 32)?;
        let length = head[20..text_at].iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
        let data = bytes.split_off(..usize::try_from(length).ok()?)?.to_vec();
        let (id, description) = (u16::from_le_bytes(first(&head[18..])), first(&head[text_at..]));
        Some(Record { reserved: first(head), user: first(&head[2..]), id, description, data, is_extended })
    };
    (0..count).map(next).collect()
}

fn find<'a>(records: &'a [Record], user: &str, id: u16) -> impl Iterator<Item = &'a [u8]> {
    records.iter().filter(move |record| record.is((user, id))).map(|record| &*record.data)
}

pub(crate) fn until_nul(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == 0).next().unwrap_or_default().trim_ascii()
}

pub(crate) fn padded<const N: usize>(text: &str) -> [u8; N] {
    std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(0))
}
