use scanlore_io::{Axes, CloudFile};

use crate::{Written, assert_refused, read};

/// One vertex in each encoding, between other elements and with a list among its properties.
pub(crate) fn samples() -> [Vec<u8>; 3] {
    let header = |format: &str| {
        format!(
            "ply\r\nformat {format} 1.0\r\ncomment from Zürich\r\nelement face 1\r\nproperty list ushort uchar index\r\n\
             element vertex 1\r\nproperty list uchar ushort bins\r\nproperty double x\r\nproperty float64 y\r\n\
             property float z\r\nproperty ushort scalar_Intensity\r\nelement edge 1\r\nproperty uchar a\r\nend_header\r\n"
        )
    };
    let binary = |format, order: fn(&mut [u8])| {
        let (x, y, z) = (500_000.001f64.to_le_bytes(), 5_400_000.002f64.to_le_bytes(), 1.5f32.to_le_bytes());
        let mut values = [&[2, 0][..], &[7], &[7], &[2], &[10, 0], &[0, 1], &x, &y, &z, &[44, 1], &[1]].map(Vec::from);
        values.iter_mut().for_each(|value| order(value));
        [header(format).into_bytes(), values.concat()].concat()
    };
    let text = header("ascii") + "2 7 7\r\n\r\n2 10 256 500000.001\t5400000.002 1.5 300 \r\n1\r\n";
    [text.into_bytes(), binary("binary_little_endian", |_| ()), binary("binary_big_endian", <[u8]>::reverse)]
}

#[test]
fn the_three_encodings_agree() {
    for bytes in samples() {
        let file = read("a.PLY", bytes).unwrap();
        assert_eq!(file.to_cloud(&Axes::default()).unwrap().intensity().unwrap(), [300.0]);
        let written = Written::of(&file);
        let names = ["double x", "double y", "float z", "ushort bins_0", "ushort bins_1"];
        assert_eq!(names.map(|name| written.column(name)[0]), [500_000.001, 5_400_000.002, 1.5, 10.0, 256.0]);
        assert!(written.header.is_ascii() && written.header.contains("comment from Z"));
    }
}

#[test]
fn a_generated_scan_is_saved_exactly() {
    let mut bytes = Vec::new();
    let scan = CloudFile::from_scan(&[[0.1, 5_400_000.002, -3.0]], &[0.5]).unwrap();
    scan.write_ply(&mut bytes).unwrap();
    assert_eq!(read("a.ply", bytes).unwrap().summary().min, Some([0.1, 5_400_000.002, -3.0]));
    assert!(scan.write_labelled_ply(&mut Vec::new(), &[], &[1]).is_err());
    assert!(CloudFile::from_scan(&[[0.0; 3]], &[]).is_err());
}

#[test]
fn faults_are_named() {
    let ply = |format: &str, count: u64, rest: &str| {
        format!("ply\nformat {format} 1.0\nelement vertex {count}\nproperty float x\nproperty float y\n{rest}")
    };
    for format in ["ascii", "binary_big_endian"] {
        assert_refused("a.ply", ply(format, 1 << 40, "property float z\nend_header\n1 2 3\n"), "claims");
    }
    assert_refused("a.ply", ply("ascii", 1, "property fl"), "cut off");
    assert_refused("a.ply", ply("ascii", 1, "end_header\n1 2\n"), "no x, y and z");
    let lists = "property float z\nproperty list uchar int views\nend_header\n1 2 3 1 7\n1 2 3 2 7 8\n";
    assert_refused("a.ply", ply("ascii", 2, lists), "varying length");
}
