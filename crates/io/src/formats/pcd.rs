//! PCL's PCD files: ascii, binary and binary_compressed.
//!
//! pcd-rs reads the header. Its point readers allocate for every value and misplace fields after a `COUNT` of 0.

use std::ops::Range;

use pcd_rs::{DataKind, PcdMeta, ValueKind};
use rayon::prelude::*;

use super::lzf;
use super::rows::{self, Lines};
use crate::CloudFile;
use crate::comments::VIEWPOINT;
use crate::error::Parsed;
use crate::table::{GRAIN, Layout, Records, Scalar, cut_off, first, zeroed};

/// Padding is laid out under this name, which no field can have, and dropped once the points are read.
const PADDING: &str = " ";

/// The bytes of one header field within a record, and whether it is padding.
type Span = (Range<usize>, bool);

pub(super) fn read(bytes: Vec<u8>) -> Parsed<CloudFile> {
    let mut lines = Lines::new(&bytes);
    let meta = header(&mut lines)?;
    let comments = comments(&bytes[..bytes.len() - lines.rest.len()]);
    let (mut layout, spans) = layout(&meta)?;
    layout.coordinates()?;
    let count = meta.num_points;
    let (format, records) = match meta.data {
        DataKind::Ascii => {
            let records = rows::read(&mut lines, &mut layout, count)?;
            rows::expect_end(lines.next().unwrap_or_default(), count)?;
            ("PCD ascii", records.into())
        }
        DataKind::Binary => {
            let (start, size) = (bytes.len() - lines.rest.len(), layout.size_within(count, lines.rest.len())?);
            rows::expect_end(&lines.rest[size..], count)?;
            ("PCD binary", Records::within(bytes, start, size))
        }
        DataKind::BinaryCompressed => ("PCD binary_compressed", decompress(lines.rest, &layout, spans, count)?.into()),
    };
    layout.fields.retain(|field| !field.name.starts_with(PADDING));
    let mut file = CloudFile::new(format, layout, records)?;
    file.adopt_comments(comments);
    file.height =
        Some(meta.height).filter(|&height| height > 0 && count % height == 0 && height <= count).unwrap_or(1) as usize;
    let view = &meta.viewpoint;
    if [view.tx, view.ty, view.tz, view.qx, view.qy, view.qz] != [0.0; 6] {
        let pose = [view.tx, view.ty, view.tz, view.qw, view.qx, view.qy, view.qz];
        file.comments.push((VIEWPOINT, pose.map(|value| value.to_string()).join(" ")));
        let viewpoint = [view.tx, view.ty, view.tz];
        file.sensors = Vec::from_iter(is_in_frame(&file, viewpoint).then_some((0, viewpoint)));
    }
    Ok(file)
}

/// The comments, but for the line that only names the format.
fn comments(header: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(header);
    let comments = text.lines().filter_map(|line| Some(line.trim().strip_prefix('#')?.trim()));
    comments.filter(|comment| !comment.starts_with(".PCD")).map(Into::into).collect()
}

fn header(lines: &mut Lines) -> Parsed<PcdMeta> {
    let (mut text, mut counts) = (String::new(), Vec::new());
    loop {
        let line = lines.next().ok_or("its header has no DATA line, so it is cut off or not a PCD file")?;
        let line = String::from_utf8_lossy(line);
        text.extend([&line, "\n"]);
        let mut words = line.split_ascii_whitespace();
        match words.next().unwrap_or_default().to_ascii_uppercase().as_str() {
            "COUNT" => counts = words.map(|word| word.parse::<u64>().ok()).collect(),
            "DATA" => break,
            _ => {}
        }
    }
    let mut meta = PcdMeta::from_reader(text.as_bytes()).map_err(|error| match error {
        pcd_rs::Error::ParseError { desc, .. } => format!("its PCD header is not valid: {desc}"),
        other => format!("its PCD header is not valid: {other}"),
    })?;
    // pcd-rs turns a count of 0 into 1, but such a field takes no room.
    for (field, count) in meta.field_defs.fields.iter_mut().zip(counts) {
        field.count = count.unwrap_or(field.count);
    }
    Ok(meta)
}

fn layout(meta: &PcdMeta) -> Parsed<(Layout, Vec<Span>)> {
    let (mut layout, mut spans) = (Layout::default(), Vec::new());
    for field in &meta.field_defs {
        let scalar = match field.kind {
            ValueKind::U8 => Scalar::U8,
            ValueKind::I8 => Scalar::I8,
            ValueKind::U16 => Scalar::U16,
            ValueKind::I16 => Scalar::I16,
            ValueKind::U32 => Scalar::U32,
            ValueKind::I32 => Scalar::I32,
            ValueKind::U64 => Scalar::U64,
            ValueKind::I64 => Scalar::I64,
            ValueKind::F32 => Scalar::F32,
            ValueKind::F64 => Scalar::F64,
        };
        let start = layout.stride;
        layout.push_array(if field.is_padding() { PADDING } else { &field.name }, scalar, field.count)?;
        if field.count > 0 {
            spans.push((start..layout.stride, field.is_padding()));
        }
    }
    Ok((layout, spans))
}

/// The body is two sizes, then LZF over all values of the first field, all of the second, and so on.
fn decompress(body: &[u8], layout: &Layout, mut spans: Vec<Span>, count: u64) -> Parsed<Vec<u8>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    let (sizes, rest) = body.split_at_checked(8).ok_or_else(|| cut_off(count, 0))?;
    let [packed_size, size] = [0, 4].map(|at| u32::from_le_bytes(first(&sizes[at..])) as usize);
    let packed = rest.get(..packed_size).ok_or_else(|| {
        format!("the header claims {packed_size} compressed bytes, but {} follow; the file is cut off", rest.len())
    })?;
    let size_of = |spans: &[Span]| count.saturating_mul(spans.iter().map(|span| span.0.len() as u64).sum());
    if size_of(&spans) != size as u64 {
        // PCL leaves padding out of the data, and other writers keep it.
        spans.retain(|(_, is_padding)| !is_padding);
    }
    if size_of(&spans) != size as u64 || size / lzf::MAX_RATIO > packed_size {
        return Err(format!("the header claims {count} points, which its compressed data does not hold"));
    }
    let mut columns = zeroed(size)?;
    lzf::decompress(packed, &mut columns).ok_or("its compressed data is damaged")?;

    let mut records = zeroed(layout.size_within(count, usize::MAX)?)?;
    records.par_chunks_mut(GRAIN * layout.stride).enumerate().for_each(|(block, records)| {
        let mut rest = columns.as_slice();
        for (span, _) in &spans {
            let values = rest[block * GRAIN * span.len()..].chunks_exact(span.len());
            let pairs = records.chunks_exact_mut(layout.stride).map(|record| &mut record[span.clone()]).zip(values);
            match span.len() {
                // A constant size compiles to a plain move.
                4 => pairs.for_each(|(place, value)| place[..4].copy_from_slice(&value[..4])),
                _ => pairs.for_each(|(place, value)| place.copy_from_slice(value)),
            }
            rest = &rest[count as usize * span.len()..];
        }
    });
    Ok(records)
}

/// PCL's normals take VIEWPOINT as a place among the points, and its viewer as a pose still to be applied to
/// them. In the second case the points surround the origin, so it counts only if most lie far nearer to it.
fn is_in_frame(file: &CloudFile, viewpoint: [f64; 3]) -> bool {
    let squared = |a: [f64; 3], b: [f64; 3]| (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>();
    let (mut near, mut all) = (0usize, 0usize);
    for position in file.positions() {
        let from_origin = squared(position, [0.0; 3]);
        all += usize::from(from_origin.is_finite() && from_origin > 0.0);
        near += usize::from(4.0 * squared(position, viewpoint) < from_origin);
    }
    2 * near > all
}
