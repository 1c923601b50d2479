//! Stretching the ground from its supporting cells under everything else.

use nalgebra::Matrix2;

use super::{floor::Floor, support::Support};
use crate::{PlanVector, Point};

const RELAXATIONS: usize = 8;
/// Beyond this many metres from any support, a cell's own lowest point is the better guess.
const TRUSTED_DISTANCE: f32 = 2.0;

/// Each point's height above the ground.
pub(super) fn heights(floor: &Floor, support: &Support, points: &[Point]) -> Vec<f32> {
    let levels = levels(floor, support);
    let slopes: Vec<PlanVector> = floor.cells().map(|cell| slope(floor, &levels, cell)).collect();
    let height = |(point, &cell): (&Point, &u32)| {
        let cell = cell as usize;
        point.z - levels[cell] - slopes[cell].dot(&(point - floor.lows[cell]).xy())
    };
    points.iter().zip(&floor.cell_of_point).map(height).collect()
}

/// The ground's z under the lowest point of each cell.
fn levels(floor: &Floor, support: &Support) -> Vec<f32> {
    let mut distances: Vec<f32> = support.bears.iter().map(|&bears| if bears { 0.0 } else { f32::INFINITY }).collect();
    let nearest = floor.spread(&mut distances, |step| step.length);
    let from_nearest = |cell: usize| {
        let source = floor.lows[nearest[cell] as usize];
        source.z + floor.trends[cell].dot(&(floor.lows[cell] - source).xy())
    };
    let mut levels: Vec<f32> = floor.cells().map(from_nearest).collect();
    let mut hidden: Vec<usize> =
        floor.cells().filter(|&cell| !support.bears[cell] && !floor.steps(cell).is_empty()).collect();
    hidden.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
    for _ in 0..RELAXATIONS {
        for &cell in &hidden {
            let (sum, total) = floor.steps(cell).iter().fold((0.0, 0.0), |(sum, total), step| {
                let weight = 1.0 / (step.length + 0.1);
                (sum + weight * (levels[step.to()] - step.expected_rise), total + weight)
            });
            let is_credible = support.is_firm[cell] || distances[cell] > TRUSTED_DISTANCE;
            levels[cell] = if is_credible { floor.lows[cell].z.min(sum / total) } else { sum / total };
        }
    }
    levels
}

fn slope(floor: &Floor, levels: &[f32], cell: usize) -> PlanVector {
    const PRIOR: f32 = 0.1;
    let (mut products, mut rises) = (Matrix2::identity() * PRIOR, floor.trends[cell] * PRIOR);
    for step in floor.steps(cell) {
        let offset = (floor.lows[step.to()] - floor.lows[cell]).xy();
        let weighted = offset / (step.length * step.length + 0.1);
        products += weighted * offset.transpose();
        rises += weighted * (levels[step.to()] - levels[cell]);
    }
    products.try_inverse().map_or(floor.trends[cell], |inverse| inverse * rises)
}
