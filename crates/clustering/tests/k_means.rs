//! k-means on blobs with known answers, and against its own definition.

use std::ops::ControlFlow;

use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use scanlore_clustering::{Cluster, Clusterer, Error, KMeans, Vectors, squared_distance};

/// Vector `i` lies near corner `i % kinds` of a simplex.
fn blobs(kinds: usize, count: usize) -> Vectors {
    let rng = &mut Pcg64::seed_from_u64(0);
    Vectors::from_fn(kinds, count, |row, column| f32::from(row == column % kinds) + rng.random_range(-0.03..0.03))
}

fn cluster(count: usize, vectors: &Vectors, weights: &[f32]) -> Vec<Cluster> {
    KMeans::new(count).cluster_weighted(vectors, weights, &|_| ControlFlow::Continue(())).expect("clusters")
}

#[test]
fn every_blob_is_found_and_none_twice() {
    for (kinds, count, asked) in [(19, 400, 19), (19, 20_000, 19), (5, 400, 19)] {
        let clusters = KMeans::new(asked).cluster(&blobs(kinds, count)).unwrap();
        assert_eq!(clusters.len(), kinds);
        assert!(clusters.iter().all(|one| one.members.iter().all(|member| member % kinds == one.members[0] % kinds)));
    }
}

#[test]
fn each_vector_is_with_its_nearest_centre_whatever_the_order() {
    let rng = &mut Pcg64::seed_from_u64(1);
    let vectors = Vectors::from_fn(7, 500, |_, _| rng.random());
    let clusters = KMeans::new(11).cluster(&vectors).unwrap();
    for (own, member) in clusters.iter().flat_map(|one| one.members.iter().map(move |&member| (one, member))) {
        let distance = |one: &Cluster| squared_distance(&one.centre, vectors.column(member).as_slice());
        assert!(clusters.iter().all(|other| distance(own) <= distance(other)));
    }
    let mut order: Vec<usize> = (0..500).collect();
    order.shuffle(rng);
    let shuffled = KMeans::new(11).cluster(&vectors.select_columns(&order)).unwrap();
    assert!(shuffled.iter().map(|one| &one.centre).eq(clusters.iter().map(|one| &one.centre)));
}

#[test]
fn weights_move_the_centre_and_zero_leaves_out() {
    let clusters = cluster(1, &Vectors::from_row_slice(1, 3, &[0.0, 4.0, 100.0]), &[3.0, 1.0, 0.0]);
    assert_eq!(clusters, [Cluster { centre: vec![1.0], members: vec![0, 1], weight: 4.0 }]);
}

#[test]
fn few_equal_or_no_vectors_are_fine_and_bad_input_is_refused() {
    assert_eq!(cluster(19, &Vectors::zeros(3, 50), &[1.0; 50]).len(), 1);
    assert_eq!(cluster(19, &blobs(2, 2), &[1.0; 2]).len(), 2);
    assert_eq!(cluster(19, &Vectors::zeros(3, 0), &[]), []);
    assert!(KMeans::new(0).cluster(&blobs(2, 2)).is_err());
    assert!(KMeans::new(2).cluster(&Vectors::from_element(1, 1, f32::NAN)).is_err());
    let stopped = KMeans::new(2).cluster_weighted(&blobs(2, 9), &[1.0; 9], &|_| ControlFlow::Break(()));
    assert!(matches!(stopped, Err(Error::Cancelled)));
}
