//! The default strategy on trees of two halves, where the one feature is a length.

use scanlore_clustering::{Cluster, Vectors};
use scanlore_inference::{BestFit, Evidence, Model, Strategy, label_points};
use scanlore_segtree::{Form, SegmentTree};

/// Node 0 forms at level `whole`, and its halves 1 and 2 at level `halves`.
fn halves(whole: usize, halves: usize, form: Form) -> SegmentTree {
    let (apart, joined) = ([[0; 10], [1; 10]].concat(), [0; 20]);
    let levels: Vec<&[u32]> = (0..4).map(|level| if level < whole { &apart[..] } else { &joined }).collect();
    SegmentTree::from_labels(&levels, |level, _| {
        (level >= halves).then_some(if level < whole { Form::Compact } else { form })
    })
}

/// The class and instance of each half, when a class of length 4 and one of length 20 are known.
fn labels(strategy: BestFit, tree: SegmentTree, lengths: [f32; 3]) -> [(u32, u32); 2] {
    let models = [4.0, 20.0].map(|length| Model { centre: vec![length], spread: 1.0, reach: 5.0 });
    let (trees, features) = ([tree], Vectors::from_row_slice(1, 3, &lengths));
    let members =
        strategy.recognise(&models, &Evidence::new(&trees, &features, &[]).expect("evidence")).expect("members");
    let labels = label_points(&trees, (1..).zip(members.iter().map(Vec::as_slice))).expect("labels");
    [0, 19].map(|point| (labels[0][point].class, labels[0][point].instance))
}

#[test]
fn an_object_splits_when_its_cores_repeat_and_it_does_not() {
    let tree = || halves(2, 1, Form::Compact);
    assert_eq!(labels(BestFit::default(), tree(), [8.0, 4.0, 4.0]), [(1, 1), (1, 2)]);
    assert_eq!(labels(BestFit::default(), tree(), [4.5, 4.0, 4.0]), [(1, 1), (1, 1)]);
    assert_eq!(
        labels(BestFit { caution: f32::INFINITY, ..Default::default() }, tree(), [8.0, 4.0, 4.0]),
        [(1, 1), (1, 1)]
    );
}

#[test]
fn objects_join_when_only_their_group_repeats() {
    assert_eq!(labels(BestFit::default(), halves(3, 2, Form::Compact), [4.0, 2.0, 2.0]), [(1, 1), (1, 1)]);
    assert_eq!(labels(BestFit::default(), halves(3, 2, Form::Compact), [8.0, 4.0, 4.0]), [(1, 1), (1, 2)]);
}

#[test]
fn the_parts_of_an_assembly_share_an_instance_and_a_misfit_has_none() {
    assert_eq!(labels(BestFit::default(), halves(2, 0, Form::Assembly), [4.0, 4.0, 20.0]), [(1, 1), (2, 1)]);
    assert_eq!(labels(BestFit::default(), halves(2, 0, Form::Assembly), [4.0, 4.0, 12.0]), [(1, 1), (0, 0)]);
}

#[test]
fn classes_rank_by_weight_and_a_single_member_is_implausible() {
    let (trees, features) =
        ([halves(3, 2, Form::Compact), halves(3, 2, Form::Compact)], [9.0, 4.0, 4.0, 30.0, 4.0, 20.0]);
    let clusters = [
        Cluster { centre: vec![4.0], members: vec![1, 2, 4], weight: 30.0 },
        Cluster { centre: vec![20.0], members: vec![5], weight: 90.0 },
    ];
    let features = Vectors::from_row_slice(1, 6, &features);
    let classes = BestFit::default().infer(&Evidence::new(&trees, &features, &clusters).unwrap()).unwrap();
    let found: Vec<_> = classes.iter().map(|class| (class.members.len(), class.plausibility)).collect();
    assert_eq!(found, [(1, 0.0), (3, 1.0 - 1.0 / 3.0)]);
}
