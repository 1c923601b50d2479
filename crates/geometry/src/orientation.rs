//! Turning each normal towards free space, which convexity needs and PCA cannot tell.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{Neighbours, Plane, Point, Vector, plan_cell};

/// Far ground is seen edge-on, where the side that faces the sensor is noise. This lean settles it upwards.
const UPWARD_LEAN: f32 = 0.15;

/// The width of a column of the floor plan, in metres.
const COLUMN_SIZE: f32 = 0.5;
/// How far to each side of a surface free space is looked for, in metres.
const PROBES: [f32; 4] = [0.5, 1.0, 2.0, 3.5];
/// Heights closer than this, in metres, count as one level.
const SAME_LEVEL: f32 = 0.2;
/// Rounds in which points pass their evidence on, so that a whole wall agrees.
const VOTING_ROUNDS: usize = 3;

pub(crate) fn face_sensor(points: &[Point], planes: &mut [Plane], sensor: impl Fn(usize) -> Point) {
    for (index, (point, plane)) in points.iter().zip(planes).enumerate() {
        let to_sensor = sensor(index) - point;
        if plane.normal.dot(&(to_sensor + Vector::z() * UPWARD_LEAN * to_sensor.norm())) < 0.0 {
            plane.normal = -plane.normal;
        }
    }
}

/// A level surface faces up. A steep one faces the side where the floor was seen, since its back lies in shadow.
pub(crate) fn face_free_space(points: &[Point], neighbours: &Neighbours, planes: &mut [Plane]) {
    let plan = FloorPlan::new(points);
    let mut support: Vec<Vector> = (points, &*planes)
        .into_par_iter()
        .map(|(point, plane)| plane.normal * plan.support_for(point, &plane.normal))
        .collect();
    for _ in 0..VOTING_ROUNDS {
        let vote = |(index, plane): (usize, &Plane)| {
            let sum: Vector = neighbours.of(index).iter().map(|&other| support[other as usize]).sum();
            plane.normal * plane.normal.dot(&sum)
        };
        support = planes.par_iter().enumerate().map(vote).collect();
    }
    for (plane, support) in planes.iter_mut().zip(support) {
        if plane.normal.dot(&support) < 0.0 {
            plane.normal = -plane.normal;
        }
    }
}

/// The lowest and highest point of each occupied column.
struct FloorPlan(FxHashMap<[i32; 2], [f32; 2]>);

impl FloorPlan {
    fn new(points: &[Point]) -> Self {
        let mut columns = FxHashMap::default();
        for point in points {
            let [low, high] = columns.entry(column_of(point)).or_insert([point.z; 2]);
            (*low, *high) = (point.z.min(*low), point.z.max(*high));
        }
        Self(columns)
    }

    /// Positive when `normal` points to the freer side.
    fn support_for(&self, point: &Point, normal: &Vector) -> f32 {
        let sideways = Vector::new(normal.x, normal.y, 0.0);
        let Some(direction) = sideways.try_normalize(0.3) else { return normal.z };
        let contrast =
            |&reach: &f32| self.openness(point + direction * reach) - self.openness(point - direction * reach);
        normal.z.powi(3) + sideways.norm_squared() * PROBES.iter().map(contrast).sum::<f32>() / PROBES.len() as f32
    }

    fn openness(&self, place: Point) -> f32 {
        match self.0.get(&column_of(&place)) {
            Some(&[_, high]) if high < place.z + SAME_LEVEL => 1.0,
            Some(&[low, _]) if low < place.z - SAME_LEVEL => 0.3,
            Some(_) => -0.3,
            None => 0.0,
        }
    }
}

fn column_of(point: &Point) -> [i32; 2] {
    plan_cell(point.coords.xy(), COLUMN_SIZE)
}
