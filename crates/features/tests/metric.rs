//! The default descriptor stays put under the changes that a scan's viewpoint makes.

use approx::assert_abs_diff_eq;
use nalgebra::{DVector, Isometry3};
use scanlore_features::{Descriptor, MetricFeatures, box_size};
use scanlore_geometry::{Point, Surface, Vector};
use scanlore_segtree::{Form, SegmentTree};

/// Two sides of a box, as a scanner sees them, with rings `ring_gap` apart.
fn corner([length, width, height]: [f32; 3], ring_gap: f32) -> Vec<Point> {
    let steps = |side: f32, step: f32| (0..=(side / step).round() as usize).map(move |index| index as f32 * step);
    let outline = || steps(length, 0.1).map(|x| [x, 0.0]).chain(steps(width, 0.1).skip(1).map(|y| [0.0, y]));
    let ripple = |x: f32, y: f32, z: f32| 0.01 * (37.0 * x + 59.0 * y + 83.0 * z).sin();
    let ring = |z| outline().map(move |[x, y]| Point::new(x + ripple(y, x, z), y + ripple(x, y, z), z));
    steps(height, ring_gap).flat_map(ring).collect()
}

fn describe(points: Vec<Point>, form: Form, intensity: Option<f32>) -> DVector<f32> {
    let tree = SegmentTree::from_labels(&[&vec![0; points.len()]], |_, _| Some(form));
    let mut surface = Surface::new(points, 16, None).expect("a surface");
    if let Some(intensity) = intensity {
        surface = surface.with_intensity(vec![intensity; tree.order().len()]).expect("one for each point");
    }
    MetricFeatures.describe(&surface, &tree).expect("features").column(0).into()
}

const CAR: [f32; 3] = [4.2, 1.8, 1.5];

#[test]
fn a_box_seen_from_a_corner_has_its_true_size() {
    for turn in [0.0, 0.4, 2.0, -1.1] {
        let motion = Isometry3::new(Vector::new(30.0, -70.0, 5.0), Vector::z() * turn);
        let points: Vec<Point> = corner(CAR, 0.1).iter().map(|point| motion * point).collect();
        assert_abs_diff_eq!(box_size(&points)[..], CAR[..], epsilon = 0.2);
    }
    assert_eq!(box_size(&[]), [0.0; 3]);
}

#[test]
fn a_turn_range_and_a_partial_view_matter_less_than_shape() {
    let near = describe(corner(CAR, 0.1), Form::Compact, None);
    let distance = |points| (describe(points, Form::Compact, None) - &near).norm();
    let motion = Isometry3::new(Vector::new(30.0, -70.0, 0.0), Vector::z() * 2.0);

    assert!(distance(corner(CAR, 0.1).iter().map(|point| motion * point).collect()) < 0.1);
    assert!(distance(corner(CAR, 0.3)) < 0.6);
    assert!(distance(corner([3.0, 1.8, 1.5], 0.1)) < 0.6);
    assert!(distance(corner([0.6, 0.6, 0.9], 0.1)) > 2.0);
}

#[test]
fn stems_differ_by_girth_and_things_by_darkness() {
    let stem = |girth| describe(corner([girth, girth, 3.0], 0.1), Form::Stem, None);
    assert!(stem(0.5)[8] > stem(0.1)[8] + 1.5);
    let darkness = |intensity| describe(corner(CAR, 0.1), Form::Compact, intensity)[12];
    assert_eq!([Some(0.02), Some(0.8), None].map(darkness), [2.5, 0.0, 0.0]);
}
