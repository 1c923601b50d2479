//! f1 to f5: how large a segment is, and how stretched.

use nalgebra::Matrix3;
use rustc_hash::FxHashSet;
use scanlore_geometry::Point;

use crate::{UprightFrame, frame::extent};

/// Extents under a millimetre are rounding noise, and a ratio of two of them means nothing.
const MIN_EXTENT: f32 = 1e-3;

/// Cells are centred on the centroid, so the count does not depend on the heading's sign.
pub(super) fn occupied_cells(points: &[Point], frame: &UprightFrame, cell_size: f32) -> usize {
    let mut cells = FxHashSet::with_capacity_and_hasher(points.len() / 2, Default::default());
    for &point in points {
        let cell = (frame.locate(point) / cell_size).map(|value| (value + 0.5f32.copysign(value)) as i32);
        cells.insert((cell.x as u32 as u128) << 64 | (cell.y as u32 as u128) << 32 | cell.z as u32 as u128);
    }
    cells.len()
}

/// Eq. 5, clamped: an extent can exceed the one along a direction of more variance.
pub(super) fn extent_ratios(points: &[Point], frame: &UprightFrame) -> [f32; 4] {
    let eigen = frame.covariance.symmetric_eigen();
    let mut ranks = [0, 1, 2];
    ranks.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let principal_from_cloud =
        Matrix3::from_rows(&ranks.map(|rank| eigen.eigenvectors.column(rank).transpose())).cast();

    let along = extent(points.iter().map(|point| principal_from_cloud * (point - frame.centroid)));
    let height = extent(points.iter().map(|point| point.coords)).z;
    let ratio = |part: f32, whole: f32| if part < MIN_EXTENT { 0.0 } else { (part / whole).min(1.0) };
    [ratio(along.y, along.x), ratio(along.z, along.x), ratio(along.z, along.y), ratio(height, along.x)]
}
