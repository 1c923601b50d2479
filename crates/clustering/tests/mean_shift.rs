//! The indexed mean shift against a linear scan.

use std::ops::ControlFlow;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use scanlore_clustering::{Clusterer, Error, MeanShift, Vectors};

/// Elements are multiples of 1/64, so that sums are exact in any order.
fn blobs(seed: u64, length: usize, count: usize, kinds: usize) -> Vec<Vec<f32>> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let centres: Vec<Vec<u16>> = (0..kinds).map(|_| (0..length).map(|_| rng.random_range(0..64)).collect()).collect();
    let mut near =
        |centre: &Vec<u16>| centre.iter().map(|value| f32::from(value + rng.random_range(0..6)) / 64.0).collect();
    centres.iter().cycle().take(count).map(&mut near).collect()
}

fn cluster(vectors: &[Vec<f32>], diameter: f32) -> Vec<Vec<usize>> {
    let matrix = Vectors::from_column_slice(vectors.first().map_or(1, Vec::len), vectors.len(), &vectors.concat());
    MeanShift { diameter }
        .cluster(&matrix)
        .expect("finite vectors")
        .into_iter()
        .map(|cluster| cluster.members)
        .collect()
}

fn linear_scan(vectors: &[Vec<f32>], diameter: f32) -> Vec<Vec<usize>> {
    let mut left: Vec<usize> = (0..vectors.len()).collect();
    let mut clusters = Vec::new();
    while let Some(&seed) = left.iter().min_by(|&&a, &&b| vectors[a].partial_cmp(&vectors[b]).expect("finite")) {
        let (mut centre, mut members) = (vectors[seed].clone(), Vec::new());
        for _ in 0..=50 {
            let distance = |index: usize| vectors[index].iter().zip(&centre).map(|(a, b)| (a - b).abs()).sum::<f32>();
            let inside: Vec<usize> = left.iter().copied().filter(|&index| distance(index) <= diameter / 2.0).collect();
            if inside == members || inside.is_empty() {
                break;
            }
            members = inside;
            for (element, value) in centre.iter_mut().enumerate() {
                *value = members.iter().map(|&index| vectors[index][element]).sum::<f32>() / members.len() as f32;
            }
        }
        left.retain(|index| !members.contains(index));
        clusters.push(members);
    }
    clusters
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_index_changes_nothing(seed: u64, length in 1usize..25, count in 0usize..700, reach in 0.02f32..0.6) {
        let (vectors, diameter) = (blobs(seed, length, count, 12), reach * length as f32);
        prop_assert_eq!(cluster(&vectors, diameter), linear_scan(&vectors, diameter));
    }

    #[test]
    fn the_order_of_the_input_changes_nothing(seed: u64) {
        let mut vectors = blobs(seed, 5, 300, 8);
        let contents = |vectors: &[Vec<f32>]| -> Vec<Vec<Vec<u32>>> {
            let bits = |index: usize| vectors[index].iter().map(|value| value.to_bits()).collect();
            let mut groups: Vec<Vec<_>> = cluster(vectors, 0.3).into_iter().map(|members| members.into_iter().map(bits).collect()).collect();
            groups.iter_mut().for_each(|group| group.sort());
            groups
        };
        let before = contents(&vectors);
        vectors.shuffle(&mut Pcg64::seed_from_u64(seed));
        prop_assert_eq!(contents(&vectors), before);
    }
}

#[test]
fn a_hundred_thousand_vectors_fall_into_their_blobs() {
    let clusters = cluster(&blobs(6, 21, 100_000, 10_000), 2.6);
    assert_eq!(clusters.len(), 10_000);
    assert!(clusters.iter().all(|members| members.iter().all(|member| member % 10_000 == members[0])));
}

#[test]
fn bad_input_and_cancelling_give_errors() {
    let shift = MeanShift { diameter: 1.0 };
    let with_nan = Vectors::from_column_slice(2, 2, &[0.0, 0.0, 0.0, f32::NAN]);
    assert!(matches!(shift.cluster(&with_nan), Err(Error::NotFinite { vector: 1, element: 1 })));
    assert!(matches!(MeanShift { diameter: f32::NAN }.cluster(&Vectors::zeros(2, 2)), Err(Error::Setting(_))));
    assert!(matches!(
        shift.cluster_weighted(&Vectors::zeros(2, 2), &[1.0; 2], &|_| ControlFlow::Break(())),
        Err(Error::Cancelled)
    ));
}
