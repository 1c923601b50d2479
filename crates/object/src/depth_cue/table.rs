//! A model's point pairs by their key, and voting with them.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use scanlore_camera::Pose;

use super::pair::{Anchor, KEYS, Pair, TURNS};
use crate::{Model, Surfel};

const ANCHORS: usize = 512;
const CELLS: usize = TURNS * ANCHORS;
/// More partners than anchors, so that a measured point between two anchors still finds its pair.
const PARTNERS: usize = 1500;
const MAX_CELLS_PER_KEY: usize = 200;
const FEWEST_VOTES: u8 = 6;

pub(super) struct Table {
    /// About the distance between anchors, in metres.
    pub(super) spacing: f32,
    anchors: Vec<Anchor>,
    /// Where each key's cells start.
    starts: Vec<u32>,
    /// Cells of a [`Ballot`], for a pair whose bearing is 0.
    cells: Vec<u16>,
}

/// The votes for each turn and anchor.
pub(super) struct Ballot(Box<[u8; CELLS]>);

impl Default for Ballot {
    fn default() -> Self {
        Self(Box::new([0; CELLS]))
    }
}

impl Table {
    pub(super) fn new(model: &Model) -> Self {
        let (surfels, diameter) = (model.surfels(), model.target().diameter);
        let spacing = model.shape.width * (surfels.len() as f32 / ANCHORS as f32).sqrt().max(1.0);
        let anchors: Vec<Anchor> = surfels.iter().take(ANCHORS).map(|at| Anchor::new(at.point, at.normal)).collect();
        let mut buckets = vec![Vec::new(); KEYS];
        for (index, (anchor, own)) in anchors.iter().zip(surfels).enumerate() {
            // Faces that look nearly opposite ways are never both measured.
            let together = surfels.iter().take(PARTNERS).filter(|other| other.normal.dot(&own.normal) > -0.6);
            let pair = |other: &Surfel| anchor.pair(&other.point, &other.normal, spacing, diameter);
            for Pair { key, turn } in together.filter_map(pair) {
                buckets[key].push(((TURNS - usize::from(turn)) % TURNS * ANCHORS + index) as u16);
            }
        }
        let (mut starts, mut cells, mut random) = (vec![0], Vec::new(), Pcg64Mcg::seed_from_u64(0));
        for mut bucket in buckets {
            bucket.sort_unstable();
            bucket.dedup();
            // A key that fits nearly anywhere, as that of two points on a plane does, says little and costs much.
            cells.extend_from_slice(bucket.partial_shuffle(&mut random, MAX_CELLS_PER_KEY).0);
            starts.push(cells.len() as u32);
        }
        Self { spacing, anchors, starts, cells }
    }

    /// The pose with the most votes from at most 127 pairs.
    pub(super) fn vote(&self, ballot: &mut Ballot, anchor: &Anchor, pairs: impl Iterator<Item = Pair>) -> Option<Pose> {
        let votes = &mut *ballot.0;
        votes.fill(0);
        for Pair { key, turn } in pairs {
            let Some(&[start, end]) = self.starts.get(key..key + 2) else { continue };
            for &cell in &self.cells[start as usize..end as usize] {
                let count = &mut votes[(usize::from(cell) + usize::from(turn) * ANCHORS) % CELLS];
                *count = count.wrapping_add(1);
            }
        }
        // Both bearings were rounded, which splits a pose's votes between two turns.
        let rows = votes.as_chunks::<ANCHORS>().0;
        let sums = |turn: usize| rows[turn].iter().zip(&rows[(turn + 1) % TURNS]).map(|(a, b)| a.saturating_add(*b));
        let tops = (0..TURNS).map(|turn| (turn, sums(turn).fold(0, u8::max)));
        let (turn, most) = tops.max_by_key(|(_, votes)| *votes).filter(|(_, votes)| *votes >= FEWEST_VOTES)?;
        let index = sums(turn).position(|sum| sum == most)?;
        let steps = turn as f32 + f32::from(rows[(turn + 1) % TURNS][index]) / f32::from(most);
        Some(anchor.pose_of(self.anchors.get(index)?, steps))
    }
}
