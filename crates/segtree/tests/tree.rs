//! The one-pass tree against plain region growing.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scanlore_geometry::{BlendedCost, EdgeCost, Point, Surface};
use scanlore_segtree::{Error, RegionGrowing, Segmenter, Thresholds, grow_regions};

type Partition = BTreeSet<BTreeSet<u32>>;

/// The textbook flood fill.
fn flood_fill(surface: &Surface, threshold: f32) -> Partition {
    let mut linked = vec![Vec::new(); surface.len()];
    for i in 0..surface.len() {
        for &j in surface.neighbours().of(i) {
            if BlendedCost.cost(surface, i, j as usize) < threshold {
                linked[i].push(j);
                linked[j as usize].push(i as u32);
            }
        }
    }
    let region_of = |seed: u32| {
        let (mut region, mut frontier) = (BTreeSet::new(), vec![seed]);
        while let Some(point) = frontier.pop() {
            if region.insert(point) {
                frontier.extend(&linked[point as usize]);
            }
        }
        region
    };
    (0..surface.len() as u32).map(region_of).collect()
}

fn surfaces() -> impl Strategy<Value = Surface> {
    let points = prop::collection::vec((0f32..4.0, 0f32..4.0, 0f32..0.5), 0..160);
    (points, 2usize..12).prop_map(|(points, k)| {
        Surface::new(points.into_iter().map(|(x, y, z)| Point::new(x, y, z)).collect(), k, None).expect("finite points")
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn each_level_is_region_growing_at_its_threshold(surface in surfaces(), min_points in 1usize..6) {
        let growing = RegionGrowing { min_points, ..RegionGrowing::new(BlendedCost) };
        let tree = growing.segment(&surface)?;
        let thresholds = growing.thresholds_for(&surface)?;
        prop_assert_eq!(thresholds.len(), 13);
        for (level, &threshold) in thresholds.iter().enumerate() {
            let mut expected = flood_fill(&surface, threshold);
            expected.retain(|region| region.len() >= min_points);
            let found: Vec<BTreeSet<u32>> = tree.at_level(level).map(|node| tree.members(node).iter().copied().collect()).collect();
            prop_assert_eq!(found.len(), expected.len());
            prop_assert_eq!(Partition::from_iter(found), expected);
        }
    }

    #[test]
    fn one_threshold_matches_a_flood_fill(surface in surfaces(), threshold in 0.2f32..0.8) {
        let regions = grow_regions(&surface, &BlendedCost, threshold);
        let members = |region: &u32| (0..).zip(&regions).filter(|(_, other)| *other == region).map(|(point, _)| point).collect();
        prop_assert_eq!(regions.iter().map(members).collect::<Partition>(), flood_fill(&surface, threshold));
    }

    #[test]
    fn children_nest_in_their_parents(surface in surfaces(), min_points in 1usize..6) {
        let tree = RegionGrowing { min_points, ..RegionGrowing::new(BlendedCost) }.segment(&surface)?;
        let sets: Vec<BTreeSet<u32>> = (0..tree.len()).map(|node| tree.members(node).iter().copied().collect()).collect();
        for (index, node) in tree.nodes().iter().enumerate() {
            if let Some(parent) = node.parent {
                prop_assert!(sets[index].len() < sets[parent].len() && node.level < tree.nodes()[parent].level);
            }
            for other in 0..tree.len() {
                let below = tree.path_to_root(other).any(|ancestor| ancestor == index);
                prop_assert_eq!(below, sets[other].is_subset(&sets[index]));
                prop_assert_eq!(below, tree.subtree(index).contains(&other));
            }
        }
    }
}

fn row_of_points() -> Surface {
    Surface::new((0..30u8).map(|x| Point::new(x.into(), 0.0, 0.0)).collect(), 4, None).expect("finite points")
}

#[test]
fn equal_costs_join_and_nan_costs_never_do() {
    let tree_at = |cost: f32| RegionGrowing::new(move |_: &Surface, _, _| cost).segment(&row_of_points()).unwrap();
    assert_eq!(tree_at(0.0).len(), 1);
    assert!(tree_at(f32::NAN).is_empty());
}

#[test]
fn unusable_thresholds_are_refused() {
    for values in [vec![], vec![0.5, 0.2], vec![f32::NAN], vec![0.1; 256]] {
        let growing = RegionGrowing { thresholds: Thresholds::Fixed(values), ..RegionGrowing::new(BlendedCost) };
        assert!(matches!(growing.segment(&row_of_points()), Err(Error::Thresholds)));
    }
}
