use scanlore_io::{CloudFile, Format};

use crate::{floats, read};

fn labelled(file: &CloudFile, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    file.write_labelled(format, &mut bytes, &vec![3; file.len()], &vec![70_000; file.len()]).unwrap();
    bytes
}

#[test]
fn pcd_keeps_its_arrays_rows_and_viewpoint() {
    let fields = "FIELDS x y z fpfh\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT 1 1 1 2\n";
    let rest = "WIDTH 1\nHEIGHT 2\nVIEWPOINT 1 2 3 0 1 0 0\nPOINTS 2\nDATA binary\n";
    let point = floats(&[1.0, 2.0, 3.0, 4.0, 5.0]);
    let file = read("a.pcd", [format!("VERSION 0.7\n{fields}{rest}").as_bytes(), &point, &point].concat()).unwrap();
    let fields = "FIELDS x y z fpfh class instance\nSIZE 4 4 4 4 4 4\nTYPE F F F F U U\nCOUNT 1 1 1 2 1 1\n";
    let row = [point, [3u32, 70_000].map(u32::to_le_bytes).concat()].concat();
    assert!(labelled(&file, Format::Pcd).ends_with(&[format!("{fields}{rest}").as_bytes(), &row, &row].concat()));
}

#[test]
fn a_packed_colour_survives_text_and_fills_that_of_las() {
    let header =
        "VERSION 0.7\nFIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F F\nWIDTH 1\nHEIGHT 1\nPOINTS 1\nDATA binary\n";
    let file = read("a.pcd", [header.as_bytes(), &floats(&[1.0, 2.0, 3.0]), &[1, 2, 200, 255]].concat()).unwrap();
    assert_eq!(labelled(&file, Format::Xyz), b"x y z rgb class instance\n1.0 2.0 3.0 4291297793 3 70000\n");
    let las = crate::Written::of(&read("a.las", labelled(&file, Format::Las)).unwrap());
    assert_eq!(["ushort red", "ushort blue"].map(|name| las.column(name)[0]), [200.0 * 256.0, 256.0]);
}

#[test]
fn the_format_is_the_inputs_where_that_can_hold_labels() {
    let formats =
        ["a.PCD", "a.copc.laz", "a.csv", "a.pts", "a.bin", "a.e57"].map(|name| Format::for_input(name.as_ref()));
    assert_eq!(formats, [Format::Pcd, Format::Laz, Format::Csv, Format::Ply, Format::Ply, Format::Ply]);
}
