use e57::{E57Writer, Quaternion, Record, RecordDataType, RecordName, RecordValue, Transform, Translation};
use scanlore_io::Axes;

use crate::{Written, assert_refused, read};

/// A spherical scan with an invalid point, then a posed one of packed integers with another attribute.
pub(crate) fn sample() -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut writer = E57Writer::from_file(file.path(), "file").unwrap();
    writer.set_coordinate_metadata(Some("EPSG:25832".into()));
    let spherical = vec![
        Record::SPHERICAL_RANGE_F64,
        Record::SPHERICAL_AZIMUTH_F64,
        Record::SPHERICAL_ELEVATION_F64,
        Record::SPHERICAL_INVALID_STATE,
    ];
    let mut scan = writer.add_pointcloud("first", spherical).unwrap();
    for state in [0, 2] {
        let polar = [2.0, 0.0, 0.0].map(RecordValue::Double);
        scan.add_point(polar.into_iter().chain([RecordValue::Integer(state)]).collect()).unwrap();
    }
    scan.finalize().unwrap();

    let scaled = RecordDataType::ScaledInteger { min: -3000, max: 3000, scale: 0.25, offset: 0.0 };
    let axes = [RecordName::CartesianX, RecordName::CartesianY, RecordName::CartesianZ];
    let intensity =
        Record { name: RecordName::Intensity, data_type: RecordDataType::Integer { min: -2048, max: 2047 } };
    let fields = axes.map(|name| Record { name, data_type: scaled.clone() }).into_iter().chain([intensity]).collect();
    let mut scan = writer.add_pointcloud("second", fields).unwrap();
    let rotation = Quaternion { w: 0.0, x: 0.0, y: 0.0, z: 1.0 };
    scan.set_transform(Some(Transform { rotation, translation: Translation { x: 100.0, y: 0.0, z: 1.0 } }));
    for index in 0..5 {
        let place = [4 * index, -8, 2].map(RecordValue::ScaledInteger);
        scan.add_point(place.into_iter().chain([RecordValue::Integer(index - 2048)]).collect()).unwrap();
    }
    scan.finalize().unwrap();
    writer.finalize().unwrap();
    std::fs::read(file.path()).unwrap()
}

/// Makes the checksums right again, so that damage gets past them.
pub(crate) fn seal(bytes: &mut [u8]) {
    for page in bytes.as_chunks_mut::<1024>().0 {
        let checksum = crc32c::crc32c(&page[..1020]);
        page[1020..].copy_from_slice(&checksum.to_be_bytes());
    }
}

#[test]
fn scans_are_posed_and_keep_their_attributes_and_stations() {
    let file = read("a.e57", sample()).unwrap();
    let written = Written::of(&file);
    assert_eq!(format!("{:?}", written.column("double x")), "[2.0, NaN, 100.0, 99.0, 98.0, 97.0, 96.0]");
    assert_eq!([written.column("double y")[6], written.column("double z")[6]], [2.0, 1.5]);
    assert_eq!(written.column("short intensity")[6], f64::from(-2044i16 as u16));
    assert_eq!(written.column("uchar scan_index"), [0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
    assert!(file.wkt().unwrap().contains("UTM zone 32N"));
    let cloud = file.to_cloud(&Axes::default()).unwrap();
    assert_eq!(cloud.sensor_of(2).unwrap() - cloud.sensor_of(1).unwrap(), nalgebra::Vector3::new(100.0, 0.0, 1.0));
}

#[test]
fn damage_and_false_counts_are_refused() {
    let mut bytes = sample();
    let count = bytes.windows(15).position(|window| window == b"recordCount=\"5\"").unwrap();
    bytes[count + 13] = b'9';
    assert_refused("a.e57", &bytes, "checksum");
    seal(&mut bytes);
    assert_refused("a.e57", &bytes, "claims 9 points");
}
