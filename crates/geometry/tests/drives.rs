//! Merging scans, and intensity from any sensor.

use approx::assert_abs_diff_eq;
use nalgebra::{Isometry3, Point3, Vector3};
use scanlore_geometry::{Cloud, Point, Voxels, plan_cell};

#[test]
fn scans_of_one_spot_from_two_poses_meet_there() {
    let spot = Point3::new(500_010.0, 5_400_020.0, 303.0);
    let poses = [
        Isometry3::new(Vector3::new(500_000.0, 5_400_000.0, 300.0), Vector3::new(0.3, -0.2, 2.0)),
        Isometry3::new(Vector3::new(500_200.0, 5_400_050.0, 310.0), Vector3::new(-0.1, 0.4, -1.0)),
    ];
    let scans = poses.map(|pose| Cloud::new(&[pose.inverse_transform_point(&spot).into(), [f64::NAN; 3]]).unwrap());
    let map = Cloud::merged(&[(&scans[0], poses[0]), (&scans[1], poses[1])]).unwrap();

    let world = |point: Point| map.origin() + point.coords.cast();
    for (index, pose) in [0, 2].into_iter().zip(poses) {
        assert_abs_diff_eq!(world(map.points()[index]), spot, epsilon = 1e-3);
        assert_abs_diff_eq!(world(map.sensor_of(index).unwrap()).coords, pose.translation.vector, epsilon = 1e-3);
    }
    assert_eq!((map.sensor(), map.skipped().non_finite), (None, 2));
}

#[test]
fn intensity_is_the_same_on_every_scale() {
    let points: Vec<Point> = (0..200).map(|i| Point::new(i as f32 * 0.5 + 0.25, 0.0, 0.0)).collect();
    let voxels = Voxels::new(&points, 1.0).unwrap();
    let on_scale = |gain: f32, offset: f32| {
        voxels.intensity(&(0..200).map(|i| offset + gain * i as f32).collect::<Vec<_>>()).unwrap()
    };
    assert_abs_diff_eq!(on_scale(0.005, 0.0)[..], on_scale(300.0, 0.0)[..], epsilon = 1e-3);
    assert_abs_diff_eq!(on_scale(0.005, 0.0)[..], on_scale(0.1, -20.0)[..], epsilon = 1e-3);
    assert_abs_diff_eq!(on_scale(1.0, 0.0)[47], 94.5 / 190.0, epsilon = 1e-3);
}

#[test]
fn a_constant_intensity_is_none() {
    let cloud = Cloud::new(&[[1.0, 0.0, 0.0], [2.0, 0.0, 0.0]]).unwrap();
    assert_eq!(cloud.with_intensity(vec![0.0, 0.0]).unwrap().intensity(), None);
}

#[test]
fn plan_cells_round_down() {
    for value in [-2.5f32, -2.0, -1e-9, 0.0, 0.49, 0.5, 1e6] {
        assert_eq!(plan_cell([value, -value].into(), 0.5), [value, -value].map(|value| (value / 0.5).floor() as i32));
    }
}
