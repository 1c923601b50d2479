//! Thinning a cloud to one point per cube.
//!
//! The result does not depend on the order of the input: voxels come in the order of a Z-curve,
//! which also keeps near voxels near in memory, and centroids are summed as integers.

use nalgebra::Isometry3;
use rayon::prelude::*;

use crate::{Error, MAX_POINTS, MAX_REACH, Point};

/// The smallest voxel, in metres. Finer cells would be lost in `f32` at [`MAX_REACH`].
pub const MIN_VOXEL_SIZE: f32 = 0.01;

/// Positions and intensities are summed in steps of 2⁻¹⁶.
const STEPS_PER_UNIT: f64 = 65_536.0;

const NO_VOXEL: u32 = u32::MAX;

/// The occupied cubes of a grid, and the cube that each point fell into.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Voxels {
    grid_from_cloud: Isometry3<f32>,
    centroids: Vec<Point>,
    counts: Vec<u32>,
    voxel_of_point: Vec<u32>,
    /// Empty between calls; only its memory is kept.
    keys: Vec<u128>,
}

impl Voxels {
    /// Groups points by cubes of `size` metres. Points that are not finite, or lie beyond
    /// [`MAX_REACH`], belong to no voxel.
    pub fn new(points: &[Point], size: f32) -> Result<Self, Error> {
        Self::in_frame(points, size, Isometry3::identity())
    }

    /// The same on a grid of another frame, such as [`own_frame`](crate::own_frame). Centroids are in that frame.
    pub fn in_frame(points: &[Point], size: f32, grid_from_cloud: Isometry3<f32>) -> Result<Self, Error> {
        let mut voxels = Self::default();
        voxels.refill(points, size, grid_from_cloud)?;
        Ok(Self { keys: Vec::new(), ..voxels })
    }

    /// As [`Voxels::in_frame`], in the memory of the last call.
    pub fn refill(&mut self, points: &[Point], size: f32, grid_from_cloud: Isometry3<f32>) -> Result<(), Error> {
        if !(size >= MIN_VOXEL_SIZE && size.is_finite()) {
            return Err(Error::Setting { name: "the voxel size", value: size.into(), allowed: "0.01 m or more" });
        }
        if points.len() > MAX_POINTS {
            return Err(Error::TooManyPoints { count: points.len() });
        }
        self.grid_from_cloud = grid_from_cloud;
        let Self { centroids, counts, voxel_of_point, keys, .. } = self;
        let (turn, shift) = (grid_from_cloud.rotation.to_rotation_matrix(), grid_from_cloud.translation.vector);
        let on_grid = |point: &Point| turn * point + shift;
        points.par_iter().enumerate().map(|(index, point)| key(&on_grid(point), size, index)).collect_into_vec(keys);
        keys.par_sort_unstable();
        keys.truncate(keys.partition_point(|&key| key != u128::MAX));

        centroids.clear();
        counts.clear();
        voxel_of_point.clear();
        voxel_of_point.resize(points.len(), NO_VOXEL);
        for members in keys.chunk_by(|a, b| a >> 32 == b >> 32) {
            let mut sum = [0i64; 3];
            for index in members.iter().map(|&key| key as u32 as usize) {
                voxel_of_point[index] = centroids.len() as u32;
                for (total, &value) in sum.iter_mut().zip(on_grid(&points[index]).iter()) {
                    *total += (f64::from(value) * STEPS_PER_UNIT) as i64;
                }
            }
            let metres_per_step = 1.0 / (STEPS_PER_UNIT * members.len() as f64);
            centroids.push(sum.map(|total| (total as f64 * metres_per_step) as f32).into());
            counts.push(members.len() as u32);
        }
        keys.clear();
        Ok(())
    }

    /// Takes the input's points to the frame of the centroids.
    pub fn grid_from_cloud(&self) -> Isometry3<f32> {
        self.grid_from_cloud
    }

    /// The mean position of each voxel's points.
    pub fn centroids(&self) -> &[Point] {
        &self.centroids
    }

    /// The number of points in each voxel.
    pub fn counts(&self) -> &[u32] {
        &self.counts
    }

    /// Each voxel's mean of the points' return strengths, on a scale that is the same for all sensors:
    /// 0 is the cloud's darkest, and 1 is the level that a twentieth of its points exceed. It stops at 2.
    pub fn intensity(&self, of_points: &[f32]) -> Result<Vec<f32>, Error> {
        Error::check_length("intensities", self.voxel_of_point.len(), of_points.len())?;
        let known = || {
            self.of_points().zip(of_points).filter_map(|(voxel, &value)| value.is_finite().then_some((voxel?, value)))
        };
        let mut values: Vec<f32> = known().map(|(_, value)| value).collect();
        let mut level = |share: f64| match values.len() {
            0 => 0.0,
            count => *values.select_nth_unstable_by((count as f64 * share) as usize, f32::total_cmp).1,
        };
        let (dark, bright) = (level(0.001), level(0.95));
        let scale = STEPS_PER_UNIT as f32 / (bright - dark).max(f32::MIN_POSITIVE);
        let mut sums = vec![0u64; self.counts.len()];
        for (voxel, value) in known() {
            sums[voxel] += u64::from((((value - dark) * scale) as u32).min(2 * STEPS_PER_UNIT as u32));
        }
        Ok(sums
            .iter()
            .zip(&self.counts)
            .map(|(&sum, &count)| sum as f32 / (count as f32 * STEPS_PER_UNIT as f32))
            .collect())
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
