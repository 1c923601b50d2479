//! A few instances of each class, each as a handful of points that the page draws.

use nalgebra::Vector3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::pack::Lattice;
use crate::page::{base64, spread};
use crate::plan::frame::is_finite;
use crate::{ClassRow, CloudView};

const PER_CLASS: usize = 6;
/// The most points of one thumbnail, and of all.
const MAX_POINTS: usize = 2500;
const MAX_ALL_POINTS: usize = 300_000;

#[derive(Serialize)]
pub(crate) struct Thumbnail {
    rank: u32,
    pub(crate) instance: u32,
    /// The size of a step of the lattice.
    step: [f64; 3],
    /// For each point: x, y and z in 16 bits, and whether it is in the class or only in the instance.
    points: String,
}

/// A class's share of an instance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    rank: u32,
    points: usize,
    cloud: usize,
    instance: u32,
}

/// Each class's thumbnails run from its large instances to its small ones.
pub(crate) fn thumbnails(clouds: &[CloudView], classes: &[ClassRow]) -> Vec<Thumbnail> {
    let mut pieces: Vec<Piece> = clouds.par_iter().enumerate().flat_map_iter(pieces).collect();
    pieces.par_sort_unstable();
    let has_card = |pieces: &&[Piece]| classes.iter().any(|class| class.rank == pieces[0].rank);
    let chosen: Vec<Piece> = pieces.chunk_by(|a, b| a.rank == b.rank).filter(has_card).flat_map(choose).collect();
    let most = MAX_POINTS.min(MAX_ALL_POINTS / chosen.len().max(1));
    let members_of = |(index, cloud): (usize, &CloudView)| {
        let wanted = chosen.iter().filter(|piece| piece.cloud == index);
        let mut members: FxHashMap<u32, Vec<usize>> = wanted.map(|piece| (piece.instance, Vec::new())).collect();
        for (at, instance) in cloud.instances.iter().enumerate().take(if members.is_empty() { 0 } else { usize::MAX }) {
            members
                .get_mut(instance)
                .into_iter()
                .for_each(|own| own.extend(is_finite(&cloud.points[at]).then_some(at)));
        }
        members
    };
    let members: Vec<_> = clouds.par_iter().enumerate().map(members_of).collect();
    chosen
        .par_iter()
        .map(|piece| Thumbnail::new(piece, &clouds[piece.cloud], &members[piece.cloud][&piece.instance], most))
        .collect()
}

fn pieces((index, cloud): (usize, &CloudView)) -> Vec<Piece> {
    let mut counts: FxHashMap<(u32, u32), usize> = FxHashMap::default();
    for (&rank, &instance) in cloud.classes.iter().zip(cloud.instances).filter(|(_, instance)| **instance > 0) {
        *counts.entry((rank, instance)).or_default() += 1;
    }
    counts.into_iter().map(|((rank, instance), points)| Piece { rank, points, cloud: index, instance }).collect()
}

/// Evenly through the class's points, so that what is shown is what most of the class is. `pieces` rise in size.
fn choose(pieces: &[Piece]) -> Vec<Piece> {
    let (mut left, mut chosen) = (pieces.iter().map(|piece| piece.points).sum::<usize>(), Vec::new());
    let share = left / PER_CLASS;
    for (place, piece) in pieces.iter().enumerate().rev() {
        let missing = PER_CLASS - chosen.len();
        left -= piece.points;
        if missing > 0 && (left + share / 2 < missing * share || place < missing) {
            chosen.push(*piece);
        }
    }
    chosen
}

impl Thumbnail {
    /// Of a large instance, only what is near the class's own part is shown.
    fn new(piece: &Piece, cloud: &CloudView, members: &[usize], most: usize) -> Self {
        let own = members
            .iter()
            .filter(|&&at| cloud.classes[at] == piece.rank)
            .map(|&at| cloud.points[at].coords.cast::<f64>());
        let (low, high) =
            own.map(|place| (place, place)).reduce(|a, b| (a.0.inf(&b.0), a.1.sup(&b.1))).unwrap_or_default();
        let lattice = Lattice::new(low - Vector3::new(3.0, 3.0, 10.0), high + Vector3::new(3.0, 3.0, 10.0));
        let pack =
            |&at: &usize| Some((lattice.pack(&cloud.points[at], &Vector3::zeros())?, cloud.classes[at] == piece.rank));
        let near: Vec<_> = members.iter().filter_map(pack).collect();
        let bytes = |index: usize| near[index].0.into_iter().flatten().chain([near[index].1.into()]);
        let points = base64(&spread(near.len(), most).flat_map(bytes).collect::<Vec<u8>>());
        Self { rank: piece.rank, instance: piece.instance, step: lattice.step.into(), points }
    }
}
