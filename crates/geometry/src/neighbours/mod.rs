//! The exact nearest neighbours of every point of a cloud.
//!
//! Distances are `f32` sums of squares, without fused multiply-add, so every CPU gives the same
//! answer. Among points at the same distance the choice is arbitrary but repeatable.

mod box_tree;
mod search;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::{Error, MAX_POINTS, Point};
use box_tree::{BoxTree, LANES};

/// The largest `k` of a search. Time grows with the square of `k`.
pub const MAX_NEIGHBOURS: usize = 256;

/// Beyond this a squared distance would overflow `f32`.
const MAX_COORDINATE: f32 = 1e18;

/// Enough work to hide the cost of a task, and little enough to balance the threads.
const LEAVES_PER_TASK: usize = 64;

/// For each point, the indices of its `k` nearest points, nearest first.
///
/// `k` counts the point itself, as in PCL and Open3D. The first is the point or a duplicate of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Neighbours {
    k: usize,
    /// Rows in the tree's order, in which the search fills them.
    rows: Vec<u32>,
    row_of_point: Vec<u32>,
}

impl Neighbours {
    /// Searches all of `points`, which must be finite. With fewer than `k` points, rows are shorter.
    pub fn find(points: &[Point], k: usize) -> Result<Self, Error> {
        Self::find_with(Level::new(), points, k)
    }

    fn find_with(level: Level, points: &[Point], k: usize) -> Result<Self, Error> {
        check(points, k)?;
        let k = k.min(points.len());
        if k == 0 {
            return Ok(Self { k, rows: Vec::new(), row_of_point: Vec::new() });
        }
        let tree = BoxTree::new(points);
        let mut rows = vec![0; tree.leaves.len() * LANES * k];
        rows.par_chunks_mut(LEAVES_PER_TASK * LANES * k).enumerate().for_each(|(task, rows)| {
            dispatch!(level, simd => search::fill_rows(simd, &tree, task * LEAVES_PER_TASK, k, rows));
        });
        let mut row_of_point = vec![0; points.len()];
        for (row, point) in tree.leaves.iter().flat_map(|leaf| leaf.ids).take(points.len()).enumerate() {
            row_of_point[point as usize] = row as u32;
        }
        Ok(Self { k, rows, row_of_point })
    }

    /// The neighbours of point `index`.
    ///
    /// # Panics
    /// If there is no such point.
    #[inline]
    pub fn of(&self, index: usize) -> &[u32] {
        &self.rows[self.row_of_point[index] as usize * self.k..][..self.k]
    }

    /// The neighbours of point `index` without the first, which lies on the point.
    #[inline]
    pub fn around(&self, index: usize) -> &[u32] {
        &self.of(index)[1..]
    }

    /// The length of each row.
    pub fn k(&self) -> usize {
        self.k
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.row_of_point.len()
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.row_of_point.is_empty()
    }
}

fn check(points: &[Point], k: usize) -> Result<(), Error> {
    if !(1..=MAX_NEIGHBOURS).contains(&k) {
        return Err(Error::Setting { name: "the neighbour count", value: k as f64, allowed: "from 1 to 256" });
    }
    check_points(points)
}

pub(crate) fn check_points(points: &[Point]) -> Result<(), Error> {
    if points.len() > MAX_POINTS {
        return Err(Error::TooManyPoints { count: points.len() });
    }
    let usable = |point: &Point| point.iter().all(|value| value.abs() < MAX_COORDINATE);
    points.iter().position(|point| !usable(point)).map_or(Ok(()), |index| Err(Error::Unusable { index }))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn the_baseline_instructions_give_the_same_rows_as_the_best() {
        let mut rng = Pcg64::seed_from_u64(1);
        let points: Vec<Point> = (0..3000).map(|_| Point::from(rng.random::<[f32; 3]>())).collect();
        let baseline = Neighbours::find_with(Level::baseline(), &points, 16).unwrap();
        assert_eq!(baseline, Neighbours::find(&points, 16).unwrap());
    }
}
