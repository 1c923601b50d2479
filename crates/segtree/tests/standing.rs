//! The default hierarchy on scenes built from simple shapes, all standing on z = 0.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use scanlore_geometry::{Point, Surface, Vector};
use scanlore_segtree::{Form, SegmentTree, Segmenter, StandingObjects};

/// The sides and top of a box, sampled every `step` metres.
fn hull(corner: [f32; 2], size: [f32; 3], step: f32) -> Vec<Point> {
    let [nx, ny, nz] = size.map(|side| (side / step).round() as usize);
    let cells = (0..=nx).flat_map(|x| (0..=ny).flat_map(move |y| (1..=nz).map(move |z| [x, y, z])));
    let outer = cells.filter(|&[x, y, z]| x == 0 || x == nx || y == 0 || y == ny || z == nz);
    outer.map(|cell| Point::new(corner[0], corner[1], 0.0) + Vector::from(cell.map(|i| i as f32 * step))).collect()
}

/// Points that fill an ellipsoid, 150 to a cubic metre.
fn foliage(centre: [f32; 3], radii: [f32; 3]) -> Vec<Point> {
    let rng = &mut Pcg64::seed_from_u64(centre[0].to_bits().into());
    let cube = (0..(1200.0 * radii.iter().product::<f32>()) as usize)
        .map(|_| Vector::from_fn(|_, _| rng.random_range(-1.0..1.0)));
    let ball = cube
        .filter(|offset| offset.norm() < 1.0)
        .map(|offset| Point::from(centre) + offset.component_mul(&Vector::from(radii)));
    ball.filter(|point| point.z > 0.05).collect()
}

fn tree_at(x: f32) -> Vec<Point> {
    [hull([x - 0.2, -0.2], [0.4, 0.4, 2.8], 0.1), foliage([x, 0.0, 4.6], [2.2, 2.2, 2.0])].concat()
}

fn segment(points: Vec<Point>) -> SegmentTree {
    let heights = points.iter().map(|point| point.z).collect();
    let surface = Surface::new(points, 16, None).and_then(|surface| surface.with_heights(heights)).expect("a surface");
    StandingObjects::default().segment(&surface).expect("a tree")
}

/// Checks that each shape is one object, to at least `iou`, and gives those objects' forms.
#[track_caller]
fn forms_of_objects(shapes: &[Vec<Point>], iou: f32) -> Vec<Form> {
    let tree = segment(shapes.concat());
    let shape_of: Vec<usize> = shapes.iter().enumerate().flat_map(|(index, shape)| vec![index; shape.len()]).collect();
    let mut best = BTreeMap::new();
    for object in tree.at_level(StandingObjects::OBJECT_LEVEL) {
        for (index, shape) in shapes.iter().enumerate() {
            let members = tree.members(object);
            let shared = members.iter().filter(|&&point| shape_of[point as usize] == index).count();
            if shared as f32 >= iou * (members.len() + shape.len() - shared) as f32 {
                best.insert(index, tree.nodes()[object].form);
            }
        }
    }
    assert_eq!(best.len(), shapes.len(), "only these shapes are objects: {best:?}");
    best.into_values().collect()
}

#[test]
fn parked_cars_part_at_every_density() {
    for (step, gap) in [(0.1, 0.4), (0.25, 0.9)] {
        let cars = [0.0, 1.0, 2.0].map(|place| hull([place * (4.0 + gap), 0.0], [4.0, 1.75, 1.5], step));
        assert_eq!(forms_of_objects(&cars, 1.0), [Form::Compact; 3]);
    }
}

#[test]
fn a_glimpse_joins_its_car_across_a_wider_gap() {
    let glimpse = (0..6).map(|step| Point::new(4.7, 0.5 + 0.1 * step as f32, 1.2));
    forms_of_objects(&[hull([0.0, 0.0], [4.0, 1.8, 1.5], 0.1).into_iter().chain(glimpse).collect()], 1.0);
}

#[test]
fn a_hedge_leaves_the_wall_that_it_touches() {
    forms_of_objects(&[hull([0.0, 0.0], [16.0, 0.0, 5.0], 0.1), foliage([8.0, 0.75, 0.5], [5.0, 0.7, 1.0])], 0.8);
}

#[test]
fn trees_whose_crowns_touch_are_one_object_each() {
    assert_eq!(forms_of_objects(&[tree_at(0.0), tree_at(4.0), tree_at(8.0)], 0.9), [Form::Assembly; 3]);
}

#[test]
fn a_lamp_in_a_crown_takes_little_of_it() {
    forms_of_objects(&[tree_at(0.0), hull([1.7, 0.0], [0.1, 0.1, 5.5], 0.1)], 0.5);
}

#[test]
fn a_post_with_its_sign_is_a_stem() {
    let plate = hull([-0.3, 0.1], [0.7, 0.0, 0.6], 0.1).into_iter().map(|point| point + Vector::z() * 2.4);
    assert_eq!(
        forms_of_objects(&[hull([0.0, 0.0], [0.1, 0.0, 3.0], 0.1).into_iter().chain(plate).collect()], 1.0),
        [Form::Stem]
    );
}

#[test]
fn labels_make_a_tree_without_repeats() {
    let form = |level, point| (level > 0 || point < 3).then_some(Form::Stretch);
    let tree = SegmentTree::from_labels(&[&[0, 1, 0, 0, 0], &[5, 5, 5, 2, 2], &[0; 5]], form);
    let nodes: Vec<_> = (0..tree.len()).map(|node| (tree.members(node), tree.nodes()[node].level)).collect();
    assert_eq!(nodes, [(&[3, 4, 0, 2, 1][..], 2), (&[3, 4], 1), (&[0, 2, 1], 1), (&[0, 2], 0), (&[1], 0)]);
    assert_eq!(tree.children(0).collect::<Vec<_>>(), [1, 2]);
    assert_eq!(tree.leaves(0).collect::<Vec<_>>(), [1, 3, 4]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn objects_cover_the_scene_and_parts_cover_assemblies(
        shapes in prop::collection::vec((0.0f32..12.0, 0.0f32..6.0, 0.0f32..5.0, 0.0f32..2.0, 0.3f32..5.0), 0..7)
    ) {
        let shape = |&(x, y, length, width, height): &(f32, f32, f32, f32, f32)| match (x * 10.0) as u32 % 3 {
            0 => foliage([x, y, height], [1.0, width, 1.0]),
            _ => hull([x, y], [length, width, height], 0.15),
        };
        let tree = segment(shapes.iter().flat_map(shape).collect());
        let size = |node: usize| tree.members(node).len();
        let objects = || tree.at_level(StandingObjects::OBJECT_LEVEL);
        prop_assert_eq!(objects().map(size).sum::<usize>(), tree.order().len());
        for assembly in objects().filter(|&object| tree.nodes()[object].form == Form::Assembly) {
            prop_assert_eq!(tree.leaves(assembly).map(size).sum::<usize>(), size(assembly));
            prop_assert!(tree.leaves(assembly).all(|part| tree.nodes()[part].form != Form::Assembly));
        }
    }
}
