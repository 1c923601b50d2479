//! A frame that moves with the points, so that a grid in it does not depend on how they were placed.

use nalgebra::{Isometry3, Vector2, Vector3};

use crate::{MAX_REACH, Point};

/// `own_from_cloud`: z stays up, the origin is the mean of the finite points, and x points to where they
/// reach out furthest. It is the identity for a cloud so wide that a turn could take points out of reach.
pub fn own_frame(points: &[Point]) -> Isometry3<f32> {
    let finite = || points.iter().map(|point| point.coords.cast::<f64>()).filter(|place| place.sum().is_finite());
    let (count, sum, reach) = finite().fold((0.0, Vector3::zeros(), 0.0), |(count, sum, reach), place| {
        (count + 1.0, sum + place, place.amax().max(reach))
    });
    if count == 0.0 || reach > MAX_REACH / 4.0 {
        return Isometry3::identity();
    }
    let mean = sum / count;
    let skew: Vector2<f64> =
        finite().map(|place| (place - mean).xy()).map(|offset| offset * offset.norm_squared()).sum();
    let turn = Isometry3::rotation(Vector3::z() * -skew.y.atan2(skew.x));
    (turn * Isometry3::translation(-mean.x, -mean.y, -mean.z)).cast()
}
