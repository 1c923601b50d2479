use std::path::PathBuf;

fn data() -> PathBuf {
    std::env::var_os("SCANLORE_DATA").expect("SCANLORE_DATA must name the data folder").into()
}

#[test]
#[ignore = "needs SCANLORE_DATA"]
fn counts_and_bounds_match_other_readers() {
    let table = std::fs::read_to_string(data().join("formats/expected.tsv")).unwrap();
    let rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let rows: Vec<_> = rows.skip(1).collect();
    assert!(rows.len() > 50);
    for row in rows {
        let file = scanlore_io::read(&data().join("formats").join(row[0]));
        if row[10].contains("NO x y z") {
            assert!(file.unwrap_err().to_string().contains("no x, y and z"));
            continue;
        }
        let summary = file.unwrap().summary();
        assert_eq!([summary.points, summary.finite].map(|count| count.to_string()), row[1..3], "{}", row[0]);
        let bounds: Vec<_> = [summary.min, summary.max].into_iter().flatten().flatten().collect();
        let expected: Vec<f64> = row[3..9].iter().filter_map(|text| text.parse().ok()).collect();
        // Poses and lifted depths are rounded in another order than ours.
        let slack = if row[0].ends_with(".e57") || row[0].ends_with("rgbd.mcap") { 1e-7 } else { 0.0 };
        let is_near =
            bounds.len() == expected.len() && bounds.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= slack);
        assert!(is_near, "{}: {bounds:?}, not {expected:?}", row[0]);
    }
}

#[test]
#[ignore = "needs SCANLORE_DATA"]
fn surveys_state_their_units() {
    for (name, units) in [
        ("laspy_simple.las", "unstated"),
        ("laspy_append-bug.laz", "m"),
        ("laspy_autzen_trim.laz", "ft"),
        ("laspy_test1_4.las", "US survey ft"),
        ("pdal_mvk-thin.las", "US survey ft"),
        ("laspy_simple.copc.laz", "m, z in US survey ft"),
        ("pdal_autzen-bmx-2010.las", "m, z in US survey ft"),
        ("pdal_epsg_4326.las", "degrees"),
    ] {
        assert_eq!(scanlore_io::read(&data().join("formats").join(name)).unwrap().summary().units, units, "{name}");
    }
}

#[test]
#[ignore = "needs SCANLORE_DATA"]
fn a_real_scan_is_read_at_its_true_width() {
    let bytes = std::fs::read(data().join("lidar/kitti/00_0.bin")).unwrap();
    let points = bytes.chunks(16).take(120_000);
    assert_eq!(crate::read("a.bin", &bytes).unwrap().len(), bytes.len() / 16);
    let five: Vec<_> = points.clone().flat_map(|point| [point, &7f32.to_le_bytes()].concat()).collect();
    assert_eq!(crate::read("a.bin", five).unwrap().len(), 120_000);
    crate::assert_refused("a.bin", points.flat_map(|point| point[..12].to_vec()).collect::<Vec<_>>(), "3 floats");
}
