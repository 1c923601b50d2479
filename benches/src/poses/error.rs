//! BOP's errors of a pose (Hodaň et al., 2020).

use scanlore::camera::{Intrinsics, Point, Pose};
use scanlore::object::Model;
use scanlore::perception::Spin;

/// BOP cuts a continuous symmetry into this many steps.
const STEPS: usize = 315;
const MAX_POINTS: usize = 3000;

/// An object's points, diameter and symmetries.
#[derive(Clone, Debug)]
pub struct Gauge {
    points: Vec<Point>,
    diameter: f32,
    symmetries: Vec<Pose>,
}

impl Gauge {
    /// `flips` are its separate symmetries, and `spins` the axis and a point of each continuous one.
    pub fn new(model: &Model, diameter: f32, flips: &[Pose], spins: &[(scanlore::camera::Vector, Point)]) -> Self {
        let vertices = model.mesh().vertices();
        let turn = |&(axis, point): &(_, Point)| {
            let angle = |step| std::f32::consts::TAU * step as f32 / STEPS as f32;
            (1..STEPS)
                .map(move |step| Pose::rotation_wrt_point(nalgebra::UnitQuaternion::new(axis * angle(step)), point))
        };
        let turns = spins.iter().flat_map(turn).chain([Pose::identity()]);
        let symmetries = turns.flat_map(|turn| flips.iter().map(move |flip| turn * flip).chain([turn])).collect();
        Self {
            points: vertices.iter().step_by(1 + vertices.len() / MAX_POINTS).copied().collect(),
            diameter,
            symmetries,
        }
    }

    /// With the symmetries that the model has learnt, for objects that come with none.
    pub fn from_model(model: &Model) -> Self {
        let symmetry = &model.target().symmetry;
        let flips: Vec<Pose> =
            symmetry.turns.iter().map(|turn| Pose::rotation_wrt_point(*turn, symmetry.centre)).collect();
        let spin = if let Spin::About(axis) = symmetry.spin { Some((axis, symmetry.centre)) } else { None };
        Self::new(model, model.target().diameter, &flips, spin.as_slice())
    }

    /// MSSD: the farthest that a point is off, in diameters, under the best symmetry.
    pub fn surface_error(&self, estimate: &Pose, truth: &Pose) -> f32 {
        self.least_largest(estimate, truth, |a, b| (a - b).norm()) / self.diameter
    }

    /// MSPD: the same in the image, in pixels of one that is 640 wide.
    pub fn image_error(&self, estimate: &Pose, truth: &Pose, camera: &Intrinsics) -> f32 {
        self.least_largest(estimate, truth, |a, b| (camera.project(a) - camera.project(b)).norm()) * 640.0
            / camera.size[0] as f32
    }

    fn least_largest(&self, estimate: &Pose, truth: &Pose, distance: impl Fn(&Point, &Point) -> f32) -> f32 {
        self.symmetries.iter().map(|symmetry| truth * symmetry).fold(f32::MAX, |least, truth| {
            let mut distances = self.points.iter().map(|point| distance(&(estimate * point), &(truth * point)));
            distances.try_fold(0.0f32, |largest, next| (next < least).then(|| largest.max(next))).unwrap_or(least)
        })
    }
}
