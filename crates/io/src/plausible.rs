//! Noticing a cloud whose units or up axis are not those that were assumed. Only strong evidence counts.

use std::path::Path;

use rustc_hash::FxHashMap;
use scanlore_geometry::{Cloud, Point};

use crate::units::Stated;
use crate::{Axes, CloudFile, Error};

/// A cloud is judged on about this many of its points, and not at all if it has fewer than the second number.
const SAMPLE: usize = 12_000;
const FEWEST: usize = 2_000;
/// The cloud's widest side is divided into about this many cells.
const CELLS: f64 = 600.0;

impl CloudFile {
    /// Fails if neither the file nor `axes` gives a unit, and `cloud`, which was made of them, cannot be in metres.
    pub fn check_units(&self, cloud: &Cloud, axes: &Axes) -> Result<(), Error> {
        if self.units != Stated::Nothing || axes.units.is_some() {
            return Ok(());
        }
        let (path, sample) = (self.path.clone(), Sample::of(cloud));
        let [x, y, z] = sample.extents;
        let is_on_globe = cloud.origin().xy().coords.amax() <= 400.0;
        if is_on_globe && sample.points.len() >= 10 && x.min(y) > 0.0 && x.max(y) < 1.0 && z > 100.0 * x.max(y) {
            let cause = "x and y span so little beside z that they must be degrees (give --units m if they are not)";
            return Err(Error::Unprojected { path, cause });
        }
        // Few things outdoors are 100 m tall, and those that are get scanned finely.
        let is_tall = z > 100.0 && quantile(sample.along(2), 0.9) - quantile(sample.along(2), 0.1) > 50.0;
        let height = if is_tall && sample.points.len() >= FEWEST { sample.standing_height() } else { 0.0 };
        if height > 300.0 || (height > 100.0 && spacing(cloud, &sample) > 1.5) {
            let likely = if height > 2500.0 { "mm" } else { "cm or mm" };
            let cause = format!(
                "taken as metres, things in it stand {height:.0} m tall, so it is probably in {likely}, or z is not up; \
                 give --units or --up, or --units m if it is right"
            );
            return Err(Error::Implausible { path, cause });
        }
        Ok(())
    }
}

/// Fails if a cloud has far more ground across x or y than across z. `source` names it in the message.
pub fn check_upright(cloud: &Cloud, source: &Path) -> Result<(), Error> {
    let sample = Sample::of(cloud);
    if sample.points.len() < FEWEST || sample.extents[2] < 15.0 {
        return Ok(());
    }
    let ground = |(axis, sign): (usize, f32)| sample.ground_cells(axis, sign);
    let level = ground((2, 1.0)).max(ground((2, -1.0)));
    let sideways = [0, 1].map(|axis| (ground((axis, 1.0)).max(ground((axis, -1.0))), axis));
    let (cells, axis) = sideways[0].max(sideways[1]);
    // A narrow street has more facade than ground, but is not flat between its facades.
    let is_flat = 2.5 * sample.extents[axis] < sample.extents[1 - axis].min(sample.extents[2]);
    if cells < if is_flat { 10.max(level * 3 / 2) } else { 20.max(level * 4) } {
        return Ok(());
    }
    // Nor is it dense at both its sides, as between two facades.
    let [low, near_low, near_high, high] = [0.02, 0.25, 0.75, 0.98].map(|share| quantile(sample.along(axis), share));
    if near_high - near_low > 0.85 * (high - low) {
        return Ok(());
    }
    let up = ["x", "y"][axis];
    let cause = format!(
        "its ground seems to lie across {up}, not z; give --up {up}, or --up -{up} if that axis points down, or --up z if it is right"
    );
    Err(Error::Implausible { path: source.into(), cause })
}

/// The value that this share of `values` is below, or 0 if there is none.
pub(crate) fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    let place = (values.len() as f64 * share) as usize;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(place, f64::total_cmp).1 }
}

/// The median distance from a point to its nearest other one.
fn spacing(cloud: &Cloud, sample: &Sample) -> f64 {
    let nearest = |probe: &Point| {
        let squares = cloud.points().iter().map(|point| (point - probe).norm_squared());
        f64::from(squares.filter(|&square| square > 0.0).fold(f32::INFINITY, f32::min).sqrt())
    };
    quantile(sample.points.iter().step_by(sample.points.len() / 15).map(nearest).collect(), 0.5)
}

struct Sample {
    points: Vec<Point>,
    /// Along each axis, without the outer fiftieths.
    extents: [f64; 3],
}

impl Sample {
    fn of(cloud: &Cloud) -> Self {
        // An irregular step, because a regular one can pick a single beam of a scanner.
        let (all, step) = (cloud.points(), cloud.len() / SAMPLE + 1);
        let picks =
            (0..all.len() / step).map(|index| all[index * step + (index.wrapping_mul(2_654_435_761) >> 8) % step]);
        let mut sample = Self { points: picks.filter(|point| point.x.is_finite()).collect(), extents: [0.0; 3] };
        sample.extents = [0, 1, 2].map(|axis| quantile(sample.along(axis), 0.98) - quantile(sample.along(axis), 0.02));
        sample
    }

    fn along(&self, axis: usize) -> Vec<f64> {
        self.points.iter().map(|point| point[axis].into()).collect()
    }

    fn cell_size(&self) -> f32 {
        let [x, y, z] = self.extents;
        ((x * y).max(y * z).max(z * x) / CELLS).sqrt().max(1e-3) as f32
    }

    /// The lowest and highest point in each cell of a grid across an axis.
    fn columns(&self, axis: usize, sign: f32) -> FxHashMap<[i32; 2], (f32, f32)> {
        let (mut columns, per_metre) = (FxHashMap::default(), 1.0 / self.cell_size());
        for point in &self.points {
            let (cell, height) =
                ([1, 2].map(|next| (point[(axis + next) % 3] * per_metre).floor() as i32), sign * point[axis]);
            let span = columns.entry(cell).or_insert((height, height));
            *span = (span.0.min(height), span.1.max(height));
        }
        columns
    }

    /// The height from bottom to top that a tenth of the cells exceed.
    fn standing_height(&self) -> f64 {
        quantile(self.columns(2, 1.0).values().map(|(low, high)| f64::from(high - low)).collect(), 0.9)
    }

    /// The cells whose lowest point lies on a gentle, even slope with those of its four neighbours.
    fn ground_cells(&self, axis: usize, sign: f32) -> usize {
        let (columns, size) = (self.columns(axis, sign), self.cell_size());
        let is_even = |&[x, y]: &[i32; 2], own: f32| {
            [[[x - 1, y], [x + 1, y]], [[x, y - 1], [x, y + 1]]].iter().all(|[before, after]| {
                let floors = columns.get(before).zip(columns.get(after)).map(|(before, after)| (before.0, after.0));
                floors.is_some_and(|(a, b)| (a + b - 2.0 * own).abs() < 0.25 * size && (a - b).abs() < size)
            })
        };
        columns.iter().filter(|(cell, span)| is_even(cell, span.0)).count()
    }
}
