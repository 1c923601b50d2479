//! Small changes of a pose.

use nalgebra::{Matrix6, UnitQuaternion, Vector6};
use scanlore_camera::{Point, Pose, Vector};

/// A shift in metres, then a rotation vector in radians, both along the camera's axes.
///
/// The rotation is about a pivot on the object, so that the two halves are nearly independent.
pub type Twist = Vector6<f32>;
/// The covariance of a [`Twist`].
pub type Covariance = Matrix6<f32>;

/// A covariance with these standard deviations on each axis.
pub fn spread(metres: f32, radians: f32) -> Covariance {
    Covariance::from_diagonal(&join(&Vector::repeat(metres * metres), &Vector::repeat(radians * radians)))
}

/// `pose` after a twist about `pivot`, which is in the object's frame.
pub fn nudged(pose: &Pose, pivot: &Point, twist: &Twist) -> Pose {
    let mut rotation = UnitQuaternion::new(twist.fixed_rows::<3>(3)) * pose.rotation;
    rotation.renormalize_fast();
    Pose::from_parts((pose * pivot + twist.xyz() - rotation * pivot).into(), rotation)
}

/// The twist about `pivot` that takes `from` to `to`.
pub fn difference(to: &Pose, from: &Pose, pivot: &Point) -> Twist {
    join(&(to * pivot - from * pivot), &(to.rotation * from.rotation.inverse()).scaled_axis())
}

/// The covariance about another pivot, which lies at `offset` along the camera's axes.
pub(crate) fn about(covariance: &Covariance, offset: &Vector) -> Covariance {
    let mut lever = Covariance::identity();
    lever.fixed_view_mut::<3, 3>(0, 3).copy_from(&-offset.cross_matrix());
    lever * covariance * lever.transpose()
}

fn join(shift: &Vector, turn: &Vector) -> Twist {
    Twist::new(shift.x, shift.y, shift.z, turn.x, turn.y, turn.z)
}
