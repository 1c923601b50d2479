//! Normals and planarity against nalgebra and known shapes.

use approx::assert_abs_diff_eq;
use nalgebra::{Matrix3, Rotation3, Vector3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use scanlore_geometry::{Neighbours, Plane, Point, Surface, Vector, fit_planes, normals};

fn planes_of(points: &[Point]) -> Vec<Plane> {
    fit_planes(points, &Neighbours::find(points, 16).expect("finite points")).expect("matching neighbours")
}

fn grid(columns: u16, rows: u16) -> impl Iterator<Item = (f32, f32)> {
    (0..columns * rows).map(move |index| (f32::from(index % columns) * 0.2, f32::from(index / columns) * 0.2))
}

#[test]
fn planes_match_a_double_precision_eigensolver_at_any_scale() {
    let mut rng = Pcg64::seed_from_u64(3);
    for case in 0..600 {
        let turn = Rotation3::from_scaled_axis(Vector::from(rng.random::<[f32; 3]>()) * 4.0);
        let spread =
            Vector::new(1.0, rng.random_range(0.05..1.0), rng.random_range(0.0..0.5)) * 10f32.powi(case % 9 - 4);
        let mut sample = || Point::from(turn * Vector::from(rng.random::<[f32; 3]>()).component_mul(&spread));
        let points: Vec<Point> = (0..16).map(|_| sample()).collect();

        let exact = || points.iter().map(|point| point.coords.cast::<f64>());
        let mean = exact().sum::<Vector3<f64>>() / 16.0;
        let covariance = exact().map(|point| (point - mean) * (point - mean).transpose()).sum::<Matrix3<f64>>() / 16.0;
        let mut variances: [f64; 3] = covariance.symmetric_eigenvalues().into();
        variances.sort_by(|a, b| b.total_cmp(a));

        let plane = planes_of(&points)[0];
        let (normal, tolerance) = (plane.normal.cast::<f64>(), 1e-5 * variances[0]);
        assert_abs_diff_eq!(plane.variances.map(f64::from)[..], variances[..], epsilon = tolerance);
        assert_abs_diff_eq!(covariance * normal, normal * variances[2], epsilon = tolerance);
        assert_abs_diff_eq!(normal.norm(), 1.0, epsilon = 1e-5);
        assert!(normal.z >= 0.0);
    }
}

#[test]
fn a_slope_has_its_normal_everywhere() {
    let slope: Vec<Point> = grid(20, 20).map(|(x, y)| Point::new(x + 900.0, y, 0.5 * x)).collect();
    for normal in normals(&slope, 16).unwrap() {
        assert_abs_diff_eq!(normal, Vector::new(-0.5, 0.0, 1.0).normalize(), epsilon = 1e-3);
    }
}

#[test]
fn planarity_tells_a_patch_from_a_line_and_a_spot() {
    let patch: Vec<Point> = grid(4, 4).map(|(x, y)| Point::new(x, 1.0, y)).collect();
    let line: Vec<Point> = grid(16, 1).map(|(x, _)| Point::new(x, x, x)).collect();
    let spot = planes_of(&[Point::new(1.0, 2.0, 3.0); 20])[0];
    assert_abs_diff_eq!(planes_of(&patch)[0].planarity(), 1.0, epsilon = 1e-5);
    assert_abs_diff_eq!(planes_of(&line)[0].planarity(), 0.0, epsilon = 1e-5);
    assert_eq!((spot.planarity(), spot.normal), (0.0, Vector::z()));
}

#[test]
fn walls_face_the_street_between_them_with_or_without_a_sensor() {
    let street = grid(51, 51).map(|(x, y)| Point::new(x, y, 0.0));
    let walls = [-0.1, 10.1].into_iter().flat_map(|y| grid(51, 25).map(move |(x, z)| Point::new(x, y, z + 0.1)));
    let points: Vec<Point> = street.chain(walls).collect();
    for sensor in [None, Some(Point::new(5.0, 5.0, 1.8))] {
        let surface = Surface::new(points.clone(), 16, sensor).unwrap();
        for (point, plane) in points.iter().zip(surface.planes()) {
            let free_side = if point.z == 0.0 { plane.normal.z } else { plane.normal.y * (5.0 - point.y) };
            assert!(free_side > 0.0, "{point} faces {} with sensor {sensor:?}", plane.normal);
        }
    }
}

#[test]
fn normals_do_not_change_far_from_the_origin_or_beside_missing_points() {
    let bump = |index: usize| {
        let [x, y] = [index % 40, index / 40].map(|steps| steps as f64 / 16.0);
        [x, y, ((3.0 * x).sin() * (2.0 * y).cos() * 256.0).round() / 1024.0]
    };
    let near = scanlore_geometry::normals_from_fn(1600, bump, 16).unwrap();
    let far = |index: usize| match index.checked_sub(1).map(bump) {
        Some([x, y, z]) => [x + 512_000.0, y + 5_412_352.0, z],
        None => [f64::NAN, 0.0, 0.0],
    };
    let far = scanlore_geometry::normals_from_fn(1601, far, 16).unwrap();
    assert!(far[0].x.is_nan() && far[1..] == near && near[0].z > 0.5);
}
