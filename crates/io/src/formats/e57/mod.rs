//! E57: all scans as one cloud, each moved by its pose.
//!
//! The `e57` crate reads the XML. Its point readers drop or rescale attributes, or allocate for every point.

mod streams;

use std::io::Cursor;

use e57::{E57Reader, PointCloud, RecordDataType as Kind, RecordName as Name};
use nalgebra::{Isometry3, Point3, Quaternion, UnitQuaternion, Vector3};
use rayon::prelude::*;

use crate::CloudFile;
use crate::error::Parsed;
use crate::table::{GRAIN, Layout, Scalar, cut_off, within_limit, zeroed};
use crate::units::Stated;
use streams::{Pages, Stream, bits};

const CARTESIAN: [Name; 4] = [Name::CartesianX, Name::CartesianY, Name::CartesianZ, Name::CartesianInvalidState];
const SPHERICAL: [Name; 4] =
    [Name::SphericalRange, Name::SphericalAzimuth, Name::SphericalElevation, Name::SphericalInvalidState];
/// The number of a point's scan, from 0, in a file of several.
const SCAN: &str = "scan_index";
/// Fields that are the same at every point take no room in a file, so their number needs a limit of its own.
const MAX_ATTRIBUTES: usize = 256;

pub(super) fn read(bytes: Vec<u8>) -> Parsed<CloudFile> {
    if !bytes.starts_with(b"ASTM-E57") {
        return Err("it does not start with \"ASTM-E57\", so it is not an E57 file".into());
    }
    let reader = E57Reader::new(Cursor::new(&bytes)).map_err(|error| {
        let cause = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
        format!("it is cut off or damaged: {}", cause.replace(char::is_control, " "))
    })?;
    let mut scans = reader.pointclouds();
    let crs = reader.coordinate_metadata().map(|crs| crs.trim().to_owned());
    let page_size = reader.header().page_size as usize;

    let layout = layout(&scans)?;
    let count = check_counts(&scans, bytes.len())?;
    let pages = Pages::new(bytes, page_size)?;
    let mut records = zeroed(count * layout.stride)?;
    let (mut start, mut sensors) = (0, Vec::new());
    for (index, scan) in scans.iter().enumerate().filter(|(_, scan)| scan.records > 0) {
        let own = &mut records[start * layout.stride..][..scan.records as usize * layout.stride];
        decode(scan, index, &pages, &layout, own)?;
        sensors.push((start, pose(scan).translation.vector.into()));
        start += scan.records as usize;
    }
    // The pose of a merged cloud is only a shift, and no place that a scanner stood in.
    scans.retain(|scan| scan.records > 0);
    let are_apart = sensors.len() > 1 && sensors.windows(2).all(|pair| pair[0].1 != pair[1].1);
    let is_station = |scan: &PointCloud| scan.has_spherical() || (scan.has_row_column() && scan.transform.is_some());
    sensors.retain(|_| are_apart || (scans.len() == 1 && is_station(&scans[0])));

    let mut file = CloudFile { sensors, ..CloudFile::new("E57", layout, records)? };
    if let Some(crs) = crs.filter(|crs| crs.ends_with(']') || crs.starts_with("EPSG:")) {
        file.set_crs(&crs);
    }
    // The standard has metres alone, whatever the CRS says.
    if !matches!(file.units, Stated::Degrees | Stated::EarthCentred) {
        file.units = Stated::uniform(1.0);
    }
    Ok(file)
}

/// The number of all points, if the file has room for them.
fn check_counts(scans: &[PointCloud], file_size: usize) -> Parsed<usize> {
    let claimed = scans.iter().map(|scan| scan.records).fold(0, u64::saturating_add);
    let (mut room, mut held) = (8 * file_size as u64, 0u64);
    for scan in scans {
        let each = scan.prototype.iter().map(|field| bits(&field.data_type)).sum::<u64>().max(1);
        let fitting = scan.records.min(room / each);
        (room, held) = (room - fitting * each, held + fitting);
    }
    if held < claimed { Err(cut_off(claimed, held)) } else { within_limit(claimed) }
}

/// The fields that make a scan's positions.
fn placing(scan: &PointCloud) -> Parsed<&'static [Name; 4]> {
    match (scan.has_cartesian(), scan.has_spherical()) {
        (true, _) => Ok(&CARTESIAN),
        (_, true) => Ok(&SPHERICAL),
        _ => Err("it has a scan with no x, y and z, and no range and angles either".into()),
    }
}

/// The attributes of all scans, each in a type that holds it in all of them.
fn layout(scans: &[PointCloud]) -> Parsed<Layout> {
    let mut attributes: Vec<(String, Vec<&Kind>)> = Vec::new();
    for scan in scans {
        let placing = placing(scan)?;
        for field in scan.prototype.iter().filter(|field| !placing[..3].contains(&field.name)) {
            let name = name(&field.name);
            match attributes.iter().position(|known| known.0 == name) {
                Some(at) => attributes[at].1.push(&field.data_type),
                None if attributes.len() < MAX_ATTRIBUTES => attributes.push((name, vec![&field.data_type])),
                None => return Err(format!("its points have more than {MAX_ATTRIBUTES} attributes")),
            }
        }
    }
    let mut layout = Layout::xyz(Scalar::F64);
    for (name, kinds) in attributes {
        let range = kinds.iter().try_fold((0, 0), |(least, most), kind| match **kind {
            Kind::Integer { min, max } => Some((min.min(least), max.max(most))),
            _ => None,
        });
        let float =
            if kinds.iter().all(|kind| matches!(kind, Kind::Single { .. })) { Scalar::F32 } else { Scalar::F64 };
        layout.push_array(&name, range.map_or(float, |(least, most)| Scalar::holding(least, most)), 1)?;
    }
    layout.push_array(SCAN, Scalar::holding(0, scans.len() as i64), (scans.len() > 1).into())?;
    Ok(layout)
}

/// The standard's name in snake case, with colours named as in other formats.
fn name(name: &Name) -> String {
    match name {
        Name::ColorRed => "red".into(),
        Name::ColorGreen => "green".into(),
        Name::ColorBlue => "blue".into(),
        Name::Unknown { namespace, name } => format!("{namespace}_{name}"),
        _ => format!("{name:?}").chars().fold(String::new(), |words, letter| {
            let gap = if letter.is_uppercase() && !words.is_empty() { "_" } else { "" };
            format!("{words}{gap}{}", letter.to_ascii_lowercase())
        }),
    }
}

fn pose(scan: &PointCloud) -> Isometry3<f64> {
    let e57::Transform { rotation: turn, translation: shift } = scan.transform.clone().unwrap_or_default();
    // Some writers leave all four numbers at 0 for no turn.
    let turn = UnitQuaternion::try_new(Quaternion::new(turn.w, turn.x, turn.y, turn.z), 1e-9).unwrap_or_default();
    Isometry3::from_parts(Vector3::new(shift.x, shift.y, shift.z).into(), turn)
}

/// A point that the file marks as invalid is NaN. So is an attribute that its scan lacks, or 0 if that is whole.
fn decode(scan: &PointCloud, index: usize, pages: &Pages, layout: &Layout, records: &mut [u8]) -> Parsed<()> {
    let streams = pages.streams(scan.file_offset, scan.prototype.len()).ok_or("its points are cut off or damaged")?;
    let streams: Vec<Stream> = streams
        .into_iter()
        .zip(&scan.prototype)
        .map(|(bytes, field)| Stream { bytes, kind: &field.data_type })
        .collect();
    let held = streams.iter().filter_map(|stream| (8 * stream.bytes.len() as u64).checked_div(bits(stream.kind))).min();
    if let Some(held) = held.filter(|&held| held < scan.records) {
        return Err(cut_off(scan.records, held));
    }
    let stream =
        |wanted: &str| scan.prototype.iter().position(|field| name(&field.name) == wanted).map(|at| &streams[at]);
    let placing = placing(scan)?;
    let [Some(a), Some(b), Some(c), invalid] = placing.each_ref().map(|field| stream(&name(field))) else {
        return Err("a scan lacks a coordinate".into());
    };
    let attributes: Vec<_> = layout.fields[3..].iter().map(|field| (field, stream(&field.name))).collect();
    let (file_from_scan, is_spherical) = (pose(scan), *placing == SPHERICAL);
    let (turn, shift) = (file_from_scan.rotation.to_rotation_matrix(), file_from_scan.translation.vector);
    records.par_chunks_exact_mut(layout.stride).with_min_len(GRAIN).enumerate().for_each(|(at, record)| {
        let (a, b, c) = (a.value(at), b.value(at), c.value(at));
        let local = if is_spherical { [a * c.cos() * b.cos(), a * c.cos() * b.sin(), a * c.sin()] } else { [a, b, c] };
        let is_valid = invalid.is_none_or(|state| state.value(at) == 0.0);
        let place: [f64; 3] = if is_valid { (turn * Point3::from(local) + shift).into() } else { [f64::NAN; 3] };
        record[..24].copy_from_slice(place.map(f64::to_le_bytes).as_flattened());
        for &(field, stream) in &attributes {
            let out = &mut record[field.at..];
            match stream {
                Some(stream @ Stream { kind: Kind::Integer { min, .. }, .. }) if !field.scalar.is_float() => {
                    field.scalar.store_whole(stream.whole(at, *min), out);
                }
                Some(stream) => field.scalar.store(stream.value(at), out),
                None => field.scalar.store(if field.name == SCAN { index as f64 } else { f64::NAN }, out),
            }
        }
    });
    Ok(())
}
