//! Giving objects back the feet that stand within the ground's thickness.

use rustc_hash::FxHashMap;

use super::Terrain;
use crate::{PlanVector, Point, plan_cell};

/// The heights, in metres, at which an object shows that it goes on downwards.
const SHIN: std::ops::Range<f32> = 0.25..0.6;
/// Below this height, in metres, a foot cannot be told from the ground's own noise.
const SOLE: f32 = 0.05;

pub(super) fn give_back(terrain: &mut Terrain, points: &[Point], radius: f32) {
    if radius == 0.0 {
        return;
    }
    let mut shins: FxHashMap<[i32; 2], Vec<PlanVector>> = FxHashMap::default();
    for ((point, height), is_ground) in points.iter().zip(&terrain.heights).zip(&terrain.is_ground) {
        if !is_ground && SHIN.contains(height) {
            shins.entry(plan_cell(point.coords.xy(), 2.0 * radius)).or_default().push(point.coords.xy());
        }
    }
    let is_under_shin = |place: PlanVector| {
        let cells = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]]
            .map(|corner| plan_cell(place + PlanVector::from(corner) * radius, 2.0 * radius));
        cells.iter().filter_map(|cell| shins.get(cell)).flatten().any(|shin| (shin - place).norm() < radius)
    };
    for ((point, &height), is_ground) in points.iter().zip(&terrain.heights).zip(&mut terrain.is_ground) {
        *is_ground = *is_ground && !(height > SOLE && is_under_shin(point.coords.xy()));
    }
}
