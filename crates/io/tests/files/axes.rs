use scanlore_io::{Axes, CloudFile, Unit, Up};

use crate::first_point;

fn point(position: [f64; 3]) -> CloudFile {
    CloudFile::from_scan(&[position], &[1.0]).unwrap()
}

#[test]
fn every_up_axis_is_a_rotation_onto_z() {
    for (name, axis, sign) in [("z", 2, 1.0), ("Y", 1, 1.0), ("x", 0, 1.0), ("-y", 1, -1.0), ("-Z", 2, -1.0)] {
        let up: Up = name.parse().unwrap();
        assert_eq!(up.to_string(), name.to_lowercase());
        let images = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
            .map(|basis| first_point(&point(basis), Axes { up, ..Axes::default() }));
        assert_eq!(images[axis], [0.0, 0.0, sign]);
        assert_eq!(up.restore(first_point(&point([1.0, 2.0, 3.0]), Axes { up, ..Axes::default() })), [1.0, 2.0, 3.0]);
        let [a, b, c] = images;
        assert_eq!([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]], c);
    }
}

#[test]
fn the_sensor_is_converted_with_the_points() {
    let axes = Axes { units: Some("MM".parse().unwrap()), up: Up::Y, sensor: Some([1000.0, 2000.0, 3000.0]) };
    let cloud = point([1000.0, 2000.0, 3000.0]).to_cloud(&axes).unwrap();
    assert_eq!(cloud.points()[0], [1.0, -3.0, 2.0].into());
    assert_eq!(cloud.sensor(), Some(cloud.points()[0]));
}

#[test]
fn an_unknown_name_lists_the_choices() {
    assert!("yard".parse::<Unit>().unwrap_err().to_string().contains("m, cm, mm, ft, us-ft"));
    assert!("w".parse::<Up>().unwrap_err().to_string().contains("z, y, x, -y, -z"));
}
