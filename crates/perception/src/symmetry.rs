//! The turns that leave an object looking the same.

use nalgebra::{Matrix3, Quaternion, UnitQuaternion};
use scanlore_camera::{Point, Pose, Vector};
use serde::{Deserialize, Serialize};

/// The rotations about one point that map an object onto itself. The default is none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Symmetry {
    /// The point that all of them leave in place, in the object's frame.
    pub centre: Point,
    /// The separate rotations, without the identity. Each may be combined with the spin.
    pub turns: Vec<UnitQuaternion<f32>>,
    /// The rotations by any angle.
    pub spin: Spin,
}

/// Symmetry under rotations by any angle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Spin {
    /// There is none.
    #[default]
    None,
    /// About this unit axis, like a bowl.
    About(Vector),
    /// About every axis, like a ball.
    Any,
}

impl Symmetry {
    /// Of the poses that look like `pose`, the one that is turned least from `reference`.
    pub fn nearest(&self, pose: &Pose, reference: &Pose) -> Pose {
        let wanted = pose.rotation.inverse() * reference.rotation;
        let spun = |turn: &UnitQuaternion<f32>| match self.spin {
            Spin::None => *turn,
            Spin::Any => wanted,
            Spin::About(axis) => {
                let rest = turn.inverse() * wanted;
                let along = Quaternion::from_parts(rest.w, axis * axis.dot(&rest.imag()));
                turn * UnitQuaternion::try_new(along, 1e-6).unwrap_or_default()
            }
        };
        let closeness = |turn: &UnitQuaternion<f32>| turn.dot(&wanted).abs();
        let closer = |best, turn| if closeness(&turn) > closeness(&best) { turn } else { best };
        let best = self.turns.iter().map(spun).fold(spun(&UnitQuaternion::identity()), closer);
        pose * Pose::rotation_wrt_point(best, self.centre)
    }

    /// The covariance, along the camera's axes, of the rotation that no view can tell: that of a uniform angle.
    pub(crate) fn blind_spread(&self, pose: &Pose) -> Matrix3<f32> {
        let variance = std::f32::consts::PI.powi(2) / 3.0;
        match self.spin {
            Spin::None => Matrix3::zeros(),
            Spin::About(axis) => (pose * axis) * (pose * axis).transpose() * variance,
            Spin::Any => Matrix3::identity() * variance,
        }
    }
}

impl std::fmt::Display for Symmetry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.spin, self.turns.len()) {
            (Spin::Any, _) => write!(f, "any turn about its centre"),
            (Spin::None, 0) => write!(f, "none"),
            (Spin::None, turns) => write!(f, "{} poses look the same", turns + 1),
            (Spin::About(axis), turns) => {
                let flip = if turns > 0 { ", and end over end" } else { "" };
                write!(f, "any turn about ({:.2}, {:.2}, {:.2}){flip}", axis.x, axis.y, axis.z)
            }
        }
    }
}
