use scanlore_io::Axes;

use crate::{Written, assert_refused, floats, read};

const XYZ: &str = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F";

fn pcd(fields: &str, count: u64, data: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let header = format!("# .PCD\nVERSION 0.7\n{fields}\nWIDTH {count}\nHEIGHT 1\nPOINTS {count}\nDATA {data}\n");
    [header.as_bytes(), body.as_ref()].concat()
}

/// The same two points in each encoding, with padding, an empty field and the coordinates last.
pub(crate) fn samples() -> [Vec<u8>; 3] {
    let fields = "FIELDS Intensity _ none X Y Z\nSIZE 4 1 4 4 4 4\nTYPE F U F F F F\nCOUNT 1 4 0 1 1 1";
    // Twenty literal bytes, then an overlapping run that repeats the last float three times.
    let lzf = [&[19][..], &floats(&[0.5, 0.25, 1.0, 2.0, 3.0]), &[7 << 5, 3, 3]].concat();
    [
        pcd(fields, 2, "ascii", "0.5 0 0 0 0 1 3 3\n0.25 0 0 0 0 2 3 3\n"),
        pcd(fields, 2, "binary", [floats(&[0.5, 0.0, 1.0, 3.0, 3.0, 0.25, 0.0, 2.0, 3.0, 3.0]), vec![0; 64]].concat()),
        pcd(fields, 2, "binary_compressed", [&24u32.to_le_bytes()[..], &32u32.to_le_bytes(), &lzf].concat()),
    ]
}

#[test]
fn the_three_encodings_agree() {
    for bytes in samples() {
        let file = read("a.Pcd", bytes).unwrap();
        assert_eq!(file.summary().fields, ["Intensity", "X", "Y", "Z"]);
        assert_eq!(file.to_cloud(&Axes::default()).unwrap().intensity().unwrap(), [0.5, 0.25]);
        let written = Written::of(&file);
        let columns = ["float x", "float y", "float z", "float Intensity"].map(|name| written.column(name));
        assert_eq!(columns, [[1.0, 2.0], [3.0, 3.0], [3.0, 3.0], [0.5, 0.25]]);
    }
}

#[test]
fn text_keeps_the_digits_that_a_float_would_lose() {
    let near = "0.1 -0.093938 1.5e-3\n".repeat(150);
    assert_eq!(Written::of(&read("a.pcd", pcd(XYZ, 150, "ascii", &near)).unwrap()).properties()[0], "float x");
    let file = read("a.pcd", pcd(XYZ, 151, "ascii", near + "289814.15,4320978.61,170.76")).unwrap();
    assert_eq!(file.summary().max, Some([289814.15, 4320978.61, 170.76]));
    assert_eq!(Written::of(&file).column("double y")[150], 4320978.61);
}

#[test]
fn text_may_come_from_windows_or_an_editor() {
    let text = String::from_utf8(pcd(XYZ, 3, "ascii", "1\t2  3 \n\n -nan(ind) 1.#QNAN inf\n+4 5. 6e0\n\n")).unwrap();
    let summary = read("a.pcd", format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap().summary();
    assert_eq!((summary.finite, summary.min, summary.max), (2, Some([1.0, 2.0, 3.0]), Some([4.0, 5.0, 6.0])));
}

#[test]
fn wide_integers_and_old_labels_survive() {
    let fields = "FIELDS x y z t class input_class instance\nSIZE 4 4 4 8 1 1 4\nTYPE F F F I U U I";
    let written = Written::of(&read("a.pcd", pcd(fields, 1, "ascii", "1 2 3 -1700000000123456789 4 5.00 -6")).unwrap());
    let (high, low) = (written.column("int t_high")[0] as i64, written.column("uint t_low")[0] as i64);
    assert_eq!((high << 32) + low, -1_700_000_000_123_456_789);
    let names = ["uchar input_class_2", "uchar input_class", "int input_instance", "uint class"];
    assert_eq!(names.map(|name| written.column(name)[0]), [4.0, 5.0, -6.0, 1.0]);
}

#[test]
fn a_viewpoint_counts_only_among_the_points() {
    let sensor = |viewpoint: &str, body: &str| {
        let file = read("a.pcd", pcd(&format!("{XYZ}\nVIEWPOINT {viewpoint} 1 0 0 0"), 2, "ascii", body)).unwrap();
        let cloud = file.to_cloud(&Axes::default()).unwrap();
        cloud.sensor().map(|sensor| cloud.origin() + sensor.coords.cast())
    };
    assert_eq!(sensor("100 50 2", "110 50 0\n90 50 0"), Some([100.0, 50.0, 2.0].into()));
    assert_eq!(sensor("100 50 2", "10 0 -2\n-10 0 -2"), None);
    assert_eq!(sensor("0 0 0", "10 0 -2\n-10 0 -2"), None);
}

#[test]
fn faults_are_named() {
    for data in ["ascii", "binary", "binary_compressed"] {
        assert_refused("a.pcd", pcd(XYZ, u64::MAX, data, "1 2 3\n"), "claims");
    }
    assert_refused("a.pcd", pcd(XYZ, 1, "ascii", "1,5 2,5 3,5\n"), "line 10");
    assert_refused("a.pcd", pcd(XYZ, 1, "ascii", "1 two 3\n"), "\"two\"");
    assert_refused("a.pcd", pcd(XYZ, 1, "ascii", "1 2 3\n4 5 6\n"), "more data follows");
    assert_refused("a.pcd", pcd(XYZ, 1, "binary", floats(&[1.0; 4])), "more data follows");
    assert_refused("a.pcd", pcd("FIELDS x y z\nSIZE 1 1 1\nTYPE U U U", 1, "ascii", "1 2 256"), "\"256\"");
    assert_refused("a.pcd", pcd(&XYZ.replace("x y z", "a b c"), 1, "ascii", "1 2 3"), "no x, y and z");
    assert_refused("a.pcd", pcd(&format!("{XYZ}\nCOUNT 1 1 4000000000"), 1, "binary", ""), "65536 values");
}
