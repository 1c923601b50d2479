//! Thinning a cloud to one point per cube.
//!
//! The result does not depend on the order of the input: voxels come in the order of a Z-curve,
//! which also keeps near voxels near in memory, and centroids are summed as integers.

use rayon::prelude::*;

use crate::{Error, MAX_POINTS, MAX_REACH, Point};

/// The smallest voxel, in metres. Finer cells would be lost in `f32` at [`MAX_REACH`].
pub const MIN_VOXEL_SIZE: f32 = 0.01;

/// Positions are summed in steps of 2⁻¹⁶ m.
const STEPS_PER_METRE: f64 = 65_536.0;

const NO_VOXEL: u32 = u32::MAX;

/// The occupied cubes of a grid, and the cube that each point fell into.
#[derive(Clone, Debug, PartialEq)]
pub struct Voxels {
    centroids: Vec<Point>,
    counts: Vec<u32>,
    voxel_of_point: Vec<u32>,
}

impl Voxels {
    /// Groups points by cubes of `size` metres. Points that are not finite, or lie beyond
    /// [`MAX_REACH`], belong to no voxel.
    pub fn new(points: &[Point], size: f32) -> Result<Self, Error> {
        if !(size >= MIN_VOXEL_SIZE && size.is_finite()) {
            return Err(Error::Setting { name: "the voxel size", value: size.into(), allowed: "0.01 m or more" });
        }
        if points.len() > MAX_POINTS {
            return Err(Error::TooManyPoints { count: points.len() });
        }
        let mut keys: Vec<u128> = points.par_iter().enumerate().map(|(index, point)| key(point, size, index)).collect();
        keys.par_sort_unstable();
        keys.truncate(keys.partition_point(|&key| key != u128::MAX));

        let mut voxels =
            Self { centroids: Vec::new(), counts: Vec::new(), voxel_of_point: vec![NO_VOXEL; points.len()] };
        for members in keys.chunk_by(|a, b| a >> 32 == b >> 32) {
            let mut sum = [0i64; 3];
            for index in members.iter().map(|&key| key as u32 as usize) {
                voxels.voxel_of_point[index] = voxels.centroids.len() as u32;
                for (total, &value) in sum.iter_mut().zip(points[index].iter()) {
                    *total += (f64::from(value) * STEPS_PER_METRE) as i64;
                }
            }
            let metres_per_step = 1.0 / (STEPS_PER_METRE * members.len() as f64);
            voxels.centroids.push(sum.map(|total| (total as f64 * metres_per_step) as f32).into());
            voxels.counts.push(members.len() as u32);
        }
        Ok(voxels)
    }

    /// The mean position of each voxel's points.
    pub fn centroids(&self) -> &[Point] {
        &self.centroids
    }

    /// The number of points in each voxel.
    pub fn counts(&self) -> &[u32] {
        &self.counts
    }

    /// The voxel of each input point, in input order.
    pub fn of_points(&self) -> impl ExactSizeIterator<Item = Option<usize>> + '_ {
        self.voxel_of_point.iter().map(|&voxel| (voxel != NO_VOXEL).then_some(voxel as usize))
    }
}

/// The cell's place on the Z-curve above the point's index, or `u128::MAX` for an unusable point.
fn key(point: &Point, size: f32, index: usize) -> u128 {
    if !point.iter().all(|value| f64::from(value.abs()) <= MAX_REACH) {
        return u128::MAX;
    }
    // The offset makes every cell positive, and 25 bits hold it.
    let [x, y, z] = [point.x, point.y, point.z].map(|value| (f64::from(value / size) + f64::from(1 << 24)) as u32);
    let column = spread_bits(x) << 1 | spread_bits(y);
    u128::from(column) << 64 | u128::from(z) << 32 | index as u128
}

/// Moves bit `i` to bit `2i`.
fn spread_bits(value: u32) -> u64 {
    let mut bits = u64::from(value);
    bits = (bits | bits << 16) & 0x0000_ffff_0000_ffff;
    bits = (bits | bits << 8) & 0x00ff_00ff_00ff_00ff;
    bits = (bits | bits << 4) & 0x0f0f_0f0f_0f0f_0f0f;
    bits = (bits | bits << 2) & 0x3333_3333_3333_3333;
    (bits | bits << 1) & 0x5555_5555_5555_5555
}
