//! Any cloud as LAS 1.4. What a standard field cannot hold exactly is also kept in extra bytes.

use std::sync::Arc;

use las::raw::Header;
use rayon::prelude::*;

use crate::cloud_file::position;
use crate::error::Parsed;
use crate::formats::las::fields::{self, descriptor, standard};
use crate::formats::las::geokeys::PROJECTION;
use crate::formats::las::{EXTRA_BYTES, Envelope, Record, padded};
use crate::plausible::quantile;
use crate::table::{Coding, Field, GRAIN, Scalar, zeroed};
use crate::write::columns::{attributes, in_ascii, written_as};
use crate::{CloudFile, comments};

const COLOURS: [&str; 3] = ["red", "green", "blue"];
/// The bit of the global encoding that says that the CRS is well-known text.
const HAS_WKT: u16 = 16;

/// Where the values of a standard field come from.
struct Source {
    field: Field,
    /// A value becomes `(value - least) * gain`.
    least: f64,
    gain: f64,
}

pub(crate) fn to_las(file: &CloudFile) -> Parsed<CloudFile> {
    let grid = Grid::of(file);
    let has_colour = COLOURS.iter().all(|name| colour(file, name).is_some());
    let format = 6 + u8::from(has_colour) + u8::from(has_colour && file.layout.find("nir").is_some());
    let standard = standard(format);

    let mut extras: Vec<Field> = attributes(file).cloned().collect();
    let mut sources = Vec::new();
    for target in &standard.fields[3..] {
        let Some((source, is_exact)) = source(file, target) else { continue };
        extras.retain(|field| !(is_exact && field.name == source.field.name && field.at == source.field.at));
        sources.push((target, source));
    }
    let coordinates = file.coordinate_fields().into_iter().zip(["input_x", "input_y", "input_z"]);
    extras.extend(
        coordinates.filter(|_| !grid.is_exact).map(|(field, name)| Field { name: name.into(), ..field.clone() }),
    );
    let extras: Vec<Field> = extras.into_iter().map(in_ascii).collect();
    let stride = standard.stride + extras.iter().map(|field| written_as(field).size()).sum::<usize>();

    let mut records = zeroed(file.len() * stride)?;
    let flag = |name| standard.field(name);
    let (xyz, withheld) = (file.coordinate_fields(), flag("withheld"));
    // LAS has no return 0.
    let ones: Vec<_> = ["return_number", "number_of_returns"].into_iter().filter_map(flag).collect();
    let pairs = records.par_chunks_exact_mut(stride).zip(file.records.par_chunks_exact(file.layout.stride));
    pairs.with_min_len(GRAIN).for_each(|(row, record)| {
        ones.iter().for_each(|field| field.store(1.0, row));
        for (target, Source { field, least, gain }) in &sources {
            target.store((field.value(record) - least) * gain, row);
        }
        match grid.counts(position(xyz, record)) {
            Some(counts) => row[..12].copy_from_slice(counts.map(i32::to_le_bytes).as_flattened()),
            None => withheld.into_iter().for_each(|field| field.store(1.0, row)),
        }
        let mut at = standard.stride;
        for field in &extras {
            let scalar = written_as(field);
            match field.coding {
                Coding::Plain => row[at..at + scalar.size()].copy_from_slice(&record[field.at..][..scalar.size()]),
                _ => scalar.store(field.value(record), &mut row[at..]),
            }
            at += scalar.size();
        }
    });

    let las = envelope(file, &grid, format, stride, &extras);
    let (layout, descriptors) = fields::layout(&las.header, &las.records, &mut Vec::new())?;
    Ok(CloudFile { las: Some(Arc::new(Envelope { descriptors, ..las })), ..CloudFile::new("LAS", layout, records)? })
}

fn envelope(file: &CloudFile, grid: &Grid, format: u8, stride: usize, extras: &[Field]) -> Envelope {
    let version = las::Version::new(1, 4);
    let ([x_offset, y_offset, z_offset], scale) = (grid.offset, grid.step);
    let header = Header {
        version,
        header_size: version.header_size(),
        global_encoding: HAS_WKT,
        system_identifier: padded("OTHER"),
        generating_software: padded(concat!("Scanlore ", env!("CARGO_PKG_VERSION"))),
        point_data_record_format: format,
        point_data_record_length: stride as u16,
        x_scale_factor: scale,
        y_scale_factor: scale,
        z_scale_factor: scale,
        x_offset,
        y_offset,
        z_offset,
        ..Header::default()
    };
    let descriptors: Vec<_> = extras.iter().map(|field| descriptor(&field.name, written_as(field), "")).collect();
    let mut records = vec![Record::new(EXTRA_BYTES, "", descriptors.concat())];
    records.extend(file.wkt().map(|wkt| Record::new((PROJECTION, 2112), "OGC WKT", (wkt + "\0").into())));
    let legend = Some(comments::legend(extras)).filter(|lines| !lines.is_empty());
    records.extend(legend.map(|lines| Record::new(("LASF_Spec", 3), "Text area", (lines.join("\n") + "\0").into())));
    Envelope { header, records, gap: Vec::new(), descriptors, chunks: Vec::new() }
}

/// What fills a standard field, and whether that keeps all of it.
fn source(file: &CloudFile, target: &Field) -> Option<(Source, bool)> {
    let is_colour = COLOURS.contains(&&*target.name);
    let field = match &*target.name {
        "intensity" => file.intensity().cloned(),
        name if is_colour => colour(file, name),
        name => file.layout.field(name).cloned(),
    };
    let field = field.filter(|field| field.words.is_none() && (field.scalar.size() < 8 || field.scalar.is_float()))?;
    let range = target.range();
    let values = || file.rows().map(|record| field.value(record));
    let fits = |value: f64| target.scalar.is_float() || (value.fract() == 0.0 && range.contains(&(value as i128)));
    let (least, gain, is_exact) = if values().all(fits) {
        // LAS has colours of 16 bits, and asks for those of 8 to be multiplied so.
        (0.0, if is_colour && field.scalar == Scalar::U8 { 256.0 } else { 1.0 }, true)
    } else if target.name == "intensity" || is_colour {
        let finite = values().filter(|value| value.is_finite());
        let (least, most) =
            finite.fold((0f64, f64::from(is_colour)), |(least, most), value| (least.min(value), most.max(value)));
        (least, f64::from(u16::MAX) / (most - least), false)
    } else {
        return None;
    };
    Some((Source { field, least, gain }, is_exact))
}

/// The field of this colour, or its byte of PCL's packed one.
fn colour(file: &CloudFile, name: &str) -> Option<Field> {
    let packed = || {
        let byte = COLOURS.iter().rev().position(|colour| *colour == name)?;
        let field = file.layout.fields.iter().find(|field| field.is_packed_colour())?;
        Some(Field::new(name, Scalar::U8, field.at + byte, Coding::Plain))
    };
    file.layout.field(name).cloned().or_else(packed)
}

/// The integers that stand for coordinates.
struct Grid {
    offset: [f64; 3],
    step: f64,
    /// Whether every point lies on it.
    is_exact: bool,
}

impl Grid {
    /// The coarsest power of ten that has every point, or else the finest that reaches all but strays.
    fn of(file: &CloudFile) -> Self {
        let real =
            || file.positions().filter(|place| place.iter().all(|value| value.is_finite()) && *place != [0.0; 3]);
        let sample: Vec<[f64; 3]> = real().step_by(file.len() / 10_000 + 1).collect();
        let offset = [0, 1, 2].map(|axis| quantile(sample.iter().map(|place| place[axis]).collect(), 0.5).round());
        let distance = |place: &[f64; 3]| (0..3).map(|axis| (place[axis] - offset[axis]).abs()).fold(0.0, f64::max);
        let limit = (1000.0 * quantile(sample.iter().map(distance).collect(), 0.9)).max(1e5);
        let reach = real().map(|place| distance(&place)).filter(|&distance| distance <= limit).fold(1.0, f64::max);
        let finest = (f64::from(i32::MAX - 1) / reach).log10().floor().min(7.0) as i32;
        let with = |decimals: i32, is_exact| Self { offset, step: 1.0 / 10f64.powi(decimals), is_exact };
        let exact = (finest.min(2)..=finest)
            .map(|decimals| with(decimals, true))
            .find(|grid| file.positions().all(|place| grid.has(place)));
        exact.unwrap_or(with(finest, false))
    }

    fn counts(&self, place: [f64; 3]) -> Option<[i32; 3]> {
        let counts = [0, 1, 2].map(|axis| ((place[axis] - self.offset[axis]) / self.step).round());
        counts.iter().all(|count| count.abs() <= f64::from(i32::MAX)).then(|| counts.map(|count| count as i32))
    }

    /// A decimal fraction, and the sum that LAS makes of it, differ in a double's last bits.
    fn has(&self, place: [f64; 3]) -> bool {
        let is_same = |axis: usize, count: i32| {
            let error = f64::from(count) * self.step + self.offset[axis] - place[axis];
            error.abs() <= 4.0 * f64::EPSILON * place[axis].abs().max(self.offset[axis].abs())
        };
        self.counts(place).is_some_and(|counts| (0..3).all(|axis| is_same(axis, counts[axis])))
    }
}
