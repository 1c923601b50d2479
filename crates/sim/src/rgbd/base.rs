//! A round base that turns on the spot and drives straight, by odometry that drifts.

use std::f64::consts::{PI, TAU};

use nalgebra::{Point2, Vector2};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;
use scanlore_camera::{Point, Stance};

use super::{Prop, Tabletop};

/// The metres between checks for a collision.
const STRIDE: f64 = 0.02;
/// It rolls over anything lower.
const WHEEL_STEP: f32 = 0.05;
/// At a drift of 1, the standard deviations of a distance's scale, of a turn's, and of the radians that it veers in a metre.
const ERRORS: [f64; 3] = [0.01, 0.004, 0.005];

/// A simulated robot, which starts at the origin and faces along x.
#[derive(Clone, Debug)]
pub struct Base {
    /// Where it is.
    pub truth: Stance,
    /// Where it believes that it is.
    pub odometry: Stance,
    /// The metres that it has driven.
    pub driven: f64,
    /// The times that it has run into something.
    pub collisions: usize,
    radius: f32,
    height: f32,
    drift: f64,
    /// Half of each error is the same on every move.
    biases: [f64; 3],
    random: Pcg64Mcg,
}

impl Base {
    /// An upright cylinder. A `drift` of 1 is that of wheels with a gyro: about 1% and 0.3° in a metre.
    pub fn new(radius: f32, height: f32, drift: f32, seed: u64) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let (truth, biases) = (Stance::default(), [(); 3].map(|()| random.sample(StandardNormal)));
        Self { truth, odometry: truth, driven: 0.0, collisions: 0, radius, height, drift: drift.into(), biases, random }
    }

    /// Drives through `path` to `goal`, all in its odometry's frame. It stops where it hits something, and then gives false.
    pub fn drive(&mut self, scene: &Tabletop, path: &[[f64; 2]], goal: &Stance) -> bool {
        let has_arrived = path.iter().chain([&goal.position]).all(|&corner| self.drive_straight(scene, corner.into()));
        if has_arrived {
            self.turn_to(goal.heading);
            for stance in [&mut self.truth, &mut self.odometry] {
                (stance.pan, stance.tilt) = (goal.pan, goal.tilt);
            }
        }
        has_arrived
    }

    fn error(&mut self, kind: usize) -> f64 {
        self.drift * ERRORS[kind] * (self.biases[kind] + self.random.sample::<f64, _>(StandardNormal)) / 2f64.sqrt()
    }

    fn turn_to(&mut self, heading: f64) {
        let turn = (heading - self.odometry.heading + PI).rem_euclid(TAU) - PI;
        self.truth.heading += turn * (1.0 + self.error(1));
        self.odometry.heading = heading;
    }

    fn drive_straight(&mut self, scene: &Tabletop, to: Point2<f64>) -> bool {
        let from = Point2::from(self.odometry.position);
        let (way, steps) = (to - from, ((to - from).norm() / STRIDE - 1e-3).ceil());
        if steps < 1.0 {
            return true;
        }
        self.turn_to(way.y.atan2(way.x));
        let (stride, veer) = (way.norm() / steps * (1.0 + self.error(0)), self.error(2));
        let props = scene.objects.iter().chain(&scene.others);
        let obstacles: Vec<[Point2<f32>; 3]> = props.flat_map(|prop| self.shadow(prop, way.norm() as f32)).collect();
        for step in 1..=steps as usize {
            let next = Point2::from(self.truth.position)
                + Vector2::new(self.truth.heading.cos(), self.truth.heading.sin()) * stride;
            if obstacles.iter().any(|triangle| gap(triangle, next.cast()) < self.radius) {
                self.collisions += 1;
                return false;
            }
            (self.truth.position, self.odometry.position) = (next.into(), (from + way * step as f64 / steps).into());
            self.truth.heading += veer * stride;
            self.driven += stride;
        }
        true
    }

    /// A prop's triangles from above, as far as they are within reach and at the robot's height.
    fn shadow<'a>(&'a self, prop: &'a Prop, reach: f32) -> impl Iterator<Item = [Point2<f32>; 3]> + 'a {
        let (centre, radius) = prop.mesh.ball();
        let away = ((prop.world_from_object * centre).xy() - Point2::from(self.truth.position).cast::<f32>()).norm();
        let count = if away < 1.2 * reach + radius + self.radius { prop.mesh.triangles().len() } else { 0 };
        let is_in_the_way = |corners: &[Point; 3]| {
            corners.iter().any(|corner| corner.z > WHEEL_STEP) && corners.iter().any(|corner| corner.z < self.height)
        };
        let placed = (0..count).map(|index| prop.mesh.corners(index).map(|corner| prop.world_from_object * corner));
        placed.filter(is_in_the_way).map(|corners| corners.map(|corner| corner.xy()))
    }
}

/// The distance to the nearest edge. A robot that comes from outside meets an edge first.
fn gap(triangle: &[Point2<f32>; 3], point: Point2<f32>) -> f32 {
    let to_edge = |index: usize| {
        let (along, offset) = (triangle[(index + 1) % 3] - triangle[index], point - triangle[index]);
        (offset - along * (offset.dot(&along) / (along.norm_squared() + 1e-12)).clamp(0.0, 1.0)).norm()
    };
    (0..3).map(to_edge).fold(f32::MAX, f32::min)
}
