//! LAS and LAZ. A file that was LAS keeps its header, its records and every byte of its points.

pub(crate) mod convert;
mod copc;

use std::io::{self, Write};

use las::raw::Header;
use las::raw::header::{Evlr, LargeFile};
use laz::laszip::{ChunkTable, ChunkTableEntry};
use laz::{LazVlr, LazVlrBuilder};
use rayon::prelude::*;

use super::Label;
use super::binary::add_labels;
use super::columns::unclash;
use crate::CloudFile;
use crate::formats::las::fields::{Descriptor, descriptor, standard};
use crate::formats::las::{EXTRA_BYTES, Envelope, LASZIP, Record, WAVEFORMS, padded, until_nul};
use crate::table::{Layout, Scalar, first};

/// The descriptors that one record holds, less those of the labels and of exact coordinates.
const MAX_DESCRIPTORS: usize = u16::MAX as usize / size_of::<Descriptor>() - 5;
/// LASzip's usual number of points in a chunk.
const CHUNK: usize = 50_000;

pub(super) fn has_room(file: &CloudFile) -> bool {
    match &file.las {
        Some(las) => las.descriptors.len() <= MAX_DESCRIPTORS && file.layout.stride <= usize::from(u16::MAX) - 8,
        None => file.layout.fields.len() - 3 <= MAX_DESCRIPTORS,
    }
}

pub(super) fn write(file: &CloudFile, out: &mut dyn Write, labels: &[Label], is_compressed: bool) -> io::Result<()> {
    let Some(las) = &file.las else {
        return write(&convert::to_las(file).map_err(io::Error::other)?, out, labels, is_compressed);
    };
    let (format, stride) = (las.header.point_data_record_format & 0x3f, file.layout.stride);
    let standard = standard(format);
    let width = stride + 4 * labels.len();
    let widened = |first: usize, count: usize| {
        let mut rows = vec![0; count * width];
        let records = file.records[first * stride..].chunks_exact(stride);
        rows.chunks_exact_mut(width).zip(records).for_each(|(row, record)| row[..stride].copy_from_slice(record));
        add_labels(&mut rows, width, labels, first);
        rows
    };
    let is_copc = is_compressed && copc::is_whole(las, file.len());
    let mut records = records(las, &standard, labels, is_copc);
    let counts: Vec<usize> = match is_copc {
        true => las.chunks.iter().map(|chunk| chunk.point_count as usize).collect(),
        false => (0..file.len()).step_by(CHUNK).map(|first| CHUNK.min(file.len() - first)).collect(),
    };
    let spans: Vec<_> =
        counts.iter().scan(0, |end, &count| Some((std::mem::replace(end, *end + count), count))).collect();

    let mut compressed = None;
    if is_compressed {
        let coder = || {
            LazVlrBuilder::default()
                .with_point_format(format, (width - standard.stride) as u16)
                .map_err(io::Error::other)
        };
        let settings =
            if is_copc { coder()?.with_variable_chunk_size() } else { coder()?.with_fixed_chunk_size(CHUNK as u32) };
        let compress = |&(first, count): &(usize, usize)| {
            compress(&widened(first, count), coder()?.with_fixed_chunk_size(count.max(1) as u32).build())
        };
        let chunks = spans.par_iter().map(compress).collect::<io::Result<_>>()?;
        compressed = Some(Compressed::new(chunks, &counts, &settings.build(), &mut records)?);
    }

    let size =
        |records: &[Record]| records.iter().filter(|record| !record.is_extended).map(size_of_record).sum::<usize>();
    let start = header_size(las)? + size(&records) + las.gap.len();
    let end = start + compressed.as_ref().map_or(file.len() * width, Compressed::size);
    if let Some(compressed) = compressed.as_ref().filter(|_| is_copc) {
        copc::reindex(las, &mut records, start, &compressed.chunks, end);
    }
    let mut header = header(file, las, &records, start, end)?;
    header.point_data_record_format = format | u8::from(is_compressed) << 7;
    header.point_data_record_length = width as u16;

    header.write_to(&mut *out).map_err(io::Error::other)?;
    records.iter().filter(|record| !record.is_extended).try_for_each(|record| write_record(out, record))?;
    out.write_all(&las.gap)?;
    match compressed {
        Some(compressed) => compressed.write(out, end)?,
        None => spans.iter().try_for_each(|&(first, count)| out.write_all(&widened(first, count)))?,
    }
    records.iter().filter(|record| record.is_extended).try_for_each(|record| write_record(out, record))
}

/// One chunk, without the table and its place that the coder puts around it.
fn compress(points: &[u8], settings: LazVlr) -> io::Result<Vec<u8>> {
    let mut out = io::Cursor::new(Vec::new());
    laz::compress_buffer(&mut out, points, settings).map_err(io::Error::other)?;
    let bytes = out.into_inner();
    Ok(bytes[8..u64::from_le_bytes(first(&bytes)) as usize].to_vec())
}

/// The input's records, but for those that describe how its points were stored.
fn records(las: &Envelope, standard: &Layout, labels: &[Label], is_copc: bool) -> Vec<Record> {
    // An index of LAStools, like that of COPC, holds places in the input.
    let is_index = |record: &Record| (copc::is_part(record) && !is_copc) || record.is(("LAStools", 30));
    let is_kept = |record: &&Record| !(record.is(EXTRA_BYTES) || record.is(LASZIP) || is_index(record));
    let mut records: Vec<Record> = las.records.iter().filter(is_kept).cloned().collect();

    let mut descriptors = las.descriptors.clone();
    let names = descriptors.iter().map(|descriptor| String::from_utf8_lossy(until_nul(&descriptor[4..36])).into());
    let standard = standard.fields.iter().map(|field| field.name.as_str());
    let reserved: Vec<&str> = standard.chain(["X", "Y", "Z"]).chain(labels.iter().map(|label| label.name)).collect();
    for (index, name) in unclash(names, &reserved, 32) {
        descriptors[index][4..36].copy_from_slice(&padded::<32>(&name));
    }
    descriptors.extend(labels.iter().map(|label| descriptor(label.name, Scalar::U32, label.description)));
    records.extend((!descriptors.is_empty()).then(|| Record::new(EXTRA_BYTES, "Extra bytes", descriptors.concat())));
    records
}

/// Measured, because some headers understate their own size.
fn header_size(las: &Envelope) -> io::Result<usize> {
    let mut bytes = Vec::new();
    las.header.write_to(&mut bytes).map(|()| bytes.len()).map_err(io::Error::other)
}

/// The input's header, with the counts, bounds and places of this file.
fn header(file: &CloudFile, las: &Envelope, records: &[Record], start: usize, end: usize) -> io::Result<Header> {
    let mut header = Header { header_size: header_size(las)? as u16, ..las.header.clone() };
    header.offset_to_point_data = start.try_into().map_err(|_| io::Error::other("its header is too large for LAS"))?;
    let extended: Vec<_> = placed(records, end).collect();
    header.number_of_variable_length_records = (records.len() - extended.len()) as u32;
    header.evlr = (!extended.is_empty())
        .then_some(Evlr { start_of_first_evlr: end as u64, number_of_evlrs: extended.len() as u32 });
    header.start_of_waveform_data_packet_record =
        extended.iter().find(|(_, record)| record.is(WAVEFORMS)).map(|&(at, _)| at);

    let mut by_return = [0u64; 16];
    if let Some(field) = file.layout.field("return_number") {
        file.rows().for_each(|record| by_return[field.value(record) as usize] += 1);
    }
    let number_of_points_by_return = std::array::from_fn(|index| by_return[index + 1]);
    header.large_file = Some(LargeFile { number_of_point_records: file.len() as u64, number_of_points_by_return });
    // The newer point formats must leave the older counts at 0.
    let legacy = |count: u64| {
        if las.header.point_data_record_format & 0x3f < 6 || header.version.minor < 4 { count as u32 } else { 0 }
    };
    (header.number_of_point_records, header.number_of_points_by_return) =
        (legacy(file.len() as u64), std::array::from_fn(|index| legacy(by_return[index + 1])));
    if let (1.., min, max) = file.bounds() {
        ([header.min_x, header.min_y, header.min_z], [header.max_x, header.max_y, header.max_z]) = (min, max);
    }
    Ok(header)
}

/// The records that follow the points, each with its place if the first is at `start`.
fn placed(records: &[Record], start: usize) -> impl Iterator<Item = (u64, &Record)> {
    let extended = records.iter().filter(|record| record.is_extended);
    extended.scan(start, |end, record| Some((std::mem::replace(end, *end + size_of_record(record)) as u64, record)))
}

fn size_of_record(record: &Record) -> usize {
    record.data.len() + if record.is_extended { 60 } else { 54 }
}

fn write_record(out: &mut dyn Write, record: &Record) -> io::Result<()> {
    let length = &(record.data.len() as u64).to_le_bytes()[..if record.is_extended { 8 } else { 2 }];
    let parts =
        [&record.reserved[..], &record.user, &record.id.to_le_bytes(), length, &record.description, &record.data];
    parts.iter().try_for_each(|part| out.write_all(part))
}

/// The points of a LAZ file: the place of the table, the chunks, and their table.
struct Compressed {
    chunks: Vec<Vec<u8>>,
    table: Vec<u8>,
}

impl Compressed {
    /// Also adds the record with the coder's settings.
    fn new(chunks: Vec<Vec<u8>>, counts: &[usize], settings: &LazVlr, records: &mut Vec<Record>) -> io::Result<Self> {
        let (mut entries, mut table, mut record) = (ChunkTable::default(), Vec::new(), Vec::new());
        for (chunk, &count) in chunks.iter().zip(counts) {
            entries.push(ChunkTableEntry { point_count: count as u64, byte_count: chunk.len() as u64 });
        }
        entries.write_to(&mut table, settings)?;
        settings.write_to(&mut record)?;
        records.push(Record::new(LASZIP, "LASzip", record));
        Ok(Self { chunks, table })
    }

    fn size(&self) -> usize {
        8 + self.chunks.iter().map(Vec::len).sum::<usize>() + self.table.len()
    }

    fn write(&self, out: &mut dyn Write, end: usize) -> io::Result<()> {
        out.write_all(&((end - self.table.len()) as u64).to_le_bytes())?;
        self.chunks.iter().chain([&self.table]).try_for_each(|bytes| out.write_all(bytes))
    }
}
