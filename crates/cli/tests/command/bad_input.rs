use crate::{Desk, scan};

#[test]
fn unusable_points_are_counted_kept_and_change_nothing() {
    let (desk, mut scan) = (Desk::new(), scan(0, 30.0));
    desk.write_ply("clean.ply", &scan.points, &scan.intensity);
    let bad = [[f64::NAN, 0.0, 1.0], [1.0, f64::INFINITY, 1.0], [0.0; 3], [0.0; 3], [0.0; 3], [1e30, 0.0, 0.0]];
    scan.points.splice(0..0, bad);
    scan.intensity.splice(0..0, [f32::NAN; 6]);
    desk.write_ply("dirty.ply", &scan.points, &scan.intensity);
    for preset in ["default", "paper"] {
        desk.text(&format!("discover clean.ply --out out --preset {preset}"));
        let result = desk.json(&format!("discover dirty.ply --out out --preset {preset}"));
        assert_eq!(result["clouds"][0]["skipped"], serde_json::json!({"non_finite": 2, "no_return": 3, "far": 1}));
        assert!(desk.labels("out/clouds/dirty.ply") == [vec![[0, 0]; 6], desk.labels("out/clouds/clean.ply")].concat());
    }
}

#[test]
fn degenerate_clouds_give_a_result() {
    let grid = |place: fn(f64, f64) -> [f64; 3]| {
        (0..10_000).map(|i| place(f64::from(i % 100) * 0.1, f64::from(i / 100) * 0.1)).collect()
    };
    let clouds: [Vec<[f64; 3]>; 8] = [
        vec![[1.0, 2.0, 3.0]],
        vec![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 0.0]],
        vec![[1.0, 2.0, 3.0]; 50_000],
        grid(|a, b| [a, b, 1.0]),
        grid(|a, b| [a, 1.0, b]),
        grid(|a, b| [a + 100.0 * b, 1.0, 1.0]),
        grid(|a, b| [1.0, 1.0, a + 100.0 * b]),
        grid(|a, b| [a * 9000.0, b * 9000.0, (a * b * 900.0) % 9e4]),
    ];
    let desk = Desk::new();
    for points in clouds {
        desk.write_ply("odd.ply", &points, &vec![0.0; points.len()]);
        for preset in ["default", "paper"] {
            desk.text(&format!("discover odd.ply --out out --units m --up z --preset {preset}"));
            desk.text("classify --catalogue out/catalogue.json odd.ply --out again --units m --up z");
            assert_eq!(desk.labels("again/clouds/odd.ply").len(), points.len());
        }
    }
}

#[test]
fn a_street_between_tall_walls_and_a_field_under_noise_are_not_refused() {
    let (desk, grid) = (Desk::new(), || (0..30_000).map(|at| [f64::from(at % 300) * 0.4, f64::from(at / 300)]));
    let canyon = grid().flat_map(|[x, v]| [[x, 0.1 * v, 1.0], [x, 0.0, 0.3 * v], [x, 10.0, 0.3 * v]]);
    let noisy =
        grid().zip(0..).map(|([x, y], at)| [5.0 * x, 6.0 * y, if at % 29 == 0 { f64::from(at % 700) } else { 1.0 }]);
    for points in [canyon.collect::<Vec<_>>(), noisy.collect()] {
        desk.write_ply("odd.ply", &points, &vec![0.0; points.len()]);
        desk.text("discover odd.ply --out out");
    }
}

#[test]
fn a_bad_file_is_named_and_spoils_no_earlier_result() {
    let desk = Desk::new();
    desk.write_bin("good.bin", &scan(0, 30.0));
    desk.write("cut.bin", &desk.read("good.bin")[..100_003]);
    desk.write("empty.pcd", "");
    desk.write("notes.docx", "text");
    desk.text("discover good.bin --out out");
    let earlier = desk.read("out/catalogue.json");
    for (file, cause) in
        [("cut.bin", "cut"), ("empty.pcd", "empty"), ("notes.docx", "extension"), ("absent.las", "No such")]
    {
        desk.fails(&format!("discover good.bin {file} --out failed"), &[file, cause]);
        desk.fails(&format!("discover good.bin {file} --out out --preset paper"), &[file, cause]);
        desk.fails(&format!("info {file}"), &[file, cause]);
    }
    assert!(desk.read("out/catalogue.json") == earlier);
    assert_eq!(std::fs::read_dir(desk.path("out")).unwrap().count(), 4);
}

#[test]
fn a_cloud_with_no_usable_point_fails_alone_and_passes_among_others() {
    let desk = Desk::new();
    desk.write_bin("good.bin", &scan(0, 30.0));
    desk.write_ply("none.ply", &[], &[]);
    desk.write_ply("zeros.ply", &[[0.0; 3]; 5], &[0.0; 5]);
    desk.fails("discover none.ply zeros.ply --out failed", &["none.ply", "no usable point"]);
    desk.text("discover none.ply zeros.ply good.bin --out out");
    assert_eq!(desk.labels("out/clouds/zeros.ply"), [[0, 0]; 5]);
}
