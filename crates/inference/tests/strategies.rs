//! Both strategies on a scene small enough to work out on paper.

use approx::assert_abs_diff_eq;
use scanlore_clustering::{Cluster, Vectors};
use scanlore_inference::{Class, Evidence, LargestFirst, MostPlausibleFirst, Strategy, label_points};
use scanlore_segtree::{SegmentTree, TreeBuilder};

/// Nodes: 0 a tree, of 1 its crown (points 0 to 2) and 2 its trunk (3, 4); 3 a bush (5 to 7).
fn garden() -> SegmentTree {
    let mut builder = TreeBuilder::new(8, 2);
    [(0, 1), (1, 2), (3, 4), (5, 6), (6, 7)].into_iter().for_each(|(a, b)| builder.join(a, b));
    builder.close_level();
    builder.join(0, 3);
    builder.close_level();
    builder.finish()
}

/// Two gardens, so columns 4 to 7 are the second's.
fn infer(strategy: &dyn Strategy, clusters: &[&[usize]]) -> Vec<Class> {
    let clusters: Vec<Cluster> =
        clusters.iter().map(|members| Cluster { centre: vec![], members: members.to_vec(), weight: 1.0 }).collect();
    let (trees, scales) = ([garden(), garden()], Vectors::from_row_slice(1, 8, &[3.0, 2.0, 4.0, 2.0].repeat(2)));
    strategy.infer(&Evidence::new(&trees, &scales, &clusters).expect("matching evidence")).expect("classes")
}

fn columns(classes: &[Class]) -> Vec<Vec<usize>> {
    classes
        .iter()
        .map(|class| class.members.iter().map(|member| 4 * member.segment.tree + member.segment.node).collect())
        .collect()
}

const FOLIAGE: &[usize] = &[1, 3, 5, 7];
const TRUNKS: &[usize] = &[2, 6];
const TREES: &[usize] = &[0, 4];

#[test]
fn a_takes_the_largest_and_drops_their_parts() {
    assert_eq!(columns(&infer(&LargestFirst::default(), &[FOLIAGE, TRUNKS, TREES])), [vec![0, 4], vec![3, 7]]);
}

#[test]
fn a_drops_the_wholes_of_parts_that_come_first() {
    let classes = infer(&LargestFirst { scale_row: Some(0) }, &[FOLIAGE, TRUNKS, TREES]);
    assert_eq!(columns(&classes), [TRUNKS, FOLIAGE]);
}

#[test]
fn b_keeps_every_repeat_and_ranks_by_equation_10() {
    let classes = infer(&MostPlausibleFirst, &[TRUNKS, FOLIAGE, TREES]);
    assert_eq!(columns(&classes), [TREES, FOLIAGE, TRUNKS]);
    // Two nodes stand half-way down their path, and six at its end.
    let plausibilities: Vec<f32> = classes.iter().map(|class| class.plausibility).collect();
    assert_abs_diff_eq!(plausibilities[..], [1.0, 4.0 / 6.0, 2.0 / 6.0][..]);
}

#[test]
fn a_segment_and_its_ancestor_are_never_two_instances() {
    for strategy in [&LargestFirst::default() as &dyn Strategy, &MostPlausibleFirst] {
        assert_eq!(columns(&infer(strategy, &[&[0, 1, 7], &[4, 5], &[3]])), [[0, 7]]);
    }
}

#[test]
fn a_point_in_several_classes_shows_the_first() {
    let classes = infer(&MostPlausibleFirst, &[FOLIAGE, TREES]);
    let labels =
        label_points(&[garden(), garden()], (1..).zip(classes.iter().map(|class| &class.members[..]))).unwrap();
    let second: Vec<_> = labels[1].iter().map(|label| (label.class, label.instance)).collect();
    assert_eq!(second, [[(1, 2)].repeat(5), [(2, 6)].repeat(3)].concat());
}

#[test]
fn evidence_that_does_not_fit_is_refused() {
    let stray = [Cluster { centre: vec![], members: vec![4], weight: 1.0 }];
    assert!(Evidence::new(&[garden()], &Vectors::zeros(1, 3), &[]).is_err());
    assert!(Evidence::new(&[garden()], &Vectors::zeros(1, 4), &stray).is_err());
}
