use std::io::Cursor;

use las::point::{Classification, Format};
use scanlore_io::{Axes, Unit};

use crate::{Written, assert_refused, first_point, read};

const US_FOOT: f64 = 1200.0 / 3937.0;

fn record(user: &str, record_id: u16, data: impl Into<Vec<u8>>) -> las::Vlr {
    las::Vlr { user_id: user.into(), record_id, description: String::new(), data: data.into() }
}

fn keys(keys: &[[u16; 2]]) -> las::Vlr {
    let shorts = [1, 1, 0, keys.len() as u16].into_iter().chain(keys.iter().flat_map(|&[key, code]| [key, 0, 1, code]));
    record("LASF_Projection", 34735, shorts.flat_map(u16::to_le_bytes).collect::<Vec<_>>())
}

fn wkt(text: &str) -> las::Vlr {
    record("LASF_Projection", 2112, text)
}

/// Points from (100, 50, 10) on, with a `u64`, a scaled `u16` and an undescribed byte as extra bytes.
fn file(format: u8, is_compressed: bool, count: u32, crs: Vec<las::Vlr>) -> Vec<u8> {
    let mut descriptors = [0; 384];
    descriptors[2..9].copy_from_slice(b"\x07\x00stamp");
    descriptors[194..206].copy_from_slice(b"\x03\x08echo width");
    descriptors[304..312].copy_from_slice(&0.5f64.to_le_bytes());
    let mut builder = las::Builder::from((1, 4));
    builder.date = None;
    builder.point_format = Format { is_compressed, extra_bytes: 11, ..Format::new(format).unwrap() };
    builder.vlrs = vec![record("LASF_Spec", 4, descriptors)];
    builder.evlrs = crs;
    let format = builder.point_format;
    let mut writer = las::Writer::new(Cursor::new(Vec::new()), builder.into_header().unwrap()).unwrap();
    for index in 0..count {
        let point = las::Point {
            x: 100.0 + f64::from(index),
            y: 50.0,
            z: 10.0,
            intensity: 700,
            return_number: 2,
            number_of_returns: 3,
            classification: Classification::Building,
            is_withheld: true,
            point_source_id: 11,
            gps_time: format.has_gps_time.then_some(1e9 + 0.25),
            color: format.has_color.then_some(las::Color::new(1, 2, 60_000)),
            nir: format.has_nir.then_some(4),
            waveform: format.has_waveform.then(Default::default),
            extra_bytes: vec![1, 0, 0, 0, 0, 0, 0, 128, 7, 0, 42],
            ..Default::default()
        };
        writer.write_point(point).unwrap();
    }
    writer.into_inner().unwrap().into_inner()
}

pub(crate) fn samples() -> [Vec<u8>; 3] {
    let crs = || vec![keys(&[[3072, 2263]]), wkt(r#"PROJCS["é",UNIT["foot",0.3048]]"#)];
    [file(1, false, 5, crs()), file(3, true, 40, vec![]), file(8, true, 40, vec![])]
}

#[test]
fn every_point_format_keeps_its_attributes() {
    for (format, is_compressed) in (0..=10).flat_map(|format| [(format, false), (format, true)]) {
        let written = Written::of(&read("a.LAZ", file(format, is_compressed, 3, vec![])).unwrap());
        assert_eq!(written.column("double x"), [100.0, 101.0, 102.0]);
        let has = Format::new(format).unwrap();
        for (is_there, name, value) in [
            (true, "ushort intensity", 700.0),
            (true, "uchar return_number", 2.0),
            (true, "uchar number_of_returns", 3.0),
            (true, "uchar classification", 6.0),
            (true, "uchar withheld", 1.0),
            (true, "uchar synthetic", 0.0),
            (true, "ushort point_source_id", 11.0),
            (has.has_gps_time, "double gps_time", 1e9 + 0.25),
            (has.has_color, "ushort blue", 60_000.0),
            (has.has_nir, "ushort nir", 4.0),
            (true, "uint stamp_low", 1.0),
            (true, "uint stamp_high", 2_147_483_648.0),
            (true, "double echo_width", 3.5),
            (true, "uchar extra_bytes", 42.0),
        ] {
            assert!(!is_there || written.column(name) == [value; 3], "{name} in format {format}");
        }
    }
}

#[test]
fn chunks_keep_their_order_and_may_be_absent() {
    let written = Written::of(&read("a.laz", file(0, true, 100_001, vec![])).unwrap());
    assert!(written.column("double x").into_iter().map(f64::round).eq((100..100_101).map(f64::from)));
    assert_eq!(read("a.laz", file(6, true, 0, vec![])).unwrap().summary().min, None);
}

#[test]
fn stated_units_are_applied_and_survive_in_the_output() {
    let compound = r#"COMPD_CS["a [m]",PROJCS["b",GEOGCS["c",UNIT["degree",0.017]],UNIT["metre",1]],
        VERT_CS["d",UNIT["US survey foot",1.0]]]"#;
    let version_2 = r#"PROJCRS["a",BASEGEOGCRS["b"],CONVERSION["c",PARAMETER["d",0,LENGTHUNIT["metre",1]]],
        AXIS["X",east,LENGTHUNIT["foot",0.3048]],AXIS["h",up,LENGTHUNIT["metre",1]]]"#;
    for (crs, name, xy, z) in [
        (keys(&[]), "unstated", 1.0, 1.0),
        (keys(&[[1024, 1], [3072, 2263]]), "US survey ft", US_FOOT, US_FOOT),
        (keys(&[[3072, 26995], [3076, 9002]]), "ft", 0.3048, 0.3048),
        (keys(&[[3072, 26912], [4096, 6360]]), "m, z in US survey ft", 1.0, US_FOOT),
        (wkt(compound), "m, z in US survey ft", 1.0, US_FOOT),
        (wkt(version_2), "ft, z in m", 0.3048, 1.0),
    ] {
        let file = read("a.las", file(0, false, 1, vec![crs])).unwrap();
        let written = Written::of(&file);
        for file in [file, read("a.ply", [written.header.as_bytes(), &written.body].concat()).unwrap()] {
            assert_eq!((&*file.summary().units, file.summary().min), (name, Some([100.0, 50.0, 10.0])));
            let point = first_point(&file, Axes::default());
            assert!((point[0] - 100.0 * xy).abs() < 1e-5 && (point[2] - 10.0 * z).abs() < 1e-6, "{name}: {point:?}");
            let given = Axes { units: Some(Unit::Centimetre), ..Axes::default() };
            assert_eq!(first_point(&file, given)[0], 1.0);
        }
    }
}

#[test]
fn degrees_and_earth_centred_axes_are_refused() {
    let refusal = |crs, units| {
        let file = read("a.las", file(0, false, 1, vec![crs])).unwrap();
        file.to_cloud(&Axes { units, ..Axes::default() }).unwrap_err().to_string()
    };
    for crs in [keys(&[[1024, 2]]), keys(&[[2048, 4326]]), wkt(r#"GEOGCS["a",UNIT["degree",0.017]]"#)] {
        assert!(refusal(crs.clone(), None).contains("degrees") && refusal(crs, Some(Unit::Metre)).contains("degrees"));
    }
    assert!(refusal(wkt(r#"GEODCRS["a",CS[Cartesian,3]]"#), None).contains("Earth-centred"));
}

#[test]
fn a_long_crs_is_kept_in_short_comments() {
    let text = format!(r#"PROJCS["{}",UNIT["metre",1]]"#, "a long name ".repeat(300));
    let header = Written::of(&read("a.las", file(0, false, 1, vec![wkt(&text)])).unwrap()).header;
    assert!(header.lines().all(|line| line.len() < 1000));
    assert_eq!(
        header.lines().filter_map(|line| line.strip_prefix("comment crs ")).map(str::trim).collect::<String>(),
        text
    );
}

#[test]
fn a_false_count_is_refused() {
    for (format, is_compressed) in [(0, false), (0, true), (6, true)] {
        for count in [60, 200_000_000, u64::MAX] {
            let mut bytes = file(format, is_compressed, 5, vec![]);
            bytes[247..255].copy_from_slice(&count.to_le_bytes());
            assert_refused("a.las", bytes, "cut off");
        }
    }
}
