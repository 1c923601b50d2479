//! The search against brute force.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use scanlore_geometry::{Error, Neighbours, Point};

fn squared_distance(a: &Point, b: &Point) -> f32 {
    let gap = a - b;
    gap.x * gap.x + gap.y * gap.y + gap.z * gap.z
}

fn assert_exact(points: &[Point], k: usize) {
    let neighbours = Neighbours::find(points, k).expect("finite points");
    for (index, point) in points.iter().enumerate() {
        let mut expected: Vec<f32> = points.iter().map(|other| squared_distance(point, other)).collect();
        expected.sort_by(f32::total_cmp);
        expected.truncate(k);
        let mut row = neighbours.of(index).to_vec();
        let found: Vec<f32> = row.iter().map(|&other| squared_distance(point, &points[other as usize])).collect();
        assert_eq!(found, expected, "point {index}");
        row.sort_unstable();
        row.dedup();
        assert_eq!(row.len(), expected.len(), "point {index} has a neighbour twice");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn scattered_points(points in prop::collection::vec(prop::array::uniform3(-50f32..50.0), 0..400), k in 1usize..40) {
        assert_exact(&points.into_iter().map(Point::from).collect::<Vec<_>>(), k);
    }

    #[test]
    fn a_lattice_full_of_ties(cells in prop::collection::vec(prop::array::uniform3(0u8..4), 0..400), k in 1usize..40) {
        assert_exact(&cells.into_iter().map(|cell| Point::from(cell.map(f32::from))).collect::<Vec<_>>(), k);
    }
}

#[test]
fn rings_of_very_uneven_density_with_a_far_stray() {
    let mut rng = Pcg64::seed_from_u64(2);
    let ring_point = |index: u16| {
        let (radius, angle) = (1.5f32.powi((index % 12).into()), rng.random_range(0.0f32..6.0));
        Point::new(radius * angle.cos(), radius * angle.sin(), rng.random_range(0.0..0.02))
    };
    let points: Vec<Point> = (0..3000).map(ring_point).chain([Point::new(1e9, 0.0, -1e9)]).collect();
    assert_exact(&points, 16);
}

#[test]
fn many_copies_of_one_point_finish() {
    let neighbours = Neighbours::find(&vec![Point::new(1.0, 2.0, 3.0); 300_000], 16).unwrap();
    assert_eq!(neighbours.of(299_999).len(), 16);
}

#[test]
fn unusable_input_is_refused() {
    for bad in [f32::NAN, f32::INFINITY, 1e30] {
        let points = [Point::origin(), Point::new(0.0, bad, 0.0)];
        assert_eq!(Neighbours::find(&points, 2), Err(Error::Unusable { index: 1 }));
    }
    assert!(matches!(Neighbours::find(&[Point::origin()], 0), Err(Error::Setting { .. })));
}
