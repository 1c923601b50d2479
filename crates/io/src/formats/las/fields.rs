//! The fields of LAS point formats 0 to 10 and their extra bytes, under laspy's names.

use las::raw::Header;

use super::{EXTRA_BYTES, Record, find, padded, until_nul};
use crate::error::Parsed;
use crate::table::Scalar::{self, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use crate::table::{Coding, Field, Layout, first};

/// What LAS says of one attribute in its extra bytes.
pub(crate) type Descriptor = [u8; 192];

/// The types of extra bytes, from type 1 on.
pub(crate) const TYPES: [Scalar; 10] = [U8, I8, U16, I16, U32, I32, U64, I64, F32, F64];

/// The fields, and descriptors that cover all their extra bytes.
pub(crate) fn layout(
    header: &Header,
    records: &[Record],
    comments: &mut Vec<(&str, String)>,
) -> Parsed<(Layout, Vec<Descriptor>)> {
    let (format, stride) = (header.point_data_record_format & 0x3f, usize::from(header.point_data_record_length));
    let mut layout = Layout::default();
    for (name, scale, offset) in [
        ("x", header.x_scale_factor, header.x_offset),
        ("y", header.y_scale_factor, header.y_offset),
        ("z", header.z_scale_factor, header.z_offset),
    ] {
        if !scale.is_normal() || !offset.is_finite() {
            return Err(format!("its header gives {name} the unusable scale {scale:?} or offset {offset:?}"));
        }
        layout.push(name, I32, Coding::Scaled { scale, offset });
    }
    push_standard(&mut layout, format);
    if format > 10 || layout.stride > stride {
        return Err(format!("point format {format} with {stride} bytes a point is not valid LAS"));
    }
    let given = find(records, EXTRA_BYTES.0, EXTRA_BYTES.1).flat_map(|data| data.as_chunks::<192>().0);
    let mut descriptors: Vec<Descriptor> =
        given.map_while(|given| push_extra(&mut layout, given, stride, comments).map(|()| *given)).collect();
    let undescribed = stride - layout.stride;
    layout.push_array("extra_bytes", U8, undescribed as u64)?;
    let rest = &layout.fields[layout.fields.len() - undescribed..];
    descriptors.extend(rest.iter().map(|field| descriptor(&field.name, U8, "")));
    Ok((layout, descriptors))
}

/// Describes one plain value. Both texts are cut to 32 bytes.
pub(crate) fn descriptor(name: &str, scalar: Scalar, description: &str) -> Descriptor {
    let mut descriptor = [0; 192];
    descriptor[2] = 1 + TYPES.iter().position(|&known| known == scalar).unwrap_or_default() as u8;
    descriptor[4..36].copy_from_slice(&padded::<32>(name));
    descriptor[160..].copy_from_slice(&padded::<32>(description));
    descriptor
}

/// The fields of a point format, with its coordinates as the integers that they are stored as.
pub(crate) fn standard(format: u8) -> Layout {
    let mut layout = Layout::xyz(I32);
    push_standard(&mut layout, format);
    layout
}

fn push_standard(layout: &mut Layout, format: u8) {
    let plain = |layout: &mut Layout, fields: &[(&str, Scalar)]| {
        fields.iter().for_each(|&(name, scalar)| layout.push(name, scalar, Coding::Plain));
    };
    let direction = [("scan_direction_flag", 1), ("edge_of_flight_line", 1)];
    let flags = [("synthetic", 1), ("key_point", 1), ("withheld", 1)];
    plain(layout, &[("intensity", U16)]);
    if format < 6 {
        push_byte(layout, &[&[("return_number", 3), ("number_of_returns", 3)], &direction]);
        push_byte(layout, &[&[("classification", 5)], &flags]);
        plain(layout, &[("scan_angle_rank", I8), ("user_data", U8), ("point_source_id", U16)]);
    } else {
        push_byte(layout, &[&[("return_number", 4), ("number_of_returns", 4)]]);
        push_byte(layout, &[&flags, &[("overlap", 1), ("scanner_channel", 2)], &direction]);
        plain(layout, &[("classification", U8), ("user_data", U8), ("scan_angle", I16), ("point_source_id", U16)]);
    }
    if !matches!(format, 0 | 2) {
        plain(layout, &[("gps_time", F64)]);
    }
    if matches!(format, 2 | 3 | 5 | 7 | 8 | 10) {
        plain(layout, &[("red", U16), ("green", U16), ("blue", U16)]);
    }
    if matches!(format, 8 | 10) {
        plain(layout, &[("nir", U16)]);
    }
    if matches!(format, 4 | 5 | 9 | 10) {
        plain(layout, &[("wavepacket_index", U8), ("wavepacket_offset", U64), ("wavepacket_size", U32)]);
        plain(layout, &[("return_point_wave_location", F32), ("x_t", F32), ("y_t", F32), ("z_t", F32)]);
    }
}

/// One byte of (name, bits) fields, lowest bits first.
fn push_byte(layout: &mut Layout, groups: &[&[(&str, u8)]]) {
    let mut shift = 0;
    for (name, width) in groups.concat() {
        let coding = Coding::Bits { shift, width };
        layout.fields.push(Field::new(name, U8, layout.stride, coding));
        shift += width;
    }
    layout.stride += 1;
}

/// Adds what an extra bytes descriptor describes, if it is valid and fits in `stride`.
fn push_extra(
    layout: &mut Layout,
    descriptor: &Descriptor,
    stride: usize,
    comments: &mut Vec<(&str, String)>,
) -> Option<()> {
    let (scalar, count, options) = match (usize::from(descriptor[2]), descriptor[3]) {
        (0, bytes) => (U8, bytes.into(), 0),
        (kind @ 1..=30, options) => (TYPES[(kind - 1) % 10], (kind - 1) / 10 + 1, options),
        _ => return None,
    };
    (layout.stride + count * scalar.size() <= stride).then_some(())?;
    let name = String::from_utf8_lossy(until_nul(&descriptor[4..36]));
    let start = layout.fields.len();
    layout.push_array(if name.is_empty() { "extra" } else { &name }, scalar, count as u64).ok()?;
    for (index, field) in layout.fields[start..].iter_mut().enumerate() {
        let number = |bit: u8, at: usize| (options & bit != 0).then(|| f64::from_le_bytes(first(&descriptor[at..])));
        let (scale, offset) = (number(8, 112 + 8 * index).unwrap_or(1.0), number(16, 136 + 8 * index).unwrap_or(0.0));
        match scalar {
            _ if (scale, offset) == (1.0, 0.0) => {}
            // Scaling would round these, so they stay raw.
            U64 | I64 => comments.push(("field ", format!("{} has scale {scale:?} and offset {offset:?}", field.name))),
            _ => field.coding = Coding::Scaled { scale, offset },
        }
    }
    Some(())
}
