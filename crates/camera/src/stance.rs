//! A camera on a pan-tilt head, on a base that drives over a floor.

use nalgebra::{Isometry3, Point3, Vector3};
use serde::Serialize;

/// Where a base stands and where its head looks. The world's z is up, and the floor is at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Stance {
    /// The x and y of the base's middle.
    pub position: [f64; 2],
    /// The angle from the world's x to the base's front, anticlockwise.
    pub heading: f64,
    /// The angle from the base's front to the camera's axis, anticlockwise.
    pub pan: f64,
    /// The angle of the camera's axis above the horizon.
    pub tilt: f64,
}

impl Stance {
    /// The pose of a camera that turns about a point this high above the base's middle.
    pub fn camera_from_world(&self, height: f64) -> Isometry3<f64> {
        let ((left, ahead), (up, level)) = ((self.heading + self.pan).sin_cos(), self.tilt.sin_cos());
        let eye = Point3::new(self.position[0], self.position[1], height);
        let (forward, down) =
            (Vector3::new(ahead * level, left * level, up), Vector3::new(ahead * up, left * up, -level));
        Isometry3::face_towards(&eye, &(eye + forward), &down).inverse()
    }

    /// The pose of the base.
    pub fn world_from_base(&self) -> Isometry3<f64> {
        Isometry3::new(Vector3::new(self.position[0], self.position[1], 0.0), Vector3::z() * self.heading)
    }
}
