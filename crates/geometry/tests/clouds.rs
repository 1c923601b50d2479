//! Clouds far from the origin, unusable points, and thinning.

use std::collections::HashMap;

use approx::assert_abs_diff_eq;
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use scanlore_geometry::{Cloud, Error, Point, Skipped, Vector, Voxels};

#[test]
fn utm_coordinates_keep_their_millimetres() {
    let world = [[500_000.001, 5_400_000.002, 300.003], [500_100.004, 5_400_200.005, 310.006]];
    let cloud = Cloud::new(&world).unwrap();
    for (point, world) in cloud.points().iter().zip(world) {
        assert_abs_diff_eq!(cloud.origin() + point.coords.cast(), world.into(), epsilon = 1e-4);
    }
}

#[test]
fn unusable_points_are_counted_and_keep_their_places() {
    let world = [
        [1.0, 2.0, 3.0],
        [f64::NAN, 0.0, 0.0],
        [0.0; 3],
        [1e300, 0.0, 0.0],
        [2.0, 2.0, 3.0],
        [0.0, f64::INFINITY, 1.0],
    ];
    let cloud = Cloud::new(&world).unwrap();
    assert_eq!(cloud.skipped(), Skipped { non_finite: 2, no_return: 1, far: 1 });
    let voxels: Vec<_> = Voxels::new(cloud.points(), 0.5).unwrap().of_points().collect();
    assert_eq!(voxels, [Some(0), None, None, None, Some(1), None]);
}

#[test]
fn a_cloud_wider_than_the_limit_is_refused() {
    let world: Vec<[f64; 3]> = (0..100).map(|index| [f64::from(index) * 1e4, 1.0, 1.0]).collect();
    assert!(matches!(Cloud::new(&world), Err(Error::TooWide { .. })));
}

#[test]
fn voxels_match_a_hash_map_in_any_point_order() {
    let mut rng = Pcg64::seed_from_u64(5);
    let mut points: Vec<Point> =
        (0..5000).map(|_| rng.random::<[f32; 3]>().map(|value| value * 4.0 - 2.0).into()).collect();
    let cell_of = |point: &Point| point.map(|value| (value / 0.25).floor() as i32);
    let mut cells: HashMap<_, Vec<Vector>> = HashMap::new();
    points.iter().for_each(|point| cells.entry(cell_of(point)).or_default().push(point.coords));

    let voxels = Voxels::new(&points, 0.25).unwrap();
    assert_eq!(voxels.centroids().len(), cells.len());
    for (point, voxel) in points.iter().zip(voxels.of_points().flatten()) {
        let members = &cells[&cell_of(point)];
        assert_eq!(voxels.counts()[voxel] as usize, members.len());
        let mean = members.iter().sum::<Vector>() / members.len() as f32;
        assert_abs_diff_eq!(voxels.centroids()[voxel].coords, mean, epsilon = 1e-4);
    }
    points.shuffle(&mut rng);
    assert_eq!(Voxels::new(&points, 0.25).unwrap().centroids(), voxels.centroids());
}
