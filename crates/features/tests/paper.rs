//! The 21 features: known answers, range and invariance.

use approx::assert_abs_diff_eq;
use nalgebra::Isometry3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use scanlore_features::{Descriptor, PaperFeatures};
use scanlore_geometry::{BlendedCost, CostTerms, Point, Surface, Vector};
use scanlore_segtree::{RegionGrowing, Segmenter, TreeBuilder};

const SENSOR: Point = Point::new(3.0, -9.0, 6.0);

/// The features of all points as one segment.
fn whole(points: Vec<Point>, sensor: Point) -> Vec<f32> {
    let mut builder = TreeBuilder::new(points.len(), 1);
    (1..points.len()).for_each(|point| builder.join(0, point));
    builder.close_level();
    let surface = Surface::new(points, 16, Some(sensor)).expect("finite points");
    PaperFeatures::default().describe(&surface, &builder.finish()).expect("features").as_slice().to_vec()
}

/// A lopsided mound with a rough skin.
fn mound(seed: u64) -> Vec<Point> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let point = |_| {
        let [x, y, noise] = rng.random::<[f32; 3]>();
        Point::new(5.0 * x, 2.0 * y, (3.0 * x).sin() * (2.5 * y).sin() + 0.1 * noise)
    };
    (0..1500).map(point).collect()
}

#[test]
fn a_wall_has_the_features_of_a_wall() {
    // 3.2 m by 1.4 m fills 11 by 5 cells.
    let wall = (0..33 * 15u16).map(|index| Point::new(f32::from(index % 33) * 0.1, 0.0, f32::from(index / 33) * 0.1));
    let features = whole(wall.collect(), SENSOR);
    let (ratio, one_bin) = (1.4 / 3.2, 1.0 / 26.0);
    let expected = [
        55f32.log(PaperFeatures::default().scale_base),
        ratio,
        0.0,
        0.0,
        ratio,
        one_bin,
        one_bin,
        one_bin,
        one_bin,
        1.0,
        0.0,
        0.0,
        0.0,
        0.0,
        0.0,
    ];
    assert_abs_diff_eq!(features[..15], expected[..], epsilon = 1e-4);
    assert!(features[19] > 0.6, "mean planarity {}", features[19]);
}

#[test]
fn cost_features_cover_the_edges_inside_each_node() {
    let surface = Surface::new(mound(7), 16, Some(SENSOR)).unwrap();
    let tree = RegionGrowing::new(BlendedCost).segment(&surface).unwrap();
    let features = PaperFeatures::default().describe(&surface, &tree).unwrap();
    assert!(tree.len() > 10);
    for node in 0..tree.len() {
        let members = tree.members(node);
        let mut values: [Vec<f32>; 4] = Default::default();
        for &i in members {
            values[3].push(surface.planes()[i as usize].planarity());
            for &j in surface.neighbours().around(i as usize).iter().filter(|j| members.contains(j)) {
                let terms = CostTerms::between(&surface, i as usize, j as usize);
                values
                    .iter_mut()
                    .zip([terms.concavity, terms.bend, terms.density_change])
                    .for_each(|(all, term)| all.push(term));
            }
        }
        for (values, (mean_row, deviation_row)) in values.into_iter().zip([(13, 16), (14, 17), (15, 18), (19, 20)]) {
            let values = nalgebra::DVector::from_vec(values).cast::<f64>();
            assert_abs_diff_eq!(features[(mean_row, node)], values.mean() as f32, epsilon = 1e-4);
            assert_abs_diff_eq!(features[(deviation_row, node)], values.variance().sqrt() as f32, epsilon = 1e-4);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn features_stay_in_range_even_on_spots_lines_and_planes(
        cells in prop::collection::vec(prop::array::uniform3(0u8..9), 1..200),
        axes in prop::array::uniform3(prop::sample::select(vec![0.0f32, 0.01, 0.3, 50.0])),
    ) {
        let points = cells.iter().map(|cell| Point::from(Vector::from(cell.map(f32::from)).component_mul(&Vector::from(axes))));
        let surface = Surface::new(points.collect(), 16, None)?;
        let tree = RegionGrowing { min_points: 1, ..RegionGrowing::new(BlendedCost) }.segment(&surface)?;
        for features in PaperFeatures::default().describe(&surface, &tree)?.column_iter() {
            prop_assert!(features[0] >= 0.0 && features[0].is_finite());
            prop_assert!(features.iter().skip(1).all(|value| (0.0..=1.0).contains(value)), "{features}");
        }
    }

    #[test]
    fn shifts_turns_and_point_order_change_nothing(seed: u64, angle in 0f32..6.3, shift in prop::array::uniform3(-90f32..90.0)) {
        let moved_from_own = Isometry3::new(shift.into(), Vector::z() * angle);
        let mut moved: Vec<Point> = mound(seed).iter().map(|point| moved_from_own * point).collect();
        moved.shuffle(&mut Pcg64::seed_from_u64(seed));
        // Rounding can move a point across a cell's border, or a normal across a bin's.
        assert_abs_diff_eq!(whole(moved, moved_from_own * SENSOR)[..], whole(mound(seed), SENSOR)[..], epsilon = 3e-3);
    }
}
